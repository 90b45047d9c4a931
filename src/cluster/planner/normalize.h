#pragma once

#include "cluster/planner/columns.h"
#include "cluster/planner/estimates.h"
#include "cluster/planner/sizing.h"

namespace skep::cluster {

/// Does to a plan that is not correlated what the engine cannot do once it is cut into stages.
/// Filters move down, inner joins get an order, and `x IN (query)` in a filter becomes a semi join.
/// Any other subquery becomes the last column of a Project that passes on the rest; its own plan is
/// left as it is. The output stays the same.
plan::PlanPtr normalize(const plan::PlanPtr& plan, Estimates& estimates, const Sizing& sizing,
                        NewColumns& new_columns);

}  // namespace skep::cluster
