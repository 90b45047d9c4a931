#include "plan/hints.h"

#include "plan/trees.h"

namespace skep::plan {
namespace {

PlanPtr with_broadcast_scans(Plan plan) {
  if (auto* scan = std::get_if<Scan>(&plan.node)) scan->broadcast = true;
  for (PlanPtr& input : plan.inputs) input = with_broadcast_scans(*input);
  return make_plan(std::move(plan));
}

bool outputs_any(const Plan& plan, const ColumnSet& columns) {
  return std::ranges::any_of(plan.output,
                             [&](const Column& column) { return columns.contains(column.id); });
}

/// The named table is the highest node that has columns of its own, and of no other table.
PlanPtr mark(const PlanPtr& plan, const ColumnSet& own, const ColumnSet& others) {
  if (!outputs_any(*plan, own)) return plan;
  if (!outputs_any(*plan, others)) return with_broadcast_scans(*plan);
  Plan copy = *plan;
  for (PlanPtr& input : copy.inputs) input = mark(input, own, others);
  return make_plan(std::move(copy));
}

}  // namespace

PlanPtr apply_hints(const Relation& from, std::span<const sql::Hint> hints) {
  PlanPtr plan = from.plan;
  for (const sql::Hint& hint : hints) {
    if (hint.name != "mapjoin" && hint.name != "broadcast" && hint.name != "broadcastjoin")
      continue;
    for (const std::string& table : hint.args) {
      ColumnSet own;
      ColumnSet others;
      for (const Named& column : from.scope.columns()) {
        if (!column.table.empty())
          add_references(column.value, column.table == table ? own : others);
      }
      if (!others.empty()) plan = mark(plan, own, others);
    }
  }
  return plan;
}

}  // namespace skep::plan
