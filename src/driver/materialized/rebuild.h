#pragma once

#include "driver/session.h"
#include "sql/ast.h"

namespace skep::driver {

/// Brings a materialized view up to date, from its tables' new files alone where it can. `query`
/// gives all of its rows; with `keeps_order`, only that may be used.
void rebuild_view(Session& session, const sql::TableName& name, const sql::Query& query,
                  bool keeps_order);

}  // namespace skep::driver
