#pragma once

#include "driver/session.h"
#include "sql/ast.h"

namespace skep::driver::access {

/// EXPLAIN AUTHORIZATION: what a statement reads and changes, and the privileges that its user
/// lacks for it.
Result explain_authorization(Session& session, const sql::Explain& explain);

}  // namespace skep::driver::access
