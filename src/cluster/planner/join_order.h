#pragma once

#include "cluster/planner/estimates.h"

namespace skep::cluster {

/// The inner join of `inputs`, in a cheap order, under pure `terms` that each use two or more.
plan::PlanPtr order_joins(std::span<plan::PlanPtr> inputs, plan::Exprs terms, Estimates& estimates);

}  // namespace skep::cluster
