#include "plan/rewrite/conditions.h"

#include <algorithm>

#include "plan/rewrite/rewrite.h"

namespace skep::plan {
namespace {

/// Bounds the growth of a condition as it passes through projections.
constexpr size_t kMaxInlinedNodes = 100;
constexpr size_t kMaxConditionNodes = 1'000'000;
/// Past this many, a condition's uses of columns may not multiply, as they would at each layer.
constexpr size_t kMaxMultipliedReferences = 1000;

size_t count_references(const ExprPtr& expression) {
  size_t count = 0;
  any_node(expression, [&](const ExprPtr& node) {
    if (node->as<ColumnRef>()) ++count;
    return false;
  });
  return count;
}

ExprPtr weaken(const ExprPtr& condition, const ColumnSet& columns) {
  if (!condition->is(Operator::And) && !condition->is(Operator::Or)) {
    return refers_only_to(condition, columns) ? condition : make_boolean(true);
  }
  Exprs terms;
  for (const ExprPtr& term : condition->arguments) terms.push_back(weaken(term, columns));
  return make_predicate(*condition->as<Operator>(), std::move(terms));
}

/// The conditions in terms of what their columns stand for.
Exprs translate(const Exprs& conditions, const Substitution& meanings) {
  ColumnSet known;
  for (const auto& entry : meanings) known.insert(entry.first);
  Exprs translated;
  for (const ExprPtr& condition : conditions_on(conditions, known)) {
    const ExprPtr term = substitute(condition, meanings);
    if (has_more_nodes_than(term, kMaxConditionNodes) ||
        count_references(term) > std::max(count_references(condition), kMaxMultipliedReferences)) {
      continue;
    }
    add_conjuncts(term, translated);
  }
  return translated;
}

bool rejects_nulls(const ExprPtr& condition) {
  const ExprPtr result = replace(condition, [](const ExprPtr& node) {
    return node->as<ColumnRef>() ? make_constant(node->type) : nullptr;
  });
  return constant_of(result) && !is_true(result);
}

/// Conditions that all rows of the plan meet, as far as its nearest filters tell.
void add_guarantees(const Plan& plan, Exprs& conditions) {
  if (const auto* filter = plan.as<Filter>()) add_pure_conjuncts(filter->condition, conditions);
  if (plan.as<Filter>() || plan.as<Project>()) add_guarantees(*plan.inputs[0], conditions);
}

/// What `facts` imply of the columns of `side`, through equalities too.
Exprs implied_for(const Plan& side, const Exprs& facts) {
  std::unordered_multimap<ColumnId, ColumnId> equal_to;
  for (const ExprPtr& fact : facts) {
    if (!fact->is(Operator::Equal) || fact->arguments[0]->type.is_floating()) continue;
    const auto* a = fact->arguments[0]->as<ColumnRef>();
    const auto* b = fact->arguments[1]->as<ColumnRef>();
    if (a && b) equal_to.insert({{a->id, b->id}, {b->id, a->id}});
  }
  Substitution meanings;
  for (const Column& column : side.output) meanings[column.id] = make_reference(column);
  for (const Column& column : side.output) {
    for (std::vector<ColumnId> open{column.id}; !open.empty();) {
      auto [at, end] = equal_to.equal_range(open.back());
      for (open.pop_back(); at != end; ++at) {
        if (meanings.emplace(at->second, make_reference(column)).second) open.push_back(at->second);
      }
    }
  }
  ExprIndex seen;
  Exprs implied = translate(facts, meanings);
  std::erase_if(implied, [&](const ExprPtr& condition) {
    const bool trivial = condition->is(Operator::Equal) &&
                         ExprEqual{}(condition->arguments[0], condition->arguments[1]);
    return trivial || !seen.emplace(condition, 0).second;
  });
  return implied;
}

ColumnSet common_partition_columns(const Window& window) {
  std::optional<ColumnSet> common;
  for (const WindowCall& call : window.calls) {
    ColumnSet own;
    for (const ExprPtr& key : call.partition_by) {
      const auto* column = key->as<ColumnRef>();
      if (column && (!common || common->contains(column->id))) own.insert(column->id);
    }
    common = std::move(own);
  }
  return common.value_or(ColumnSet{});
}

Exprs conditions_for(const Plan& input, const Plan& plan, const Exprs& conditions) {
  if (is_barrier(plan)) {
    Exprs harmless;
    std::ranges::copy_if(conditions, std::back_inserter(harmless), is_leakproof);
    return harmless;
  }
  if (const auto* limit = plan.as<Limit>()) {
    return limit->count == 0 ? Exprs{make_boolean(false)} : Exprs{};
  }
  if (conditions.empty() || plan.as<Transform>()) return {};
  if (const auto* window = plan.as<Window>()) {
    return conditions_on(conditions, common_partition_columns(*window));
  }
  Substitution meanings;
  if (const auto* project = plan.as<Project>()) {
    for (size_t i = 0; i < plan.output.size(); ++i) {
      const ExprPtr& value = project->expressions[i];
      if (!has_more_nodes_than(value, kMaxInlinedNodes) && is_pure(value)) {
        meanings[plan.output[i].id] = value;
      }
    }
  } else if (const auto* aggregate = plan.as<Aggregate>()) {
    for (size_t i = 0; i < aggregate->keys.size() && aggregate->grouping_sets.empty(); ++i) {
      meanings[plan.output[i].id] = make_reference({aggregate->keys[i], "", plan.output[i].type});
    }
  } else {
    // The other nodes start their output with the input's columns, or their like.
    for (size_t i = 0; i < input.output.size(); ++i) {
      meanings[plan.output[i].id] = make_reference(input.output[i]);
    }
  }
  return translate(conditions, meanings);
}

std::vector<Exprs> conditions_for_join(const Plan& plan, const Exprs& conditions,
                                       const FactFinder& find_more) {
  using Kind = Join::Kind;
  const Join& join = *plan.as<Join>();
  Exprs on;
  add_pure_conjuncts(join.condition, on);

  std::vector<Exprs> given(2);
  for (size_t side = 0; side < 2; ++side) {
    const Plan& input = *plan.inputs[side];
    const Plan& other = *plan.inputs[1 - side];
    const Kind keeps_this = side == 0 ? Kind::Left : Kind::Right;
    const Kind keeps_other = side == 0 ? Kind::Right : Kind::Left;
    // Whether its rows appear without a match, and whether NULLs take their place without one.
    const bool preserved = join.kind == keeps_this || join.kind == Kind::Full ||
                           (join.kind == Kind::Anti && side == 0);
    const bool padded = join.kind == keeps_other || join.kind == Kind::Full;
    Exprs facts = conditions;
    if (padded) {
      facts = conditions_on(conditions, output_ids(input));
      std::erase_if(facts, std::not_fn(rejects_nulls));
    }
    if (!preserved) {
      if (padded) {
        const Exprs of_other = conditions_on(conditions, output_ids(other));
        facts.insert(facts.end(), of_other.begin(), of_other.end());
      }
      facts.insert(facts.end(), on.begin(), on.end());
      add_guarantees(other, facts);
      if (find_more) find_more(other, facts);
    }
    given[side] = implied_for(input, facts);
  }
  return given;
}

}  // namespace

void add_pure_conjuncts(const ExprPtr& condition, Exprs& conditions) {
  Exprs terms;
  if (condition) add_conjuncts(condition, terms);
  std::ranges::copy_if(terms, std::back_inserter(conditions), is_pure);
}

Exprs conditions_on(const Exprs& conditions, const ColumnSet& columns) {
  Exprs implied;
  for (const ExprPtr& condition : conditions) {
    const ExprPtr weaker = weaken(condition, columns);
    if (!is_true(weaker)) add_conjuncts(weaker, implied);
  }
  return implied;
}

std::vector<Exprs> input_conditions(const Plan& plan, Exprs conditions,
                                    const FactFinder& find_more) {
  if (plan.as<Join>()) return conditions_for_join(plan, conditions, find_more);
  std::vector<Exprs> given;
  if (const auto* filter = plan.as<Filter>()) {
    add_pure_conjuncts(filter->condition, given.emplace_back(std::move(conditions)));
    return given;
  }
  for (const PlanPtr& input : plan.inputs)
    given.push_back(conditions_for(*input, plan, conditions));
  return given;
}

}  // namespace skep::plan
