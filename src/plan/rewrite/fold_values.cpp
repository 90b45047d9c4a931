#include <algorithm>

#include "common/error.h"
#include "plan/folding.h"
#include "plan/rewrite/rewrite.h"

namespace skep::plan {
namespace {

using Row = std::vector<Value>;
using Rows = std::vector<Row>;

/// The engine's vectors are faster for more.
constexpr size_t kMaxFoldedRows = 1000;

const Rows& rows_of(const PlanPtr& plan) { return plan->as<Values>()->rows; }

bool is_empty(const PlanPtr& plan) { return plan->as<Values>() && rows_of(plan).empty(); }

bool has_no_rows(const Plan& plan) {
  if (const auto* limit = plan.as<Limit>(); limit && limit->count == 0) return true;
  if (const auto* filter = plan.as<Filter>(); filter && constant_of(filter->condition)) {
    if (!is_true(filter->condition)) return true;
  }
  if (const auto* aggregate = plan.as<Aggregate>()) {
    if (aggregate->keys.empty() || !aggregate->grouping_sets.empty()) return false;
  }
  if (plan.inputs.empty() || plan.as<Transform>()) return false;
  return std::ranges::all_of(plan.inputs, is_empty);
}

Rows sorted(const Sort& sort, const Rows& input) {
  std::vector<std::pair<Row, const Row*>> keyed;
  for (const Row& row : input) {
    Row& keys = keyed.emplace_back(Row{}, &row).first;
    for (const SortKey& key : sort.keys) keys.push_back(evaluate_to_fold(*key.expression, row));
  }
  std::ranges::stable_sort(keyed, [&](const auto& left, const auto& right) {
    for (size_t i = 0; i < sort.keys.size(); ++i) {
      const Value& a = left.first[i];
      const Value& b = right.first[i];
      if (a.is_null() != b.is_null()) return a.is_null() == sort.keys[i].nulls_first;
      if (a != b) return (a < b) != sort.keys[i].descending;
    }
    return false;
  });
  Rows rows;
  for (const auto& entry : keyed) rows.push_back(*entry.second);
  return rows;
}

void add_generated(const Generate& generate, const Row& row, size_t width, Rows& rows) {
  const Value list = evaluate_to_fold(*generate.rows, row);
  if (list.is_null() || list.items().empty()) {
    if (generate.outer) rows.emplace_back(row).resize(width);
    return;
  }
  for (const Value& item : list.items()) {
    Row& longer = rows.emplace_back(row);
    if (!item.is_null()) longer.insert(longer.end(), item.items().begin(), item.items().end());
    longer.resize(width);
  }
}

/// The node's expressions refer to its input by position.
std::optional<Rows> compute(const Plan& plan, const Rows& input) {
  if (const auto* sort = plan.as<Sort>()) {
    const auto is_nested = [](const SortKey& key) { return key.expression->type.is_nested(); };
    if (std::ranges::any_of(sort->keys, is_nested)) return {};
    return sorted(*sort, input);
  }
  Rows rows;
  for (size_t i = 0; i < input.size(); ++i) {
    const Row& row = input[i];
    if (const auto* project = plan.as<Project>()) {
      Row& computed = rows.emplace_back();
      for (const ExprPtr& value : project->expressions)
        computed.push_back(evaluate_to_fold(*value, row));
    } else if (const auto* filter = plan.as<Filter>()) {
      if (evaluate_to_fold(*filter->condition, row) == Value::of_bool(true)) rows.push_back(row);
    } else if (const auto* limit = plan.as<Limit>()) {
      if (i >= limit->offset && rows.size() < limit->count) rows.push_back(row);
    } else if (const auto* generate = plan.as<Generate>()) {
      add_generated(*generate, row, plan.output.size(), rows);
      if (rows.size() > kMaxFoldedRows) return {};
    } else {
      return {};
    }
  }
  return rows;
}

Substitution positions_of(std::span<const Column> columns) {
  Substitution positions;
  for (size_t i = 0; i < columns.size(); ++i) {
    positions[columns[i].id] = make_reference({static_cast<ColumnId>(i), "", columns[i].type});
  }
  return positions;
}

}  // namespace

ExprPtr by_position(const ExprPtr& expression, std::span<const Column> columns) {
  return substitute(expression, positions_of(columns));
}

PlanPtr fold_values(const Plan& plan) {
  const auto result = [&](Rows rows) {
    return make_plan({Values{std::move(rows)}, {}, plan.output});
  };
  if (has_no_rows(plan)) return result({});
  if (plan.inputs.empty() ||
      !std::ranges::all_of(plan.inputs, [](const PlanPtr& input) { return input->as<Values>(); })) {
    return nullptr;
  }
  if (const auto* operation = plan.as<SetOperation>()) {
    if (operation->kind != SetOperation::Kind::Union || !operation->all) return nullptr;
    Rows rows;
    for (const PlanPtr& input : plan.inputs) {
      rows.insert(rows.end(), rows_of(input).begin(), rows_of(input).end());
    }
    return result(std::move(rows));
  }
  const PlanPtr& input = plan.inputs[0];
  if (plan.inputs.size() > 1 || is_empty(input) || rows_of(input).size() > kMaxFoldedRows) {
    return nullptr;
  }
  const ColumnSet columns = output_ids(*input);
  const Substitution positions = positions_of(input->output);
  Plan positional{plan.node, {}, plan.output};
  bool computable = true;
  for_each_expression(positional, [&](ExprPtr& expression) {
    computable = computable && is_pure(expression) && refers_only_to(expression, columns);
    if (computable) expression = substitute(expression, positions);
  });
  if (!computable) return nullptr;
  try {
    std::optional<Rows> rows = compute(positional, rows_of(input));
    return rows ? result(std::move(*rows)) : nullptr;
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::User) throw;
    return nullptr;  // It fails when, and if, the rows are needed.
  }
}

}  // namespace skep::plan
