#pragma once

#include <unordered_map>

#include "engine/calls.h"
#include "engine/execution.h"
#include "engine/source.h"
#include "plan/trees.h"

namespace skep::engine {

/// Turns a plan into DuckDB's statement objects; no SQL text is made. Column N is called cN
/// everywhere, so names need no scopes and correlated references find their columns by themselves.
class Lowering {
 public:
  explicit Lowering(Execution& execution) : execution_(execution) {}

  duck::unique_ptr<duck::SelectStatement> statement(const plan::Plan& plan);

 private:
  using Query = duck::unique_ptr<duck::QueryNode>;
  using Select = duck::unique_ptr<duck::SelectNode>;
  using Table = duck::unique_ptr<duck::TableRef>;
  using Expression = duck::unique_ptr<duck::ParsedExpression>;
  using Expressions = duck::vector<Expression>;

  // lower_plan.cpp
  static void add_output(duck::SelectNode& select, Expression value, std::string name);
  static void add_columns(duck::SelectNode& select, const plan::Plan& plan);
  Query query(const plan::Plan& plan);
  Table table(const plan::Plan& plan);
  Table nest(Query inner);
  Table named(Table relation);
  Select select_from(const plan::Plan& input);
  Select select_where(Table from, const plan::Plan& input, plan::Exprs terms,
                      const plan::Exprs& random);
  Select select_output(Table from, const plan::Plan& plan);
  Table source(SourcePtr rows, const plan::Plan& plan);
  Table collection(duck::ColumnDataCollection& rows, duck::vector<std::string> names);
  Table values(const plan::Values& node, const plan::Plan& plan);
  Table spool(const plan::Spool& node, const plan::Plan& plan);
  Table join(const plan::Join& node, const plan::Plan& plan);
  Query project(const plan::Project& node, const plan::Plan& plan);
  size_t inlined_references(const plan::ExprPtr& value) const;
  size_t inlined_references(plan::ColumnId id) const;
  Query aggregate(const plan::Aggregate& node, const plan::Plan& plan);
  Query window(const plan::Window& node, const plan::Plan& plan);
  Query set_operation(const plan::SetOperation& node, const plan::Plan& plan);
  Query sort(const plan::Sort& node, const plan::Plan& plan, bool top_n = false);
  Query limit(const plan::Limit& node, const plan::Plan& plan);

  // lower_generate.cpp
  Query generate(const plan::Generate& node, const plan::Plan& plan);

  // lower_expression.cpp
  static std::string column_name(plan::ColumnId id);
  static Expression column(plan::ColumnId id);
  static Expression constant(duck::Value value);
  static Expression function(const std::string& name, Expression first, Expression second = {});
  static Expression field(Expression structure, size_t index);
  Expression expression(const plan::Expr& expr);
  Expressions expressions(std::span<const plan::ExprPtr> exprs);
  Expression call(ScalarCall function, Expressions arguments);
  Expression operation(plan::Operator op, const plan::Expr& expr);
  /// For WHERE and ON, to which NULL is as good as FALSE.
  Expression condition(const plan::ExprPtr& expr);
  Expression subquery(const plan::Subquery& node, const plan::Expr& expr);
  Expression row_in(const plan::Subquery& node, const plan::Expr& expr);
  std::pair<std::string, Expressions> aggregate_call(const plan::AggregateCall& node);
  /// `arrival`, unless empty, names a column that orders rows whose keys are equal.
  Expression window_call(const plan::WindowCall& node, const Type& type,
                         const std::string& arrival);
  duck::vector<duck::OrderByNode> order(std::span<const plan::SortKey> keys, bool top_n = false);
  Expression sort_key(const plan::Expr& key);

  Execution& execution_;
  std::vector<SourcePtr> sources_;
  std::unordered_map<plan::ColumnId, size_t> inlined_references_;  // 1 where absent.
  size_t aliases_ = 0;
};

}  // namespace skep::engine
