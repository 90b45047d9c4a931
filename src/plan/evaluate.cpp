#include <algorithm>

#include "common/error.h"
#include "common/overloaded.h"
#include "functions/folding.h"
#include "plan/analyzer.h"
#include "plan/folding.h"
#include "plan/trees.h"

namespace skep::plan {
namespace {

using Row = std::span<const Value>;

bool holds(Operator comparison, std::weak_ordering order) {
  switch (comparison) {
    case Operator::NotEqual:
      return order != 0;
    case Operator::Less:
      return order < 0;
    case Operator::LessOrEqual:
      return order <= 0;
    case Operator::Greater:
      return order > 0;
    case Operator::GreaterOrEqual:
      return order >= 0;
    default:
      return order == 0;
  }
}

class Evaluator {
 public:
  using RunCall = Value (*)(const functions::BoundScalar&, Row);

  Evaluator(Row row, RunCall run_call) : row_(row), run_call_(run_call) {}

  Value of(const Expr& expression) const {
    return std::visit(
        Overloaded{
            [&](const ColumnRef& column) { return row_[column.id]; },
            [](const Constant& constant) { return constant.value; },
            [&](const Call& call) {
              std::vector<Value> values;
              values.reserve(expression.arguments.size());
              for (const ExprPtr& argument : expression.arguments) values.push_back(of(*argument));
              return run_call_(*call.function, values);
            },
            [&](Operator op) { return operation(op, expression.arguments); },
            [](const Subquery&) -> Value { internal_error("a subquery needs the engine"); },
        },
        expression.node);
  }

 private:
  Value junction(const Exprs& terms, bool decisive) const {
    bool unknown = false;
    for (const ExprPtr& term : terms) {
      Value value = of(*term);
      if (value.is_null()) {
        unknown = true;
      } else if (value.as_bool() == decisive) {
        return value;
      }
    }
    return unknown ? Value() : Value::of_bool(!decisive);
  }

  Value membership(const Exprs& arguments) const {
    const Value value = of(*arguments[0]);
    if (value.is_null()) return {};
    const auto items = std::span(arguments).subspan(1);
    const auto item_value = [](const ExprPtr& item) -> const Value& { return *constant_of(item); };
    if (std::ranges::binary_search(items, value, {}, item_value)) return Value::of_bool(true);
    return item_value(items[0]).is_null() ? Value() : Value::of_bool(false);
  }

  Value operation(Operator op, const Exprs& arguments) const {
    const auto argument = [&](size_t i) { return of(*arguments[i]); };
    switch (op) {
      case Operator::And:
      case Operator::Or:
        return junction(arguments, op == Operator::Or);
      case Operator::Not: {
        const Value value = argument(0);
        return value.is_null() ? value : Value::of_bool(!value.as_bool());
      }
      case Operator::IsNull:
      case Operator::IsNotNull:
        return Value::of_bool(argument(0).is_null() == (op == Operator::IsNull));
      case Operator::In:
        return membership(arguments);
      case Operator::Case:
        for (size_t i = 0; i + 1 < arguments.size(); i += 2) {
          if (argument(i) == Value::of_bool(true)) return argument(i + 1);
        }
        return argument(arguments.size() - 1);
      case Operator::Coalesce:
        for (size_t i = 0; i < arguments.size(); ++i) {
          if (Value value = argument(i); !value.is_null()) return value;
        }
        return {};
      default: {
        const Value left = argument(0);
        const Value right = argument(1);
        if (op != Operator::NullSafeEqual && (left.is_null() || right.is_null())) return {};
        return Value::of_bool(holds(op, left <=> right));
      }
    }
  }

  Row row_;
  RunCall run_call_;
};

}  // namespace

Value evaluate(const Expr& expression, Row row) {
  return Evaluator(row, functions::evaluate).of(expression);
}

Value evaluate_to_fold(const Expr& expression, Row row) {
  return Evaluator(row, functions::evaluate_to_fold).of(expression);
}

}  // namespace skep::plan
