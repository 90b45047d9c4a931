#pragma once

#include "engine/duckdb.h"

namespace skep::engine {

/// Gives an aggregation to Skep's own operator if its keys and calls suit that (see GroupLayout).
/// No pass of the optimizer may follow.
void choose_group_by(duck::unique_ptr<duck::LogicalOperator>& op);

}  // namespace skep::engine
