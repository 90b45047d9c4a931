// The nodes that need no shuffle, or one that is plain.

#include "cluster/planner/planner.h"

#include "cluster/planner/normalize.h"
#include "common/error.h"
#include "common/overloaded.h"
#include "engine/distribution.h"
#include "formats/acid/event_writer.h"
#include "plan/rewrite/repeats.h"

namespace skep::cluster {
namespace {

using namespace plan;

/// With more tasks than this, each would leave a small file in every dynamic partition.
constexpr size_t kMostWritersOfOnePartition = 8;

/// The column of the node's one input that an output column is, if it is one.
std::optional<ColumnId> source_of(const Plan& plan, size_t position) {
  if (const auto* project = plan.as<Project>()) {
    const auto* column = project->expressions[position]->as<ColumnRef>();
    return column ? std::optional(column->id) : std::nullopt;
  }
  if (const auto* aggregate = plan.as<Aggregate>()) {
    if (position >= aggregate->keys.size() || !aggregate->grouping_sets.empty()) return {};
    return aggregate->keys[position];
  }
  if (plan.as<Transform>() || position >= plan.inputs[0]->output.size()) return {};
  return plan.output[position].id;
}

bool has_subquery_last(const Plan& plan) {
  const auto* project = plan.as<Project>();
  return project && !project->expressions.empty() && project->expressions.back()->as<Subquery>();
}

/// NULL, the empty string and the default partition's name are one partition.
ExprPtr partition_identity(const Column& key) {
  const ExprPtr text = make_reference(key);
  const ExprPtr is_named = make_predicate(
      Operator::NotEqual,
      {text, make_constant(key.type, Value::of_bytes(std::string(catalog::kDefaultPartition)))});
  return fold(
      {key.type, Operator::Case, {is_named, text, make_constant(key.type, Value::of_bytes(""))}});
}

}  // namespace

void extend(Fragment& fragment, const Plan& node) {
  fragment.plan = with_inputs(node, {fragment.plan});
  if (node.as<Aggregate>() || node.as<Window>()) fragment.ordered = false;
  if (!fragment.keying) return;
  const Plan& plan = *fragment.plan;
  for (ColumnSet& equal : fragment.keying->keys) {
    const ColumnSet before = std::exchange(equal, {});
    for (size_t i = 0; i < plan.output.size(); ++i) {
      const std::optional<ColumnId> source = source_of(plan, i);
      if (source && before.contains(*source)) equal.insert(plan.output[i].id);
    }
  }
  if (std::ranges::any_of(fragment.keying->keys, &ColumnSet::empty)) fragment.keying.reset();
}

Fragment Planner::rows_of(const PlanPtr& plan) {
  const PlanPtr rest = share_repeats(plan, std::bind_front(&Planner::keep, this));
  Fragment fragment =
      build(normalize(rest, estimates_, sizing_, new_columns_), {output_ids(*plan)});
  select(fragment, plan->output);
  return fragment;
}

PlanPtr Planner::keep(const PlanPtr& plan) {
  const auto kept = std::make_shared<KeptRows>();
  kept->rows = stages_.keep(rows_of(plan));
  return make_spool(kept, plan->output);
}

Fragment Planner::rows_for(const PlanPtr& plan, const engine::SinkTarget& target) {
  Fragment fragment = rows_of(plan);
  if (fragment.is_single()) return fragment;

  const catalog::StorageDescriptor& storage = target.storage;
  const size_t keys = target.dynamic_keys.size();
  const size_t data_columns = plan->output.size() - keys;
  Routing routing{sizing_.partitions()};
  if (target.events && target.events->kind != formats::acid::Events::Kind::Insert) {
    routing.row_id = data_columns - 1;
  } else if (storage.bucket_count > 0 && !storage.bucket_columns.empty()) {
    routing.bucketing = {static_cast<uint32_t>(storage.bucket_count),
                         engine::bucketing_version(target.table_parameters)};
    for (const std::string& name : storage.bucket_columns) {
      routing.bucketed.push_back(engine::column_index(storage, name));
    }
  }
  const bool by_bucket = routing.row_id || !routing.bucketed.empty();
  const size_t tasks = sizing_.tasks_for(static_cast<double>(divided_bytes(fragment)));
  const bool is_arranged = fragment.ordered || engine::has_order(*fragment.plan) ||
                           engine::distribution_of(fragment.plan, context_.settings).parts > 0;
  const bool scatters = keys > 0 && (tasks > kMostWritersOfOnePartition || sizing_.forced());
  if (!by_bucket && (!scatters || is_arranged)) return fragment;

  Exprs identities;
  for (const Column& key : std::span(plan->output).last(keys)) {
    identities.push_back(partition_identity(key));
  }
  for (const Column& key : add_keys(fragment, identities)) {
    routing.hashed.push_back(position_of(key.id, *fragment.plan));
  }
  fragment = read(stages_.shuffle(std::move(fragment), std::move(routing)));
  if (!by_bucket && !fragment.is_single()) {
    fragment.divisions[0].splittable = fragment.divisions[0].leaves[0];
  }
  select(fragment, plan->output);
  return fragment;
}

Fragment Planner::build(const PlanPtr& plan, const Wanted& wanted) {
  if (has_subquery_last(*plan)) return subquery(*plan, wanted);
  Fragment fragment =
      std::visit(Overloaded{
                     [&](const Scan&) { return scan(plan, wanted); },
                     [&](const Values&) { return values(plan); },
                     [&](const Spool&) { return spool(plan); },
                     [&](const Project&) { return project(*plan, wanted); },
                     [&](const Aggregate&) { return aggregate(*plan, wanted); },
                     [&](const Window&) { return window(*plan, wanted); },
                     [&](const Join&) { return join(*plan, wanted); },
                     [&](const SetOperation&) { return set_operation(*plan, wanted); },
                     [&](const Sort&) { return sort(*plan, wanted); },
                     [&](const Distribute&) { return distribute(*plan, wanted); },
                     [&](const Limit&) { return limit(*plan, wanted); },
                     [&](const Transform&) { return transform(*plan, wanted); },
                     [&](const auto&) {
                       Fragment input = build_input(*plan, wanted);
                       extend(input, *plan);
                       return input;
                     },
                 },
                 plan->node);
  fragment.rows = estimates_.rows(plan);
  return fragment;
}

Fragment Planner::build_input(const Plan& plan, const Wanted& wanted) {
  Wanted below{needed_below(plan, wanted.columns)};
  // These give other rows if some of their input is left out.
  const auto* generate = plan.as<Generate>();
  const bool sees_all =
      plan.as<Window>() || plan.as<Limit>() || (generate && !is_pure(generate->rows));
  for (KeyFilter filter : sees_all ? std::vector<KeyFilter>() : wanted.filters) {
    const auto column = std::ranges::find(plan.output, filter.target, &Column::id);
    if (column == plan.output.end()) continue;
    if (const auto source = source_of(plan, column - plan.output.begin())) {
      filter.target = *source;
      below.filters.push_back(std::move(filter));
    }
  }
  return build(plan.inputs[0], below);
}

Fragment Planner::scan(const PlanPtr& plan, const Wanted& wanted) {
  if (!listings_.tasks_can_read(*plan->as<Scan>())) return read_on_driver(plan);
  const auto leaf = std::make_shared<Leaf>();
  const ScanFiles& files = *(leaf->scan = listings_.of(plan));
  const ColumnSet columns = output_ids(*plan);
  std::ranges::copy_if(wanted.filters, std::back_inserter(leaf->filters),
                       [&](const KeyFilter& filter) { return columns.contains(filter.target); });

  Fragment fragment{make_spool(leaf, plan->output)};
  if (const auto& sample = files.scan().sample; sample && sample->unit == Sample::Unit::Rows) {
    fragment.why_single = "TABLESAMPLE counts rows";
  } else if (!sizing_.is_small(files)) {
    fragment.divisions.push_back({.leaves = {leaf}});
    if (files.bucketing.buckets > 1 && files.bucketing.buckets <= kMostPartitions &&
        sizing_.uses_buckets()) {
      fragment.keying = Keying{files.bucketing};
      for (const ColumnId id : files.bucket_columns) fragment.keying->keys.push_back({id});
    }
  }
  return fragment;
}

Fragment Planner::values(const PlanPtr& plan) {
  return sizing_.forced() ? by_bytes(stages_.keep({plan})) : Fragment{plan};
}

Fragment Planner::spool(const PlanPtr& plan) {
  const Spool& node = *plan->as<Spool>();
  const auto* kept = dynamic_cast<const KeptRows*>(node.rows.get());
  if (!kept) return read_on_driver(plan);
  auto rows = std::make_shared<Dataset>(*kept->rows);
  for (Column& column : rows->columns) column = new_columns_.make(column.name, column.type);
  Exprs values;
  for (const size_t column : node.columns) values.push_back(make_reference(rows->columns[column]));
  Fragment fragment = sizing_.is_small(*rows) ? whole(rows) : by_bytes(rows);
  fragment.plan = make_project(fragment.plan, std::move(values), plan->output);
  return fragment;
}

Fragment Planner::read_on_driver(const PlanPtr& plan) {
  const DatasetPtr rows = stages_.keep_local(
      {.plan = plan, .rows = estimates_.rows(plan), .why_single = "no task can reach these rows"});
  return sizing_.is_small(*rows) ? whole(rows) : by_bytes(rows);
}

Fragment Planner::project(const Plan& plan, const Wanted& wanted) {
  Plan used{Project{}, plan.inputs};
  for (size_t i = 0; i < plan.output.size(); ++i) {
    if (!wanted.columns.contains(plan.output[i].id)) continue;
    std::get<Project>(used.node).expressions.push_back(plan.as<Project>()->expressions[i]);
    used.output.push_back(plan.output[i]);
  }
  Fragment fragment = build_input(used, wanted);
  extend(fragment, used);
  return fragment;
}

Fragment Planner::distribute(const Plan& plan, const Wanted& wanted) {
  Fragment fragment = build_input(plan, wanted);
  const int parts = engine::requested_parts(context_.settings);
  if (fragment.is_single()) {
    extend(fragment, plan);
    return fragment;
  }
  const Columns keys = add_keys(fragment, plan.as<Distribute>()->keys);
  narrow(fragment, wanted.columns, keys);
  if (parts == 1) {
    fragment = gather(std::move(fragment), "mapreduce.job.reduces is 1");
  } else {
    // The sink and scripts number their parts by this same hash.
    fragment = read(shuffle(std::move(fragment), keys, {static_cast<uint32_t>(parts)}));
  }
  Distribute node;
  for (const Column& key : keys) node.keys.push_back(make_reference(key));
  fragment.plan = make_over(fragment.plan, std::move(node));
  return fragment;
}

Fragment Planner::transform(const Plan& plan, const Wanted& wanted) {
  Fragment fragment = build_input(plan, wanted);
  if (fragment.ordered) fragment = gather(std::move(fragment), "a script reads an ORDER BY");
  extend(fragment, plan);
  return fragment;
}

Fragment Planner::set_operation(const Plan& plan, const Wanted& wanted) {
  const SetOperation& node = *plan.as<SetOperation>();
  if (node.kind == SetOperation::Kind::Union && node.all) return append(plan, wanted);
  if (node.kind == SetOperation::Kind::Union) {
    Plan all{SetOperation{}, plan.inputs};
    Aggregate distinct;
    for (const Column& column : plan.output) {
      distinct.keys.push_back(
          all.output.emplace_back(new_columns_.make(column.name, column.type)).id);
    }
    return build(make_plan({std::move(distinct), {make_plan(std::move(all))}, plan.output}),
                 wanted);
  }

  std::vector<DatasetPtr> inputs;
  for (const PlanPtr& input : plan.inputs) {
    Fragment fragment = build(input, {output_ids(*input)});
    narrow(fragment, {}, input->output);
    inputs.push_back(shuffle(std::move(fragment), input->output));
  }
  const bool small =
      std::ranges::all_of(inputs, [&](const DatasetPtr& rows) { return sizing_.is_small(*rows); });
  Fragment all;
  std::vector<PlanPtr> plans;
  for (const DatasetPtr& rows : inputs) {
    Fragment fragment = small ? whole(rows) : by_partitions(rows);
    plans.push_back(fragment.plan);
    all = plans.size() == 1 ? std::move(fragment) : merge({all, fragment}, nullptr, {});
  }
  all.plan = with_inputs(plan, std::move(plans));
  return all;
}

Fragment Planner::append(const Plan& plan, const Wanted& wanted) {
  std::vector<Fragment> branches;
  for (const PlanPtr& input : plan.inputs) {
    Wanted own{output_ids(*input), wanted.filters};
    std::erase_if(own.filters, [&](KeyFilter& filter) {
      const auto column = std::ranges::find(plan.output, filter.target, &Column::id);
      if (column == plan.output.end()) return true;
      filter.target = input->output[column - plan.output.begin()].id;
      return false;
    });
    branches.push_back(build(input, own));
    select(branches.back(), input->output);
  }
  const bool single = std::ranges::all_of(branches, &Fragment::is_single);
  Fragment all;
  std::vector<PlanPtr> plans;
  for (Fragment& branch : branches) {
    // Every task would give its rows.
    if (!single && branch.is_single()) branch = by_bytes(collect(std::move(branch)));
    plans.push_back(branch.plan);
    std::ranges::move(branch.divisions, std::back_inserter(all.divisions));
    std::ranges::move(branch.notes, std::back_inserter(all.notes));
    if (all.why_single.empty()) all.why_single = branch.why_single;
  }
  all.plan = with_inputs(plan, std::move(plans));
  return all;
}

}  // namespace skep::cluster
