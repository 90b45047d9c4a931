#pragma once

#include <optional>

#include "plan/trees.h"

namespace skep::plan {

/// Filters, projections and inner joins over different tables, flattened: the product of the scans,
/// filtered once, then projected once.
struct Block {
  /// Nothing if the plan is anything else, or has an expression that is not pure.
  static std::optional<Block> of(const PlanPtr& plan);

  /// An expression over the plan's output, as one over the scans' columns.
  ExprPtr resolve(const ExprPtr& value) const { return substitute(value, meanings); }

  std::map<std::string, PlanPtr> scans;  // By table.
  Exprs conditions;
  Substitution meanings;
};

}  // namespace skep::plan
