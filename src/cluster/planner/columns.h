#pragma once

// Small helpers for plans whose columns go by id, in any order.

#include "plan/trees.h"

namespace skep::cluster {

/// Columns whose ids no other column of the statement has.
class NewColumns {
 public:
  plan::Column make(std::string name, Type type) {
    return {next_++, std::move(name), std::move(type)};
  }

 private:
  /// Above the analyzer's, and below the engine's.
  plan::ColumnId next_ = 0x8000'0000;
};

/// Those of `columns` that are in `wanted`.
std::vector<plan::Column> among(std::span<const plan::Column> columns,
                                const plan::ColumnSet& wanted);
plan::ColumnSet ids_of(std::span<const plan::Column> columns);
size_t position_of(plan::ColumnId id, const plan::Plan& plan);

/// Outputs exactly these columns of the input.
plan::PlanPtr exactly(const plan::PlanPtr& input, const std::vector<plan::Column>& columns);

/// The node over other inputs, whose columns it passes on if it passed on those of its own.
plan::PlanPtr with_inputs(const plan::Plan& plan, std::vector<plan::PlanPtr> inputs);

/// What a node needs of its inputs to give the `wanted` columns. It may name others too.
plan::ColumnSet needed_below(const plan::Plan& plan, plan::ColumnSet wanted);

bool is_deterministic(const plan::ExprPtr& expression);
/// Whether a call, such as collect_list, depends on the order of its rows.
bool is_order_sensitive(const plan::Aggregate& aggregate);
/// Whether it uses chance, or the order in which rows happen to come.
bool may_differ_between_runs(const plan::Plan& plan);
/// In subqueries too.
bool has_node(const plan::Plan& plan, const std::function<bool(const plan::Plan&)>& test);

/// The terms of nested ANDs; none for null.
plan::Exprs conjuncts_of(const plan::ExprPtr& condition);
plan::ExprPtr all_of(plan::Exprs terms);

}  // namespace skep::cluster
