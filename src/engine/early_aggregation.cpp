#include "engine/early_aggregation.h"

#include <duckdb/catalog/catalog_entry/aggregate_function_catalog_entry.hpp>
#include <duckdb/function/function_binder.hpp>
#include <duckdb/planner/expression_iterator.hpp>

#include "engine/calls.h"
#include "engine/execution.h"
#include "engine/group/group_by.h"
#include "plan/origin.h"

namespace skep::engine {
namespace {

using BoundCall = duck::BoundAggregateExpression;
using ColumnRef = duck::BoundColumnRefExpression;
using ExpressionPtr = duck::unique_ptr<duck::Expression>;
using Kind = duck::LogicalOperatorType;
using OperatorPtr = duck::unique_ptr<duck::LogicalOperator>;
using Columns = duck::column_binding_map_t<ExpressionPtr>;

constexpr double kLeastRows = 50'000;
constexpr double kLeastReduction = 4;
constexpr size_t kLeastSets = 3;

bool is_extreme(const BoundCall& call) {
  return call.function.name == "min" || call.function.name == "max";
}

bool can_split(const ExpressionPtr& expression) {
  const auto& call = expression->Cast<BoundCall>();
  const AggregateCall own = aggregate_call_of(call);
  if (call.IsDistinct() || call.order_bys || call.IsVolatile()) return false;
  // A state that owns memory may be as large as its rows.
  if (own) return !own->order_sensitive && !own->kernel->owns_memory();
  return is_extreme(call) || call.function.name.starts_with("count");
}

bool can_fail(const duck::Expression& value) {
  const ScalarCall* call = scalar_call_of(value);
  bool fails = call && call->function->can_fail;
  duck::ExpressionIterator::EnumerateChildren(
      value, [&](const duck::Expression& part) { fails = fails || can_fail(part); });
  return fails;
}

void replace_columns(ExpressionPtr& value, const Columns& meanings) {
  duck::ExpressionIterator::VisitExpressionMutable<ColumnRef>(
      value, [&](ColumnRef& column, ExpressionPtr& place) {
        if (const auto found = meanings.find(column.binding); found != meanings.end())
          place = found->second->Copy();
      });
}

/// Adds the columns of `source` that `value` uses. False if it uses others too.
bool add_columns(const duck::Expression& value, const duck::column_binding_set_t& source,
                 Columns& used) {
  bool only_those = true;
  duck::ExpressionIterator::VisitExpression<ColumnRef>(value, [&](const ColumnRef& column) {
    only_those &= source.contains(column.binding);
    if (source.contains(column.binding)) used.emplace(column.binding, column.Copy());
  });
  return only_those;
}

class Splitter {
 public:
  Splitter(duck::Binder& binder, duck::LogicalAggregate& aggregation)
      : binder_(binder), aggregation_(aggregation), execution_(Execution::of(binder.context)) {}

  /// Adds the partial phase over `input`, with these keys. Returns their new columns.
  std::vector<ExpressionPtr> split(OperatorPtr& input, std::vector<ExpressionPtr> keys,
                                   double groups) {
    auto partial = duck::make_uniq<duck::LogicalAggregate>(
        binder_.GenerateTableIndex(), binder_.GenerateTableIndex(), duck::vector<ExpressionPtr>());
    for (ExpressionPtr& key : keys) {
      const duck::ColumnBinding column(partial->group_index, partial->groups.size());
      key = duck::make_uniq<ColumnRef>(partial->groups.emplace_back(std::move(key))->return_type,
                                       column);
    }
    for (ExpressionPtr& whole : aggregation_.expressions) {
      if (whole->Cast<BoundCall>().IsDistinct()) continue;  // Its arguments are among the keys.
      const duck::ColumnBinding state(partial->aggregate_index, partial->expressions.size());
      partial->expressions.push_back(split_call(whole, state));
    }
    partial->SetEstimatedCardinality(static_cast<duck::idx_t>(groups));
    partial->AddChild(std::move(input));
    input = std::move(partial);
    return keys;
  }

 private:
  /// Makes `whole` the final phase, and returns the partial one.
  ExpressionPtr split_call(ExpressionPtr& whole, const duck::ColumnBinding& state) {
    auto& call = whole->Cast<BoundCall>();
    if (is_extreme(call)) {
      ExpressionPtr partial = whole->Copy();
      call.children[0] = duck::make_uniq<ColumnRef>(call.return_type, state);
      call.filter.reset();
      return partial;
    }
    AggregateCall function = aggregate_call_of(call);
    if (!function) {
      // DuckDB's count has no phases, and Skep's of no arguments needs no types.
      function = std::make_shared<functions::BoundAggregate>(
          functions::bind_aggregate("count", {}, execution_.context().functions));
      for (ExpressionPtr& argument : std::exchange(call.children, {})) {
        auto present = duck::make_uniq<duck::BoundOperatorExpression>(
            duck::ExpressionType::OPERATOR_IS_NOT_NULL, duck::LogicalType::BOOLEAN);
        present->children.push_back(std::move(argument));
        call.filter = !call.filter ? ExpressionPtr(std::move(present))
                                   : duck::make_uniq<duck::BoundConjunctionExpression>(
                                         duck::ExpressionType::CONJUNCTION_AND,
                                         std::move(call.filter), std::move(present));
      }
    }
    ExpressionPtr partial = bind(plan::phase_of(*function, plan::Phase::Partial),
                                 std::move(call.children), std::move(call.filter));
    duck::vector<ExpressionPtr> states;
    states.push_back(duck::make_uniq<ColumnRef>(partial->return_type, state));
    whole = bind(plan::phase_of(*function, plan::Phase::Final), std::move(states), nullptr);
    return partial;
  }

  ExpressionPtr bind(const AggregateCall& function, duck::vector<ExpressionPtr> arguments,
                     ExpressionPtr filter) {
    duck::ClientContext& client = binder_.context;
    auto& entry =
        duck::Catalog::GetSystemCatalog(client).GetEntry<duck::AggregateFunctionCatalogEntry>(
            client, DEFAULT_SCHEMA, kAggregateCall);
    arguments.insert(arguments.begin(),
                     duck::make_uniq<duck::BoundConstantExpression>(execution_.keep(function)));
    return duck::FunctionBinder(client).BindAggregateFunction(
        entry.functions.GetFunctionByOffset(0), std::move(arguments), std::move(filter));
  }

  duck::Binder& binder_;
  duck::LogicalAggregate& aggregation_;
  Execution& execution_;
};

/// A place in the joins to aggregate at.
struct Place {
  OperatorPtr* input = nullptr;
  std::vector<duck::LogicalComparisonJoin*> joins;  // Above it.
  Columns keys;
  double groups = 0;
};

double rows_of(const duck::LogicalOperator& op) {
  return static_cast<double>(op.estimated_cardinality);
}

/// `values` are the keys, then the calls.
Place best_place(OperatorPtr& top, std::span<const ExpressionPtr> values, size_t keys,
                 const Estimate& joined) {
  Place best;
  std::vector<duck::LogicalComparisonJoin*> joins;
  for (OperatorPtr* at = &top; (*at)->type == Kind::LOGICAL_COMPARISON_JOIN;) {
    auto& join = (*at)->Cast<duck::LogicalComparisonJoin>();
    at = &join.children[rows_of(*join.children[0]) >= rows_of(*join.children[1]) ? 0 : 1];
    const double rows = rows_of(**at);
    // A join that drops rows should do so first.
    if (join.join_type != duck::JoinType::INNER || join.predicate || rows < kLeastRows ||
        rows_of(*top) < rows * 0.7)
      break;
    joins.push_back(&join);

    const auto bindings = (*at)->GetColumnBindings();
    const duck::column_binding_set_t source(bindings.begin(), bindings.end());
    Place place{at, joins, {}, 1};
    Columns arguments;
    for (size_t i = 0; i < values.size(); ++i) {
      if (!add_columns(*values[i], source, i < keys ? place.keys : arguments) && i >= keys)
        return best;
    }
    for (const auto* above : joins) {
      for (const duck::JoinCondition& condition : above->conditions) {
        if (condition.left->IsVolatile() || condition.right->IsVolatile()) return best;
        add_columns(*condition.left, source, place.keys);
        add_columns(*condition.right, source, place.keys);
      }
    }
    for (const auto& [column, key] : place.keys) {
      // Grouping would make -0.0 and 0.0 one, which a function of the key may tell apart.
      place.groups *= key->return_type.IsFloating() || key->return_type.IsNested()
                          ? rows
                          : joined.domain_of(*key).size;
    }
    if (!place.keys.empty() && place.groups * kLeastReduction <= rows &&
        (!best.input || place.groups <= best.groups))
      best = std::move(place);
  }
  return best;
}

bool aggregate_before_joins(duck::Binder& binder, duck::LogicalAggregate& aggregation,
                            const Estimate& joined) {
  std::vector<ExpressionPtr> values;
  for (const auto* list : {&aggregation.groups, &aggregation.expressions}) {
    for (const ExpressionPtr& value : *list) values.push_back(value->Copy());
  }
  constexpr size_t kMostProjections = 3;  // Each can multiply the size of an expression.
  OperatorPtr* top = aggregation.children.data();
  for (size_t i = 0; i < kMostProjections && (*top)->type == Kind::LOGICAL_PROJECTION; ++i) {
    Columns meanings;
    for (const duck::ColumnBinding& column : (*top)->GetColumnBindings()) {
      meanings[column] = (*top)->expressions[column.column_index]->Copy();
    }
    for (ExpressionPtr& value : values) replace_columns(value, meanings);
    top = (*top)->children.data();
  }
  // They would be computed for rows that the joins drop or repeat.
  const auto must_wait = [](auto& value) { return value->IsVolatile() || can_fail(*value); };
  if (std::ranges::any_of(values, must_wait)) return false;
  const size_t key_count = aggregation.groups.size();
  Place place = best_place(*top, values, key_count, joined);
  if (!place.input) return false;

  aggregation.children[0] = OperatorPtr(std::move(*top));
  std::move(values.begin(), values.begin() + std::ssize(aggregation.groups),
            aggregation.groups.begin());
  std::move(values.begin() + std::ssize(aggregation.groups), values.end(),
            aggregation.expressions.begin());
  std::vector<ExpressionPtr> keys;
  for (auto& [column, key] : place.keys) keys.push_back(std::move(key));
  keys = Splitter(binder, aggregation).split(*place.input, std::move(keys), place.groups);
  for (size_t i = 0; auto& [column, key] : place.keys) key = std::move(keys[i++]);
  for (ExpressionPtr& key : aggregation.groups) replace_columns(key, place.keys);
  for (duck::LogicalComparisonJoin* join : place.joins) {
    join->SetEstimatedCardinality(static_cast<duck::idx_t>(place.groups));
    for (duck::JoinCondition& condition : join->conditions) {
      replace_columns(condition.left, place.keys);
      replace_columns(condition.right, place.keys);
    }
  }
  return true;
}

/// DISTINCT calls that all have the same arguments become plain ones over a grouping by those.
bool group_by_distinct_arguments(duck::Binder& binder, duck::LogicalAggregate& aggregation) {
  std::vector<BoundCall*> distinct;
  for (const ExpressionPtr& expression : aggregation.expressions) {
    auto& call = expression->Cast<BoundCall>();
    if (!call.IsDistinct()) {
      if (!can_split(expression)) return false;
      continue;
    }
    distinct.push_back(&call);
    const AggregateCall own = aggregate_call_of(call);
    if (call.filter || call.order_bys || call.IsVolatile() || (own && own->order_sensitive) ||
        !duck::Expression::ListEquals(call.children, distinct[0]->children)) {
      return false;
    }
  }
  const double rows = rows_of(*aggregation.children[0]);
  if (distinct.empty() || !groups_by_all_keys(aggregation) || rows < kLeastRows) return false;

  std::vector<ExpressionPtr> keys;
  std::ranges::move(aggregation.groups, std::back_inserter(keys));
  std::ranges::move(distinct[0]->children, std::back_inserter(keys));
  keys = Splitter(binder, aggregation).split(aggregation.children[0], std::move(keys), rows / 2);
  const size_t key_count = aggregation.groups.size();
  for (size_t i = 0; i < key_count; ++i) aggregation.groups[i] = std::move(keys[i]);
  for (BoundCall* call : distinct) {
    call->aggr_type = duck::AggregateType::NON_DISTINCT;
    for (size_t i = key_count; i < keys.size(); ++i)
      call->children[i - key_count] = keys[i]->Copy();
  }
  return true;
}

}  // namespace

void aggregate_early(duck::Binder& binder, duck::LogicalAggregate& aggregation,
                     const Estimate& joined) {
  if (group_by_distinct_arguments(binder, aggregation)) return;
  if (aggregation.groups.empty() || !std::ranges::all_of(aggregation.expressions, can_split))
    return;
  if (aggregate_before_joins(binder, aggregation, joined)) return;
  const double rows = rows_of(*aggregation.children[0]);
  if (aggregation.grouping_sets.size() < kLeastSets || rows < kLeastRows) return;
  std::vector<ExpressionPtr> keys(std::make_move_iterator(aggregation.groups.begin()),
                                  std::make_move_iterator(aggregation.groups.end()));
  std::ranges::move(Splitter(binder, aggregation)
                        .split(aggregation.children[0], std::move(keys), rows / kLeastReduction),
                    aggregation.groups.begin());
}

}  // namespace skep::engine
