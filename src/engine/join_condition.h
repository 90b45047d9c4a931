#pragma once

// DuckDB hashes an outer, semi or anti join only if each term of its condition compares a value of
// one side with a value of the other, or can become a filter on a side. Else it tries every pair.

#include "plan/trees.h"

namespace skep::engine {

struct JoinCondition {
  /// Holds for the same pairs as the join's own. Terms on one side have become such comparisons.
  plan::ExprPtr whole;
  /// Whether it has a key to hash, and also a term that stands in the way.
  bool has_residue = false;
  /// With a residue: the join's own terms, and any key that lay hidden in an OR.
  plan::ExprPtr plain;
};

/// For any join but an inner one.
JoinCondition hashable_condition(const plan::Plan& join);

/// Takes out of `terms`, which filter `input`, those that must be computed anew for each of its
/// rows, such as `rand() < rate`. A key of its joins stays, since it is needed to hash.
plan::Exprs take_random_terms(plan::Exprs& terms, const plan::Plan& input);

/// DuckDB would try every pair of rows for a FULL JOIN with a residue. This computes its inputs
/// once, and unites their LEFT JOIN with the right rows that have no match.
plan::PlanPtr split_full_joins(const plan::PlanPtr& original,
                               const std::function<plan::PlanPtr(const plan::PlanPtr&)>& spool);

}  // namespace skep::engine
