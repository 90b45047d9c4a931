#include "cluster/planner/aggregate_phases.h"

#include "plan/origin.h"

namespace skep::cluster {
namespace {

using namespace plan;

ExprPtr is_number(const ExprPtr& value, size_t number) {
  return make_predicate(Operator::Equal, {value, make_bigint(static_cast<int64_t>(number))});
}

ExprPtr only_if(const ExprPtr& condition, const ExprPtr& value) {
  return fold({value->type, Operator::Case, {condition, value, make_constant(value->type)}});
}

ExprPtr both(const ExprPtr& condition, const ExprPtr& filter) {
  return filter ? all_of({condition, filter}) : condition;
}

/// The aggregate that finishes a call from its partial results, which are smaller than saved states
/// and which the engine may know. Empty if there is none.
std::string_view finisher_of(const functions::BoundAggregate& function) {
  if (function.name == "min" || function.name == "max") return function.name;
  // A task cannot overflow a sum that has its ten more digits.
  const bool has_room = function.result.precision() < Type::kMaxPrecision;
  return function.name == "count" || (function.name == "sum" && has_room) ? "sum" : "";
}

bool same_input(const AggregateCall& a, const AggregateCall& b) {
  return std::ranges::equal(a.arguments, b.arguments, ExprEqual()) &&
         (a.filter && b.filter ? ExprEqual()(a.filter, b.filter) : a.filter == b.filter);
}

}  // namespace

AggregatePhases::AggregatePhases(const Plan& plan, NewColumns& new_columns,
                                 const functions::Context& context)
    : plan_(plan), node_(*plan.as<Aggregate>()), new_columns_(new_columns), build_(context) {
  for (const AggregateCall& call : node_.calls) calls_.push_back({call});
}

/// Returns the number of each copy, from 0.
ExprPtr AggregatePhases::repeat_rows(PlanPtr& input, size_t times) {
  if (times == 1) return make_bigint(0);
  const Column copy = new_columns_.make("copy", TypeKind::BigInt);
  Values numbers;
  for (size_t i = 0; i < times; ++i) numbers.rows.push_back({Value::of_integer(i)});
  input = make_join(Join::Kind::Inner, input, make_plan({std::move(numbers), {}, {copy}}), nullptr);
  return make_reference(copy);
}

/// Adds two keys: the set's number, since sets may repeat, and GROUPING__ID.
void AggregatePhases::expand_sets(PlanPtr& input, Exprs& keys) {
  Plan sets{Values{}};
  for (size_t i = 0; i < keys.size(); ++i) {
    sets.output.push_back(new_columns_.make("in_set", TypeKind::Boolean));
    keys[i] = only_if(make_reference(sets.output[i]), keys[i]);
  }
  for (const std::vector<size_t>& set : node_.grouping_sets) {
    auto& rows = std::get<Values>(sets.node).rows;
    std::vector<Value> row;
    uint64_t id = 0;
    for (size_t i = 0; i < node_.keys.size(); ++i) {
      const bool present = std::ranges::count(set, i) > 0;
      row.push_back(Value::of_bool(present));
      id = id << 1 | (present ? 0 : 1);
    }
    row.insert(row.end(),
               {Value::of_integer(rows.size()), Value::of_integer(static_cast<int64_t>(id))});
    rows.push_back(std::move(row));
  }
  for (const char* name : {"set", "grouping__id"}) {
    keys.push_back(
        make_reference(sets.output.emplace_back(new_columns_.make(name, TypeKind::BigInt))));
    keys_.push_back(new_columns_.make(name, TypeKind::BigInt));
  }
  input = make_join(Join::Kind::Inner, input, make_plan(std::move(sets)), nullptr);
}

void AggregatePhases::expand_distinct(PlanPtr& input, Exprs& keys) {
  std::vector<const AggregateCall*> lists;
  std::vector<size_t> list_of(calls_.size());
  for (size_t i = 0; i < calls_.size(); ++i) {
    const AggregateCall& call = node_.calls[i];
    if (!call.distinct) continue;
    list_of[i] =
        std::ranges::find_if(lists, [&](auto* other) { return same_input(call, *other); }) -
        lists.begin();
    if (list_of[i] == lists.size()) lists.push_back(&call);
  }
  if (lists.empty()) return;

  const auto add_key = [&](const ExprPtr& value) {
    keys.push_back(value);
    return make_reference(distinct_keys_.emplace_back(new_columns_.make("distinct", value->type)));
  };
  const ExprPtr copy = repeat_rows(input, lists.size());
  std::vector<AggregateCall> keyed(lists.size());
  for (size_t list = 0; list < lists.size(); ++list) {
    const ExprPtr counts = both(is_number(copy, list), lists[list]->filter);
    keyed[list].filter = add_key(counts);
    for (const ExprPtr& argument : lists[list]->arguments) {
      keyed[list].arguments.push_back(constant_of(argument) ? argument
                                                            : add_key(only_if(counts, argument)));
    }
  }
  for (size_t i = 0; i < calls_.size(); ++i) {
    AggregateCall& call = calls_[i].whole;
    if (call.distinct) {
      call.arguments = keyed[list_of[i]].arguments;
      call.filter = keyed[list_of[i]].filter;
    } else if (lists.size() > 1) {
      call.filter = both(is_number(copy, 0), call.filter);
    }
  }
}

PlanPtr AggregatePhases::partial(PlanPtr input) {
  Exprs keys;
  for (size_t i = 0; i < node_.keys.size(); ++i) {
    keys.push_back(make_reference({node_.keys[i], "", plan_.output[i].type}));
    keys_.push_back(new_columns_.make(plan_.output[i].name, plan_.output[i].type));
  }
  if (!node_.grouping_sets.empty()) expand_sets(input, keys);
  expand_distinct(input, keys);

  Plan partial{Aggregate{}, {}, keys_};
  partial.output.insert(partial.output.end(), distinct_keys_.begin(), distinct_keys_.end());
  auto& node = std::get<Aggregate>(partial.node);
  Exprs computed;
  std::vector<Column> columns;
  for (size_t i = 0; i < keys.size(); ++i) {
    if (const auto* column = keys[i]->as<ColumnRef>()) {
      node.keys.push_back(column->id);
      continue;
    }
    computed.push_back(keys[i]);
    node.keys.push_back(
        columns.emplace_back(new_columns_.make(partial.output[i].name, keys[i]->type)).id);
  }
  partial.inputs = {make_extension(input, computed, columns)};
  for (size_t i = 0; i < calls_.size(); ++i) {
    Call& call = calls_[i];
    if (call.whole.distinct) continue;
    const Type& type = node.calls.emplace_back(next_phase(call, false)).function->result;
    call.state = new_columns_.make(plan_.output[node_.keys.size() + i].name, type);
    partial.output.push_back(*call.state);
  }
  const PlanPtr rows = make_plan(std::move(partial));
  return node_.grouping_sets.empty() ? rows : add_empty_sets(rows);
}

/// A set with no keys has a row even if the input has none, so each task adds one of fresh states.
PlanPtr AggregatePhases::add_empty_sets(const PlanPtr& partial) {
  Plan all{SetOperation{}, {partial}, partial->output};
  const Aggregate& node = *partial->as<Aggregate>();
  const std::span states = std::span(partial->output).last(node.calls.size());
  const PlanPtr no_rows = make_plan({Values{}, {}, partial->inputs[0]->output});
  const PlanPtr fresh =
      make_plan({Aggregate{.calls = node.calls}, {no_rows}, {states.begin(), states.end()}});
  for (size_t set = 0; set < node_.grouping_sets.size(); ++set) {
    if (!node_.grouping_sets[set].empty()) continue;
    Exprs values;
    for (const Column& column : partial->output) {
      values.push_back(values.size() < node.keys.size() ? make_constant(column.type)
                                                        : make_reference(column));
    }
    const size_t keys = node_.keys.size();
    values[keys] = make_bigint(static_cast<int64_t>(set));
    values[keys + 1] = make_bigint(static_cast<int64_t>((UInt128{1} << keys) - 1));
    all.inputs.push_back(make_project(fresh, std::move(values), partial->output));
  }
  return all.inputs.size() == 1 ? partial : make_plan(std::move(all));
}

AggregateCall AggregatePhases::next_phase(const Call& call, bool last) {
  const std::string_view finisher = finisher_of(*call.whole.function);
  if (call.state) {
    if (!finisher.empty()) return build_.aggregate(finisher, {make_reference(*call.state)});
    AggregateCall next = in_phase(call.whole, last ? Phase::Final : Phase::Merge);
    next.arguments = {make_reference(*call.state)};
    return next;
  }
  AggregateCall next = call.whole;
  if (!last && finisher.empty()) {
    const AggregateCall partial = in_phase(call.whole, Phase::Partial);
    next.function = partial.function;
    next.origin = partial.origin;
  }
  return next;
}

PlanPtr AggregatePhases::add_phase(PlanPtr input, bool last) {
  Plan phase{Aggregate{}, {std::move(input)}};
  auto& node = std::get<Aggregate>(phase.node);
  for (Column& key : keys_) {
    node.keys.push_back(key.id);
    key = phase.output.emplace_back(new_columns_.make(key.name, key.type));
  }
  for (size_t i = 0; i < calls_.size(); ++i) {
    const Type& type = node.calls.emplace_back(next_phase(calls_[i], last)).function->result;
    calls_[i].state = new_columns_.make(plan_.output[node_.keys.size() + i].name, type);
    phase.output.push_back(*calls_[i].state);
  }
  distinct_keys_.clear();
  return make_plan(std::move(phase));
}

PlanPtr AggregatePhases::merge(PlanPtr input) { return add_phase(std::move(input), false); }

PlanPtr AggregatePhases::final(PlanPtr input) {
  const PlanPtr rows = add_phase(std::move(input), true);
  Exprs values;
  for (size_t i = 0; i < node_.keys.size(); ++i) values.push_back(make_reference(keys_[i]));
  for (const Call& call : calls_) {
    const functions::BoundAggregate& function = *call.whole.function;
    ExprPtr value = build_.cast(make_reference(call.state.value()), function.result);
    if (function.name == "count") value = build_.coalesce({value, make_bigint(0)});
    values.push_back(std::move(value));
  }
  if (!node_.grouping_sets.empty()) values.push_back(make_reference(keys_.back()));
  values.resize(plan_.output.size());
  return make_project(rows, std::move(values), plan_.output);
}

}  // namespace skep::cluster
