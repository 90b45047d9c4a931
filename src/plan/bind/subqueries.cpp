// Binds the subqueries in expressions.

#include "common/error.h"
#include "plan/bind/expression_binder.h"

namespace skep::plan {
namespace {

using sql::ExprKind;

Operator opposite(Operator comparison) {
  switch (comparison) {
    case Operator::Less:
      return Operator::GreaterOrEqual;
    case Operator::LessOrEqual:
      return Operator::Greater;
    case Operator::Greater:
      return Operator::LessOrEqual;
    case Operator::GreaterOrEqual:
      return Operator::Less;
    case Operator::Equal:
      return Operator::NotEqual;
    default:
      return Operator::Equal;
  }
}

bool aggregates_all_rows(const Plan& plan) {
  if (plan.as<Project>()) return aggregates_all_rows(*plan.inputs[0]);
  return plan.as<Aggregate>() && plan.as<Aggregate>()->keys.empty();
}

/// Text as a DOUBLE, for IN: if it is not a number it is unequal to numbers, and not unknown.
ExprPtr number_or_nan(const ExprPtr& text, ExprBuilder& build) {
  return build.with_value(text, [&](const ExprPtr& value) {
    const ExprPtr nan = build.cast(make_string("NaN"), TypeKind::Double);
    return build.choose({make_predicate(Operator::IsNotNull, {value}),
                         build.coalesce({build.cast(value, TypeKind::Double), nan})});
  });
}

/// The engine runs the input of such a node by itself, once.
bool runs_apart(const Plan& plan) {
  const auto* generate = plan.as<Generate>();
  const Call* call = generate ? generate->rows->as<Call>() : nullptr;
  return plan.as<Transform>() || (call && call->function->has_final_rows);
}

}  // namespace

PlanPtr ExprBinder::subquery_plan(const sql::Expr& syntax, std::optional<size_t> columns) {
  if (!clause_.subqueries) fail("A subquery is not allowed in {}", clause_.name);
  Environment inner = environment_;
  inner.outer = this;
  inner.sees_outer = true;
  PlanPtr plan = bind_query(*syntax.query, inner).plan;
  for_each_node(*plan, [](const Plan& node) {
    if (!runs_apart(node) || !is_correlated(make_plan(node))) return;
    unsupported(
        "In a subquery, the enclosing query's columns are not supported below TRANSFORM or a "
        "Java table function that has a close method; compare them with its output instead");
  });
  if (columns && plan->output.size() != *columns) {
    fail_at(syntax.query->offset, "This subquery must select {} column{}, not {}", *columns,
            *columns == 1 ? "" : "s", plan->output.size());
  }
  return plan;
}

ExprPtr ExprBinder::subquery(const sql::Expr& syntax) {
  if (syntax.kind == ExprKind::Exists) {
    return fold({TypeKind::Boolean, Subquery{SubqueryKind::Exists, subquery_plan(syntax, {})}});
  }
  const PlanPtr plan = subquery_plan(syntax, 1);
  return fold({plan->output[0].type, Subquery{SubqueryKind::Scalar, plan}});
}

ExprPtr ExprBinder::quantified(const sql::Expr& syntax) {
  const bool in = syntax.kind == ExprKind::InQuery;
  const bool all = syntax.kind == ExprKind::CompareAll;
  Operator comparison = in ? Operator::Equal : comparison_named(syntax.text).value();
  if (comparison == Operator::NullSafeEqual) fail("<=> cannot be used with ANY or ALL");
  if (all) comparison = opposite(comparison);
  if (comparison == Operator::NotEqual) {
    fail("HiveQL has no {}; use {}EXISTS", all ? "= ALL" : "<> ANY", all ? "NOT " : "");
  }

  const sql::Expr& left = syntax.args[0];

  PlanPtr plan = subquery_plan(syntax, {});
  const bool several = is_tuple(left) && plan->output.size() > 1 && comparison == Operator::Equal;
  Exprs values = several ? bind_all(left.args) : Exprs{bind(left)};
  if (values.size() != plan->output.size()) {
    fail_at(syntax.query->offset, "This subquery selects {} columns, but is compared with {}",
            plan->output.size(), values.size());
  }
  if (comparison != Operator::Equal && aggregates_all_rows(*plan)) {
    ColumnSet outer_columns;
    for (const Named& column : clause_.scope->columns()) {
      add_references(column.value, outer_columns);
    }
    const auto is_outer = [&](ColumnId id) { return outer_columns.contains(id); };
    if (std::ranges::any_of(free_columns(plan), is_outer)) {
      fail("A correlated aggregate gives one row, so compare with it without ANY or ALL");
    }
  }
  Exprs items;
  std::vector<std::string> names;
  for (ExprPtr& value : values) {
    const Column column = plan->output[items.size()];
    const ExprPtr item = make_reference(column);
    const Type type = ExprBuilder::comparison_type(value->type, item->type);
    if (in && item->type.is_text() && type.is_numeric()) {
      // As in a list, text that is not a number is unequal to a number, and not unknown.
      const ExprPtr number = build_.cast(item, type);
      plan = make_filter(
          plan, make_predicate(Operator::Or, {make_predicate(Operator::IsNull, {item}),
                                              make_predicate(Operator::IsNotNull, {number})}));
    }
    value = in && value->type.is_text() && type.is_numeric() ? number_or_nan(value, build_)
                                                             : build_.cast_compared(value, type);
    items.push_back(build_.cast_compared(item, type));
    names.push_back(column.name);
  }
  plan = project(plan, std::move(items), names, environment_.analysis);
  return negate_if(
      all || syntax.negated,
      fold({TypeKind::Boolean, Subquery{SubqueryKind::Any, std::move(plan), comparison},
            std::move(values)}));
}

}  // namespace skep::plan
