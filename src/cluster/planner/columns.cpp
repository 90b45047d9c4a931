#include "cluster/planner/columns.h"

#include "common/error.h"

namespace skep::cluster {

using namespace plan;

std::vector<Column> among(std::span<const Column> columns, const ColumnSet& wanted) {
  std::vector<Column> kept;
  ColumnSet seen;
  for (const Column& column : columns) {
    if (wanted.contains(column.id) && seen.insert(column.id).second) kept.push_back(column);
  }
  return kept;
}

ColumnSet ids_of(std::span<const Column> columns) {
  ColumnSet ids;
  for (const Column& column : columns) ids.insert(column.id);
  return ids;
}

size_t position_of(ColumnId id, const Plan& plan) {
  const auto found = std::ranges::find(plan.output, id, &Column::id);
  if (found == plan.output.end()) internal_error("A stage lacks column {}", id);
  return found - plan.output.begin();
}

PlanPtr exactly(const PlanPtr& input, const std::vector<Column>& columns) {
  if (std::ranges::equal(input->output, columns, {}, &Column::id, &Column::id)) return input;
  return make_selection(input, columns);
}

PlanPtr with_inputs(const Plan& plan, std::vector<PlanPtr> inputs) {
  if (const auto* join = plan.as<Join>()) {
    return make_join(join->kind, inputs[0], inputs[1], join->condition);
  }
  Plan copy{plan.node, std::move(inputs), plan.output};
  if (plan.as<SetOperation>() || plan.as<Transform>()) {
    for (size_t i = 0; i < copy.inputs.size(); ++i) {
      copy.inputs[i] = exactly(copy.inputs[i], plan.inputs[i]->output);
    }
  } else if (!plan.inputs.empty() && !plan.as<Project>() && !plan.as<Aggregate>()) {
    const std::vector<Column>& passed = copy.inputs[0]->output;
    copy.output.erase(copy.output.begin(), copy.output.begin() + plan.inputs[0]->output.size());
    copy.output.insert(copy.output.begin(), passed.begin(), passed.end());
  }
  return make_plan(std::move(copy));
}

ColumnSet needed_below(const Plan& plan, ColumnSet wanted) {
  if (const auto* aggregate = plan.as<Aggregate>()) {
    wanted = {aggregate->keys.begin(), aggregate->keys.end()};
  } else if (plan.as<Project>()) {
    wanted.clear();
  } else if (plan.as<SetOperation>() || plan.as<Transform>()) {
    for (const PlanPtr& input : plan.inputs) wanted.merge(output_ids(*input));
  }
  Plan node{plan.node};
  for_each_expression(node, [&](const ExprPtr& value) { add_references(value, wanted); });
  return wanted;
}

bool is_deterministic(const ExprPtr& expression) {
  return !any_node(expression, [](const ExprPtr& node) {
    return node->as<Call>() && !node->as<Call>()->function->deterministic;
  });
}

bool is_order_sensitive(const Aggregate& aggregate) {
  return std::ranges::any_of(aggregate.calls,
                             [](auto& call) { return call.function->order_sensitive; });
}

bool may_differ_between_runs(const Plan& plan) {
  return has_node(plan, [](const Plan& part) {
    if (part.inputs.empty()) return false;
    bool differs = part.as<Limit>() || part.as<Window>() || part.as<Transform>();
    if (const auto* aggregate = part.as<Aggregate>()) differs = is_order_sensitive(*aggregate);
    Plan node{part.node};
    for_each_expression(node, [&](const ExprPtr& value) { differs |= !is_deterministic(value); });
    return differs;
  });
}

bool has_node(const Plan& plan, const std::function<bool(const Plan&)>& test) {
  bool found = false;
  for_each_node(plan, [&](const Plan& node) { found = found || test(node); });
  return found;
}

Exprs conjuncts_of(const ExprPtr& condition) {
  Exprs terms;
  if (condition) add_conjuncts(condition, terms);
  return terms;
}

ExprPtr all_of(Exprs terms) { return make_predicate(Operator::And, std::move(terms)); }

}  // namespace skep::cluster
