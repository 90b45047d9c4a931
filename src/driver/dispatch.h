#pragma once

#include <string_view>

#include "driver/session.h"
#include "sql/ast.h"

namespace skep::driver {

/// Runs a command or a HiveQL statement whose variables have been substituted.
Result dispatch(Session& session, std::string_view text);

// Its parts, which check no privileges of their own and run no hooks.

/// None unless `text` is SET or RESET.
std::optional<Result> run_setting_command(Session& session, std::string_view text);
sql::Statement parse(Session& session, std::string_view text);
bool explains_authorization(const sql::Statement& statement);
/// Fails on the forms of EXPLAIN that Skep refuses.
void check_explain_options(const sql::Explain& explain);
Result run_statement(Session& session, const sql::Statement& statement);

}  // namespace skep::driver
