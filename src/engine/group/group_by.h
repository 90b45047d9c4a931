#pragma once

#include <duckdb/planner/operator/logical_aggregate.hpp>

#include "engine/duckdb.h"

namespace skep::engine {

/// False if it has grouping sets, unless they are one that holds every key.
bool groups_by_all_keys(const duck::LogicalAggregate& aggregation);

/// Gives an aggregation to Skep's own operator if its keys and calls suit that (see GroupLayout).
/// No pass of the optimizer may follow.
void choose_group_by(duck::unique_ptr<duck::LogicalOperator>& op);

}  // namespace skep::engine
