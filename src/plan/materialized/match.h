#pragma once

#include "plan/bind/binder.h"

namespace skep::plan {

/// Computes `node`, an Aggregate or a Project, from `stored`, which holds the rows of `definition`
/// in the same columns. Null if that cannot be done. With `in_parts`, `stored` may have several
/// rows for one group. The plans are not yet pruned, and share no column.
PlanPtr compute_from_view(const Plan& node, const PlanPtr& definition, const PlanPtr& stored,
                          bool in_parts, Analysis& analysis);

/// The first node under any projections and sorts.
PlanPtr under_projections(PlanPtr plan);

}  // namespace skep::plan
