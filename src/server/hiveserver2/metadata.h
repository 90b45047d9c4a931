#pragma once

// The results of JDBC's DatabaseMetaData, with the columns and values that Hive gives. They list
// only what the session's user may see.

#include <wire/hiveserver2_types.h>

#include "driver/session.h"

namespace skep::server::hiveserver2::metadata {

driver::Result type_info(driver::Session& session, const wire::hs2::SessionRequest& request);
driver::Result catalogs(driver::Session& session, const wire::hs2::SessionRequest& request);
driver::Result table_types(driver::Session& session, const wire::hs2::SessionRequest& request);
driver::Result schemas(driver::Session& session, const wire::hs2::GetSchemasRequest& request);
driver::Result tables(driver::Session& session, const wire::hs2::GetTablesRequest& request);
driver::Result columns(driver::Session& session, const wire::hs2::GetColumnsRequest& request);
driver::Result functions(driver::Session& session, const wire::hs2::GetFunctionsRequest& request);
driver::Result primary_keys(driver::Session& session,
                            const wire::hs2::GetPrimaryKeysRequest& request);
driver::Result cross_reference(driver::Session& session,
                               const wire::hs2::GetCrossReferenceRequest& request);

}  // namespace skep::server::hiveserver2::metadata
