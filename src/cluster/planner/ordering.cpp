// Windows, sorts and limits.

#include "cluster/planner/planner.h"
#include "plan/barriers.h"

namespace skep::cluster {
namespace {

using namespace plan;

/// Up to here each task sends its own first rows. Past it, they are found by a whole sort.
constexpr uint64_t kMostTopRows = 100'000;

/// Calls that can share a shuffle, and the keys that they all partition by.
struct WindowGroup {
  Exprs keys;
  std::vector<size_t> calls;
};

/// The group with no keys, if there is one, is last.
std::vector<WindowGroup> group_calls(const Window& window) {
  std::vector<WindowGroup> groups;
  WindowGroup unkeyed;
  for (size_t i = 0; i < window.calls.size(); ++i) {
    Exprs keys = window.calls[i].partition_by;
    std::erase_if(keys, [](const ExprPtr& key) { return constant_of(key) || !is_pure(key); });
    const auto is_key = [&](const ExprPtr& other) {
      return std::ranges::any_of(keys, std::bind_front(ExprEqual(), other));
    };
    const auto shared = std::ranges::find_if(
        groups, [&](const WindowGroup& group) { return std::ranges::any_of(group.keys, is_key); });
    if (keys.empty()) {
      unkeyed.calls.push_back(i);
    } else if (shared == groups.end()) {
      groups.push_back({keys, {i}});
    } else {
      std::erase_if(shared->keys, std::not_fn(is_key));
      shared->calls.push_back(i);
    }
  }
  if (!unkeyed.calls.empty()) groups.push_back(std::move(unkeyed));
  return groups;
}

/// Keys that cut the sampled rows into partitions of about one size. It uses the samples up.
std::vector<std::vector<Value>> choose_bounds(Dataset& rows, const Routing& routing) {
  std::vector<WeightedSample> samples = std::move(rows.samples);
  const auto before = [&](auto& a, auto& b) { return sorts_before(routing.order, a, b); };
  std::ranges::sort(samples, before, &WeightedSample::keys);
  const double share = static_cast<double>(rows.rows) / routing.partitions;
  std::vector<std::vector<Value>> bounds;
  double seen = 0;
  for (WeightedSample& sample : samples) {
    seen += sample.rows;
    if (seen < share || bounds.size() + 1 == routing.partitions) continue;
    if (!bounds.empty() && !before(bounds.back(), sample.keys)) continue;
    bounds.push_back(std::move(sample.keys));
    seen = 0;
  }
  return bounds;
}

}  // namespace

Fragment Planner::window(const Plan& plan, const Wanted& wanted) {
  Fragment fragment = build_input(plan, wanted);
  if (fragment.is_single()) {
    extend(fragment, plan);
    return fragment;
  }
  const Window& all = *plan.as<Window>();
  const std::span results = std::span(plan.output).last(all.calls.size());
  const ColumnSet needed = needed_below(plan, wanted.columns);
  for (const WindowGroup& calls : group_calls(all)) {
    const Columns keys = add_keys(fragment, calls.keys);
    narrow(fragment, needed, keys);
    fragment = keys.empty() ? gather(std::move(fragment), "a window has no PARTITION BY")
                            : group(std::move(fragment), keys);
    Plan node{Window{}, {fragment.plan}, fragment.plan->output};
    for (const size_t call : calls.calls) {
      std::get<Window>(node.node).calls.push_back(all.calls[call]);
      node.output.push_back(results[call]);
    }
    extend(fragment, node);
  }
  return fragment;
}

Sort Planner::sort_on_columns(Fragment& fragment, Sort sort, const ColumnSet& wanted) {
  Exprs values;
  for (const SortKey& key : sort.keys) values.push_back(key.expression);
  const Columns keys = add_keys(fragment, values);
  narrow(fragment, wanted, keys);
  for (size_t i = 0; i < keys.size(); ++i) sort.keys[i].expression = make_reference(keys[i]);
  return sort;
}

Fragment Planner::sort(const Plan& plan, const Wanted& wanted) {
  Fragment fragment = build_input(plan, wanted);
  const bool total = plan.as<Sort>()->total;
  // Hive gives SORT BY of little data to one reducer, and users count on that.
  const double bytes = fragment.rows * row_width(fragment.plan->output);
  const bool in_each_task = !total && (plan.inputs[0]->as<Distribute>() || fragment.ordered ||
                                       bytes > static_cast<double>(sizing_.broadcast_bytes()));
  if (fragment.is_single() || in_each_task) {
    extend(fragment, plan);
    fragment.ordered = fragment.is_single();
    return fragment;
  }

  const Sort node = sort_on_columns(fragment, *plan.as<Sort>(), wanted.columns);
  Routing routing{sizing_.partitions()};
  std::vector<size_t> sampled;
  for (const SortKey& key : node.keys) {
    if (key.expression->type.is_nested()) break;
    sampled.push_back(position_of(key.expression->as<ColumnRef>()->id, *fragment.plan));
    routing.order.push_back({sampled.back(), key.descending, key.nulls_first});
  }
  const std::shared_ptr<Dataset> rows = stages_.shuffle(std::move(fragment), {}, sampled);
  fragment = whole(rows);
  if (sampled.empty()) {
    fragment.why_single = "the first sort key is a nested value";
  } else if (!sizing_.is_small(*rows) && sizing_.tasks_for(static_cast<double>(rows->bytes)) > 1) {
    routing.bounds = choose_bounds(*rows, routing);
    fragment = by_partitions(stages_.shuffle(by_bytes(rows), std::move(routing)));
  }
  fragment.plan = make_over(fragment.plan, node);
  fragment.ordered = true;
  return fragment;
}

Fragment Planner::limit(const Plan& plan, const Wanted& wanted) {
  if (is_barrier(plan)) {
    Fragment rows = build_input(plan, wanted);
    rows.plan = make_over(rows.plan, plan.node);
    return rows;
  }
  const Limit& node = *plan.as<Limit>();
  const uint64_t rows = node.count + std::min(node.offset, UINT64_MAX - node.count);
  const Plan& input = *plan.inputs[0];
  const bool top = input.as<Sort>() && rows <= kMostTopRows;
  Fragment fragment = build_input(top ? input : plan, {wanted.columns});
  std::optional<Sort> sort;
  if (top) sort = sort_on_columns(fragment, *input.as<Sort>(), wanted.columns);
  const auto take = [&](const Limit& limit) {
    fragment.plan = make_over(sort ? make_over(fragment.plan, *sort) : fragment.plan, limit);
  };

  if (!fragment.is_single()) {
    if (!top) narrow(fragment, wanted.columns);
    take({rows});
    const size_t tasks = sizing_.tasks_for(static_cast<double>(divided_bytes(fragment)));
    fragment.rows = std::min(fragment.rows, static_cast<double>(rows) * static_cast<double>(tasks));
    fragment = gather(std::move(fragment), "LIMIT counts the rows of all tasks");
  }
  take(node);
  fragment.ordered |= top;
  return fragment;
}

}  // namespace skep::cluster
