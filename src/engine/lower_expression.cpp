#include "common/error.h"
#include "common/overloaded.h"
#include "engine/lowering.h"
#include "engine/membership.h"
#include "engine/vectors.h"
#include "types/coercion.h"

namespace skep::engine {
namespace {

using duck::ExpressionType;
using plan::Operator;

ExpressionType expression_type(Operator op) {
  switch (op) {
    case Operator::Equal:
      return ExpressionType::COMPARE_EQUAL;
    case Operator::NotEqual:
      return ExpressionType::COMPARE_NOTEQUAL;
    case Operator::Less:
      return ExpressionType::COMPARE_LESSTHAN;
    case Operator::LessOrEqual:
      return ExpressionType::COMPARE_LESSTHANOREQUALTO;
    case Operator::Greater:
      return ExpressionType::COMPARE_GREATERTHAN;
    case Operator::GreaterOrEqual:
      return ExpressionType::COMPARE_GREATERTHANOREQUALTO;
    case Operator::NullSafeEqual:
      return ExpressionType::COMPARE_NOT_DISTINCT_FROM;
    case Operator::And:
      return ExpressionType::CONJUNCTION_AND;
    case Operator::Or:
      return ExpressionType::CONJUNCTION_OR;
    case Operator::Not:
      return ExpressionType::OPERATOR_NOT;
    case Operator::IsNull:
      return ExpressionType::OPERATOR_IS_NULL;
    case Operator::IsNotNull:
      return ExpressionType::OPERATOR_IS_NOT_NULL;
    case Operator::In:
      return ExpressionType::COMPARE_IN;
    case Operator::Case:
      return ExpressionType::CASE_EXPR;
    case Operator::Coalesce:
      break;
  }
  return ExpressionType::OPERATOR_COALESCE;
}

const char* window_function_name(plan::WindowCall::Kind kind) {
  using Kind = plan::WindowCall::Kind;
  switch (kind) {
    case Kind::RowNumber:
      return "row_number";
    case Kind::Rank:
      return "rank";
    case Kind::DenseRank:
      return "dense_rank";
    case Kind::PercentRank:
      return "percent_rank";
    case Kind::CumeDist:
      return "cume_dist";
    case Kind::Ntile:
      return "ntile";
    case Kind::Lead:
      return "lead";
    case Kind::Lag:
      return "lag";
    case Kind::FirstValue:
      return "first_value";
    case Kind::LastValue:
      return "last_value";
    case Kind::Aggregate:
      break;
  }
  internal_error("An aggregate has no window function's name");
}

duck::WindowBoundary window_boundary(plan::FrameBound::Kind kind, bool range) {
  using Boundary = duck::WindowBoundary;
  switch (kind) {
    case plan::FrameBound::Kind::UnboundedPreceding:
      return Boundary::UNBOUNDED_PRECEDING;
    case plan::FrameBound::Kind::Preceding:
      return range ? Boundary::EXPR_PRECEDING_RANGE : Boundary::EXPR_PRECEDING_ROWS;
    case plan::FrameBound::Kind::CurrentRow:
      return range ? Boundary::CURRENT_ROW_RANGE : Boundary::CURRENT_ROW_ROWS;
    case plan::FrameBound::Kind::Following:
      return range ? Boundary::EXPR_FOLLOWING_RANGE : Boundary::EXPR_FOLLOWING_ROWS;
    case plan::FrameBound::Kind::UnboundedFollowing:
      break;
  }
  return Boundary::UNBOUNDED_FOLLOWING;
}

bool has_floating_point(const Type& type) {
  return type.is_floating() ||
         std::ranges::any_of(type.children(), has_floating_point, &Field::type);
}

/// Whether the result would change if rows with equal keys stopped being peers.
bool depends_on_peers(const plan::WindowCall& call) {
  using Kind = plan::WindowCall::Kind;
  using Bound = plan::FrameBound::Kind;
  if (call.kind >= Kind::Rank && call.kind <= Kind::CumeDist) return true;
  if (call.kind >= Kind::RowNumber && call.kind <= Kind::Lag) return false;
  // The first value of a frame that starts with the partition is the same wherever it ends.
  const bool open_ended =
      call.end.kind == Bound::UnboundedFollowing ||
      (call.kind == Kind::FirstValue && !call.ignore_nulls && call.end.kind == Bound::CurrentRow);
  return call.range && !(call.start.kind == Bound::UnboundedPreceding && open_ended);
}

duck::unique_ptr<duck::ParsedExpression> cast(duck::unique_ptr<duck::ParsedExpression> value,
                                              const duck::LogicalType& type) {
  return duck::make_uniq<duck::CastExpression>(type, std::move(value));
}

/// DuckDB's rewrite rules try every pair of terms, so it sees a long list only in closed groups.
duck::unique_ptr<duck::ParsedExpression> disjunction(
    duck::vector<duck::unique_ptr<duck::ParsedExpression>> terms) {
  constexpr ExpressionType kOr = ExpressionType::CONJUNCTION_OR;
  constexpr size_t kMostTerms = 256;
  constexpr size_t kGroupTerms = 16;
  if (terms.size() <= kMostTerms) {
    return duck::make_uniq<duck::ConjunctionExpression>(kOr, std::move(terms));
  }
  duck::vector<duck::unique_ptr<duck::ParsedExpression>> groups;
  for (size_t first = 0; first < terms.size(); first += kGroupTerms) {
    auto group = duck::make_uniq<duck::ConjunctionExpression>(kOr);
    for (size_t i = first; i < std::min(first + kGroupTerms, terms.size()); ++i) {
      group->AddExpression(std::move(terms[i]));
    }
    groups.push_back(duck::make_uniq<duck::OperatorExpression>(
        ExpressionType::OPERATOR_COALESCE, std::move(group),
        duck::make_uniq<duck::ConstantExpression>(duck::Value(duck::LogicalType::BOOLEAN))));
  }
  return disjunction(std::move(groups));
}

}  // namespace

std::string Lowering::column_name(plan::ColumnId id) { return fmt::format("c{}", id); }

Lowering::Expression Lowering::column(plan::ColumnId id) {
  return duck::make_uniq<duck::ColumnRefExpression>(column_name(id));
}

Lowering::Expression Lowering::constant(duck::Value value) {
  return duck::make_uniq<duck::ConstantExpression>(std::move(value));
}

Lowering::Expression Lowering::function(const std::string& name, Expression first,
                                        Expression second) {
  Expressions arguments;
  arguments.push_back(std::move(first));
  if (second) arguments.push_back(std::move(second));
  return duck::make_uniq<duck::FunctionExpression>(name, std::move(arguments));
}

Lowering::Expression Lowering::field(Expression structure, size_t index) {
  return function("struct_extract", std::move(structure), constant(duck_field_name(index)));
}

Lowering::Expression Lowering::expression(const plan::Expr& expr) {
  return std::visit(
      Overloaded{
          [&](const plan::ColumnRef& node) { return column(node.id); },
          [&](const plan::Constant& node) { return constant(to_duck(node.value, expr.type)); },
          [&](Operator op) { return operation(op, expr); },
          [&](const plan::Subquery& node) {
            return expr.arguments.size() > 1 ? row_in(node, expr) : subquery(node, expr);
          },
          [&](const plan::Call& node) {
            constexpr std::string_view kField = "field:";
            const std::string& name = node.function->name;
            if (name.starts_with(kField) && expr.arguments[0]->type.is(TypeKind::Struct)) {
              return field(expression(*expr.arguments[0]), std::stoul(name.substr(kField.size())));
            }
            if (name == "cast" && keeps_stored_form(expr.arguments[0]->type, expr.type)) {
              return expression(*expr.arguments[0]);
            }
            // The planner leaves a call of constants only if it fails or its value is large.
            const bool foldable = !std::ranges::all_of(
                expr.arguments,
                [](const plan::ExprPtr& value) { return value->as<plan::Constant>(); });
            return call({.function = node.function, .foldable = foldable},
                        expressions(expr.arguments));
          },
      },
      expr.node);
}

Lowering::Expressions Lowering::expressions(std::span<const plan::ExprPtr> exprs) {
  Expressions lowered;
  for (const plan::ExprPtr& expr : exprs) lowered.push_back(expression(*expr));
  return lowered;
}

Lowering::Expression Lowering::call(ScalarCall function, Expressions arguments) {
  arguments.insert(arguments.begin(), constant(execution_.keep(std::move(function))));
  return duck::make_uniq<duck::FunctionExpression>(kScalarCall, std::move(arguments));
}

Lowering::Expression Lowering::operation(Operator op, const plan::Expr& expr) {
  const std::span all(expr.arguments);
  const auto is_constant = [](const plan::ExprPtr& item) { return item->as<plan::Constant>(); };
  if (op == Operator::In && !all[0]->type.is_nested() &&
      std::ranges::all_of(all.subspan(1), is_constant)) {
    std::vector<Value> items;
    for (const plan::ExprPtr& item : all.subspan(1)) items.push_back(is_constant(item)->value);
    return call(membership_test(all[0]->type, std::move(items)), expressions(all.first(1)));
  }

  Expressions arguments = expressions(all);
  if (op <= Operator::NullSafeEqual) {
    return duck::make_uniq<duck::ComparisonExpression>(expression_type(op), std::move(arguments[0]),
                                                       std::move(arguments[1]));
  }
  if (op == Operator::And) {  // Left open: its terms become join conditions and scan filters.
    return duck::make_uniq<duck::ConjunctionExpression>(expression_type(op), std::move(arguments));
  }
  if (op == Operator::Or) return disjunction(std::move(arguments));
  if (op == Operator::Case) {
    auto choice = duck::make_uniq<duck::CaseExpression>();
    for (size_t i = 0; i + 1 < arguments.size(); i += 2) {
      choice->case_checks.push_back({std::move(arguments[i]), std::move(arguments[i + 1])});
    }
    choice->else_expr = std::move(arguments.back());
    return choice;
  }
  return duck::make_uniq<duck::OperatorExpression>(expression_type(op), std::move(arguments));
}

Lowering::Expression Lowering::condition(const plan::ExprPtr& expr) {
  if (const auto* node = expr->as<plan::Subquery>()) return subquery(*node, *expr);
  if (!expr->is(Operator::And) && !expr->is(Operator::Or)) return expression(*expr);
  Expressions terms;
  for (const plan::ExprPtr& term : expr->arguments) terms.push_back(condition(term));
  if (expr->is(Operator::Or)) return disjunction(std::move(terms));
  return duck::make_uniq<duck::ConjunctionExpression>(ExpressionType::CONJUNCTION_AND,
                                                      std::move(terms));
}

/// IN of several columns. DuckDB's is NULL wherever it meets a NULL, but two rows that differ in
/// another column are unequal. Only rows with a NULL are compared pair by pair.
Lowering::Expression Lowering::row_in(const plan::Subquery& node, const plan::Expr& expr) {
  using plan::make_predicate;
  plan::Exprs may_equal;
  std::array<plan::Exprs, 2> nulls;
  for (size_t i = 0; i < expr.arguments.size(); ++i) {
    const plan::Exprs pair{expr.arguments[i], make_reference(node.plan->output[i])};
    may_equal.push_back(make_predicate(
        Operator::Coalesce, {make_predicate(Operator::Equal, pair), plan::make_boolean(true)}));
    for (const size_t side : {0, 1}) {
      nulls[side].push_back(make_predicate(Operator::IsNull, {pair[side]}));
    }
  }
  auto choice = duck::make_uniq<duck::CaseExpression>();
  choice->case_checks.push_back({subquery(node, expr), constant(duck::Value::BOOLEAN(true))});
  for (plan::Exprs& side : nulls) {
    plan::Exprs terms = may_equal;
    terms.push_back(make_predicate(Operator::Or, std::move(side)));
    const plan::PlanPtr doubtful =
        make_filter(node.plan, make_predicate(Operator::And, std::move(terms)));
    choice->case_checks.push_back({subquery({plan::SubqueryKind::Exists, doubtful}, expr),
                                   constant(duck::Value(duck::LogicalType::BOOLEAN))});
  }
  choice->else_expr = constant(duck::Value::BOOLEAN(false));
  return choice;
}

Lowering::Expression Lowering::subquery(const plan::Subquery& node, const plan::Expr& expr) {
  // DuckDB has no correlated IN of several columns. The callers ask only whether it is true.
  if (node.kind == plan::SubqueryKind::Any && expr.arguments.size() > 1 &&
      is_correlated(node.plan)) {
    plan::Exprs equal;
    for (size_t i = 0; i < expr.arguments.size(); ++i) {
      equal.push_back(plan::make_predicate(
          Operator::Equal, {expr.arguments[i], make_reference(node.plan->output[i])}));
    }
    const plan::ExprPtr matches = plan::make_predicate(Operator::And, std::move(equal));
    return subquery({plan::SubqueryKind::Exists, make_filter(node.plan, matches)}, expr);
  }
  auto lowered = duck::make_uniq<duck::SubqueryExpression>();
  lowered->subquery = statement(*node.plan);
  if (node.kind == plan::SubqueryKind::Any) {
    lowered->subquery_type = duck::SubqueryType::ANY;
    lowered->comparison_type = expression_type(node.comparison);
    Expressions compared = expressions(expr.arguments);
    lowered->child = compared.size() == 1
                         ? std::move(compared[0])
                         : duck::make_uniq<duck::FunctionExpression>("row", std::move(compared));
  } else {
    lowered->subquery_type = node.kind == plan::SubqueryKind::Exists ? duck::SubqueryType::EXISTS
                                                                     : duck::SubqueryType::SCALAR;
  }
  return lowered;
}

/// DuckDB's count, min and max equal Hive's on stored forms, and its planner knows them: a
/// correlated count over no rows is 0, not NULL.
std::pair<std::string, Lowering::Expressions> Lowering::aggregate_call(
    const plan::AggregateCall& node) {
  const std::string& name = node.function->name;
  Expressions arguments = expressions(node.arguments);
  if (name == "count" && arguments.empty()) return {"count_star", std::move(arguments)};
  // Hive's min and max rank a NULL inside a nested value differently from each other.
  const bool extreme = (name == "min" || name == "max") && !node.function->result.is_nested();
  if (extreme || (name == "count" && arguments.size() == 1)) {
    return {name, std::move(arguments)};
  }
  arguments.insert(arguments.begin(), constant(execution_.keep(node.function)));
  return {kAggregateCall, std::move(arguments)};
}

Lowering::Expression Lowering::window_call(const plan::WindowCall& node, const Type& type,
                                           const std::string& arrival) {
  using Kind = plan::WindowCall::Kind;
  auto [name, arguments] = node.kind == Kind::Aggregate
                               ? aggregate_call(node.call)
                               : std::pair(std::string(window_function_name(node.kind)),
                                           expressions(node.call.arguments));
  auto window = duck::make_uniq<duck::WindowExpression>(
      duck::WindowExpression::WindowToExpressionType(name), "", "", name);
  if (node.kind == Kind::Lead || node.kind == Kind::Lag) {
    window->offset_expr = std::move(arguments[1]);
    window->default_expr = std::move(arguments[2]);
    arguments.resize(1);
  }
  window->children = std::move(arguments);
  window->distinct = node.call.distinct;
  window->ignore_nulls = node.ignore_nulls;
  if (node.call.filter) window->filter_expr = expression(*node.call.filter);
  for (const plan::ExprPtr& key : node.partition_by) {
    if (!key->as<plan::Constant>()) window->partitions.push_back(sort_key(*key));
  }

  window->start = window_boundary(node.start.kind, node.range);
  window->end = window_boundary(node.end.kind, node.range);
  if (node.start.offset) window->start_expr = expression(*node.start.offset);
  if (node.end.offset) window->end_expr = expression(*node.end.offset);
  window->orders = order(node.order_by);
  if (node.range && (node.start.offset || node.end.offset)) {
    if (window->orders.empty()) {  // A constant key: every row is a peer of every other.
      window->start = duck::WindowBoundary::UNBOUNDED_PRECEDING;
      window->end = duck::WindowBoundary::UNBOUNDED_FOLLOWING;
      window->start_expr.reset();
      window->end_expr.reset();
    } else if (const Storage key = node.order_by[0].expression->type.storage();
               key < Storage::Int128) {
      // Widened, so that adding the offset cannot overflow.
      Expression& value = window->orders[0].expression;
      value = cast(std::move(value),
                   key < Storage::Int64 ? duck::LogicalType::BIGINT : duck::LogicalType::HUGEINT);
    }
  }
  if (!arrival.empty() && !depends_on_peers(node)) {
    window->orders.emplace_back(duck::OrderType::ASCENDING, duck::OrderByNullType::NULLS_LAST,
                                duck::make_uniq<duck::ColumnRefExpression>(arrival));
  }
  // DuckDB ranks in BIGINT.
  const bool ranks = node.kind >= Kind::RowNumber && node.kind <= Kind::Ntile;
  return ranks ? cast(std::move(window), to_duck(type)) : std::move(window);
}

/// A sort rebuilds a key column from its encoding, in which -0.0 is 0.0. It carries along a column
/// that the key is only computed from.
Lowering::Expression Lowering::sort_key(const plan::Expr& key) {
  if (!has_floating_point(key.type)) return expression(key);
  return duck::make_uniq<duck::OperatorExpression>(
      ExpressionType::OPERATOR_COALESCE, expression(key), constant(duck::Value(to_duck(key.type))));
}

duck::vector<duck::OrderByNode> Lowering::order(std::span<const plan::SortKey> keys, bool top_n) {
  duck::vector<duck::OrderByNode> orders;
  for (const plan::SortKey& key : keys) {
    if (key.expression->as<plan::Constant>()) continue;  // DuckDB would take it for a position.
    orders.emplace_back(
        key.descending ? duck::OrderType::DESCENDING : duck::OrderType::ASCENDING,
        key.nulls_first ? duck::OrderByNullType::NULLS_FIRST : duck::OrderByNullType::NULLS_LAST,
        top_n ? expression(*key.expression) : sort_key(*key.expression));
  }
  return orders;
}

}  // namespace skep::engine
