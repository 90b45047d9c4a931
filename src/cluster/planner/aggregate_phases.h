#pragma once

// An Aggregate as several, with shuffles between them.

#include "cluster/planner/columns.h"
#include "plan/typing.h"

namespace skep::cluster {

/// Call `partial` first and `final` last. Each takes the rows of the one before.
///
/// Grouping sets become one more key: each row is repeated for each set, with NULL for the keys
/// that the set leaves out. The arguments of DISTINCT calls become keys of the partial phase in
/// the same way, with a row for each different list of them.
class AggregatePhases {
 public:
  AggregatePhases(const plan::Plan& plan, NewColumns& new_columns,
                  const functions::Context& context);

  plan::PlanPtr partial(plan::PlanPtr input);
  /// If there are any, rows that agree on them and on `keys` must be together for the next phase.
  const std::vector<plan::Column>& distinct_keys() const { return distinct_keys_; }
  /// Folds the distinct values into states, after which there are no distinct keys.
  plan::PlanPtr merge(plan::PlanPtr input);
  /// Rows that agree on these must be together for `final`.
  const std::vector<plan::Column>& keys() const { return keys_; }
  /// Has the output of the original.
  plan::PlanPtr final(plan::PlanPtr input);

 private:
  struct Call {
    plan::AggregateCall whole;  // Over the columns of the latest phase, while it has no state.
    std::optional<plan::Column> state;
  };

  plan::ExprPtr repeat_rows(plan::PlanPtr& input, size_t times);
  void expand_sets(plan::PlanPtr& input, plan::Exprs& keys);
  void expand_distinct(plan::PlanPtr& input, plan::Exprs& keys);
  plan::PlanPtr add_empty_sets(const plan::PlanPtr& partial);
  plan::AggregateCall next_phase(const Call& call, bool last);
  /// Makes the keys and the states refer to its output.
  plan::PlanPtr add_phase(plan::PlanPtr input, bool last);

  const plan::Plan& plan_;
  const plan::Aggregate& node_;
  NewColumns& new_columns_;
  plan::ExprBuilder build_;
  std::vector<plan::Column> keys_;
  std::vector<plan::Column> distinct_keys_;
  std::vector<Call> calls_;
};

}  // namespace skep::cluster
