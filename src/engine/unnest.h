#pragma once

#include "engine/duckdb.h"

namespace skep::engine {

/// Gives the unnesting of one list to Skep's own operator, which copies no value. No pass of the
/// optimizer may follow.
void choose_unnest(duck::unique_ptr<duck::LogicalOperator>& op);

}  // namespace skep::engine
