// A subquery stays one, and the engine in each task turns it into a join. What the planner arranges
// is that the task has the rows: each part of the subquery that is not correlated is computed
// apart. One part that is matched to the outer row by equal keys is paired with the outer rows as
// the right side of a left join would be. The others are broadcast.

#include "cluster/planner/join_keys.h"
#include "cluster/planner/normalize.h"
#include "cluster/planner/planner.h"

namespace skep::cluster {
namespace {

using namespace plan;

struct Part final : SpooledRows {
  PlanPtr plan;
  std::vector<Column> columns;  // Those that are used.
  JoinKeys keys;                // Of the outer rows, then its own.
  PlanPtr computed;
};

/// Puts a Spool of a Part in the place of each plan that is not correlated.
class Splitter {
 public:
  explicit Splitter(ColumnSet outer_columns) : outer_columns_(std::move(outer_columns)) {}

  PlanPtr split(const Subquery& subquery) {
    const PlanPtr& plan = subquery.plan;
    const bool exists = subquery.kind == SubqueryKind::Exists;
    const ColumnSet needed = exists ? ColumnSet() : output_ids(*plan);
    // No more rows are needed to tell that there are some, or too many.
    const bool limits = subquery.kind != SubqueryKind::Any && !is_correlated(plan);
    const PlanPtr rest = split(limits ? make_over(plan, Limit{exists ? 1U : 2U}) : plan, needed);
    return exists ? rest : exactly(rest, plan->output);
  }

  std::vector<std::shared_ptr<Part>> parts;

 private:
  PlanPtr split(const PlanPtr& plan, const ColumnSet& needed) {
    if (plan->as<Values>()) return plan;
    if (!is_correlated(plan)) return add_part(plan, needed, {});
    Plan node = *plan;
    const ColumnSet below = needed_below(node, needed);
    std::vector<PlanPtr> inputs;
    if (auto* filter = std::get_if<Filter>(&node.node); filter && !is_correlated(node.inputs[0])) {
      const ColumnSet own = output_ids(*node.inputs[0]);
      Exprs local;
      Exprs correlated;
      for (const ExprPtr& term : conjuncts_of(filter->condition)) {
        const auto is_own = [&](ColumnId id) { return own.contains(id); };
        (std::ranges::all_of(free_columns(term), is_own) ? local : correlated).push_back(term);
      }
      filter->condition = all_of(correlated);
      inputs.push_back(add_part(make_filter(node.inputs[0], all_of(std::move(local))),
                                needed_below(node, needed),
                                join_keys(correlated, outer_columns_, own)));
    } else {
      for (const PlanPtr& input : node.inputs) inputs.push_back(split(input, below));
    }
    for_each_expression(node, [&](ExprPtr& value) {
      value = replace_subqueries(value, [&](const Subquery& inner) { return split(inner); });
    });
    return with_inputs(node, std::move(inputs));
  }

  PlanPtr add_part(const PlanPtr& plan, const ColumnSet& needed, JoinKeys keys) {
    const auto part = parts.emplace_back(std::make_shared<Part>());
    part->plan = plan;
    part->columns = among(plan->output, needed);
    part->keys = std::move(keys);
    return make_spool(part, part->columns);
  }

  ColumnSet outer_columns_;
};

}  // namespace

Fragment Planner::subquery(const Plan& plan, const Wanted& wanted) {
  const PlanPtr& input = plan.inputs[0];
  if (!wanted.columns.contains(plan.output.back().id)) return build(input, wanted);
  auto value = std::make_shared<Expr>(*plan.as<Project>()->expressions.back());
  Wanted outer = wanted;
  outer.columns.merge(free_columns(value));

  Splitter splitter(output_ids(*input));
  PlanPtr& inner = std::get<Subquery>(value->node).plan;
  inner = splitter.split(*value->as<Subquery>());
  Part* paired = nullptr;
  for (const auto& part : splitter.parts) {
    part->plan = normalize(part->plan, estimates_, sizing_, new_columns_);
    if (part->keys.of[0].empty()) continue;
    if (!paired || estimates_.rows(part->plan) > estimates_.rows(paired->plan)) paired = part.get();
  }
  for (const auto& part : splitter.parts) {
    if (part.get() == paired) continue;
    Fragment rows = build(part->plan, {ids_of(part->columns)});
    select(rows, part->columns);
    part->computed = whole(collect(std::move(rows))).plan;
  }

  Fragment fragment;
  if (paired) {
    const JoinKeys& keys = paired->keys;
    std::array<Fragment, 2> sides = pair(
        {Side{input, outer, keys.of[0]},
         Side{paired->plan, {ids_of(paired->columns)}, keys.of[1], true, !keys.matches_nulls}});
    paired->computed = exactly(sides[1].plan, paired->columns);
    PlanPtr outer_rows = sides[0].plan;
    fragment = merge(std::move(sides), std::move(outer_rows), {true, false});
  } else {
    fragment = build(input, outer);
  }
  inner = replace_spools(inner, [](const PlanPtr& spool) {
    return static_cast<const Part&>(*spool->as<Spool>()->rows).computed;
  });
  fragment.plan = make_extension(fragment.plan, {value}, {&plan.output.back(), 1});
  fragment.rows = estimates_.rows(input);
  return fragment;
}

}  // namespace skep::cluster
