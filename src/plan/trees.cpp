#include "plan/trees.h"

#include <algorithm>

#include "common/error.h"
#include "common/overloaded.h"
#include "plan/folding.h"

namespace skep::plan {
namespace {

using Rule = std::function<ExprPtr(const ExprPtr&)>;
using Test = std::function<bool(const ExprPtr&)>;

ExprPtr share(Expr expression) { return std::make_shared<const Expr>(std::move(expression)); }

ExprPtr fold_junction(Expr junction) {
  const bool decisive = junction.is(Operator::Or);
  Exprs kept;
  for (ExprPtr& term : junction.arguments) {
    const Value* value = constant_of(term);
    if (!value || value->is_null()) {
      kept.push_back(std::move(term));
    } else if (value->as_bool() == decisive) {
      return term;
    }
  }
  if (kept.empty()) return make_boolean(!decisive);
  if (kept.size() == 1 || std::ranges::all_of(kept, constant_of)) return kept[0];
  junction.arguments = std::move(kept);
  return share(std::move(junction));
}

ExprPtr fold_case(Expr choice) {
  Exprs kept;
  size_t at = 0;
  for (; at + 1 < choice.arguments.size(); at += 2) {
    if (is_true(choice.arguments[at])) {
      ++at;
      break;
    }
    if (constant_of(choice.arguments[at])) continue;
    kept.push_back(choice.arguments[at]);
    kept.push_back(choice.arguments[at + 1]);
  }
  if (kept.empty()) return choice.arguments[at];
  kept.push_back(choice.arguments[at]);
  choice.arguments = std::move(kept);
  return share(std::move(choice));
}

ExprPtr fold_coalesce(Expr coalesce) {
  Exprs kept;
  for (ExprPtr& argument : coalesce.arguments) {
    const Value* value = constant_of(argument);
    if (value && value->is_null()) continue;
    kept.push_back(std::move(argument));
    if (value) break;
  }
  if (kept.empty()) return make_constant(coalesce.type);
  if (kept.size() == 1) return kept[0];
  coalesce.arguments = std::move(kept);
  return share(std::move(coalesce));
}

bool any_node(const Plan& plan, const Test& test) {
  bool found = false;
  Plan node{plan.node};
  for_each_expression(node, [&](ExprPtr& part) { found = found || plan::any_node(part, test); });
  return found || std::ranges::any_of(plan.inputs,
                                      [&](const PlanPtr& input) { return any_node(*input, test); });
}

PlanPtr replace_in_plan(const Plan& plan, const Rule& rule) {
  Plan copy = plan;
  for_each_expression(copy, [&](ExprPtr& part) { part = replace(part, rule); });
  for (PlanPtr& input : copy.inputs) input = replace_in_plan(*input, rule);
  return make_plan(std::move(copy));
}

bool take_nodes(const Expr& expression, size_t& budget) {
  if (budget == 0 || expression.as<Subquery>()) return false;
  --budget;
  return std::ranges::all_of(
      expression.arguments, [&](const ExprPtr& argument) { return take_nodes(*argument, budget); });
}

size_t hash_value(const Value& value, const Type& type) {
  if (value.is_null() || type.is_nested()) return 0;
  if (type.is_floating()) return std::hash<double>{}(value.as_double());
  if (type.storage() == Storage::Bytes) return std::hash<std::string>{}(value.as_bytes());
  return static_cast<size_t>(value.as_int64());
}

size_t hash_to_depth(const Expr& expression, int depth) {
  size_t hash = std::visit(
      Overloaded{
          [](const ColumnRef& column) -> size_t { return column.id; },
          [&](const Constant& constant) { return hash_value(constant.value, expression.type); },
          [](const Call& call) { return std::hash<std::string>{}(call.function->name); },
          [](Operator op) { return static_cast<size_t>(op); },
          [](const Subquery& subquery) { return std::hash<PlanPtr>{}(subquery.plan); },
      },
      expression.node);
  if (depth == 0) return hash;
  for (const ExprPtr& argument : expression.arguments) {
    hash = hash * 1'000'003 + hash_to_depth(*argument, depth - 1);
  }
  return hash;
}

}  // namespace

ExprPtr make_constant(Type type, Value value) {
  return share({std::move(type), Constant{std::move(value)}});
}

ExprPtr make_boolean(bool value) { return make_constant(TypeKind::Boolean, Value::of_bool(value)); }

ExprPtr make_bigint(int64_t value) {
  return make_constant(TypeKind::BigInt, Value::of_integer(value));
}

ExprPtr make_string(std::string value) {
  return make_constant(TypeKind::String, Value::of_bytes(std::move(value)));
}

ExprPtr make_reference(const Column& column) { return share({column.type, ColumnRef{column.id}}); }

ExprPtr fold(Expr expression) {
  if (expression.is(Operator::And) || expression.is(Operator::Or)) {
    return fold_junction(std::move(expression));
  }
  if (expression.is(Operator::Case)) return fold_case(std::move(expression));
  if (expression.is(Operator::Coalesce)) return fold_coalesce(std::move(expression));
  const Call* call = expression.as<Call>();
  if ((expression.as<Operator>() || (call && call->function->deterministic)) &&
      std::ranges::all_of(expression.arguments, constant_of)) {
    try {
      return make_constant(expression.type, evaluate_to_fold(expression));
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::User) throw;
    }
  }
  return share(std::move(expression));
}

ExprPtr make_predicate(Operator op, Exprs arguments) {
  return fold({TypeKind::Boolean, op, std::move(arguments)});
}

const Value* constant_of(const ExprPtr& expression) {
  const auto* constant = expression->as<Constant>();
  return constant ? &constant->value : nullptr;
}

bool is_true(const ExprPtr& expression) {
  const Value* value = constant_of(expression);
  return value && !value->is_null() && value->as_bool();
}

void add_conjuncts(const ExprPtr& condition, Exprs& terms) {
  if (!condition->is(Operator::And)) return terms.push_back(condition);
  for (const ExprPtr& term : condition->arguments) add_conjuncts(term, terms);
}

bool any_node(const ExprPtr& expression, const Test& test) {
  if (test(expression)) return true;
  for (const ExprPtr& argument : expression->arguments) {
    if (any_node(argument, test)) return true;
  }
  const auto* subquery = expression->as<Subquery>();
  return subquery && any_node(*subquery->plan, test);
}

bool has_subquery(const ExprPtr& expression) {
  return any_node(expression, [](const ExprPtr& node) { return node->as<Subquery>() != nullptr; });
}

bool is_pure(const ExprPtr& expression) {
  return !any_node(expression, [](const ExprPtr& node) {
    const Call* call = node->as<Call>();
    return node->as<Subquery>() || (call && !call->function->deterministic);
  });
}

bool can_fail(const ExprPtr& expression) {
  return any_node(expression, [](const ExprPtr& node) {
    return node->as<Call>() && node->as<Call>()->function->can_fail;
  });
}

bool has_more_nodes_than(const ExprPtr& expression, size_t limit) {
  return !take_nodes(*expression, limit);
}

void add_references(const ExprPtr& expression, ColumnSet& columns) {
  any_node(expression, [&](const ExprPtr& node) {
    if (const auto* column = node->as<ColumnRef>()) columns.insert(column->id);
    return false;
  });
}

bool refers_only_to(const ExprPtr& expression, const ColumnSet& columns) {
  return !any_node(expression, [&](const ExprPtr& node) {
    const auto* column = node->as<ColumnRef>();
    return column && !columns.contains(column->id);
  });
}

ExprPtr replace(const ExprPtr& expression, const Rule& rule) {
  if (ExprPtr replacement = rule(expression)) return replacement;
  if (expression->arguments.empty() && !expression->as<Subquery>()) return expression;
  Expr copy = *expression;
  for (ExprPtr& argument : copy.arguments) argument = replace(argument, rule);
  if (auto* subquery = std::get_if<Subquery>(&copy.node)) {
    subquery->plan = replace_in_plan(*subquery->plan, rule);
  } else if (copy.arguments == expression->arguments) {
    return expression;
  }
  return fold(std::move(copy));
}

ExprPtr substitute(const ExprPtr& expression, const Substitution& columns) {
  return replace(expression, [&](const ExprPtr& node) -> ExprPtr {
    const auto* column = node->as<ColumnRef>();
    const auto found = column ? columns.find(column->id) : columns.end();
    return found == columns.end() ? nullptr : found->second;
  });
}

ExprPtr replace_subqueries(const ExprPtr& expression,
                           const std::function<PlanPtr(const Subquery&)>& rule) {
  return replace(expression, [&](const ExprPtr& node) -> ExprPtr {
    if (!node->as<Subquery>()) return nullptr;
    Expr copy = *node;
    for (ExprPtr& argument : copy.arguments) argument = replace_subqueries(argument, rule);
    auto& subquery = std::get<Subquery>(copy.node);
    subquery.plan = rule(subquery);
    if (const auto* values = subquery.plan->as<Values>()) {
      if (subquery.kind == SubqueryKind::Exists) return make_boolean(!values->rows.empty());
      if (subquery.kind == SubqueryKind::Scalar && values->rows.size() <= 1) {
        return make_constant(copy.type, values->rows.empty() ? Value() : values->rows[0][0]);
      }
    }
    return share(std::move(copy));
  });
}

size_t ExprHash::operator()(const ExprPtr& expression) const {
  // A bounded depth keeps the cost of looking up every node of a tree linear.
  constexpr int kDepth = 6;
  return hash_to_depth(*expression, kDepth);
}

bool ExprEqual::operator()(const ExprPtr& a, const ExprPtr& b) const {
  if (a == b) return true;
  if (a->node.index() != b->node.index() || a->type != b->type) return false;
  const bool same_node = std::visit(
      Overloaded{
          [&](const ColumnRef& column) { return column.id == b->as<ColumnRef>()->id; },
          [&](const Constant& constant) { return constant.value == *constant_of(b); },
          [&](const Call& call) { return call.function->name == b->as<Call>()->function->name; },
          [&](Operator op) { return b->is(op); },
          [](const Subquery&) { return false; },
      },
      a->node);
  return same_node && std::ranges::equal(a->arguments, b->arguments, *this);
}

ExprPtr make_identity(std::string label, Exprs parts) {
  return share({TypeKind::String, Constant{Value::of_bytes(std::move(label))}, std::move(parts)});
}

PlanPtr make_plan(Plan plan) { return std::make_shared<const Plan>(std::move(plan)); }

PlanPtr make_over(PlanPtr input, decltype(Plan::node) node) {
  std::vector<Column> output = input->output;
  return make_plan({std::move(node), {std::move(input)}, std::move(output)});
}

PlanPtr make_filter(PlanPtr input, ExprPtr condition) {
  if (is_true(condition)) return input;
  return make_over(std::move(input), Filter{std::move(condition)});
}

PlanPtr make_project(PlanPtr input, Exprs expressions, std::vector<Column> output) {
  return make_plan({Project{std::move(expressions)}, {std::move(input)}, std::move(output)});
}

PlanPtr make_extension(PlanPtr input, const Exprs& expressions, std::span<const Column> columns) {
  if (columns.empty()) return input;
  std::vector<Column> output = input->output;
  Exprs all;
  for (const Column& column : output) all.push_back(make_reference(column));
  all.insert(all.end(), expressions.begin(), expressions.end());
  output.insert(output.end(), columns.begin(), columns.end());
  return make_project(std::move(input), std::move(all), std::move(output));
}

PlanPtr make_selection(PlanPtr input, std::vector<Column> columns) {
  Exprs expressions;
  for (const Column& column : columns) expressions.push_back(make_reference(column));
  return make_project(std::move(input), std::move(expressions), std::move(columns));
}

PlanPtr make_join(Join::Kind kind, PlanPtr left, PlanPtr right, ExprPtr condition) {
  std::vector<Column> output = left->output;
  if (kind != Join::Kind::Semi && kind != Join::Kind::Anti) {
    output.insert(output.end(), right->output.begin(), right->output.end());
  }
  if (!condition && kind != Join::Kind::Inner) condition = make_boolean(true);
  return make_plan(
      {Join{kind, std::move(condition)}, {std::move(left), std::move(right)}, std::move(output)});
}

PlanPtr make_single_row() { return make_plan({Values{std::vector<std::vector<Value>>(1)}}); }

ColumnSet output_ids(const Plan& plan) {
  ColumnSet ids;
  for (const Column& column : plan.output) ids.insert(column.id);
  return ids;
}

void for_each_expression(Plan& plan, const std::function<void(ExprPtr&)>& body) {
  const auto visit_all = [&](Exprs& expressions) {
    for (ExprPtr& expression : expressions) body(expression);
  };
  const auto visit_call = [&](AggregateCall& call) {
    visit_all(call.arguments);
    if (call.filter) body(call.filter);
  };
  const auto visit_keys = [&](std::vector<SortKey>& keys) {
    for (SortKey& key : keys) body(key.expression);
  };
  std::visit(Overloaded{
                 [&](Filter& filter) { body(filter.condition); },
                 [&](Project& project) { visit_all(project.expressions); },
                 [&](Aggregate& aggregate) { std::ranges::for_each(aggregate.calls, visit_call); },
                 [&](Window& window) {
                   for (WindowCall& call : window.calls) {
                     visit_call(call.call);
                     visit_all(call.partition_by);
                     visit_keys(call.order_by);
                   }
                 },
                 [&](Join& join) {
                   if (join.condition) body(join.condition);
                 },
                 [&](Sort& sort) { visit_keys(sort.keys); },
                 [&](Distribute& distribute) { visit_all(distribute.keys); },
                 [&](Generate& generate) { body(generate.rows); },
                 [](auto&) {},
             },
             plan.node);
}

void for_each_node(const Plan& plan, const std::function<void(const Plan&)>& body) {
  body(plan);
  if (plan.inputs.empty()) return;
  Plan node{plan.node};
  for_each_expression(node, [&](const ExprPtr& expression) {
    replace_subqueries(expression, [&](const Subquery& subquery) {
      for_each_node(*subquery.plan, body);
      return subquery.plan;
    });
  });
  for (const PlanPtr& input : plan.inputs) for_each_node(*input, body);
}

ColumnSet free_columns(const ExprPtr& expression) {
  ColumnSet columns;
  add_references(expression, columns);
  replace_subqueries(expression, [&](const Subquery& subquery) {
    for_each_node(*subquery.plan, [&](const Plan& node) {
      for (const Column& column : node.output) columns.erase(column.id);
    });
    return subquery.plan;
  });
  return columns;
}

ColumnSet free_columns(const PlanPtr& plan) {
  return free_columns(
      std::make_shared<Expr>(Expr{TypeKind::Boolean, Subquery{SubqueryKind::Exists, plan}}));
}

}  // namespace skep::plan
