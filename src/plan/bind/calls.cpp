// Binds calls: of operators, macros, and scalar, aggregate and table functions.

#include <algorithm>

#include "common/error.h"
#include "functions/unavailable.h"
#include "functions/user_function.h"
#include "plan/bind/expression_binder.h"
#include "plan/bind/grouping.h"
#include "plan/bind/windows.h"
#include "types/coercion.h"

namespace skep::plan {
namespace {

using functions::FunctionKind;

constexpr size_t kAnyNumber = SIZE_MAX;

/// IS [NOT] TRUE and IS [NOT] FALSE.
ExprPtr truth_test(std::string_view name, const ExprPtr& value, ExprBuilder& build) {
  if (value->type.is_nested()) fail("{} takes a boolean, not {}", name, value->type);
  const ExprPtr expected = make_boolean(name.ends_with("true"));
  return negate_if(name.starts_with("isnot"),
                   make_predicate(Operator::NullSafeEqual, {build.to_boolean(value), expected}));
}

ExprPtr null_if(const ExprPtr& value, const ExprPtr& other, ExprBuilder& build) {
  const Type& a = value->type;
  const Type& b = other->type;
  const bool alike = a.is(TypeKind::Void) || b.is(TypeKind::Void) || a.kind() == b.kind() ||
                     (a.is_numeric() && b.is_numeric()) || (a.is_text() && b.is_text()) ||
                     (a.is_datetime() && b.is_datetime());
  if (!alike || a.is(TypeKind::Union)) fail("nullif cannot compare {} with {}", a, b);
  return build.with_value(value, [&](const ExprPtr& first) {
    return build.choose({build.compare(Operator::Equal, first, other), make_constant(a), first});
  });
}

/// Whether it is more than a literal or a name, with any signs and casts.
bool is_computed(const sql::Expr& syntax) {
  const bool sign = syntax.kind == sql::ExprKind::Call && syntax.args.size() == 1 &&
                    (syntax.text == "negative" || syntax.text == "positive");
  if (sign || syntax.kind == sql::ExprKind::Cast) return is_computed(syntax.args[0]);
  return !syntax.args.empty();
}

/// Beside a decimal, `60` has two digits, but `60 * 60` has all ten of an INT.
void widen_computed_integers(const sql::Expr& call, Exprs& values, ExprBuilder& build) {
  const bool arithmetic = call.text.size() == 1 && call.text.find_first_of("+-*/%") == 0;
  if (!arithmetic || values.size() != 2 || call.args.size() != 2) return;
  for (size_t i = 0; i < 2; ++i) {
    if (values[i]->type.is_integer() && constant_of(values[i]) &&
        values[1 - i]->type.is(TypeKind::Decimal) && is_computed(call.args[i])) {
      values[i] = build.cast(values[i], decimal_type_for(values[i]->type));
    }
  }
}

/// `f(arguments) WITHIN GROUP (ORDER BY keys)`, in the form that the function takes.
Exprs ordered_set_arguments(const sql::Expr& syntax, const Exprs& direct, ExprBinder& binder) {
  Analysis& analysis = binder.environment().analysis;
  const bool percentile = syntax.text == "percentile_cont" || syntax.text == "percentile_disc";
  if (!percentile && !binder.environment().calls(syntax, FunctionKind::Window)) {
    fail("{} does not take WITHIN GROUP", syntax.text);
  }
  if (direct.size() != syntax.within_group.size() || (percentile && direct.size() != 1)) {
    fail("{} takes one argument for each key of WITHIN GROUP", syntax.text);
  }
  Exprs all;
  for (size_t i = 0; i < direct.size(); ++i) {
    const sql::SortItem& item = syntax.within_group[i];
    const SortKey key = make_sort_key(binder.bind(item.expr), item, analysis.settings());
    if (percentile) return {key.expression, direct[i], make_boolean(item.ascending)};
    const Type type = ExprBuilder::comparison_type(direct[i]->type, key.expression->type);
    // Here Hive's DESC reverses the place of NULL too, even where the key names one.
    const bool nulls_first = key.nulls_first != key.descending;
    all.insert(all.end(),
               {analysis.build.cast(direct[i], type), analysis.build.cast(key.expression, type),
                make_boolean(item.ascending), make_boolean(nulls_first)});
  }
  return all;
}

[[noreturn]] void unknown_function(const std::string& name, const Analysis& analysis) {
  functions::refuse_if_unavailable(name);
  std::vector<std::string> names = functions::function_names();
  for (const auto& entry : analysis.context.macros) names.push_back(entry.first);
  if (const auto own = analysis.settings().attachment<functions::UserFunctions>()) {
    std::ranges::move(own->names(), std::back_inserter(names));
  }
  const std::string nearest = suggest(name, names);
  fail("Invalid function {}{}", name,
       nearest.empty() ? "; SHOW FUNCTIONS lists them, and CREATE FUNCTION adds yours" : nearest);
}

bool is_built_in(const functions::FunctionInfo& function) {
  return functions::find_function(function.name) != nullptr;
}

/// The name to bind a known function by. A view's text gets the database of a permanent one.
std::string_view name_to_bind(const sql::Expr& syntax, const Environment& environment) {
  const functions::FunctionInfo& function = *environment.function(syntax);
  if (is_built_in(function)) return syntax.text;
  const size_t dot = function.name.find('.');
  if (dot != function.name.npos && function.name != syntax.text && !syntax.star) {
    environment.edit(syntax.offset, syntax.offset,
                     fmt::format("`{}`.", function.name.substr(0, dot)));
  }
  return function.name;
}

}  // namespace

std::optional<Operator> comparison_named(std::string_view symbol) {
  if (symbol == "=" || symbol == "==") return Operator::Equal;
  if (symbol == "<>" || symbol == "!=") return Operator::NotEqual;
  if (symbol == "<") return Operator::Less;
  if (symbol == "<=") return Operator::LessOrEqual;
  if (symbol == ">") return Operator::Greater;
  if (symbol == ">=") return Operator::GreaterOrEqual;
  if (symbol == "<=>" || symbol == "is_not_distinct_from") return Operator::NullSafeEqual;
  return {};
}

const functions::FunctionInfo* Environment::function(const sql::Expr& syntax) const {
  if (syntax.kind != sql::ExprKind::Call || analysis.context.macros.contains(syntax.text)) {
    return nullptr;
  }
  functions::Context context = analysis.context.functions;
  context.database = *database;
  return locate_errors(syntax.offset,
                       [&] { return functions::find_function(syntax.text, context); });
}

bool Environment::calls(const sql::Expr& syntax, FunctionKind kind) const {
  const functions::FunctionInfo* called = function(syntax);
  return called && called->kind == kind;
}

AggregateCall bind_aggregate_call(const sql::Expr& syntax, ExprBinder& arguments) {
  std::string name(name_to_bind(syntax, arguments.environment()));
  if (syntax.over && !functions::find_function(name)) name += functions::kOverWindow;
  const bool count = name == "count";
  if (syntax.star && (!count || syntax.distinct)) {
    fail("{}({}*) is not allowed: name a column", syntax.text, syntax.distinct ? "DISTINCT " : "");
  }
  if (count && !syntax.star && syntax.args.empty()) fail("count takes * or an expression");
  Exprs values = arguments.bind_all(syntax.args);
  if (count && !syntax.distinct) {
    if (values.size() > 1) fail("count takes several arguments only with DISTINCT");
    std::erase_if(values, [](const ExprPtr& value) {
      return constant_of(value) && !constant_of(value)->is_null();
    });
  }
  if (syntax.over && name == "avg" && values.size() == 1 && values[0]->type.is_text()) {
    // Over a window Hive skips text that is not a number, where a group counts it as zero.
    values[0] = arguments.environment().analysis.build.cast(values[0], TypeKind::Double);
  }
  if (!syntax.within_group.empty()) values = ordered_set_arguments(syntax, values, arguments);
  AggregateCall call = arguments.environment().analysis.build.aggregate(name, std::move(values));
  call.distinct = syntax.distinct;
  return call;
}

Exprs ExprBinder::arguments(const sql::Expr& syntax) {
  if (!syntax.star) return bind_all(syntax.args);
  Exprs all;
  const std::vector<const Named*> columns = clause_.scope->star("");
  for (const Named* column : columns) all.push_back(use(*column, syntax.offset));
  if (environment_.edits) {
    environment_.expand(syntax, columns);
    std::string& text = environment_.edits->at(syntax.offset).text;
    text = fmt::format("{}({})", syntax.text, text);
  }
  return all;
}

ExprPtr ExprBinder::call(const sql::Expr& syntax) {
  const std::string& name = syntax.text;
  if (Observer* observer = environment_.analysis.context.observer) {
    observer->call(name, environment_.analysis.view());
  }
  const Macros& macros = environment_.analysis.context.macros;
  const auto macro = macros.find(name);
  const functions::FunctionInfo* function = environment_.function(syntax);
  const FunctionKind kind = function ? function->kind : FunctionKind::Scalar;
  if (syntax.nulls != sql::NullTreatment::Default && name != "first_value" &&
      name != "last_value" && name != "lead" && name != "lag") {
    fail("{} does not take IGNORE NULLS or RESPECT NULLS", name);
  }
  if (kind == FunctionKind::Aggregate || kind == FunctionKind::Window) {
    if (!syntax.over && (kind == FunctionKind::Aggregate || !syntax.within_group.empty())) {
      return aggregate_call(syntax);
    }
    if (!syntax.over && !(enclosing_window && (name == "lead" || name == "lag"))) {
      fail("{} needs an OVER clause", name);
    }
    if (!clause_.windows) fail("The window function {} is not allowed in {}", name, clause_.name);
    return clause_.windows->add(syntax, *this);
  }
  if (kind == FunctionKind::Table) {
    fail("The table function {} must be the only item of a select list, or in a LATERAL VIEW",
         name);
  }
  if (syntax.over || syntax.distinct || !syntax.within_group.empty()) {
    if (!function && macro == macros.end()) unknown_function(name, environment_.analysis);
    fail("{} is not an aggregate function, so it does not take {}", name,
         syntax.over       ? "OVER"
         : syntax.distinct ? "DISTINCT"
                           : "WITHIN GROUP");
  }
  if (macro != macros.end()) return macro_call(macro->second, syntax);
  if (!function || is_built_in(*function)) {
    if (ExprPtr result = operator_call(name, syntax)) return result;
  }
  if (!function) unknown_function(name, environment_.analysis);
  Exprs values = arguments(syntax);
  widen_computed_integers(syntax, values, build_);
  return build_.call(name_to_bind(syntax, environment_), std::move(values));
}

ExprPtr ExprBinder::operator_call(std::string_view name, const sql::Expr& syntax) {
  Exprs values;
  const auto take = [&](size_t least, size_t most) {
    values = arguments(syntax);
    if (values.size() < least || values.size() > most) {
      fail("{} takes {}{} argument{}, not {}", name, least == most ? "" : "at least ", least,
           least == 1 ? "" : "s", values.size());
    }
  };
  if (const std::optional<Operator> comparison = comparison_named(name)) {
    take(2, 2);
    // Hive's check of type safety passes over the keys of a join.
    const bool join_keys =
        clause_.name == "ON" && std::ranges::none_of(values, constant_of) &&
        (*comparison == Operator::Equal || *comparison == Operator::NullSafeEqual);
    if (!join_keys) build_.check_comparison(values[0]->type, values[1]->type);
    return build_.compare(*comparison, values[0], values[1]);
  }
  if (name == "and" || name == "or") {
    take(2, kAnyNumber);
    for (ExprPtr& value : values) value = build_.to_boolean(value);
    return make_predicate(name == "and" ? Operator::And : Operator::Or, std::move(values));
  }
  if (name == "not" || name == "!") {
    take(1, 1);
    return negate_if(true, build_.to_boolean(values[0]));
  }
  if (name == "isnull" || name == "isnotnull") {
    take(1, 1);
    return make_predicate(name == "isnull" ? Operator::IsNull : Operator::IsNotNull, values);
  }
  if (name == "istrue" || name == "isnottrue" || name == "isfalse" || name == "isnotfalse") {
    take(1, 1);
    return truth_test(name, values[0], build_);
  }
  if (name == "if" || name == "when") {
    name == "if" ? take(3, 3) : take(2, kAnyNumber);
    return build_.choose(std::move(values));
  }
  if (name == "coalesce" || name == "nvl") {
    take(1, kAnyNumber);
    return build_.coalesce(std::move(values));
  }
  if (name == "nullif") {
    take(2, 2);
    return null_if(values[0], values[1], build_);
  }
  if (name == "between") {
    take(3, 3);
    return build_.between(values[0], values[1], values[2]);
  }
  if (name == "in") {
    take(2, kAnyNumber);
    return build_.in(values[0], {values.begin() + 1, values.end()});
  }
  if (name == "grouping") {
    take(1, kAnyNumber);
    if (!clause_.grouping) fail("grouping is not allowed in {}", clause_.name);
    return clause_.grouping->grouping_bits(values);
  }
  return nullptr;
}

ExprPtr ExprBinder::macro_call(const Macro& macro, const sql::Expr& syntax) {
  const Exprs values = arguments(syntax);
  if (values.size() != macro.parameters.size()) {
    fail("The macro {} takes {} arguments, not {}", syntax.text, macro.parameters.size(),
         values.size());
  }
  Scope parameters;
  const std::function<ExprPtr(size_t)> bind_from_parameter = [&](size_t i) {
    const Analysis::Step step(environment_.analysis, Analysis::Step::ForExpression);
    if (i < values.size()) {
      const Field& parameter = macro.parameters[i];
      return build_.with_value(build_.cast(values[i], parameter.type), [&](const ExprPtr& value) {
        parameters.add({"", parameter.name, value});
        return bind_from_parameter(i + 1);
      });
    }
    ExprPtr body;
    within_definition("macro " + syntax.text, syntax.offset, [&] {
      body =
          ExprBinder(Environment(environment_.analysis), {"a macro", &parameters}).bind(macro.body);
    });
    return body;
  };
  return bind_from_parameter(0);
}

ExprPtr ExprBinder::aggregate_call(const sql::Expr& syntax) {
  if (!clause_.grouping) {
    // In a subquery of HAVING, an aggregate of the enclosing query's columns is that query's.
    ExprBinder* outer = environment_.outer;
    if (environment_.sees_outer && outer->clause_.grouping) return outer->aggregate_call(syntax);
    fail("The aggregate function {} is not allowed in {}", syntax.text, clause_.name);
  }
  ExprBinder inner(environment_,
                   {.name = "another aggregate", .scope = clause_.scope, .subqueries = true});
  return clause_.grouping->add(bind_aggregate_call(syntax, inner));
}

ExprPtr ExprBinder::table_function(const sql::Expr& syntax) {
  return locate_errors(syntax.offset, [&] {
    if (!environment_.function(syntax) &&
        !environment_.analysis.context.macros.contains(syntax.text)) {
      unknown_function(syntax.text, environment_.analysis);
    }
    if (!environment_.calls(syntax, FunctionKind::Table)) {
      fail("{} is not a table function", syntax.text);
    }
    if (syntax.distinct || syntax.over) fail("{} takes neither DISTINCT nor OVER", syntax.text);
    return build_.call(name_to_bind(syntax, environment_), arguments(syntax));
  });
}

}  // namespace skep::plan
