#pragma once

// Keeps a user's expressions off the rows that a view hides, since an error could tell of them.
// A barrier is a LIMIT that every row passes: no rewrite, here or in the engine, may move work
// across a LIMIT.

#include "plan/plan.h"

namespace skep::plan {

/// For a view of tables that the user may not read. One that shows all their rows needs none.
PlanPtr with_barrier(PlanPtr view);

inline bool is_barrier(const Plan& plan) {
  const auto* limit = plan.as<Limit>();
  return limit && limit->count == UINT64_MAX && limit->offset == 0;
}

/// Whether it is known never to fail, not even for lack of memory, and to run no user's code.
bool is_leakproof(const ExprPtr& expression);

/// For a whole statement. Drops each barrier that only leakproof work could cross, so that
/// conditions reach the scans, and says of the calls that are not leakproof that they can fail.
PlanPtr settle_barriers(const PlanPtr& plan);

}  // namespace skep::plan
