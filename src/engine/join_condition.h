#pragma once

// DuckDB hashes an outer, semi or anti join only if each term of its condition compares a value of
// one side with a value of the other, or can become a filter on a side. Else it tries every pair.

#include "plan/plan.h"

namespace skep::engine {

struct JoinCondition {
  /// Holds for the same pairs as the join's own. Terms on one side have become such comparisons.
  plan::ExprPtr whole;
  /// Whether it has a key to hash, and also a term that stands in the way.
  bool has_residue = false;
};

JoinCondition hashable_condition(const plan::Plan& join);

/// DuckDB would try every pair of rows for a FULL JOIN with a residue. This computes its inputs
/// once, and unites their LEFT JOIN with the right rows that have no match.
plan::PlanPtr split_full_joins(const plan::PlanPtr& plan,
                               const std::function<plan::PlanPtr(const plan::PlanPtr&)>& spool);

}  // namespace skep::engine
