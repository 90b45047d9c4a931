#pragma once

// The statements that write rows or files, and those about locks and the trash.

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "driver/session.h"
#include "sql/ast.h"

namespace skep::driver {

/// Nothing if the statement is of another kind, as for explain_write.
std::optional<Result> run_write(Session& session, const sql::Statement& statement);
std::optional<std::vector<std::string>> explain_write(Session& session,
                                                      const sql::Statement& statement);

/// Creates the table that `define` makes of the query's columns, with the query's rows.
void create_table_as(Session& session, const sql::TableName& name, const sql::Query& query,
                     const std::function<catalog::Table(std::vector<Field>)>& define);

}  // namespace skep::driver
