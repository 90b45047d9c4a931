#include "engine/estimates.h"

#include <duckdb/planner/expression_iterator.hpp>

#include "engine/scan_filter.h"
#include "engine/source.h"

namespace skep::engine {
namespace {

using duck::JoinType;
using Kind = duck::LogicalOperatorType;

bool is_equality(const duck::JoinCondition& condition) {
  return condition.comparison == duck::ExpressionType::COMPARE_EQUAL ||
         condition.comparison == duck::ExpressionType::COMPARE_NOT_DISTINCT_FROM;
}

Estimate of_rows(double rows) { return {rows, rows}; }

Estimate of_aggregation(duck::LogicalAggregate& op, const Estimate& input) {
  if (op.groups.empty()) return of_rows(1);
  Estimate groups;
  double combinations = 1;
  for (size_t i = 0; i < op.groups.size(); ++i) {
    Domain domain = input.domain_of(*op.groups[i]);
    domain.is_unique = op.groups.size() == 1;
    combinations = std::min(combinations * domain.size, input.rows);
    groups.domains[{op.group_index, i}] = domain;
  }
  groups.rows = op.groups.size() == 1 ? combinations : std::min(combinations, input.rows / 3 + 1);
  groups.unfiltered_rows = groups.rows;
  return groups;
}

Estimate of_join(duck::LogicalComparisonJoin& join, Estimate left, const Estimate& right) {
  const JoinType type = join.join_type;
  if (type == JoinType::SEMI || type == JoinType::ANTI) {
    left.rows *= kept_share(join, std::bind_front(&Estimate::domain_of, &left), right);
    return left;
  }
  double divisor = 1;
  for (const duck::JoinCondition& condition : join.conditions) {
    if (!is_equality(condition)) continue;
    divisor *=
        std::min(left.domain_of(*condition.left).size, right.domain_of(*condition.right).size);
  }
  divisor = std::clamp(divisor, 1.0, std::max(left.unfiltered_rows, right.unfiltered_rows));
  const double matches = left.rows * right.rows / divisor;
  if (type == JoinType::INNER) left.rows = matches;
  if (type == JoinType::LEFT) left.rows = std::max(matches, left.rows);
  if (type == JoinType::RIGHT) left.rows = std::max(matches, right.rows);
  if (type == JoinType::OUTER) left.rows = std::max({matches, left.rows, right.rows});
  left.unfiltered_rows = std::max(left.unfiltered_rows, left.rows);
  left.domains.insert(right.domains.begin(), right.domains.end());
  return left;
}

double at_most(const duck::BoundLimitNode& limit, double rows) {
  if (limit.Type() != duck::LimitNodeType::CONSTANT_VALUE) return rows;
  return std::min(rows, static_cast<double>(limit.GetConstantValue()));
}

}  // namespace

Domain Estimate::domain_of(const duck::Expression& value) const {
  if (value.GetExpressionType() == duck::ExpressionType::BOUND_COLUMN_REF) {
    const auto known = domains.find(value.Cast<duck::BoundColumnRefExpression>().binding);
    return known != domains.end() ? known->second : Domain{unfiltered_rows};
  }
  Domain widest;
  duck::ExpressionIterator::EnumerateChildren(value, [&](const duck::Expression& part) {
    widest.size = std::max(widest.size, domain_of(part).size);
  });
  return widest;
}

double kept_share(const duck::LogicalComparisonJoin& join,
                  const std::function<Domain(const duck::Expression&)>& left_domain,
                  const Estimate& right) {
  double matched = 0.9;
  for (const duck::JoinCondition& condition : join.conditions) {
    if (!is_equality(condition)) continue;
    const double keys =
        std::min(left_domain(*condition.left).size, right.domain_of(*condition.right).size);
    // One row for each key cannot be more rows than keys, whatever was guessed of its groups.
    const double all = right.domain_of(*condition.right).is_unique ? right.unfiltered_rows : keys;
    matched = std::min(matched, std::max(right.rows, 1.0) / std::max(all, keys));
  }
  return join.join_type == JoinType::SEMI ? matched : std::max(1 - matched, 0.5);
}

Estimate estimate_scan(duck::ClientContext& client, duck::LogicalGet& scan, bool sampled) {
  Estimate estimate = of_rows(static_cast<double>(scan.EstimateCardinality(client)));
  const BoundSource* bound = bound_source_of(scan);
  if (!bound) return estimate;
  for (size_t i = 0; i < scan.GetColumnIds().size(); ++i) {
    const size_t column = source_column(scan.GetColumnIds()[i].GetPrimaryIndex());
    const auto listed = column == SourceRequest::kFiller || !sampled
                            ? std::nullopt
                            : bound->source->distinct_values(column);
    estimate.domains[{scan.table_index, i}] = {
        std::max(listed ? static_cast<double>(*listed) : estimate.rows, 1.0), listed.has_value()};
  }
  SourceRequest request;
  for (const auto& [column, filter] : scan.table_filters.filters) {
    request.filters.emplace_back(source_column(column), filter.get());
    if (request.filters.back().first == SourceRequest::kFiller) continue;
    const auto values = bounds_of(*filter, bound->source->types()[source_column(column)]).values;
    for (size_t i = 0; values && values->size() == 1 && i < scan.GetColumnIds().size(); ++i) {
      if (scan.GetColumnIds()[i].GetPrimaryIndex() == column)
        estimate.domains[{scan.table_index, i}] = {};
    }
  }
  if (!request.filters.empty()) {
    estimate.rows *=
        sampled ? bound->source->sample_selectivity(client, request) : kUnknownSelectivity;
  }
  return estimate;
}

Estimate estimate_operator(duck::LogicalOperator& op, std::vector<Estimate> inputs) {
  switch (op.type) {
    case Kind::LOGICAL_CHUNK_GET:
      return of_rows(
          static_cast<double>(op.Cast<duck::LogicalColumnDataGet>().collection->Count()));
    case Kind::LOGICAL_PROJECTION: {
      Estimate projected{inputs[0].rows, inputs[0].unfiltered_rows};
      for (size_t i = 0; i < op.expressions.size(); ++i) {
        projected.domains[{op.Cast<duck::LogicalProjection>().table_index, i}] =
            inputs[0].domain_of(*op.expressions[i]);
      }
      return projected;
    }
    case Kind::LOGICAL_FILTER:
      inputs[0].rows *= kUnknownSelectivity;
      return std::move(inputs[0]);
    case Kind::LOGICAL_LIMIT:
      inputs[0].rows = at_most(op.Cast<duck::LogicalLimit>().limit_val, inputs[0].rows);
      return std::move(inputs[0]);
    case Kind::LOGICAL_AGGREGATE_AND_GROUP_BY:
      return of_aggregation(op.Cast<duck::LogicalAggregate>(), inputs[0]);
    case Kind::LOGICAL_COMPARISON_JOIN:
    case Kind::LOGICAL_DELIM_JOIN:
      return of_join(op.Cast<duck::LogicalComparisonJoin>(), std::move(inputs[0]), inputs[1]);
    case Kind::LOGICAL_CROSS_PRODUCT:
      return of_rows(inputs[0].rows * inputs[1].rows);
    case Kind::LOGICAL_UNION: {
      Estimate all{0, 0};
      for (size_t input = 0; input < inputs.size(); ++input) {
        all.rows += inputs[input].rows;
        all.unfiltered_rows += inputs[input].unfiltered_rows;
        const auto columns = op.children[input]->GetColumnBindings();
        for (size_t i = 0; i < columns.size(); ++i) {
          const auto known = inputs[input].domains.find(columns[i]);
          if (known == inputs[input].domains.end()) continue;
          Domain& domain = all.domains[{op.Cast<duck::LogicalSetOperation>().table_index, i}];
          if (known->second.size > domain.size)
            domain = {known->second.size, known->second.is_listed};
        }
      }
      return all;
    }
    case Kind::LOGICAL_EXCEPT:
    case Kind::LOGICAL_INTERSECT:
      return of_rows(inputs[0].rows / 2);
    default:
      return inputs.empty() ? of_rows(1) : std::move(inputs[0]);
  }
}

}  // namespace skep::engine
