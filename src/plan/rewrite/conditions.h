#pragma once

// Carries conditions down a plan. A node is given conditions such that its rows that fail them may
// be left out with no change to the result. The filters themselves stay where they are.

#include "plan/trees.h"

namespace skep::plan {

/// Given what holds of a join's matching rows, adds what it knows of those of the `other` side.
using FactFinder = std::function<void(const Plan& other, Exprs& facts)>;

/// For each of a node's inputs, given the node's own.
std::vector<Exprs> input_conditions(const Plan& plan, Exprs conditions,
                                    const FactFinder& find_more = {});

inline bool is_inner_join(const Plan& plan) {
  return plan.as<Join>() && plan.as<Join>()->kind == Join::Kind::Inner;
}

/// `condition` may be null.
void add_pure_conjuncts(const ExprPtr& condition, Exprs& conditions);

}  // namespace skep::plan
