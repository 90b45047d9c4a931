#include "cluster/planner/join_order.h"

#include <map>

#include "cluster/planner/columns.h"
#include "plan/join_graph.h"

namespace skep::cluster {
namespace {

using namespace plan;

/// Takes from `terms` those that the two sides suffice for.
PlanPtr join_pair(const PlanPtr& left, const PlanPtr& right, Exprs& terms) {
  ColumnSet columns = output_ids(*left);
  columns.merge(output_ids(*right));
  const auto rest = std::ranges::stable_partition(
      terms, [&](const ExprPtr& term) { return !refers_only_to(term, columns); });
  const ExprPtr condition = rest.empty() ? nullptr : all_of({rest.begin(), rest.end()});
  terms.erase(rest.begin(), rest.end());
  return make_join(Join::Kind::Inner, left, right, condition);
}

JoinGraph make_graph(std::span<const PlanPtr> inputs, const Exprs& terms, Estimates& estimates) {
  JoinGraph graph;
  std::unordered_map<ColumnId, size_t> owners;
  for (size_t i = 0; i < inputs.size(); ++i) {
    const double rows = estimates.rows(inputs[i]);
    double unfiltered = rows;
    for (const Column& column : inputs[i]->output) {
      owners[column.id] = i;
      unfiltered = std::max(unfiltered, estimates.domain(make_reference(column), rows));
    }
    graph.add_input(rows, unfiltered);
  }
  const auto inputs_of = [&](const ExprPtr& value) {
    JoinGraph::Set used = 0;
    for (const ColumnId id : free_columns(value)) used |= JoinGraph::Set{1} << owners.at(id);
    return used;
  };
  const auto key = [&](const ExprPtr& value) {
    const size_t input = std::countr_zero(inputs_of(value));
    return JoinGraph::Key{
        input, ExprHash()(value), {estimates.domain(value, estimates.rows(inputs[input]))}};
  };
  for (const ExprPtr& term : terms) {
    const Exprs& sides = term->arguments;
    if ((term->is(Operator::Equal) || term->is(Operator::NullSafeEqual)) &&
        std::has_single_bit(inputs_of(sides[0])) && std::has_single_bit(inputs_of(sides[1]))) {
      graph.add_equality(key(sides[0]), key(sides[1]));
    } else {
      graph.add_condition(inputs_of(term), kUsualSelectivity);
    }
  }
  return graph;
}

}  // namespace

PlanPtr order_joins(std::span<PlanPtr> inputs, Exprs terms, Estimates& estimates) {
  for (; inputs.size() > JoinGraph::kMostInputs; inputs = inputs.subspan(1)) {
    inputs[1] = join_pair(inputs[0], inputs[1], terms);
  }
  std::map<JoinGraph::Set, PlanPtr> joined;
  for (size_t i = 0; i < inputs.size(); ++i) joined[JoinGraph::Set{1} << i] = inputs[i];
  for (const auto& [left, right, rows] : make_graph(inputs, terms, estimates).order()) {
    const PlanPtr plan = joined[left | right] = join_pair(joined.at(left), joined.at(right), terms);
    estimates.set_rows(plan, rows);
  }
  return joined.rbegin()->second;
}

}  // namespace skep::cluster
