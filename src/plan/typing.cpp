#include "plan/typing.h"

#include <algorithm>

#include "common/error.h"
#include "plan/analyzer.h"
#include "plan/explain.h"
#include "plan/row_functions.h"
#include "plan/settings.h"
#include "types/coercion.h"

namespace skep::plan {
namespace {

/// Repeating larger values at each level of a nest of calls would take exponential room.
constexpr size_t kMaxRepeatedNodes = 1000;
/// A longer IN list of tuples is searched.
constexpr std::ptrdiff_t kMaxTestedTuples = 100;

bool is_exact(const Type& type) { return type.is_integer() || type.is(TypeKind::Decimal); }

/// Whether the cast keeps all values distinct and in order.
bool is_lossless(const Type& from, const Type& to) {
  if (from.is_text()) return to.is_text();
  if (from.is(TypeKind::Date)) return to.is(TypeKind::Timestamp);
  if (to.is_integer()) return from.is_integer();
  if (!is_exact(from)) return from.is(TypeKind::Float) && to.is(TypeKind::Double);
  const Type digits = decimal_type_for(from);
  if (to.is_floating()) return digits.precision() <= (to.is(TypeKind::Float) ? 6 : 15);
  return to.is(TypeKind::Decimal) && to.scale() >= digits.scale() &&
         to.precision() - to.scale() >= digits.precision() - digits.scale();
}

OriginPtr origin_of(std::string_view name, const Exprs& arguments) {
  Origin origin{.name = std::string(name)};
  origin.arguments.reserve(arguments.size());
  for (const ExprPtr& argument : arguments) {
    origin.arguments.push_back({argument->type});
    if (const Value* value = constant_of(argument)) origin.arguments.back().constant = *value;
  }
  return std::make_shared<Origin>(std::move(origin));
}

ExprPtr make_in(ExprPtr value, Exprs constants) {
  const auto value_of = [](const ExprPtr& item) -> const Value& { return *constant_of(item); };
  std::ranges::sort(constants, {}, value_of);
  constants.erase(std::ranges::unique(constants, {}, value_of).begin(), constants.end());
  const Operator op = constants.size() == 1 ? Operator::Equal : Operator::In;
  constants.insert(constants.begin(), std::move(value));
  return make_predicate(op, std::move(constants));
}

/// Whether each of the comparisons tests what that of `model` does, against a plain constant.
bool can_be_looked_up(const Exprs& comparisons, const Exprs& model) {
  return std::ranges::equal(comparisons, model, [](const ExprPtr& a, const ExprPtr& b) {
    if (!a->is(Operator::Equal) || !b->is(Operator::Equal)) return false;
    const ExprPtr& item = a->arguments[1];
    return constant_of(item) && !constant_of(item)->is_null() && !item->type.is_floating() &&
           !item->type.is_nested() && ExprEqual{}(a->arguments[0], b->arguments[0]);
  });
}

/// One search in place of a test of each tuple. The lists before it are quicker still, and prune.
ExprPtr make_tuple_search(const std::vector<Exprs>& comparisons) {
  std::vector<std::vector<Value>> members(comparisons.size());
  Exprs values;
  Exprs terms;
  std::string name;
  for (size_t i = 0; i < comparisons[0].size(); ++i) {
    Exprs items;
    for (size_t row = 0; row < members.size(); ++row) {
      items.push_back(comparisons[row][i]->arguments[1]);
      members[row].push_back(*constant_of(items.back()));
      name += (name.empty() ? "" : " ") + signature(items.back());
    }
    values.push_back(comparisons[0][i]->arguments[0]);
    terms.push_back(make_in(values.back(), std::move(items)));
  }
  std::ranges::sort(members, std::ranges::lexicographical_compare);
  const auto origin = std::make_shared<Origin>(
      Origin{.kind = Origin::Kind::TupleSearch, .members = std::move(members)});
  terms.push_back(fold(make_defined_call(fmt::format("[among {}]", name), TypeKind::Boolean,
                                         std::move(values), origin)));
  return make_predicate(Operator::And, std::move(terms));
}

}  // namespace

ExprPtr ExprBuilder::cast(const ExprPtr& value, const Type& type) {
  const Type& from = value->type;
  if (from == type) return value;
  const Value* constant = constant_of(value);
  if (from.is(TypeKind::Void) && (constant || is_pure(value))) return make_constant(type);
  if (constant && from.is_integer() && type.is_integer() && from.kind() < type.kind()) {
    return make_constant(type, *constant);
  }
  if (from.is(TypeKind::Void)) {
    // The value is always NULL, but computing it may fail, as assert_true does.
    return std::make_shared<const Expr>(
        Expr{type,
             Operator::Case,
             {make_predicate(Operator::IsNull, {value}), make_constant(type),
              make_failure(type, "a value of type void is not NULL")}});
  }
  Call& conversion = casts_[{from.name(), type.name()}];
  if (!conversion.function) {
    conversion.function =
        std::make_shared<functions::BoundScalar>(functions::bind_cast(from, type, context_));
  }
  return fold({type, conversion, {value}});
}

ExprPtr ExprBuilder::to_boolean(const ExprPtr& value) {
  if (value->type.is_nested()) return make_predicate(Operator::IsNotNull, {value});
  return cast(value, TypeKind::Boolean);
}

void ExprBuilder::cast_each(Exprs& arguments, const std::vector<Type>& types) {
  for (size_t i = 0; i < arguments.size(); ++i) arguments[i] = cast(arguments[i], types.at(i));
}

ExprPtr ExprBuilder::call(std::string_view name, Exprs arguments) {
  const OriginPtr origin = origin_of(name, arguments);
  return call(functions::bind_scalar(name, origin->arguments, context_), std::move(arguments),
              origin);
}

ExprPtr ExprBuilder::call(functions::BoundScalar function, Exprs arguments, OriginPtr origin) {
  cast_each(arguments, function.parameters);
  Type result = function.result;
  return fold(
      {std::move(result),
       Call{std::make_shared<functions::BoundScalar>(std::move(function)), std::move(origin)},
       std::move(arguments)});
}

AggregateCall ExprBuilder::aggregate(std::string_view name, Exprs arguments) {
  OriginPtr origin = origin_of(name, arguments);
  auto function = bind_again(*origin, context_);
  cast_each(arguments, function->parameters);
  return {.function = std::move(function),
          .arguments = std::move(arguments),
          .origin = std::move(origin)};
}

Type ExprBuilder::comparison_type(const Type& a, const Type& b) {
  const std::optional<Type> common = common_type_for_comparison(a, b);
  if (common) return *common;
  if ((a.is(TypeKind::Date) && b.is_numeric()) || (a.is_numeric() && b.is(TypeKind::Date))) {
    return TypeKind::String;
  }
  const Type& other = a.is(TypeKind::Boolean) ? b : a;
  if ((a.is(TypeKind::Boolean) || b.is(TypeKind::Boolean)) &&
      (other.is_numeric() || other.is_text())) {
    return TypeKind::Double;
  }
  fail("Cannot compare {} with {}; CAST one of them", a, b);
}

ExprPtr ExprBuilder::cast_compared(const ExprPtr& value, const Type& type) {
  ExprPtr converted = cast(value, type);
  if (!value->type.is(TypeKind::Timestamp) || !type.is_numeric()) return converted;
  return call(bind_utc_seconds(type, context_), {value});
}

void ExprBuilder::check_comparison(const Type& a, const Type& b) const {
  if (!is_lossy_comparison(a, b)) return;
  enforce(kStrictTypeSafety, context_.settings,
          fmt::format("Comparing {} with {} may lose digits; CAST one of them", a, b));
}

ExprPtr ExprBuilder::narrow(const ExprPtr& constant, const Expr& other) {
  const Type& from = constant->type;
  const Type& to = other.type;
  if (from == to) return constant;
  if (to.is(TypeKind::Void) || to.is_nested()) return nullptr;
  Type common = comparison_type(from, to);
  if (constant_of(constant)->is_null()) return make_constant(to);
  if (from.is_datetime() != to.is_datetime() && !from.is_text()) return nullptr;
  // Hive reads a constant in the type of the column beside it.
  const bool column = other.as<ColumnRef>() != nullptr;
  if (common == to || (column && to.is(TypeKind::Float))) return cast(constant, to);
  if (column && to.is(TypeKind::Char) && from.is(TypeKind::String)) {
    common = Type::fixed_char(Type::kMaxCharLength);
  }
  if (!is_lossless(to, common) && !(column && is_exact(to) && common.is(TypeKind::Double))) {
    return nullptr;
  }
  ExprPtr narrowed = cast(constant, to);
  return ExprEqual{}(cast(narrowed, common), cast(constant, common)) ? narrowed : nullptr;
}

ExprPtr ExprBuilder::compare(Operator op, const ExprPtr& left, const ExprPtr& right) {
  if (constant_of(right) && !constant_of(left)) {
    if (ExprPtr narrowed = narrow(right, *left)) return make_predicate(op, {left, narrowed});
  } else if (constant_of(left) && !constant_of(right)) {
    if (ExprPtr narrowed = narrow(left, *right)) return make_predicate(op, {narrowed, right});
  }
  const Type type = comparison_type(left->type, right->type);
  return make_predicate(op, {cast_compared(left, type), cast_compared(right, type)});
}

ExprPtr ExprBuilder::in(const ExprPtr& value, const Exprs& items) {
  std::vector<std::pair<Type, Exprs>> lists;  // The constants, by the type they are compared in.
  Exprs others;
  for (const ExprPtr& item : items) {
    ExprPtr constant;
    if (constant_of(item)) {
      if (!constant_of(value)) constant = narrow(item, *value);
      if (!constant) constant = cast_compared(item, comparison_type(value->type, item->type));
    }
    if (!constant || !constant_of(constant)) {
      others.push_back(item);
      continue;
    }
    // Text that is not a number equals no number in a column, where NULL would be unknown.
    if (constant_of(constant)->is_null() && !constant_of(item)->is_null() &&
        value->as<ColumnRef>() && value->type.is_numeric()) {
      continue;
    }
    auto list = std::ranges::find(lists, constant->type, &std::pair<Type, Exprs>::first);
    if (list == lists.end()) list = lists.insert(list, {constant->type, {}});
    list->second.push_back(std::move(constant));
  }
  const auto test = [&](const ExprPtr& tested) {
    Exprs terms;
    for (auto& [type, list] : lists)
      terms.push_back(make_in(cast_compared(tested, type), std::move(list)));
    for (const ExprPtr& item : others) terms.push_back(compare(Operator::Equal, tested, item));
    return make_predicate(Operator::Or, std::move(terms));
  };
  return lists.size() + others.size() > 1 ? with_value(value, test) : test(value);
}

ExprPtr ExprBuilder::in_tuples(const Exprs& values, std::vector<Exprs> tuples) {
  for (Exprs& tuple : tuples) {
    for (size_t i = 0; i < values.size(); ++i) {
      tuple[i] = compare(Operator::Equal, values[i], tuple[i]);
    }
  }
  const auto fits = [&](const Exprs& tuple) { return can_be_looked_up(tuple, tuples[0]); };
  const bool search = std::ranges::all_of(values, is_pure) &&
                      std::ranges::count_if(tuples, fits) > kMaxTestedTuples;
  std::vector<Exprs> searched;
  Exprs alternatives;
  for (const Exprs& tuple : tuples) {
    if (search && fits(tuple)) {
      searched.push_back(tuple);
    } else {
      alternatives.push_back(make_predicate(Operator::And, tuple));
    }
  }
  if (search) alternatives.push_back(make_tuple_search(searched));
  return make_predicate(Operator::Or, std::move(alternatives));
}

ExprPtr ExprBuilder::between(const ExprPtr& value, ExprPtr low, ExprPtr high) {
  if (value->type.is_text() && low->type.is_text() != high->type.is_text()) {
    const Type type = comparison_type(comparison_type(value->type, low->type), high->type);
    low = cast(low, type);
    high = cast(high, type);
  }
  return with_value(value, [&](const ExprPtr& tested) {
    return make_predicate(Operator::And, {compare(Operator::GreaterOrEqual, tested, low),
                                          compare(Operator::LessOrEqual, tested, high)});
  });
}

Type ExprBuilder::unify(const std::vector<ExprPtr*>& values) {
  Type type;
  for (const ExprPtr* value : values) {
    const std::optional<Type> common = common_type(type, (*value)->type);
    if (!common) fail("The results {} and {} have no common type; CAST one", type, (*value)->type);
    type = *common;
  }
  for (ExprPtr* value : values) *value = cast(*value, type);
  return type;
}

ExprPtr ExprBuilder::choose(Exprs arguments) {
  if (arguments.size() % 2 == 0) arguments.push_back(make_constant({}));
  std::vector<ExprPtr*> results;
  for (size_t i = 0; i + 1 < arguments.size(); i += 2) {
    const Type& type = arguments[i]->type;
    if (!type.is(TypeKind::Boolean) && !type.is(TypeKind::Void)) {
      fail("A condition must be boolean, not {}", type);
    }
    arguments[i] = cast(arguments[i], TypeKind::Boolean);
    results.push_back(&arguments[i + 1]);
  }
  results.push_back(&arguments.back());
  Type type = unify(results);
  return fold({std::move(type), Operator::Case, std::move(arguments)});
}

ExprPtr ExprBuilder::coalesce(Exprs arguments) {
  std::vector<ExprPtr*> values;
  for (ExprPtr& argument : arguments) values.push_back(&argument);
  Type type = unify(values);
  return fold({std::move(type), Operator::Coalesce, std::move(arguments)});
}

ExprPtr ExprBuilder::with_value(const ExprPtr& value,
                                const std::function<ExprPtr(const ExprPtr&)>& body) {
  if (!has_more_nodes_than(value, kMaxRepeatedNodes) && is_pure(value)) return body(value);
  const Column placeholder{next_placeholder_--, "", value->type};
  const ExprPtr open = body(make_reference(placeholder));

  // The body becomes a function of the value and of whatever else it cannot compute alone.
  Exprs arguments;
  ExprIndex positions;
  const ExprPtr closed = replace(open, [&](const ExprPtr& node) -> ExprPtr {
    const auto* column = node->as<ColumnRef>();
    const Call* function = node->as<Call>();
    if (!column && !node->as<Subquery>() && !(function && !function->function->deterministic)) {
      return nullptr;
    }
    const size_t position =
        column ? positions.emplace(node, arguments.size()).first->second : arguments.size();
    if (position == arguments.size()) {
      arguments.push_back(substitute(node, {{placeholder.id, value}}));
    }
    return make_reference({static_cast<ColumnId>(position), "", node->type});
  });
  const auto origin =
      std::make_shared<Origin>(Origin{.kind = Origin::Kind::Expression, .body = closed});
  return fold(make_defined_call(fmt::format("[{}]", signature(closed)), closed->type,
                                std::move(arguments), origin));
}

}  // namespace skep::plan
