#pragma once

// The catalog, as far as a session's user may see it. A hidden table fails as a missing one does.

#include <string>
#include <vector>

#include "driver/session.h"
#include "server/web/json.h"

namespace skep::server::web {

struct TableName {
  std::string database;
  std::string table;
};

Json list_tables(driver::Session& session, const std::string& database);
Json describe_table(driver::Session& session, const TableName& name);

/// Up to `limit` of the partitions whose names contain `filter`, and the count of them all.
Json list_partitions(driver::Session& session, const TableName& name, const std::string& filter,
                     size_t offset, size_t limit);

/// A query for some rows of the table or, given its values, of one partition. It must be run
/// without substitution of variables.
std::string sample_query(driver::Session& session, const TableName& name,
                         const std::vector<std::string>& partition);

}  // namespace skep::server::web
