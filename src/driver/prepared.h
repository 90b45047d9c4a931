#pragma once

// PREPARE and EXECUTE.

#include "common/error.h"
#include "driver/session.h"
#include "sql/ast.h"

namespace skep::driver {

void prepare(Session& session, const sql::Prepare& statement);
sql::QueryPtr prepared_query(Session& session, const sql::Execute& statement);

/// Calls `use` with the query that a statement runs, if it runs one and does nothing else.
template <class Use>
std::optional<std::invoke_result_t<Use, const sql::Query&>> with_query(
    Session& session, const sql::Statement& statement, Use use) {
  if (const auto* query = std::get_if<sql::QueryPtr>(&statement.node)) return use(**query);
  const auto* execute = std::get_if<sql::Execute>(&statement.node);
  if (!execute) return std::nullopt;
  try {
    return use(*prepared_query(session, *execute));
  } catch (Error& error) {
    error.set_offset(execute->name.offset);  // It was a place in the text of the PREPARE.
    throw;
  }
}

}  // namespace skep::driver
