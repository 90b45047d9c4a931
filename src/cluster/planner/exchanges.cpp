// The ways in which rows pass from one stage to the next.

#include "cluster/planner/planner.h"

namespace skep::cluster {

using namespace plan;

Planner::Columns Planner::add_keys(Fragment& fragment, const Exprs& keys) {
  Columns columns;
  Columns added;
  Exprs values;
  for (const ExprPtr& key : keys) {
    if (const auto* column = key->as<ColumnRef>()) {
      columns.push_back(fragment.plan->output[position_of(column->id, *fragment.plan)]);
    } else {
      columns.push_back(added.emplace_back(new_columns_.make("key", key->type)));
      values.push_back(key);
    }
  }
  fragment.plan = make_extension(fragment.plan, values, added);
  return columns;
}

void Planner::narrow(Fragment& fragment, const ColumnSet& wanted, const Columns& keys) {
  ColumnSet kept = ids_of(keys);
  kept.insert(wanted.begin(), wanted.end());
  select(fragment, among(fragment.plan->output, kept));
}

void Planner::select(Fragment& fragment, const Columns& columns) {
  const PlanPtr selection = exactly(fragment.plan, columns);
  if (selection != fragment.plan) extend(fragment, *selection);
}

DatasetPtr Planner::shuffle(Fragment fragment, const Columns& keys, Bucketing bucketing) {
  Routing routing{.partitions = sizing_.partitions(), .bucketing = bucketing};
  if (bucketing.buckets > 0) routing.partitions = std::min(bucketing.buckets, kMostPartitions);
  Keying keying{bucketing};
  for (const Column& key : keys) {
    const size_t position = position_of(key.id, *fragment.plan);
    (bucketing.buckets > 0 ? routing.bucketed : routing.hashed).push_back(position);
    keying.keys.push_back({key.id});
  }
  const std::shared_ptr<Dataset> rows = stages_.shuffle(std::move(fragment), std::move(routing));
  // Hive's hash tells 0.0 from -0.0, which a join or a group does not.
  const auto is_exact = [](const Column& key) {
    return !key.type.is_floating() && !key.type.is_nested();
  };
  if (bucketing.buckets == 0 ||
      (bucketing.buckets <= kMostPartitions && std::ranges::all_of(keys, is_exact))) {
    rows->keying = std::move(keying);
  }
  return rows;
}

DatasetPtr Planner::collect(Fragment fragment) {
  if (sizing_.fits_driver(fragment)) return stages_.keep(std::move(fragment));
  return stages_.shuffle(std::move(fragment), {});
}

Fragment Planner::read(const DatasetPtr& rows) const {
  return sizing_.is_small(*rows) ? whole(rows) : by_partitions(rows);
}

Fragment Planner::gather(Fragment fragment, std::string why) {
  if (!fragment.is_single()) fragment = whole(collect(std::move(fragment)));
  fragment.why_single = std::move(why);
  return fragment;
}

std::optional<Planner::Layout> Planner::layout_of(const Fragment& fragment,
                                                  const Columns& keys) const {
  if (!fragment.keying) return {};
  Layout layout{fragment.keying->bucketing};
  // With few buckets, most of the cluster would stand idle.
  const size_t tasks = sizing_.tasks_for(static_cast<double>(divided_bytes(fragment)));
  if (fragment.divisions[0].by == Division::By::Bytes && layout.bucketing.buckets * 2 < tasks) {
    return {};
  }
  for (const ColumnSet& equal : fragment.keying->keys) {
    const auto key =
        std::ranges::find_if(keys, [&](const Column& column) { return equal.contains(column.id); });
    if (key == keys.end()) return {};
    layout.keys.push_back(key - keys.begin());
  }
  return layout;
}

Fragment Planner::group(Fragment fragment, const Columns& keys) {
  if (fragment.is_single()) return fragment;
  if (!layout_of(fragment, keys)) return read(shuffle(std::move(fragment), keys));
  rely_on_keying(fragment);
  return fragment;
}

}  // namespace skep::cluster
