#include "cluster/planner/aggregate_phases.h"
#include "cluster/planner/planner.h"
#include "engine/distribution.h"

namespace skep::cluster {

using namespace plan;

Fragment Planner::aggregate(const Plan& plan, const Wanted& wanted) {
  const Aggregate& node = *plan.as<Aggregate>();
  Fragment fragment = build_input(plan, wanted);
  Columns keys;
  for (const ColumnId key : node.keys) keys.push_back({key});
  const bool in_place = node.grouping_sets.empty() && layout_of(fragment, keys);
  if (in_place) rely_on_keying(fragment);
  const bool in_order =
      is_order_sensitive(node) && (fragment.ordered || engine::has_order(*fragment.plan));
  // The first phase of these regroups or repeats the rows, and would lose their order.
  const bool mixes =
      !node.grouping_sets.empty() || std::ranges::any_of(node.calls, &AggregateCall::distinct);
  if (in_order && mixes && !in_place) {
    narrow(fragment, needed_below(plan, {}));
    fragment.ordered = true;
    fragment = gather(std::move(fragment), "the aggregate takes sorted rows");
  }
  if (in_place || fragment.is_single()) {
    extend(fragment, plan);
    return fragment;
  }

  AggregatePhases phases(plan, new_columns_, context_);
  const double groups = estimates_.rows(make_plan(plan));
  const auto next_stage = [&](PlanPtr phase, const Columns& by, double rows) {
    fragment.plan = std::move(phase);
    fragment.keying.reset();
    fragment.ordered = in_order;  // The states are then merged in the order of their tasks.
    fragment.rows = rows;
    fragment = by.empty() ? gather(std::move(fragment), "the aggregate has no GROUP BY")
                          : read(shuffle(std::move(fragment), by));
  };
  PlanPtr partial = phases.partial(fragment.plan);
  keys = phases.keys();
  keys.insert(keys.end(), phases.distinct_keys().begin(), phases.distinct_keys().end());
  next_stage(std::move(partial), keys, phases.distinct_keys().empty() ? groups : fragment.rows);
  if (!phases.distinct_keys().empty() && !fragment.is_single()) {
    PlanPtr merged = phases.merge(fragment.plan);
    next_stage(std::move(merged), phases.keys(), groups);
  }
  const PlanPtr result = phases.final(fragment.plan);
  extend(fragment, *result->inputs[0]);
  extend(fragment, *result);
  return fragment;
}

}  // namespace skep::cluster
