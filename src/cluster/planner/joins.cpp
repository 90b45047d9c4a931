// The side that looks smaller runs first. Its true size then decides between a broadcast and a
// shuffle, and its keys may filter the other side's scans.

#include "cluster/planner/join_keys.h"
#include "cluster/planner/planner.h"

namespace skep::cluster {
namespace {

using namespace plan;

/// A side that cannot be broadcast is still worth running first if it is so many times smaller.
constexpr double kMuchSmaller = 4;
/// Keys filter a scan only if they are less than this share of all that there are.
constexpr double kMostFilterShare = 0.5;

bool is_hinted(const Plan& plan) {
  if (const auto* scan = plan.as<Scan>()) return scan->broadcast;
  return !plan.inputs.empty() &&
         std::ranges::all_of(plan.inputs, [](const PlanPtr& input) { return is_hinted(*input); });
}

/// The engine filters a scan by the keys of a join in its own task.
void drop_key_filters(const Fragment& fragment, const DatasetPtr& keys) {
  for (const LeafPtr& leaf : leaves_of(fragment.plan)) {
    std::erase_if(leaf->filters, [&](const KeyFilter& filter) { return filter.keys == keys; });
  }
}

bool reads_only_files(const Fragment& fragment) {
  return std::ranges::all_of(fragment.divisions[0].leaves,
                             [](const LeafPtr& leaf) { return leaf->scan != nullptr; });
}

/// Rows in place for some buckets are in place for any count that divides them.
void coarsen(Fragment& fragment, const Fragment& other) {
  if (!fragment.keying || !other.keying || !reads_only_files(fragment)) return;
  uint32_t& buckets = fragment.keying->bucketing.buckets;
  const uint32_t fewer = other.keying->bucketing.buckets;
  if (fewer > 0 && buckets % fewer == 0) buckets = fewer;
}

std::optional<ColumnId> id_of(const ExprPtr& value) {
  const auto* column = value->as<ColumnRef>();
  return column ? std::optional(column->id) : std::nullopt;
}

}  // namespace

Fragment Planner::join(const Plan& plan, const Wanted& wanted) {
  using Kind = Join::Kind;
  const Kind kind = plan.as<Join>()->kind;
  const JoinKeys keys = join_keys(conjuncts_of(plan.as<Join>()->condition),
                                  output_ids(*plan.inputs[0]), output_ids(*plan.inputs[1]));
  const ColumnSet needed = needed_below(plan, wanted.columns);
  // Whether a side's rows are wanted only where they match.
  const std::array optional{kind == Kind::Inner || kind == Kind::Right,
                            kind != Kind::Right && kind != Kind::Full};
  std::array<Side, 2> sides;
  for (size_t i = 0; i < 2; ++i) {
    sides[i] = {.plan = plan.inputs[i],
                .wanted = {needed},
                .keys = keys.of[i],
                .may_repeat = optional[i],
                .may_filter = (optional[i] || kind == Kind::Semi) && !keys.matches_nulls};
    const ColumnSet own = output_ids(*plan.inputs[i]);
    for (KeyFilter filter : wanted.filters) {
      for (size_t key = 0; sides[i].may_filter && key < keys.of[i].size(); ++key) {
        const std::optional<ColumnId> same = id_of(keys.of[i][key]);
        // Not from a side that is filled with NULLs, which a filter must not make more of.
        if (same && (kind == Kind::Inner || !optional[1 - i]) &&
            id_of(keys.of[1 - i][key]) == filter.target) {
          filter.target = *same;
        }
      }
      if (own.contains(filter.target)) sides[i].wanted.filters.push_back(std::move(filter));
    }
  }

  std::array<Fragment, 2> fragments = pair(std::move(sides));
  PlanPtr joined = with_inputs(plan, {fragments[0].plan, fragments[1].plan});
  Fragment fragment = merge(
      std::move(fragments), std::move(joined),
      {kind != Kind::Right && kind != Kind::Full, kind == Kind::Inner || kind == Kind::Right});
  for (size_t key = 0; fragment.keying && kind == Kind::Inner && key < keys.of[0].size(); ++key) {
    const std::optional<ColumnId> a = id_of(keys.of[0][key]);
    const std::optional<ColumnId> b = id_of(keys.of[1][key]);
    for (ColumnSet& equal : fragment.keying->keys) {
      if (a && b && (equal.contains(*a) || equal.contains(*b))) equal.insert({*a, *b});
    }
  }
  return fragment;
}

Fragment Planner::merge(std::array<Fragment, 2> fragments, PlanPtr plan,
                        std::array<bool, 2> keeps_keying) {
  Fragment merged{std::move(plan)};
  for (size_t i = 0; i < 2; ++i) {
    Fragment& side = fragments[i];
    std::ranges::move(side.notes, std::back_inserter(merged.notes));
    if (merged.why_single.empty()) merged.why_single = side.why_single;
    if (side.is_single()) continue;
    if (keeps_keying[i] && !merged.keying) merged.keying = std::move(side.keying);
    if (merged.is_single()) {
      merged.divisions = std::move(side.divisions);
      continue;
    }
    Division& division = merged.divisions[0];
    std::ranges::copy(side.divisions[0].leaves, std::back_inserter(division.leaves));
    if (!division.splittable) division.splittable = side.divisions[0].splittable;
  }
  if (!merged.is_single() && merged.divisions[0].splittable) merged.keying.reset();
  return merged;
}

double Planner::estimated_bytes(const Side& side) {
  return estimates_.rows(side.plan) * row_width(among(side.plan->output, side.wanted.columns));
}

size_t Planner::choose_first(const std::array<Side, 2>& sides) {
  std::array<double, 2> costs{};
  for (size_t i = 0; i < 2; ++i) {
    costs[i] = estimated_bytes(sides[i]);
    if (sides[i].may_repeat && is_hinted(*sides[i].plan)) costs[i] = 0;
    if (!sides[i].may_repeat) costs[i] *= sides[i].keys.empty() ? HUGE_VAL : kMuchSmaller;
  }
  return costs[0] < costs[1] ? 0 : 1;
}

std::array<Fragment, 2> Planner::pair(std::array<Side, 2> sides) {
  const size_t first = choose_first(sides);
  std::array<Fragment, 2> fragments = sides[0].keys.empty()
                                          ? pair_without_keys(sides[first], sides[1 - first])
                                          : pair_with_keys(sides[first], sides[1 - first]);
  if (first == 1) std::swap(fragments[0], fragments[1]);
  return fragments;
}

Planner::Built Planner::build_side(const Side& side) {
  Built built{build(side.plan, side.wanted)};
  built.keys = add_keys(built.fragment, side.keys);
  narrow(built.fragment, side.wanted.columns, built.keys);
  return built;
}

std::array<Fragment, 2> Planner::pair_without_keys(const Side& first, const Side& second) {
  Fragment one = build_side(first).fragment;
  if (first.may_repeat) {
    one = whole(collect(std::move(one)));
    return {std::move(one), build_side(second).fragment};
  }
  const std::string why = "a full outer join has no equal keys";
  one = gather(std::move(one), why);
  return {std::move(one), gather(build_side(second).fragment, why)};
}

std::array<Fragment, 2> Planner::pair_with_keys(const Side& first, Side second) {
  const bool hinted = first.may_repeat && is_hinted(*first.plan);
  const double other_bytes = estimated_bytes(second);
  const std::optional<Layout> buckets = bucket_layout(second);
  Built a = build_side(first);

  // A side that is in place already stays in its stage, unless it looks fit for a broadcast.
  std::optional<Layout> layout = layout_of(a.fragment, a.keys);
  const bool both_bucketed = layout && layout->bucketing.buckets > 0 && buckets;
  const bool looks_small = sizing_.is_worth_broadcast(estimated_bytes(first), other_bytes);
  if (!layout || hinted || (looks_small && !both_bucketed)) {
    layout = buckets.value_or(Layout{{}, {}});
    for (size_t i = 0; !buckets && i < a.keys.size(); ++i) layout->keys.push_back(i);
    if (sizing_.fits_driver(a.fragment)) {
      a.rows = stages_.keep(std::move(a.fragment));
    } else {
      run_side(a, *layout);
    }
    if (second.may_filter) add_key_filters(second, first, a);
  }

  Built b = build_side(second);
  if (a.rows) {
    const auto bytes = static_cast<double>(a.rows->bytes);
    const bool together = b.fragment.is_single() && sizing_.is_small(*a.rows);
    if (together || hinted ||
        (first.may_repeat && sizing_.is_worth_broadcast(bytes, other_bytes))) {
      drop_key_filters(b.fragment, a.rows);
      return {whole(a.rows), std::move(b.fragment)};
    }
  } else {
    Fragment coarser = a.fragment;
    coarsen(coarser, b.fragment);
    coarsen(b.fragment, a.fragment);
    if (const Layout fewer{coarser.keying.value().bucketing, layout->keys}; conforms(b, fewer)) {
      a.fragment = std::move(coarser);
      layout = fewer;
    }
    rely_on_keying(a.fragment);
  }

  if (!conforms(b, *layout)) run_side(b, *layout);
  if (a.rows && b.rows && sizing_.is_small(*a.rows) && sizing_.is_small(*b.rows)) {
    return {whole(a.rows), whole(b.rows)};
  }
  if (a.rows && !a.rows->shuffle) {
    a.fragment = by_bytes(a.rows);
    run_side(a, *layout);
  }
  std::array fragments{std::move(a.fragment), std::move(b.fragment)};
  if (a.rows && b.rows) {
    split_hot_keys(fragments, {second.may_repeat, first.may_repeat});
  } else if (layout->bucketing.buckets > 0) {
    fragments[0].notes.emplace_back("a bucket join, which shuffles no bucketed table");
  }
  return fragments;
}

bool Planner::conforms(Built& side, const Layout& layout) const {
  const std::optional<Keying>& keying = side.fragment.keying;
  if (!keying || keying->bucketing != layout.bucketing ||
      !std::ranges::equal(keying->keys, layout.keys, [&](const ColumnSet& equal, size_t key) {
        return equal.contains(side.keys[key].id);
      })) {
    return false;
  }
  rely_on_keying(side.fragment);
  return true;
}

void Planner::run_side(Built& side, const Layout& layout) {
  Columns keys;
  for (const size_t key : layout.keys) keys.push_back(side.keys[key]);
  side.rows = shuffle(std::move(side.fragment), keys, layout.bucketing);
  side.fragment = by_partitions(side.rows);
}

/// If the side is a bucketed table, or little more, and its bucket columns are keys.
std::optional<Planner::Layout> Planner::bucket_layout(const Side& side) {
  PlanPtr plan = side.plan;
  while (plan->as<Filter>() || plan->as<Project>()) plan = plan->inputs[0];
  if (!plan->as<Scan>() || !listings_.tasks_can_read(*plan->as<Scan>())) return {};
  Columns keys;
  for (const ExprPtr& key : side.keys) keys.push_back({id_of(key).value_or(UINT32_MAX)});
  return layout_of(scan(plan, {}), keys);
}

void Planner::add_key_filters(Side& side, const Side& other, const Built& known) {
  if (known.rows->bytes > sizing_.broadcast_bytes()) return;
  const auto rows = static_cast<double>(known.rows->rows);
  for (size_t i = 0; i < side.keys.size(); ++i) {
    const std::optional<ColumnId> target = id_of(side.keys[i]);
    const double domain = std::min(estimates_.domain(side.keys[i], estimates_.rows(side.plan)),
                                   estimates_.domain(other.keys[i], HUGE_VAL));
    if (!target || (rows > kMostFilterShare * domain && !sizing_.forced())) continue;
    const Columns& columns = known.rows->columns;
    const size_t column =
        std::ranges::find(columns, known.keys[i].id, &Column::id) - columns.begin();
    side.wanted.filters.push_back({known.rows, column, *target});
  }
}

void Planner::split_hot_keys(std::array<Fragment, 2>& fragments,
                             std::array<bool, 2> may_split) const {
  uint64_t hottest = sizing_.hot_bytes(divided_bytes(fragments[0]) + divided_bytes(fragments[1]));
  Fragment* chosen = nullptr;
  for (size_t i = 0; i < 2; ++i) {
    const Shuffle& shuffle = fragments[i].divisions[0].leaves[0]->rows->shuffle.value();
    const uint64_t bytes = std::ranges::max(shuffle.partition_bytes);
    if (!may_split[i] || shuffle.tasks == 1 || bytes <= hottest) continue;
    hottest = bytes;
    chosen = &fragments[i];
  }
  if (!chosen) return;
  chosen->divisions[0].splittable = chosen->divisions[0].leaves[0];
  chosen->notes.emplace_back("a hot key is split among tasks");
}

}  // namespace skep::cluster
