#include "engine/join_order.h"

#include <duckdb/planner/expression_iterator.hpp>

#include "engine/early_aggregation.h"
#include "engine/estimates.h"

namespace skep::engine {
namespace {

using duck::ExpressionType;
using duck::JoinType;
using plan::JoinGraph;
using ExpressionPtr = duck::unique_ptr<duck::Expression>;
using Kind = duck::LogicalOperatorType;
using OperatorPtr = duck::unique_ptr<duck::LogicalOperator>;
using Set = JoinGraph::Set;

bool has_volatile(duck::LogicalOperator& op) {
  bool found = false;
  duck::LogicalOperatorVisitor::EnumerateExpressions(
      op, [&](ExpressionPtr* value) { found |= (*value)->IsVolatile(); });
  return found;
}

bool is_join(duck::LogicalOperator& op, std::initializer_list<JoinType> types) {
  if (op.type != Kind::LOGICAL_COMPARISON_JOIN) return false;
  const auto& join = op.Cast<duck::LogicalComparisonJoin>();
  return std::ranges::count(types, join.join_type) > 0 && !join.predicate &&
         !join.HasProjectionMap() && !has_volatile(op);
}

bool is_inner_join(duck::LogicalOperator& op) {
  return op.type == Kind::LOGICAL_CROSS_PRODUCT || is_join(op, {JoinType::INNER}) ||
         (op.type == Kind::LOGICAL_ANY_JOIN && !has_volatile(op) &&
          op.Cast<duck::LogicalJoin>().join_type == JoinType::INNER);
}

/// Whether it is a join that may change places with others, or a filter over one.
bool is_movable(duck::LogicalOperator& op) {
  if (op.type == Kind::LOGICAL_FILTER) {
    return !op.HasProjectionMap() && !has_volatile(op) && is_movable(*op.children[0]);
  }
  return is_inner_join(op) || is_join(op, {JoinType::SEMI, JoinType::ANTI});
}

bool is_comparison(const duck::Expression& value) {
  return value.GetExpressionClass() == duck::ExpressionClass::BOUND_COMPARISON;
}

void for_each_column(const duck::Expression& value,
                     const std::function<void(const duck::ColumnBinding&)>& body) {
  duck::ExpressionIterator::VisitExpression<duck::BoundColumnRefExpression>(
      value, [&](const duck::BoundColumnRefExpression& column) { body(column.binding); });
}

void set_rows(duck::LogicalOperator& op, double rows) {
  op.SetEstimatedCardinality(static_cast<duck::idx_t>(std::clamp(rows, 1.0, 1e15)));
}

class Orderer {
 public:
  explicit Orderer(duck::Binder& binder) : binder_(binder) {}

  /// Orders the joins in and under `op`. `joined` says that it feeds one.
  Estimate visit(OperatorPtr& op, bool joined);

 private:
  Estimate visit_inputs(duck::LogicalOperator& op, bool joined);

  duck::Binder& binder_;
  Estimate last_nest_;
  std::vector<Estimate> outer_rows_;  // Of each enclosing correlated subquery.
};

/// Takes a nest of joins apart, and puts it together in a better order.
class Nest {
 public:
  Nest(Orderer& orderer, OperatorPtr root) : orderer_(orderer) { take_apart(std::move(root), 0); }

  Estimate rebuild(OperatorPtr& root) {
    describe();
    std::unordered_map<Set, OperatorPtr> parts;
    for (size_t i = 0; i < inputs_.size(); ++i) {
      const Set own = Set{1} << i;
      parts[own] = std::move(inputs_[i].plan);
      if (!inputs_[i].filtering_join) add_filter(parts[own], own, inputs_[i].estimate.rows);
    }
    Estimate all;
    for (const auto [left, right, rows] : graph_.order()) {
      OperatorPtr& joined = parts[left | right];
      joined = join(std::move(parts[left]), std::move(parts[right]), left, right);
      set_rows(*joined, rows);
      add_filter(joined, left | right, rows);
      all.rows = all.unfiltered_rows = rows;
    }
    root = std::move(parts[~Set{0} >> (64 - inputs_.size())]);
    for (size_t i = 0; i < inputs_.size(); ++i) {
      if (inputs_[i].is_filter) continue;
      all.unfiltered_rows = std::max(all.unfiltered_rows, inputs_[i].estimate.unfiltered_rows);
      for (const auto& [column, domain] : inputs_[i].estimate.domains) {
        all.domains[column] = {graph_.domain_of({i, number_of(column), domain}), domain.is_listed};
      }
    }
    return all;
  }

 private:
  struct Input {
    OperatorPtr plan;
    Estimate estimate;
    OperatorPtr filtering_join;  // The semi or anti join whose right side this is.
    bool is_filter = false;
  };

  /// `waiting` inputs of the joins above are still to come.
  void take_apart(OperatorPtr op, size_t waiting) {
    if (!is_movable(*op) || inputs_.size() + waiting + 2 > JoinGraph::kMostInputs) {
      return add_input(std::move(op));
    }
    take_apart(std::move(op->children[0]), waiting + op->children.size() - 1);
    if (op->type == Kind::LOGICAL_FILTER) {
      std::ranges::move(op->expressions, std::back_inserter(conditions_));
    } else if (!is_inner_join(*op)) {
      add_input(std::move(op->children[1]));
      inputs_.back().filtering_join = std::move(op);
      inputs_.back().is_filter = true;
    } else {
      take_apart(std::move(op->children[1]), waiting);
      if (op->type == Kind::LOGICAL_ANY_JOIN) {
        conditions_.push_back(std::move(op->Cast<duck::LogicalAnyJoin>().condition));
      } else if (op->type == Kind::LOGICAL_COMPARISON_JOIN) {
        for (duck::JoinCondition& condition : op->Cast<duck::LogicalComparisonJoin>().conditions) {
          conditions_.push_back(duck::JoinCondition::CreateExpression(std::move(condition)));
        }
      }
    }
  }

  void add_input(OperatorPtr op) {
    Estimate estimate = orderer_.visit(op, true);
    for (const auto& column : op->GetColumnBindings())
      input_of_[column.table_index] = inputs_.size();
    inputs_.push_back({std::move(op), std::move(estimate)});
  }

  Set inputs_in(const duck::Expression& value) const {
    Set found = 0;
    for_each_column(value, [&](const duck::ColumnBinding& column) {
      found |= Set{1} << input_of_.at(column.table_index);
    });
    return found;
  }

  static uint64_t number_of(const duck::ColumnBinding& column) {
    return column.table_index << 32 | column.column_index;
  }

  /// Empty unless the value comes from one input.
  std::optional<JoinGraph::Key> key_of(const duck::Expression& value) const {
    const Set inputs = inputs_in(value);
    if (!std::has_single_bit(inputs)) return {};
    JoinGraph::Key key{static_cast<size_t>(std::countr_zero(inputs))};
    key.domain = inputs_[key.input].estimate.domain_of(value);
    for_each_column(value, [&](const auto& column) { key.column = number_of(column); });
    return key;
  }

  void describe() {
    for (const Input& input : inputs_) {
      graph_.add_input(input.estimate.rows, input.estimate.unfiltered_rows);
    }
    for (const ExpressionPtr& condition : conditions_) {
      const ExpressionType type = condition->GetExpressionType();
      if (type == ExpressionType::COMPARE_EQUAL ||
          type == ExpressionType::COMPARE_NOT_DISTINCT_FROM) {
        const auto a = key_of(*condition->Cast<duck::BoundComparisonExpression>().left);
        const auto b = key_of(*condition->Cast<duck::BoundComparisonExpression>().right);
        if (a && b && a->input != b->input) {
          graph_.add_equality(*a, *b);
          continue;
        }
      }
      graph_.add_condition(inputs_in(*condition), 0.5);
    }
    for (size_t i = 0; i < inputs_.size(); ++i) {
      if (!inputs_[i].is_filter) continue;
      const auto& join = inputs_[i].filtering_join->Cast<duck::LogicalComparisonJoin>();
      Set required = 0;
      for (const auto& condition : join.conditions) required |= inputs_in(*condition.left);
      const auto domain = [&](const duck::Expression& value) {
        const auto key = key_of(value);
        return Domain{key ? graph_.domain_of(*key) : HUGE_VAL};
      };
      // With constants on its left, any input will do; the first is never a filter.
      graph_.make_filter(i, required ? required : 1, kept_share(join, domain, inputs_[i].estimate));
    }
  }

  OperatorPtr join(OperatorPtr left, OperatorPtr right, Set in_left, Set in_right) {
    if (Input& last = inputs_[std::countr_zero(in_right)];
        std::has_single_bit(in_right) && last.is_filter) {
      last.filtering_join->children[0] = std::move(left);
      last.filtering_join->children[1] = std::move(right);
      return std::move(last.filtering_join);
    }
    auto joined = duck::make_uniq<duck::LogicalComparisonJoin>(JoinType::INNER);
    const auto lies_in = [&](const ExpressionPtr& value, Set side) {
      return inputs_in(*value) != 0 && (inputs_in(*value) & ~side) == 0;
    };
    for (ExpressionPtr& condition : conditions_) {
      if (!condition || !is_comparison(*condition)) continue;
      auto& test = condition->Cast<duck::BoundComparisonExpression>();
      const bool flipped = lies_in(test.left, in_right) && lies_in(test.right, in_left);
      if (!flipped && !(lies_in(test.left, in_left) && lies_in(test.right, in_right))) continue;
      duck::JoinCondition& added = joined->conditions.emplace_back();
      const ExpressionType type = test.GetExpressionType();
      added.comparison = flipped ? duck::FlipComparisonExpression(type) : type;
      added.left = std::move(flipped ? test.right : test.left);
      added.right = std::move(flipped ? test.left : test.right);
      condition.reset();
    }
    if (joined->conditions.empty()) {
      return duck::make_uniq<duck::LogicalCrossProduct>(std::move(left), std::move(right));
    }
    joined->AddChild(std::move(left));
    joined->AddChild(std::move(right));
    return joined;
  }

  /// Applies the conditions that are left and need no other inputs.
  void add_filter(OperatorPtr& op, Set inputs, double rows) {
    auto filter = duck::make_uniq<duck::LogicalFilter>();
    for (ExpressionPtr& condition : conditions_) {
      if (condition && (inputs_in(*condition) & ~inputs) == 0) {
        filter->expressions.push_back(std::move(condition));
      }
    }
    if (filter->expressions.empty()) return;
    set_rows(*filter, rows);
    filter->AddChild(std::move(op));
    op = std::move(filter);
  }

  Orderer& orderer_;
  std::vector<Input> inputs_;
  std::vector<ExpressionPtr> conditions_;  // Null once placed.
  std::unordered_map<duck::idx_t, size_t> input_of_;
  JoinGraph graph_;
};

Estimate Orderer::visit(OperatorPtr& op, bool joined) {
  if (is_movable(*op)) return last_nest_ = Nest(*this, std::move(op)).rebuild(op);
  Estimate estimate = visit_inputs(*op, joined);
  estimate.rows = std::clamp(estimate.rows, 1.0, 1e15);
  estimate.unfiltered_rows = std::clamp(estimate.unfiltered_rows, estimate.rows, 1e15);
  set_rows(*op, estimate.rows);
  return estimate;
}

Estimate Orderer::visit_inputs(duck::LogicalOperator& op, bool joined) {
  if (op.type == Kind::LOGICAL_GET && op.children.empty()) {
    return estimate_scan(binder_.context, op.Cast<duck::LogicalGet>(), joined);
  }
  if (op.type == Kind::LOGICAL_DELIM_GET && !outer_rows_.empty()) {
    Estimate keys{outer_rows_.back().rows, outer_rows_.back().unfiltered_rows};
    for (const auto& [column, domain] : outer_rows_.back().domains) {
      keys.domains[{op.Cast<duck::LogicalDelimGet>().table_index, column.column_index}] = domain;
    }
    return keys;
  }
  joined |= op.children.size() == 2 && op.type != Kind::LOGICAL_UNION;
  std::vector<Estimate> inputs;
  const bool correlated = op.type == Kind::LOGICAL_DELIM_JOIN;
  for (OperatorPtr& child : op.children) {
    inputs.push_back(visit(child, joined));
    if (!correlated || inputs.size() > 1) continue;
    Estimate& keys = outer_rows_.emplace_back();
    for (const auto& column : op.Cast<duck::LogicalComparisonJoin>().duplicate_eliminated_columns) {
      const Domain domain = inputs[0].domain_of(*column);
      keys.domains[{0, keys.domains.size()}] = {domain.size};
      keys.unfiltered_rows =
          std::min(keys.unfiltered_rows * domain.size, inputs[0].unfiltered_rows);
    }
    keys.rows = std::min(inputs[0].rows, keys.unfiltered_rows);
  }
  if (correlated) outer_rows_.pop_back();
  Estimate estimate = estimate_operator(op, std::move(inputs));
  if (op.type == Kind::LOGICAL_AGGREGATE_AND_GROUP_BY) {
    aggregate_early(binder_, op.Cast<duck::LogicalAggregate>(), last_nest_);
  }
  return estimate;
}

}  // namespace

void order_joins(duck::Binder& binder, OperatorPtr& plan) { Orderer(binder).visit(plan, false); }

}  // namespace skep::engine
