#pragma once

#include "engine/duckdb.h"

namespace skep::engine {

/// Gives sorted rows to an aggregation such as collect_list in their order, on one thread. No pass
/// of the optimizer may follow.
void keep_order_for_aggregations(duck::LogicalOperator& op);

}  // namespace skep::engine
