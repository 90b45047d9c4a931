#pragma once

#include "cluster/planner/estimates.h"

namespace skep::cluster {

/// The inner join of `inputs` under pure `terms`, each of which uses two inputs or more. It always
/// makes next the linked pair that gives the fewest rows.
plan::PlanPtr order_joins(const std::vector<plan::PlanPtr>& inputs, const plan::Exprs& terms,
                          Estimates& estimates);

}  // namespace skep::cluster
