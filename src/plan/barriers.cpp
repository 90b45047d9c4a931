#include "plan/barriers.h"

#include <algorithm>

#include "plan/trees.h"

namespace skep::plan {
namespace {

/// None of these has a result much larger than its arguments, so no nest of them exhausts memory.
constexpr std::string_view kLeakproof[] = {
    "cast",  "+",     "-",        "*",        "/",        "%",      "div",     "negative",
    "&",     "|",     "abs",      "round",    "floor",    "ceil",   "like",    "substr",
    "upper", "lower", "trim",     "ltrim",    "rtrim",    "length", "index",   "size",
    "year",  "month", "quarter",  "day",      "hour",     "minute", "to_date", "count",
    "sum",   "avg",   "date_add", "date_sub", "datediff", "min",    "max"};

bool is_leakproof_function(std::string_view name) {
  return name.starts_with("field:") || std::ranges::count(kLeakproof, name) > 0;
}

bool any_expression(const Plan& plan, bool (*test)(const ExprPtr&)) {
  if (plan.inputs.empty()) return false;
  bool found = false;
  Plan node{plan.node};
  for_each_expression(node, [&](const ExprPtr& part) { found = found || test(part); });
  return found;
}

/// Of this node alone.
bool may_leak(const Plan& plan) {
  const auto is_risky = [](const AggregateCall& call) {
    return !is_leakproof_function(call.function->name);
  };
  const auto* aggregate = plan.as<Aggregate>();
  return (aggregate && std::ranges::any_of(aggregate->calls, is_risky)) ||
         any_expression(plan, [](const ExprPtr& part) { return !is_leakproof(part); });
}

bool may_fail(const Plan& plan) { return any_expression(plan, can_fail); }

bool may_hide_rows(const Plan& plan) {
  const auto* scan = plan.as<Scan>();
  return scan ? scan->sample.has_value() : !plan.as<Project>();
}

size_t count_nodes(const Plan& plan, bool (*test)(const Plan&)) {
  size_t count = 0;
  for_each_node(plan, [&](const Plan& node) { count += test(node) ? 1 : 0; });
  return count;
}

PlanPtr with_calls_fallible(const PlanPtr& original);

ExprPtr with_calls_fallible(const ExprPtr& original) {
  if (original->as<ColumnRef>() || original->as<Constant>()) return original;
  const auto copy = std::make_shared<Expr>(*original);
  for (ExprPtr& argument : copy->arguments) argument = with_calls_fallible(argument);
  if (auto* subquery = std::get_if<Subquery>(&copy->node)) {
    subquery->plan = with_calls_fallible(subquery->plan);
  }
  auto* call = std::get_if<Call>(&copy->node);
  if (call && !is_leakproof_function(call->function->name)) {
    auto function = std::make_shared<functions::BoundScalar>(*call->function);
    function->can_fail = true;
    call->function = std::move(function);
  }
  return copy;
}

/// The engine runs any other call on the whole of a column's dictionary, hidden entries too.
PlanPtr with_calls_fallible(const PlanPtr& original) {
  const bool is_innermost = is_barrier(*original) && count_nodes(*original, is_barrier) == 1;
  if (original->inputs.empty() || is_innermost) return original;
  Plan plan = *original;
  for_each_expression(plan, [](ExprPtr& value) { value = with_calls_fallible(value); });
  for (PlanPtr& input : plan.inputs) input = with_calls_fallible(input);
  return make_plan(std::move(plan));
}

/// `risks` counts the statement's nodes that may leak. A view's own are its definer's, and matter
/// only if they can fail: a condition from outside would take them along to hidden rows.
PlanPtr without_barriers(const PlanPtr& original, size_t risks) {
  if (original->inputs.empty()) return original;
  if (is_barrier(*original) && count_nodes(*original, may_leak) == risks &&
      count_nodes(*original, may_fail) == 0) {
    return without_barriers(original->inputs[0], risks);
  }
  Plan plan = *original;
  for_each_expression(plan, [&](ExprPtr& value) {
    value = replace_subqueries(
        value, [&](const Subquery& inner) { return without_barriers(inner.plan, risks); });
  });
  for (PlanPtr& input : plan.inputs) input = without_barriers(input, risks);
  return make_plan(std::move(plan));
}

/// A statement's last projections and sorts see only the rows that everything else has kept.
PlanPtr under_last_steps(const PlanPtr& original) {
  if (is_barrier(*original)) return under_last_steps(original->inputs[0]);
  const bool is_last = original->as<Project>() || original->as<Sort>() || original->as<Limit>();
  if (!is_last || any_expression(*original, has_subquery)) {
    return without_barriers(original, count_nodes(*original, may_leak));
  }
  return make_plan({original->node, {under_last_steps(original->inputs[0])}, original->output});
}

}  // namespace

PlanPtr with_barrier(PlanPtr view) {
  if (count_nodes(*view, may_hide_rows) == 0) return view;
  return make_over(std::move(view), Limit{UINT64_MAX});
}

bool is_leakproof(const ExprPtr& expression) {
  return !any_node(expression, [](const ExprPtr& node) {
    const Call* call = node->as<Call>();
    const auto* subquery = node->as<Subquery>();
    return (call && !is_leakproof_function(call->function->name)) ||
           (subquery && subquery->kind == SubqueryKind::Scalar);
  });
}

PlanPtr settle_barriers(const PlanPtr& plan) {
  return count_nodes(*plan, is_barrier) == 0 ? plan : under_last_steps(with_calls_fallible(plan));
}

}  // namespace skep::plan
