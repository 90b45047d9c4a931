#include "plan/rewrite/repeats.h"

#include "plan/equivalence.h"
#include "plan/rewrite/conditions.h"
#include "plan/rewrite/rewrite.h"

namespace skep::plan {
namespace {

/// Each candidate is compared with others, so a plan that has more is left as it is.
constexpr size_t kMostCandidates = 200;

bool is_costly(const Plan& plan) {
  const auto* operation = plan.as<SetOperation>();
  const bool concatenates =
      operation && operation->kind == SetOperation::Kind::Union && operation->all;
  return plan.as<Aggregate>() || plan.as<Window>() || (operation && !concatenates);
}

bool ends_costly(const Plan& plan) {
  return plan.as<Filter>() || plan.as<Project>() ? ends_costly(*plan.inputs[0]) : is_costly(plan);
}

bool reads_table(const Plan& plan) {
  return plan.as<Scan>() ||
         std::ranges::any_of(plan.inputs, [](auto& in) { return reads_table(*in); });
}

/// The uses of one computation.
struct Repeat {
  PlanPtr plan;
  std::vector<const Plan*> uses;
  bool whole = false;  // Some use needs all of its work. Else each does less by its own filters.
};

class Finder {
 public:
  /// In the order of first use, outer before inner.
  std::vector<Repeat> repeats;

  void visit(const PlanPtr& plan, Exprs conditions) {
    if (plan->inputs.empty()) return;
    const bool unfiltered = conditions_on(conditions, output_ids(*plan)).empty();
    std::vector<Exprs> given = input_conditions(*plan, std::move(conditions));
    if (ends_costly(*plan) && repeats.size() < kMostCandidates && reads_table(*plan)) {
      auto found = std::ranges::find_if(
          repeats, [&](const Repeat& known) { return are_equivalent(*known.plan, *plan); });
      if (found == repeats.end()) found = repeats.insert(found, {plan});
      found->uses.push_back(plan.get());
      found->whole |= unfiltered || (is_costly(*plan) && std::ranges::all_of(given, &Exprs::empty));
    }
    Plan node{plan->node};
    for_each_expression(node, [&](const ExprPtr& expression) {
      replace_subqueries(expression, [&](const Subquery& subquery) {
        visit(subquery.plan, {});
        return subquery.plan;
      });
    });
    for (size_t i = 0; i < given.size(); ++i) visit(plan->inputs[i], std::move(given[i]));
  }
};

PlanPtr replace_uses(const PlanPtr& original, const Repeat& repeat, const Plan& spooled) {
  if (std::ranges::count(repeat.uses, original.get()) > 0) {
    return make_plan({spooled.node, {}, original->output});
  }
  if (original->inputs.empty()) return original;
  const auto rewrite = [&](const PlanPtr& part) { return replace_uses(part, repeat, spooled); };
  Plan plan = *original;
  for_each_expression(plan, [&](ExprPtr& expression) {
    expression =
        replace_subqueries(expression, [&](const Subquery& in) { return rewrite(in.plan); });
  });
  std::ranges::transform(plan.inputs, plan.inputs.begin(), rewrite);
  return make_plan(std::move(plan));
}

bool may_have_repeats(const Plan& plan) {
  size_t costly = 0;
  bool repeated_table = false;
  std::set<std::string> tables;
  for_each_node(plan, [&](const Plan& node) {
    costly += is_costly(node) ? 1 : 0;
    if (const Scan* scan = node.as<Scan>()) {
      repeated_table |= !tables.insert(scan->table->qualified_name()).second;
    }
  });
  return repeated_table && costly > 1 && costly <= kMostCandidates;
}

}  // namespace

PlanPtr share_repeats(const PlanPtr& plan, const SpoolFunction& spool) {
  if (!may_have_repeats(*plan)) return plan;
  Finder finder;
  finder.visit(plan, {});
  const auto worth = [](const Repeat& repeat) { return repeat.whole ? repeat.uses.size() : 0; };
  const auto best = std::ranges::max_element(finder.repeats, {}, worth);
  if (best == finder.repeats.end() || worth(*best) < 2) return plan;
  return share_repeats(replace_uses(plan, *best, *spool(best->plan)), spool);
}

}  // namespace skep::plan
