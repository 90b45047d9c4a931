#pragma once

// Statements of every protocol, as the page shows them.

#include <span>
#include <string>

#include "server/operation.h"
#include "server/web/json.h"

namespace skep::server::web {

/// The state, progress, time and count of rows. A time-out is a failure.
Json describe_status(const Status& status);

/// The operators in preorder, each with its depth. Empty for null.
Json describe_plan(const engine::OperatorProfile* root);

/// With the whole text, the error and the plan.
Json describe_query(const QueryRecord& query);

/// The unfinished and then the latest of the queries whose text or user contains `filter`. `state`
/// is one of describe_status's, "active", or empty for any.
Json list_queries(std::vector<QueryRecord> queries, const std::string& filter,
                  std::string_view state);

}  // namespace skep::server::web
