// Gives each scan the conditions that reach it, and applies the strict checks on the way.

#include <algorithm>

#include "common/error.h"
#include "plan/rewrite/conditions.h"
#include "plan/rewrite/dimension_keys.h"
#include "plan/rewrite/rewrite.h"
#include "plan/settings.h"

namespace skep::plan {
namespace {

class Pruner {
 public:
  Pruner(const Plan& root, const AnalyzerContext& context)
      : context_(context), dimensions_(root, context) {}

  PlanPtr prune(const PlanPtr& original, Exprs conditions) {
    if (original->as<Values>() || original->as<Spool>()) return original;
    const auto plan = std::make_shared<Plan>(*original);
    if (plan->as<Scan>()) {
      dimensions_.record(original, conditions);
      scans_.emplace_back(plan, std::move(conditions));
      return plan;
    }
    for_each_expression(*plan, [&](ExprPtr& expression) {
      expression = replace_subqueries(
          expression, [&](const Subquery& subquery) { return prune(subquery.plan, {}); });
    });
    if (plan->as<Join>()) refuse_cartesian_product(*original, conditions);
    std::vector<Exprs> given = input_conditions(
        *plan, std::move(conditions), std::bind_front(&DimensionKeys::add_facts, &dimensions_));
    for (size_t i = 0; i < given.size(); ++i) {
      plan->inputs[i] = prune(plan->inputs[i], std::move(given[i]));
    }
    const auto* filter = plan->as<Filter>();
    return filter ? filter_rest(plan->inputs[0], filter->condition) : plan;
  }

  /// Comes last, since one scan's partitions may depend on another's conditions.
  void choose_partitions() {
    for (const auto& [plan, conditions] : scans_) {
      prune_scan(std::get<Scan>(plan->node), plan->output, dimensions_.resolve(*plan, conditions),
                 context_);
    }
  }

 private:
  /// Leaves out the terms that the choice of partitions has made true.
  static PlanPtr filter_rest(const PlanPtr& input, const ExprPtr& condition) {
    const Scan* scan = input->as<Scan>();
    if (!scan || !scan->table->is_partitioned()) return make_filter(input, condition);
    ColumnSet keys;
    for (size_t i = 0; i < scan->columns.size(); ++i) {
      if (scan->columns[i].kind == ScanColumn::Kind::Partition) keys.insert(input->output[i].id);
    }
    Exprs terms;
    add_conjuncts(condition, terms);
    std::erase_if(terms, [&](const ExprPtr& term) {
      return is_pure(term) && refers_only_to(term, keys) && !can_fail(term);
    });
    return make_filter(input, make_predicate(Operator::And, std::move(terms)));
  }

  /// Adds the inputs and conditions of a nest of inner joins, which may run in any order.
  void flatten(const Plan& join, std::vector<const Plan*>& inputs, Exprs& facts) {
    add_pure_conjuncts(join.as<Join>()->condition, facts);
    for (const PlanPtr& input : join.inputs) {
      if (is_inner_join(join) && is_inner_join(*input)) {
        checked_joins_.insert(input.get());
        flatten(*input, inputs, facts);
      } else {
        inputs.push_back(input.get());
      }
    }
  }

  /// Fails unless conditions link each input to the others.
  void refuse_cartesian_product(const Plan& join, Exprs facts) {
    const Settings& settings = context_.functions.settings;
    if (!is_enforced(kStrictCartesianProduct, settings) || checked_joins_.contains(&join)) return;
    std::vector<const Plan*> inputs;
    flatten(join, inputs, facts);
    std::unordered_map<ColumnId, size_t> owners;
    std::vector<size_t> groups;  // Of each input.
    for (const Plan* input : inputs) {
      for (const Column& column : input->output) owners[column.id] = groups.size();
      groups.push_back(groups.size());
    }
    for (const ExprPtr& fact : facts) {
      ColumnSet columns;
      add_references(fact, columns);
      std::erase_if(columns, [&](ColumnId id) { return !owners.contains(id); });
      for (const ColumnId id : columns) {
        const size_t from = groups[owners[id]];
        const size_t to = groups[owners[*columns.begin()]];
        std::ranges::replace(groups, from, to);
      }
    }
    if (std::ranges::adjacent_find(groups, std::not_equal_to{}) != groups.end()) {
      enforce(kStrictCartesianProduct, settings,
              "Strict mode refuses a cartesian product; add a join condition");
    }
  }

  const AnalyzerContext& context_;
  DimensionKeys dimensions_;
  std::vector<std::pair<std::shared_ptr<Plan>, Exprs>> scans_;
  std::unordered_set<const Plan*> checked_joins_;
};

}  // namespace

PlanPtr prune_scans(const PlanPtr& plan, const AnalyzerContext& context) {
  Pruner pruner(*plan, context);
  PlanPtr pruned = pruner.prune(plan, {});
  pruner.choose_partitions();
  return pruned;
}

}  // namespace skep::plan
