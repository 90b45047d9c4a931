#include "engine/optimizer.h"

#include <duckdb/optimizer/cse_optimizer.hpp>
#include <duckdb/optimizer/deliminator.hpp>
#include <duckdb/optimizer/empty_result_pullup.hpp>
#include <duckdb/optimizer/filter_pullup.hpp>
#include <duckdb/optimizer/filter_pushdown.hpp>
#include <duckdb/optimizer/optimizer.hpp>
#include <duckdb/planner/expression_iterator.hpp>

#include "engine/execution.h"
#include "engine/group/group_by.h"
#include "engine/join_filters.h"
#include "engine/join_order.h"
#include "engine/keep_order.h"
#include "engine/unnest.h"

namespace skep::engine {
namespace {

using OperatorPtr = duck::unique_ptr<duck::LogicalOperator>;
using Pass = duck::OptimizerType;

/// The search for common subexpressions takes cubic time in the depth of an expression.
constexpr size_t kDeepestSharedExpression = 64;

bool is_deeper_than(const duck::Expression& expression, size_t levels) {
  bool deeper = levels == 0;
  duck::ExpressionIterator::EnumerateChildren(expression, [&](const duck::Expression& child) {
    deeper = deeper || is_deeper_than(child, levels - 1);
  });
  return deeper;
}

bool has_deep_expression(const duck::LogicalOperator& op) {
  return std::ranges::any_of(
             op.expressions,
             [](auto& value) { return is_deeper_than(*value, kDeepestSharedExpression); }) ||
         std::ranges::any_of(op.children, [](auto& child) { return has_deep_expression(*child); });
}

/// Stands for a part of the plan that a pass must not enter.
struct Covered final : duck::LogicalOperator {
  explicit Covered(OperatorPtr hidden)
      : LogicalOperator(duck::LogicalOperatorType::LOGICAL_EXTENSION_OPERATOR),
        part(std::move(hidden)) {}

  duck::vector<duck::ColumnBinding> GetColumnBindings() override {
    return part->GetColumnBindings();
  }
  void ResolveTypes() override {
    part->ResolveOperatorTypes();
    types = part->types;
  }

  OperatorPtr part;
};

/// Covers each aggregation that lies below `levels` others.
void cover_aggregations(OperatorPtr& op, size_t levels) {
  if (op->type == duck::LogicalOperatorType::LOGICAL_AGGREGATE_AND_GROUP_BY && levels-- == 0) {
    op = duck::make_uniq<Covered>(std::move(op));
  }
  for (OperatorPtr& child : op->children) cover_aggregations(child, levels);
}

void push_filters(duck::Optimizer& optimizer, OperatorPtr& plan);

void push_filters_in_covered(duck::Optimizer& optimizer, OperatorPtr& op) {
  if (auto* covered = dynamic_cast<Covered*>(op.get())) {
    OperatorPtr part = std::move(covered->part);
    push_filters(optimizer, part);
    op = std::move(part);
    return;
  }
  for (OperatorPtr& child : op->children) push_filters_in_covered(optimizer, child);
}

/// DuckDB's pass goes through the input of each aggregation twice, so it is shown a deep nest of
/// them one part at a time.
void push_filters(duck::Optimizer& optimizer, OperatorPtr& plan) {
  constexpr size_t kDeepestAggregations = 12;
  cover_aggregations(plan, kDeepestAggregations);
  plan = duck::FilterPushdown(optimizer).Rewrite(std::move(plan));
  push_filters_in_covered(optimizer, plan);
}

/// DuckDB has no hook just before join ordering, so the passes up to it are called from here.
void before_duckdb(duck::OptimizerExtensionInput& input, OperatorPtr& plan) {
  input.optimizer.rewriter.VisitOperator(*plan);
  plan = duck::FilterPullup().Rewrite(std::move(plan));
  duck::unordered_set<duck::idx_t> used_marks;
  duck::FilterPushdown(input.optimizer).CheckMarkToSemi(*plan, used_marks);
  push_filters(input.optimizer, plan);
  plan = duck::Deliminator().Optimize(std::move(plan));
  plan = duck::EmptyResultPullup().Optimize(std::move(plan));
  order_joins(input.optimizer.binder, plan);
}

/// Such a LIMIT has done its job of keeping work in place (plan/barriers.h), and would run on one
/// thread.
void drop_endless_limits(OperatorPtr& op) {
  for (OperatorPtr& child : op->children) drop_endless_limits(child);
  if (op->type != duck::LogicalOperatorType::LOGICAL_LIMIT) return;
  const auto is = [](const duck::BoundLimitNode& node, uint64_t value) {
    return node.Type() == duck::LimitNodeType::CONSTANT_VALUE && node.GetConstantValue() == value;
  };
  const auto& limit = op->Cast<duck::LogicalLimit>();
  if (is(limit.limit_val, kEndlessLimit) && is(limit.offset_val, 0))
    op = std::move(op->children[0]);
}

void choose_operators(OperatorPtr& op) {
  for (OperatorPtr& child : op->children) choose_operators(child);
  choose_group_by(op);
  choose_unnest(op);
}

void after_duckdb(duck::OptimizerExtensionInput& input, OperatorPtr& plan) {
  plan_join_filters(input.context, *plan);
  drop_endless_limits(plan);
  if (!has_deep_expression(*plan)) {
    duck::CommonSubExpressionOptimizer(input.optimizer.binder).VisitOperator(*plan);
  }
  keep_order_for_aggregations(*plan);
  choose_operators(plan);
  Execution::of(input.context).forget_error();
}

}  // namespace

void configure_optimizer(duck::DBConfig& config) {
  config.options.disabled_optimizers = {
      // Called from this file instead.
      Pass::EXPRESSION_REWRITER, Pass::FILTER_PULLUP, Pass::FILTER_PUSHDOWN, Pass::DELIMINATOR,
      Pass::EMPTY_RESULT_PULLUP, Pass::JOIN_ORDER, Pass::COMMON_SUBEXPRESSIONS,
      // These copy or compare plans by serialising them, or read a table twice to save a sort.
      Pass::COMMON_SUBPLAN, Pass::WINDOW_SELF_JOIN, Pass::LATE_MATERIALIZATION,
      // This one calls functions of an extension that is not loaded.
      Pass::TOP_N_WINDOW_ELIMINATION};
  // Skep's parser has the limit.
  config.SetOptionByName("max_expression_depth", duck::Value::UBIGINT(1'000'000));

  duck::OptimizerExtension passes;
  passes.pre_optimize_function = before_duckdb;
  passes.optimize_function = after_duckdb;
  duck::OptimizerExtension::Register(config, std::move(passes));
}

}  // namespace skep::engine
