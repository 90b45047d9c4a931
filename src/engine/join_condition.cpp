#include "engine/join_condition.h"

#include <array>
#include <ranges>

namespace skep::engine {
namespace {

using plan::ExprPtr;
using plan::Exprs;
using plan::make_predicate;
using plan::Operator;
using Kind = plan::Join::Kind;
using Spooler = std::function<plan::PlanPtr(const plan::PlanPtr&)>;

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

  bool are_equated_by(const ExprPtr& term) const {
    return (term->is(Operator::Equal) || term->is(Operator::NullSafeEqual)) &&
           are_compared_by(term);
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

/// What its subqueries do is their own affair.
bool is_random(const ExprPtr& value) {
  const auto* call = value->as<plan::Call>();
  return (call && !call->function->deterministic) ||
         std::ranges::any_of(value->arguments, is_random);
}

bool is_key_in(const plan::Plan& plan, const ExprPtr& term) {
  return plan.as<plan::Join>() &&
         (Sides(plan).are_equated_by(term) || is_key_in(*plan.inputs[0], term) ||
          is_key_in(*plan.inputs[1], term));
}

/// Whether `choice`, one of those of an OR, can hold only where the sides of `key` are equal or
/// both NULL.
bool implies_same(const ExprPtr& choice, const ExprPtr& key) {
  Exprs terms;
  add_conjuncts(choice, terms);
  const auto has = [&](Operator op, Exprs arguments) {
    const ExprPtr wanted = make_predicate(op, std::move(arguments));
    return std::ranges::any_of(terms, std::bind_front(plan::ExprEqual{}, wanted));
  };
  const ExprPtr& a = key->arguments[0];
  const ExprPtr& b = key->arguments[1];
  const Operator op = *key->as<Operator>();
  return has(op, {a, b}) || has(op, {b, a}) ||
         (has(Operator::IsNull, {a}) && has(Operator::IsNull, {b}));
}

/// A key that every choice of an OR has, as in `a = b OR a IS NULL AND b IS NULL`; or null.
ExprPtr common_key(const ExprPtr& term, const Sides& sides) {
  if (!term->is(Operator::Or) || !is_pure(term)) return nullptr;
  Exprs candidates;  // One of two choices may be the test for NULLs.
  for (const ExprPtr& choice : term->arguments | std::views::take(2))
    add_conjuncts(choice, candidates);
  for (const ExprPtr& key : candidates) {
    const auto has_key = [&](const ExprPtr& choice) { return implies_same(choice, key); };
    if (!sides.are_equated_by(key) || !std::ranges::all_of(term->arguments, has_key)) continue;
    // NULL keys would all meet each other, so they are matched only if they have to be.
    const bool tests_nulls =
        any_node(term, [](const ExprPtr& node) { return node->is(Operator::IsNull); });
    return tests_nulls ? make_predicate(Operator::NullSafeEqual, key->arguments) : key;
  }
  return nullptr;
}

plan::PlanPtr split(const plan::Plan& full, const Spooler& spool) {
  const plan::PlanPtr left = spool(full.inputs[0]);
  const plan::PlanPtr right = spool(full.inputs[1]);
  const ExprPtr& condition = full.as<plan::Join>()->condition;
  Exprs nulls;
  for (const plan::Column& column : left->output) nulls.push_back(plan::make_constant(column.type));
  std::vector parts{plan::make_join(Kind::Left, left, right, condition),
                    plan::make_extension(plan::make_join(Kind::Anti, right, left, condition), nulls,
                                         left->output)};
  for (plan::PlanPtr& part : parts) part = plan::make_selection(part, full.output);
  return plan::make_plan({plan::SetOperation{}, std::move(parts), full.output});
}

}  // namespace

JoinCondition hashable_condition(const plan::Plan& join) {
  const auto& [kind, condition] = *join.as<plan::Join>();
  if (!condition) return {plan::make_boolean(true)};
  if (has_subquery(condition)) return {condition};

  const Sides sides(join);
  Exprs all;
  add_conjuncts(condition, all);
  const auto is_key = [&](const ExprPtr& term) { return sides.are_equated_by(term); };
  if (std::ranges::none_of(all, is_key)) {
    for (const ExprPtr& term : Exprs(all)) {
      if (ExprPtr common = common_key(term, sides)) all.push_back(std::move(common));
    }
  }
  const auto key = std::ranges::find_if(all, is_key);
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
  // Rows with equal values would share one draw.
  const auto is_random_test = [&](const ExprPtr& term) { return is_random(term) && !is_key(term); };
  if (result.has_residue && std::ranges::any_of(all, is_random_test)) return {condition};
  for (const ExprPtr& value : (*key)->arguments) {
    Exprs& opposite = one_sided[1 - sides.of(value).value_or(0)];
    if (!opposite.empty()) terms.push_back(as_equality(std::move(opposite), value));
  }
  result.plain = make_predicate(Operator::And, all);
  result.whole = make_predicate(Operator::And, std::move(terms));
  return result;
}

Exprs take_random_terms(Exprs& terms, const plan::Plan& input) {
  const auto random = std::ranges::stable_partition(
      terms, [&](const ExprPtr& term) { return !is_random(term) || is_key_in(input, term); });
  Exprs taken(random.begin(), random.end());
  terms.erase(random.begin(), random.end());
  return taken;
}

plan::PlanPtr split_full_joins(const plan::PlanPtr& original, const Spooler& spool) {
  if (original->inputs.empty()) return original;
  plan::Plan plan = *original;
  for (plan::PlanPtr& input : plan.inputs) input = split_full_joins(input, spool);
  for_each_expression(plan, [&](ExprPtr& value) {
    value = replace_subqueries(value, [&](const plan::Subquery& subquery) {
      return split_full_joins(subquery.plan, spool);
    });
  });
  const auto* join = plan.as<plan::Join>();
  // Both parts must find the same matches, and correlated rows cannot be spooled.
  const bool splits = join && join->kind == Kind::Full && hashable_condition(plan).has_residue &&
                      is_pure(join->condition) && !is_correlated(original);
  return splits ? split(plan, spool) : make_plan(std::move(plan));
}

}  // namespace skep::engine
