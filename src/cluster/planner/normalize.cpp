#include "cluster/planner/normalize.h"

#include "cluster/planner/join_order.h"
#include "plan/rewrite/conditions.h"
#include "plan/rewrite/rewrite.h"

namespace skep::cluster {
namespace {

using namespace plan;

/// Bounds the growth of a condition as it passes through projections.
constexpr size_t kMostInlinedNodes = 20;
constexpr size_t kMostGrownNodes = 1000;

/// Removes the terms that pass `test`, and returns them.
template <class Test>
Exprs take_if(Exprs& terms, Test test) {
  Exprs taken;
  std::erase_if(terms,
                [&](const ExprPtr& term) { return test(term) && (taken.push_back(term), true); });
  return taken;
}

Exprs take_pure_over(Exprs& terms, const Plan& input) {
  const ColumnSet columns = output_ids(input);
  return take_if(
      terms, [&](const ExprPtr& term) { return is_pure(term) && refers_only_to(term, columns); });
}

/// What every arm of an OR demands, such as the key of a join.
Exprs common_factors(const ExprPtr& term) {
  if (!term->is(Operator::Or)) return {};
  Exprs common = conjuncts_of(term->arguments[0]);
  for (const ExprPtr& arm : term->arguments) {
    const Exprs own = conjuncts_of(arm);
    std::erase_if(common, [&](const ExprPtr& factor) {
      return std::ranges::none_of(own, std::bind_front(ExprEqual(), factor));
    });
  }
  std::erase_if(common, [](const ExprPtr& factor) { return !is_pure(factor) || can_fail(factor); });
  return common;
}

bool has_correlated_subquery(const ExprPtr& term) {
  return any_node(term, [](const ExprPtr& node) {
    return node->as<Subquery>() && is_correlated(node->as<Subquery>()->plan);
  });
}

/// Only the first of these subqueries is large, and it can be shuffled by its key.
ExprPtr in_as_exists(const Expr& in) {
  const PlanPtr& rows = in.as<Subquery>()->plan;
  const ExprPtr& value = in.arguments[0];
  const ExprPtr item = make_reference(rows->output[0]);
  const auto exists = [&](const ExprPtr& condition) {
    return fold({TypeKind::Boolean, Subquery{SubqueryKind::Exists, make_filter(rows, condition)}});
  };
  const ExprPtr is_unknown = make_predicate(
      Operator::Or,
      {exists(make_predicate(Operator::IsNull, {item})),
       all_of({make_predicate(Operator::IsNull, {value}), exists(make_boolean(true))})});
  return make_predicate(Operator::Case,
                        {exists(make_predicate(Operator::Equal, {value, item})), make_boolean(true),
                         is_unknown, make_constant(TypeKind::Boolean), make_boolean(false)});
}

class Normalizer {
 public:
  Normalizer(Estimates& estimates, const Sizing& sizing, NewColumns& new_columns)
      : estimates_(estimates), sizing_(sizing), new_columns_(new_columns) {}

  /// The plan's rows that pass the terms, which are deterministic.
  PlanPtr push(const PlanPtr& plan, Exprs terms) {
    if (const auto* filter = plan->as<Filter>()) {
      Exprs own = conjuncts_of(filter->condition);
      if (!std::ranges::all_of(own, is_deterministic)) {
        // What it drops must not depend on the terms from above, which may be guarded by it.
        if (is_inner_join(*plan->inputs[0])) {
          return apply(order_inner_joins(*plan->inputs[0], std::move(own)), terms);
        }
        const Exprs random = take_if(own, std::not_fn(is_deterministic));
        return apply(apply(push(plan->inputs[0], std::move(own)), random), terms);
      }
      own.insert(own.end(), terms.begin(), terms.end());
      return push(plan->inputs[0], std::move(own));
    }
    if (is_inner_join(*plan)) return order_inner_joins(*plan, std::move(terms));
    if (plan->inputs.empty()) return apply(plan, terms);

    if (plan->as<Join>()) {
      const PlanPtr joined = push_into_join(*plan, terms);
      return apply(exactly(compute_subqueries_first(*joined), plan->output), terms);
    }
    Plan copy = *plan;
    if (plan->as<SetOperation>()) {
      const Exprs pure = take_if(terms, is_pure);
      for (PlanPtr& input : copy.inputs) input = push(input, by_position(pure, *plan, *input));
    } else {
      copy.inputs[0] = push(plan->inputs[0], take_for_input(terms, *plan));
    }
    return apply(compute_subqueries_first(copy), terms);
  }

 private:
  static Exprs by_position(Exprs terms, const Plan& plan, const Plan& input) {
    Substitution meanings;
    for (size_t i = 0; i < plan.output.size(); ++i) {
      meanings[plan.output[i].id] = make_reference(input.output[i]);
    }
    for (ExprPtr& term : terms) term = substitute(term, meanings);
    return terms;
  }

  /// Removes the terms that can go below a node of one input, and returns them as they read there.
  static Exprs take_for_input(Exprs& terms, const Plan& plan) {
    const auto* generate = plan.as<Generate>();
    if (plan.as<Sort>() || plan.as<Distribute>() || (generate && is_pure(generate->rows))) {
      return take_pure_over(terms, *plan.inputs[0]);
    }
    Substitution meanings;
    const auto* project = plan.as<Project>();
    if (project && std::ranges::all_of(project->expressions, is_deterministic)) {
      for (size_t i = 0; i < plan.output.size(); ++i) {
        const ExprPtr& value = project->expressions[i];
        if (!has_more_nodes_than(value, kMostInlinedNodes)) meanings[plan.output[i].id] = value;
      }
    } else if (const auto* groups = plan.as<Aggregate>(); groups && groups->grouping_sets.empty()) {
      for (size_t i = 0; i < groups->keys.size(); ++i) {
        meanings[plan.output[i].id] = make_reference({groups->keys[i], "", plan.output[i].type});
      }
    }
    ColumnSet known;
    for (const auto& [id, meaning] : meanings) known.insert(id);
    Exprs taken = take_if(terms, [&](const ExprPtr& term) {
      return !known.empty() && is_pure(term) && refers_only_to(term, known) &&
             !has_more_nodes_than(term, kMostGrownNodes);
    });
    for (ExprPtr& term : taken) term = substitute(term, meanings);
    return taken;
  }

  /// Of a join that is not inner. WHERE goes to a side that it keeps, and ON to one it does not.
  PlanPtr push_into_join(const Plan& plan, Exprs& terms) {
    const Join& join = *plan.as<Join>();
    std::vector<PlanPtr> inputs = plan.inputs;
    Exprs on = conjuncts_of(join.condition);
    const size_t kept = join.kind == Join::Kind::Right ? 1 : 0;
    for (size_t side = 0; side < 2; ++side) {
      PlanPtr& input = inputs[side];
      input = push(input, join.kind == Join::Kind::Full
                              ? Exprs()
                              : take_pure_over(side == kept ? terms : on, *input));
      draw_keys(input, on);
    }
    return make_join(join.kind, inputs[0], inputs[1], all_of(std::move(on)));
  }

  /// Adds a column to `input` for a value of its rows.
  ExprPtr compute(PlanPtr& input, const ExprPtr& value, std::string name) {
    const Column column = new_columns_.make(std::move(name), value->type);
    input = make_extension(input, {value}, {&column, 1});
    return make_reference(column);
  }

  /// Makes columns of one side's random keys. Each task that gets a row would else draw its own.
  void draw_keys(PlanPtr& side, Exprs& terms) {
    const ColumnSet own = output_ids(*side);
    const auto is_own = [&](ColumnId id) { return own.contains(id); };
    for (ExprPtr& term : terms) {
      if ((!term->is(Operator::Equal) && !term->is(Operator::NullSafeEqual)) ||
          is_deterministic(term) || has_subquery(term)) {
        continue;
      }
      Exprs values = term->arguments;
      for (size_t i = 0; i < 2; ++i) {
        const ColumnSet used = free_columns(values[i]);
        const ColumnSet opposite = free_columns(values[1 - i]);
        if (!is_deterministic(values[i]) && !used.empty() && std::ranges::all_of(used, is_own) &&
            !opposite.empty() && std::ranges::none_of(opposite, is_own)) {
          values[i] = compute(side, values[i], "key");
        }
      }
      term = make_predicate(*term->as<Operator>(), std::move(values));
    }
  }

  /// A join with a random condition keeps its two sides.
  static void flatten(const Plan& join, std::vector<PlanPtr>& inputs, Exprs& terms) {
    const auto can_reorder = [](const Plan& plan) {
      const ExprPtr condition = is_inner_join(plan) ? plan.as<Join>()->condition : nullptr;
      return is_inner_join(plan) && (!condition || is_deterministic(condition));
    };
    for (const PlanPtr& input : join.inputs) {
      if (can_reorder(join) && can_reorder(*input)) {
        flatten(*input, inputs, terms);
      } else {
        inputs.push_back(input);
      }
    }
    if (const ExprPtr& condition = join.as<Join>()->condition) add_conjuncts(condition, terms);
  }

  PlanPtr order_inner_joins(const Plan& plan, Exprs from_above) {
    std::vector<PlanPtr> inputs;
    Exprs terms;
    flatten(plan, inputs, terms);
    terms.insert(terms.end(), from_above.begin(), from_above.end());
    for (size_t i = 0; i < terms.size(); ++i) {
      for (const ExprPtr& factor : common_factors(terms[i])) terms.push_back(factor);
    }
    // A correlated subquery is cheapest over the fewest rows, which are usually the last.
    Exprs last = take_if(terms, [](const ExprPtr& term) {
      return !is_deterministic(term) || has_correlated_subquery(term);
    });

    for (PlanPtr& input : inputs) {
      const ColumnSet columns = output_ids(*input);
      Exprs own = take_if(terms, [&](const ExprPtr& term) {
        return std::ranges::all_of(free_columns(term),
                                   [&](auto id) { return columns.contains(id); });
      });
      for (const ExprPtr& term : terms) {
        if (!term->is(Operator::Or) || !is_pure(term) || can_fail(term)) continue;
        for (const ExprPtr& implied : conditions_on({term}, columns)) own.push_back(implied);
      }
      input = push(input, std::move(own));
      draw_keys(input, last);
    }
    std::ranges::copy(take_if(last, is_pure), std::back_inserter(terms));
    const Exprs with_subqueries = take_if(terms, has_subquery);
    last.insert(last.begin(), with_subqueries.begin(), with_subqueries.end());
    return exactly(apply(order_joins(inputs, terms, estimates_), last), plan.output);
  }

  PlanPtr apply(PlanPtr plan, Exprs terms) {
    const Exprs with_subqueries = take_if(terms, has_subquery);
    plan = make_filter(plan, all_of(std::move(terms)));
    for (const ExprPtr& term : with_subqueries) {
      const PlanPtr joined = as_semi_join(plan, term);
      plan = joined ? joined : compute_subqueries_first(*make_over(plan, Filter{term}));
    }
    return plan;
  }

  PlanPtr as_semi_join(const PlanPtr& input, const ExprPtr& term) {
    const auto* subquery = term->as<Subquery>();
    if (!subquery || subquery->kind != SubqueryKind::Any ||
        !std::ranges::all_of(term->arguments, is_pure) || is_correlated(subquery->plan)) {
      return nullptr;
    }
    Exprs comparisons;
    for (size_t i = 0; i < term->arguments.size(); ++i) {
      if (term->arguments[i]->type.is_nested()) return nullptr;
      comparisons.push_back(make_predicate(
          subquery->comparison, {term->arguments[i], make_reference(subquery->plan->output[i])}));
    }
    return make_join(Join::Kind::Semi, input, push(subquery->plan, {}), all_of(comparisons));
  }

  /// Whether it is an IN whose query is too large to broadcast, and gives the same rows each time.
  bool is_large_in(const ExprPtr& node) {
    const Subquery& subquery = *node->as<Subquery>();
    if (subquery.kind != SubqueryKind::Any || subquery.comparison != Operator::Equal ||
        node->arguments.size() != 1 || !is_pure(node->arguments[0]) ||
        node->arguments[0]->type.is_nested() || is_correlated(subquery.plan) ||
        may_differ_between_runs(*subquery.plan)) {
      return false;
    }
    const double bytes = estimates_.rows(subquery.plan) * row_width(subquery.plan->output);
    return sizing_.forced() || bytes > static_cast<double>(sizing_.broadcast_bytes());
  }

  /// A join that comes here is not inner, and the analyzer leaves no subquery in its condition.
  PlanPtr compute_subqueries_first(Plan plan) {
    PlanPtr input = plan.inputs[0];
    const std::function<ExprPtr(const ExprPtr&)> hoist = [&](const ExprPtr& node) -> ExprPtr {
      if (!node->as<Subquery>()) return nullptr;
      if (is_large_in(node)) return replace(in_as_exists(*node), hoist);
      auto subquery = std::make_shared<Expr>(*node);
      for (ExprPtr& argument : subquery->arguments) argument = replace(argument, hoist);
      return compute(input, subquery, "subquery");
    };
    // A row is copied for each grouping set, and all copies must have the same random values.
    const bool has_sets = plan.as<Aggregate>() && !plan.as<Aggregate>()->grouping_sets.empty();
    for_each_expression(plan, [&](ExprPtr& value) {
      value = replace(value, hoist);
      if (has_sets && !is_deterministic(value)) value = compute(input, value, "drawn");
    });
    if (input == plan.inputs[0]) return make_plan(std::move(plan));
    std::vector<PlanPtr> inputs = plan.inputs;
    inputs[0] = input;
    return exactly(with_inputs(plan, std::move(inputs)), plan.output);
  }

  Estimates& estimates_;
  const Sizing& sizing_;
  NewColumns& new_columns_;
};

}  // namespace

PlanPtr normalize(const PlanPtr& plan, Estimates& estimates, const Sizing& sizing,
                  NewColumns& new_columns) {
  return Normalizer(estimates, sizing, new_columns).push(plan, {});
}

}  // namespace skep::cluster
