#pragma once

#include "driver/session.h"
#include "sql/ast.h"

namespace skep::driver::access {

/// Runs a statement about roles or privileges, which the Guard has admitted.
Result run(Session& session, const sql::AccessStatement& statement);

}  // namespace skep::driver::access
