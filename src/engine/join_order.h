#pragma once

#include "engine/duckdb.h"

namespace skep::engine {

/// Puts each nest of joins in a cheap order, moves aggregations down where that pays, and gives
/// every operator an estimate of its rows.
void order_joins(duck::Binder& binder, duck::unique_ptr<duck::LogicalOperator>& plan);

}  // namespace skep::engine
