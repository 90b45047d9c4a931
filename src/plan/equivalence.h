#pragma once

#include "plan/plan.h"

namespace skep::plan {

/// Whether two plans differ only in the ids of their columns, and so give the same rows. Never for
/// plans that use an enclosing query's columns, run a script or call a function such as rand().
bool are_equivalent(const Plan& a, const Plan& b);

}  // namespace skep::plan
