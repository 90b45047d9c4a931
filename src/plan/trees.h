#pragma once

// Making, inspecting and rewriting expressions and plans, with no regard to Hive's typing rules.

#include <functional>
#include <span>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "plan/plan.h"

namespace skep::plan {

using Exprs = std::vector<ExprPtr>;
using ColumnSet = std::unordered_set<ColumnId>;
using Substitution = std::unordered_map<ColumnId, ExprPtr>;

ExprPtr make_constant(Type type, Value value = {});
ExprPtr make_boolean(bool value);
ExprPtr make_bigint(int64_t value);
ExprPtr make_string(std::string value);
ExprPtr make_reference(const Column& column);

/// Computes what can be known now: constant calls, and constant arms of AND, OR, CASE and COALESCE.
/// A call that fails is left for the rows that reach it.
ExprPtr fold(Expr expression);
/// For the operators that give a BOOLEAN. The items of In are constants, in ascending order.
ExprPtr make_predicate(Operator op, Exprs arguments);

/// An expression that fails with `message` for any row that computes it.
ExprPtr make_failure(Type type, std::string message);

/// Null unless the expression is a constant.
const Value* constant_of(const ExprPtr& expression);
bool is_true(const ExprPtr& expression);

/// Appends the terms of nested ANDs.
void add_conjuncts(const ExprPtr& condition, Exprs& terms);

/// Whether `test` holds for a node of the expression, or of a subquery in it.
bool any_node(const ExprPtr& expression, const std::function<bool(const ExprPtr&)>& test);
bool has_subquery(const ExprPtr& expression);
/// Whether it has no subquery and gives the same value whenever its columns are the same.
bool is_pure(const ExprPtr& expression);
bool can_fail(const ExprPtr& expression);
/// A subquery counts as more than any limit.
bool has_more_nodes_than(const ExprPtr& expression, size_t limit);
void add_references(const ExprPtr& expression, ColumnSet& columns);
bool refers_only_to(const ExprPtr& expression, const ColumnSet& columns);

/// Replaces, from the root down and in subqueries too, each node for which `rule` is not null.
ExprPtr replace(const ExprPtr& expression, const std::function<ExprPtr(const ExprPtr&)>& rule);
ExprPtr substitute(const ExprPtr& expression, const Substitution& columns);
/// Replaces the plan of each subquery, and leaves the subqueries inside that plan to `rule`.
ExprPtr replace_subqueries(const ExprPtr& expression,
                           const std::function<PlanPtr(const Subquery&)>& rule);

/// These compare by structure.
struct ExprHash {
  size_t operator()(const ExprPtr& expression) const;
};
struct ExprEqual {
  bool operator()(const ExprPtr& a, const ExprPtr& b) const;
};
/// From an expression to its position in a list.
using ExprIndex = std::unordered_map<ExprPtr, size_t, ExprHash, ExprEqual>;

/// A key for an ExprIndex that stands for a label and several expressions. It cannot be computed.
ExprPtr make_identity(std::string label, Exprs parts);

PlanPtr make_plan(Plan plan);
/// For the nodes that output their input's columns.
PlanPtr make_over(PlanPtr input, decltype(Plan::node) node);
PlanPtr make_filter(PlanPtr input, ExprPtr condition);
PlanPtr make_project(PlanPtr input, Exprs expressions, std::vector<Column> output);
/// Outputs the input's columns, then these.
PlanPtr make_extension(PlanPtr input, const Exprs& expressions, std::span<const Column> columns);
/// Outputs exactly these columns of the input.
PlanPtr make_selection(PlanPtr input, std::vector<Column> columns);
PlanPtr make_join(Join::Kind kind, PlanPtr left, PlanPtr right, ExprPtr condition);
/// The input of a SELECT without FROM.
PlanPtr make_single_row();

ColumnSet output_ids(const Plan& plan);

/// Calls `body` on each expression of this node alone.
void for_each_expression(Plan& plan, const std::function<void(ExprPtr&)>& body);

/// Calls `body` on each node of the plan and of its subqueries.
void for_each_node(const Plan& plan, const std::function<void(const Plan&)>& body);

/// The columns from outside that it and its subqueries use.
ColumnSet free_columns(const ExprPtr& expression);
ColumnSet free_columns(const PlanPtr& plan);
inline bool is_correlated(const PlanPtr& plan) { return !free_columns(plan).empty(); }

}  // namespace skep::plan
