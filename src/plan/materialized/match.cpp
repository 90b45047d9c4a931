#include "plan/materialized/match.h"

#include <algorithm>

#include "plan/materialized/block.h"

namespace skep::plan {
namespace {

/// Makes the columns that conditions say are equal into one.
class Equalities {
 public:
  explicit Equalities(const Exprs& conditions) {
    for (const ExprPtr& condition : conditions) {
      const ExprPtr term = canonical(condition);
      if (!links_columns(term)) continue;
      const Substitution merged{{term->arguments[0]->as<ColumnRef>()->id, term->arguments[1]}};
      for (auto& [column, leader] : leaders_) leader = substitute(leader, merged);
      leaders_.insert(*merged.begin());
    }
  }

  /// Equal floating-point values, 0.0 and -0.0, are not the same.
  static bool links_columns(const ExprPtr& term) {
    const auto is_exact_column = [](const ExprPtr& side) {
      return side->as<ColumnRef>() && !side->type.is_floating() && !side->type.is_nested();
    };
    return term->is(Operator::Equal) && std::ranges::all_of(term->arguments, is_exact_column) &&
           !ExprEqual{}(term->arguments[0], term->arguments[1]);
  }

  ExprPtr canonical(const ExprPtr& value) const { return substitute(value, leaders_); }
  bool equates(const ExprPtr& link) const {
    return ExprEqual{}(canonical(link->arguments[0]), canonical(link->arguments[1]));
  }

 private:
  Substitution leaders_;
};

/// Whether `wanted` holds wherever `known` does, for the same condition or a narrower range.
bool implies(const ExprPtr& known, const ExprPtr& wanted) {
  if (ExprEqual{}(known, wanted)) return true;
  const auto compares = [](const ExprPtr& term) {
    const Operator* op = term->as<Operator>();
    return op && (*op < Operator::NullSafeEqual || *op == Operator::In) &&
           std::all_of(term->arguments.begin() + 1, term->arguments.end(), constant_of);
  };
  if (!compares(known) || !compares(wanted) ||
      !ExprEqual{}(known->arguments[0], wanted->arguments[0])) {
    return false;
  }
  const auto direction = [](const ExprPtr& term) {
    if (term->is(Operator::Less) || term->is(Operator::LessOrEqual)) return -1;
    return term->is(Operator::Greater) || term->is(Operator::GreaterOrEqual) ? 1 : 0;
  };
  const bool lists_values = known->is(Operator::Equal) || known->is(Operator::In);
  if (!lists_values && (direction(known) == 0 || direction(known) != direction(wanted)))
    return false;
  return std::all_of(known->arguments.begin() + 1, known->arguments.end(),
                     [&](const ExprPtr& value) {
                       Expr test = *wanted;
                       test.arguments[0] = value;
                       return is_true(fold(std::move(test)));
                     });
}

class Match {
 public:
  Match(Block query, Block view, const Aggregate* grouping, Analysis& analysis)
      : query_(std::move(query)),
        view_(std::move(view)),
        grouping_(grouping),
        analysis_(analysis) {}

  /// The view's rows, joined to the query's other tables and filtered as the query is.
  PlanPtr rows(const PlanPtr& definition, PlanPtr stored) {
    if (!pair_tables()) return nullptr;
    Exprs view_conditions;
    for (const ExprPtr& term : view_.conditions)
      view_conditions.push_back(substitute(term, twins_));
    equalities_.emplace(view_conditions);
    index_outputs(definition, *stored);

    const Equalities of_query(query_.conditions);
    ExprIndex applied;
    for (const ExprPtr& wanted : view_conditions) {
      const ExprPtr term = equalities_->canonical(wanted);
      const auto gives = [&](const ExprPtr& known) {
        return implies(equalities_->canonical(known), term);
      };
      if (Equalities::links_columns(wanted) ? !of_query.equates(wanted)
                                            : std::ranges::none_of(query_.conditions, gives)) {
        return nullptr;
      }
      applied.emplace(term, 0);
    }
    Exprs residue;
    for (const ExprPtr& term : query_.conditions) {
      if (applied.contains(equalities_->canonical(term))) continue;
      if (!residue.emplace_back(express(term))) return nullptr;
    }
    only_filters_ = query_.scans.empty();
    // A view with no keys has its one row even if no rows lie behind it.
    if (grouping_ && grouping_->keys.empty() && !(only_filters_ && residue.empty())) return nullptr;
    for (const auto& [name, scan] : query_.scans) {
      stored = make_join(Join::Kind::Inner, std::move(stored), scan, nullptr);
    }
    return make_filter(std::move(stored), make_predicate(Operator::And, std::move(residue)));
  }

  PlanPtr project(const Plan& node, PlanPtr rows) {
    Exprs values;
    for (const ExprPtr& value : node.as<Project>()->expressions) {
      if (!values.emplace_back(express(query_.resolve(value)))) return nullptr;
    }
    return grouping_ ? nullptr : make_project(std::move(rows), std::move(values), node.output);
  }

  PlanPtr aggregate(const Plan& node, PlanPtr rows, bool in_parts) {
    const Aggregate& wanted = *node.as<Aggregate>();
    if (grouping_ && grouping_->keys.empty() && !wanted.keys.empty()) return nullptr;
    Aggregate rolled{.grouping_sets = wanted.grouping_sets};
    Exprs keys;
    std::vector<Column> key_columns;
    ExprIndex grouped_by;
    for (size_t i = 0; i < wanted.keys.size(); ++i) {
      const Type& type = node.output[i].type;
      const ExprPtr key = query_.resolve(make_reference({wanted.keys[i], "", type}));
      if (!keys.emplace_back(express(key))) return nullptr;
      grouped_by.emplace(equalities_->canonical(key), 0);
      rolled.keys.push_back(key_columns.emplace_back(analysis_.new_column("key", type)).id);
    }
    const bool same_groups =
        !in_parts && only_filters_ && wanted.grouping_sets.empty() &&
        std::ranges::all_of(view_keys_, [&](auto& key) { return grouped_by.contains(key); });

    std::vector<Column> output;
    Exprs results;
    for (size_t i = 0; i < node.output.size(); ++i) {
      const Type& type = node.output[i].type;
      const size_t call = i - wanted.keys.size();
      if (call >= wanted.calls.size()) {  // A key, or GROUPING__ID.
        results.push_back(make_reference(output.emplace_back(analysis_.new_column("key", type))));
        continue;
      }
      std::optional<AggregateCall> merged = roll_up(wanted.calls[call], same_groups);
      if (!merged) return nullptr;
      output.push_back(analysis_.new_column(node.output[i].name, merged->function->result));
      ExprPtr result = analysis_.build.cast(make_reference(output.back()), type);
      if (wanted.calls[call].function->name == "count") {
        result = analysis_.build.coalesce({result, make_bigint(0)});
      }
      results.push_back(std::move(result));
      rolled.calls.push_back(std::move(*merged));
    }
    rows = make_extension(std::move(rows), keys, key_columns);
    return make_project(make_plan({std::move(rolled), {std::move(rows)}, std::move(output)}),
                        std::move(results), node.output);
  }

 private:
  /// Leaves the query's other tables in `query_.scans`.
  bool pair_tables() {
    for (const auto& [name, theirs] : view_.scans) {
      const auto ours = query_.scans.extract(name);
      if (!ours) return false;
      const catalog::Table& a = *ours.mapped()->as<Scan>()->table;
      const catalog::Table& b = *theirs->as<Scan>()->table;
      if (a.parameters != b.parameters ||
          a.storage.serde_parameters != b.storage.serde_parameters) {
        return false;  // The query overrides them.
      }
      for (size_t i = 0; i < theirs->output.size(); ++i) {
        const Column& column = ours.mapped()->output[i];
        twins_[theirs->output[i].id] = make_reference(column);
        hidden_.insert(column.id);
      }
    }
    return true;
  }

  ExprPtr of_view(const ExprPtr& value) const {
    return equalities_->canonical(substitute(view_.resolve(value), twins_));
  }

  static ExprPtr identity(const AggregateCall& call,
                          const std::function<ExprPtr(const ExprPtr&)>& meaning) {
    Exprs parts{make_boolean(call.distinct),
                call.filter ? meaning(call.filter) : make_boolean(true)};
    std::ranges::transform(call.arguments, std::back_inserter(parts), meaning);
    return make_identity(call.function->name, std::move(parts));
  }

  void index_outputs(PlanPtr definition, const Plan& stored) {
    Exprs outputs;
    std::ranges::transform(definition->output, std::back_inserter(outputs), make_reference);
    Substitution meanings;
    for (; grouping_ && !definition->as<Aggregate>(); definition = definition->inputs[0]) {
      const auto* project = definition->as<Project>();
      for (size_t i = 0; project && i < project->expressions.size(); ++i) {
        meanings[definition->output[i].id] = project->expressions[i];
      }
      for (ExprPtr& output : outputs) output = substitute(output, meanings);
      meanings.clear();
    }
    for (size_t i = 0; grouping_ && i < definition->output.size(); ++i) {
      const Column& column = definition->output[i];
      const size_t keys = grouping_->keys.size();
      meanings[column.id] =
          i < keys ? view_keys_.emplace_back(
                         of_view(make_reference({grouping_->keys[i], "", column.type})))
                   : identity(grouping_->calls[i - keys], std::bind_front(&Match::of_view, this));
    }
    for (size_t i = 0; i < outputs.size(); ++i) {
      if (grouping_ && !outputs[i]->as<ColumnRef>()) continue;
      const ExprPtr meaning = grouping_ ? substitute(outputs[i], meanings) : of_view(outputs[i]);
      held_.emplace(meaning, make_reference(stored.output[i]));
    }
  }

  /// A value of the query's tables in terms of the view's columns; null if it needs others.
  ExprPtr express(const ExprPtr& value) const {
    if (!is_pure(value)) return nullptr;
    const ExprPtr result = replace(equalities_->canonical(value), [&](const ExprPtr& part) {
      const auto found = constant_of(part) ? held_.end() : held_.find(part);
      return found == held_.end() ? nullptr : found->second;
    });
    const bool complete = !any_node(result, [&](const ExprPtr& part) {
      return part->as<ColumnRef>() && hidden_.contains(part->as<ColumnRef>()->id);
    });
    return complete ? result : nullptr;
  }

  std::optional<AggregateCall> roll_up(AggregateCall call, bool same_groups) {
    const std::string& name = call.function->name;
    const auto is_random = [](const ExprPtr& value) { return value && !is_pure(value); };
    if (std::ranges::any_of(call.arguments, is_random) || is_random(call.filter)) return {};
    const auto held = held_.find(identity(
        call, [&](const ExprPtr& value) { return equalities_->canonical(query_.resolve(value)); }));
    const bool extreme = name == "min" || name == "max";
    if (held != held_.end()) {
      if (extreme) return analysis_.build.aggregate(name, {held->second});
      if (!call.distinct && (name == "sum" || name == "count")) {
        return analysis_.build.aggregate("sum", {held->second});
      }
      // Each group is one row.
      if (same_groups && !held->second->type.is_nested()) {
        return analysis_.build.aggregate("max", {held->second});
      }
    }
    if (grouping_ && (view_keys_.empty() || !(extreme || call.distinct))) return {};
    for (ExprPtr& argument : call.arguments) {
      argument = express(query_.resolve(argument));
      if (!argument) return {};
    }
    if (!call.filter) return call;
    call.filter = express(query_.resolve(call.filter));
    return call.filter ? std::optional(call) : std::nullopt;
  }

  Block query_;
  Block view_;
  const Aggregate* grouping_;  // The view's, if it has one.
  Analysis& analysis_;
  Substitution twins_;  // From the view's scanned columns to the query's.
  ColumnSet hidden_;    // The query's columns of the tables that the view stands for.
  std::optional<Equalities> equalities_;
  std::unordered_map<ExprPtr, ExprPtr, ExprHash, ExprEqual> held_;  // To the stored column.
  Exprs view_keys_;
  bool only_filters_ = false;
};

}  // namespace

PlanPtr under_projections(PlanPtr plan) {
  while (plan->as<Project>() || plan->as<Sort>()) plan = plan->inputs[0];
  return plan;
}

PlanPtr compute_from_view(const Plan& node, const PlanPtr& definition, const PlanPtr& stored,
                          bool in_parts, Analysis& analysis) {
  const PlanPtr core = under_projections(definition);
  const Aggregate* grouping = core->as<Aggregate>();
  if (grouping && !grouping->grouping_sets.empty()) return nullptr;
  std::optional<Block> query = Block::of(node.inputs[0]);
  std::optional<Block> view = Block::of(grouping ? core->inputs[0] : definition);
  if (!query || !view) return nullptr;

  Match match(std::move(*query), std::move(*view), grouping, analysis);
  PlanPtr rows = match.rows(definition, stored);
  if (!rows) return nullptr;
  return node.as<Project>() ? match.project(node, std::move(rows))
                            : match.aggregate(node, std::move(rows), in_parts);
}

}  // namespace skep::plan
