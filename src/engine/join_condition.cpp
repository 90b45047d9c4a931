#include "engine/join_condition.h"

#include <array>

#include "plan/trees.h"

namespace skep::engine {
namespace {

using plan::ExprPtr;
using plan::Exprs;
using plan::make_predicate;
using plan::Operator;
using Kind = plan::Join::Kind;

class Sides {
 public:
  explicit Sides(const plan::Plan& join)
      : columns_{output_ids(*join.inputs[0]), output_ids(*join.inputs[1])} {}

  /// None for a value that uses both sides, or neither.
  std::optional<size_t> of(const ExprPtr& value) const {
    const bool left = refers_only_to(value, columns_[0]);
    if (left == refers_only_to(value, columns_[1])) return {};
    return left ? 0 : 1;
  }

  bool are_compared_by(const ExprPtr& term) const {
    const auto* op = term->as<Operator>();
    if (!op || *op > Operator::NullSafeEqual) return false;
    const auto first = of(term->arguments[0]);
    return first && of(term->arguments[1]) == 1 - *first;
  }

 private:
  std::array<plan::ColumnSet, 2> columns_;
};

/// Equates TRUE or NULL, as `terms` hold or not, with a TRUE that is computed from `other`.
ExprPtr as_equality(Exprs terms, const ExprPtr& other) {
  const ExprPtr holds = make_predicate(
      Operator::Case, {make_predicate(Operator::And, std::move(terms)), plan::make_boolean(true),
                       plan::make_constant(TypeKind::Boolean)});
  const ExprPtr always =
      make_predicate(Operator::IsNotNull, {make_predicate(Operator::IsNull, {other})});
  return make_predicate(Operator::Equal, {holds, always});
}

}  // namespace

JoinCondition hashable_condition(const plan::Plan& join) {
  const auto& [kind, condition] = *join.as<plan::Join>();
  if (!condition) return {plan::make_boolean(true)};
  if (kind == Kind::Inner || !is_pure(condition)) return {condition};

  const Sides sides(join);
  Exprs all;
  add_conjuncts(condition, all);
  const auto key = std::ranges::find_if(all, [&](const ExprPtr& term) {
    return (term->is(Operator::Equal) || term->is(Operator::NullSafeEqual)) &&
           sides.are_compared_by(term);
  });
  if (key == all.end()) return {condition};

  // Rows of such a side that fail a term on it are simply left out.
  const std::array is_filtered{kind == Kind::Right, kind != Kind::Right && kind != Kind::Full};
  JoinCondition result;
  Exprs terms;
  std::array<Exprs, 2> one_sided;
  for (const ExprPtr& term : all) {
    const auto side = sides.of(term);
    (side && !is_filtered[*side] ? one_sided[*side] : terms).push_back(term);
    result.has_residue |= !side && !sides.are_compared_by(term);
  }
  for (const ExprPtr& value : (*key)->arguments) {
    Exprs& opposite = one_sided[1 - sides.of(value).value_or(0)];
    if (!opposite.empty()) terms.push_back(as_equality(std::move(opposite), value));
  }
  result.whole = make_predicate(Operator::And, std::move(terms));
  return result;
}

plan::PlanPtr split_full_joins(const plan::PlanPtr& plan,
                               const std::function<plan::PlanPtr(const plan::PlanPtr&)>& spool) {
  std::vector<plan::PlanPtr> inputs = plan->inputs;
  for (plan::PlanPtr& input : inputs) input = split_full_joins(input, spool);
  const auto* join = plan->as<plan::Join>();
  if (!join || join->kind != Kind::Full || !hashable_condition(*plan).has_residue) {
    return inputs == plan->inputs ? plan
                                  : plan::make_plan({plan->node, std::move(inputs), plan->output});
  }
  const plan::PlanPtr left = spool(inputs[0]);
  const plan::PlanPtr right = spool(inputs[1]);
  Exprs nulls;
  for (const plan::Column& column : left->output) nulls.push_back(plan::make_constant(column.type));
  std::vector parts{plan::make_join(Kind::Left, left, right, join->condition),
                    plan::make_extension(plan::make_join(Kind::Anti, right, left, join->condition),
                                         nulls, left->output)};
  for (plan::PlanPtr& part : parts) part = plan::make_selection(part, plan->output);
  return plan::make_plan({plan::SetOperation{}, std::move(parts), plan->output});
}

}  // namespace skep::engine
