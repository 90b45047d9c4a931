#pragma once

#include "engine/estimates.h"

namespace skep::engine {

/// Groups rows before the joins that only look up their attributes, and before ROLLUP or CUBE
/// repeats them, where that leaves far fewer; or by the arguments of its DISTINCT calls.
/// `joined` describes the columns of the joins under `aggregation`, which are in order and have
/// their estimates.
void aggregate_early(duck::Binder& binder, duck::LogicalAggregate& aggregation,
                     const Estimate& joined);

}  // namespace skep::engine
