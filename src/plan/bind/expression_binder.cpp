#include "plan/bind/expression_binder.h"

#include "common/error.h"
#include "plan/bind/grouping.h"
#include "types/text.h"

namespace skep::plan {
namespace {

using sql::ExprKind;

const Setting kNullsLast{"hive.default.nulls.last", SettingType::Boolean, "true",
                         "Sort NULL as the greatest value, where a key does not say."};

}  // namespace

bool is_tuple(const sql::Expr& syntax) {
  return syntax.kind == ExprKind::Call && syntax.text == "struct" && !syntax.star;
}

ExprPtr negate_if(bool negated, ExprPtr condition) {
  return negated ? make_predicate(Operator::Not, {std::move(condition)}) : condition;
}

SortKey make_sort_key(ExprPtr value, const sql::SortItem& item, const Settings& settings) {
  const bool nulls_first = item.nulls == sql::NullOrder::Default
                               ? item.ascending != settings.boolean(kNullsLast)
                               : item.nulls == sql::NullOrder::First;
  return {std::move(value), !item.ascending, nulls_first};
}

void within_definition(std::string_view what, size_t offset, const std::function<void()>& body) {
  try {
    body();
  } catch (const Error& error) {
    // Only the innermost definition is named.
    constexpr std::string_view kMarker = " (in the definition of ";
    std::string message = error.what();
    if (message.find(kMarker) == std::string::npos) message += fmt::format("{}{})", kMarker, what);
    throw Error(error.kind(), message, offset);
  }
}

ExprPtr ExprBinder::bind(const sql::Expr& syntax) {
  return locate_errors(syntax.offset, [&] {
    const Analysis::Step step(environment_.analysis, Analysis::Step::ForExpression);
    if (clause_.aliases && clause_.grouping && clause_.grouping->is_written_as_key(syntax)) {
      ExprBinder of_columns = *this;
      of_columns.clause_.aliases = nullptr;
      return of_columns.dispatch(syntax);
    }
    return dispatch(syntax);
  });
}

ExprPtr ExprBinder::condition(const sql::Expr& syntax) {
  return locate_errors(syntax.offset, [&] { return build_.to_boolean(bind(syntax)); });
}

Exprs ExprBinder::bind_all(std::span<const sql::Expr> syntax) {
  Exprs all;
  all.reserve(syntax.size());
  for (const sql::Expr& item : syntax) {
    if (item.kind != ExprKind::Star) {
      all.push_back(bind(item));
      continue;
    }
    const auto columns = locate_errors(item.offset, [&] { return clause_.scope->star(item.text); });
    environment_.expand(item, columns);
    for (const Named* column : columns) all.push_back(use(*column, item.offset));
  }
  return all;
}

ExprPtr ExprBinder::dispatch(const sql::Expr& syntax) {
  switch (syntax.kind) {
    case ExprKind::Literal:
      return literal(syntax);
    case ExprKind::Interval:
      return build_.call("internal_interval", {make_string(syntax.text), bind(syntax.args[0])});
    case ExprKind::Column:
      return column(syntax);
    case ExprKind::Field:
      return field(syntax);
    case ExprKind::Subscript:
      return build_.call("index", bind_all(syntax.args));
    case ExprKind::Call:
      return call(syntax);
    case ExprKind::And:
      return operator_call("and", syntax);
    case ExprKind::Or:
      return operator_call("or", syntax);
    case ExprKind::Case:
      return build_.choose(bind_all(syntax.args));
    case ExprKind::CaseOf:
      return case_of(syntax);
    case ExprKind::Cast:
      return cast(syntax);
    case ExprKind::Between:
      return negate_if(syntax.negated, operator_call("between", syntax));
    case ExprKind::InList:
      return negate_if(syntax.negated, in_list(syntax));
    case ExprKind::Exists:
    case ExprKind::Subquery:
      return subquery(syntax);
    case ExprKind::InQuery:
    case ExprKind::CompareAny:
    case ExprKind::CompareAll:
      return quantified(syntax);
    case ExprKind::Star:
      fail("* cannot stand here: name a column");
    case ExprKind::Default:
      fail("DEFAULT can only be a whole value that INSERT, UPDATE or MERGE stores");
    case ExprKind::Parameter:
      fail("? has no value outside of PREPARE and EXECUTE");
  }
  internal_error("unknown kind of expression");
}

ExprPtr ExprBinder::literal(const sql::Expr& syntax) const {
  const Type& type = syntax.type;
  if (type.is(TypeKind::Void)) return make_constant(type);
  if (type.is(TypeKind::String)) return make_string(syntax.text);
  if (int64_t number = 0; type.is_integer() && parse_integer(syntax.text, number)) {
    return make_constant(type, Value::of_integer(number));
  }
  const TimeZone zone = type.is(TypeKind::TimestampLocalTz)
                            ? TimeZone::of_session(environment_.analysis.settings())
                            : TimeZone();
  std::string text(trim(syntax.text));
  if (type.is(TypeKind::Timestamp)) {
    const size_t time = text.find(':');
    if (time == std::string::npos) {
      text += " 00:00:00";
    } else if (text.find_first_not_of("0123456789:.", time) != std::string::npos) {
      fail("'{}' is not a valid timestamp; only TIMESTAMPLOCALTZ takes a time zone", text);
    } else if (text.rfind(':') == time) {
      fail("'{}' is not a valid timestamp; its time needs hours, minutes and seconds", text);
    }
  }
  Value value = value_from_text(text, type, zone);
  if (value.is_null()) fail("'{}' is not a valid {}", syntax.text, type);
  return make_constant(type, std::move(value));
}

ExprPtr ExprBinder::use(const Named& column, size_t offset) {
  return clause_.grouping ? clause_.grouping->note_use(column, offset) : column.value;
}

ExprPtr ExprBinder::find_column(const sql::Expr& syntax) {
  const bool qualified = syntax.kind == ExprKind::Field;
  const std::string& table = qualified ? syntax.args[0].text : std::string();
  // A column that grouping has taken away comes last: its only use is to be refused by name.
  const Named* found = clause_.scope->find(table, syntax.text, [&](const Named& column) {
    return clause_.grouping && clause_.grouping->hides(column.value);
  });
  const bool usable = found && (!clause_.grouping || clause_.grouping->keeps(found->value));
  if (!usable && !qualified && clause_.aliases) {
    if (const Named* alias = clause_.aliases->find("", syntax.text)) return alias->value;
  }
  if (!found) found = clause_.scope->find(table, syntax.text);
  if (!found) return nullptr;
  environment_.expand(syntax, {&found, 1});
  return use(*found, syntax.offset);
}

ExprPtr ExprBinder::find_outer_column(const sql::Expr& syntax) {
  bool visible = environment_.sees_outer;
  for (ExprBinder* outer = environment_.outer; outer; outer = outer->environment_.outer) {
    if (ExprPtr value = outer->find_column(syntax)) {
      if (visible) return value;
      fail(
          "Column {} of an enclosing query cannot be used here: only the WHERE, ON and HAVING "
          "clauses of a subquery can use the columns of the query just outside it",
          syntax.text);
    }
    visible = false;
  }
  return nullptr;
}

ExprPtr ExprBinder::column(const sql::Expr& syntax) {
  if (ExprPtr value = find_column(syntax)) return value;
  if (syntax.text == "grouping__id" && clause_.grouping) return clause_.grouping->grouping_id();
  if (ExprPtr value = find_outer_column(syntax)) return value;
  clause_.scope->unknown_column("", syntax.text);
}

ExprPtr ExprBinder::field(const sql::Expr& syntax) {
  const sql::Expr& owner = syntax.args[0];
  ExprPtr source;
  if (owner.kind == ExprKind::Column) {
    if (ExprPtr value = find_column(syntax)) return value;
    const bool is_table = clause_.scope->has_table(owner.text);
    source = find_column(owner);
    if (!source || !source->type.is_nested()) {
      if (ExprPtr value = find_outer_column(syntax)) return value;
      if (is_table) clause_.scope->unknown_column(owner.text, syntax.text);
    }
    if (!source) source = find_outer_column(owner);
    for (const ExprBinder* outer = environment_.outer; !source && outer;
         outer = outer->environment_.outer) {
      const Scope& scope = *outer->clause_.scope;
      if (scope.has_table(owner.text)) scope.unknown_column(owner.text, syntax.text);
    }
    if (!source) clause_.scope->unknown_table(owner.text);
  } else {
    source = bind(owner);
  }
  const Type& type = source->type;
  const Type& record = type.is(TypeKind::Array) ? type.element() : type;
  if (!record.is(TypeKind::Struct)) {
    fail("Cannot take the field {} of {}: only a struct or an array of structs has fields",
         syntax.text, type);
  }
  std::vector<std::string> names;
  for (const Field& candidate : record.fields()) {
    if (equals_ignore_case(candidate.name, syntax.text)) {
      return build_.call(functions::bind_field(type, names.size()), {source});
    }
    names.push_back(to_lower(candidate.name));
  }
  fail("There is no field {} in {}{}", syntax.text, record, suggest(syntax.text, names));
}

ExprPtr ExprBinder::cast(const sql::Expr& syntax) {
  const ExprPtr value = bind(syntax.args[0]);
  if (syntax.args.size() == 1) return build_.cast(value, syntax.type);
  return build_.call("cast_format", {value, bind(syntax.args[1]), make_string(syntax.type.name())});
}

ExprPtr ExprBinder::case_of(const sql::Expr& syntax) {
  const ExprPtr subject = bind(syntax.args[0]);
  Exprs arms = bind_all(std::span(syntax.args).subspan(1));
  return build_.with_value(subject, [&](const ExprPtr& value) {
    for (size_t i = 0; i + 1 < arms.size(); i += 2) {
      if (value->type.is_text() && arms[i]->type.is_numeric() && constant_of(arms[i])) {
        arms[i] = build_.cast(arms[i], TypeKind::String);
      }
      arms[i] = build_.compare(Operator::Equal, value, arms[i]);
    }
    return build_.choose(std::move(arms));
  });
}

ExprPtr ExprBinder::in_list(const sql::Expr& syntax) {
  const auto items = std::span(syntax.args).subspan(1);
  if (!std::ranges::all_of(syntax.args, is_tuple)) {
    const ExprPtr value = bind(syntax.args[0]);
    return build_.in(value, bind_all(items));
  }
  const Exprs values = bind_all(syntax.args[0].args);
  std::vector<Exprs> tuples;
  for (const sql::Expr& item : items) {
    const size_t size = tuples.emplace_back(bind_all(item.args)).size();
    if (size != values.size()) {
      fail_at(item.offset, "This item of IN has {} values, not {}", size, values.size());
    }
  }
  return build_.in_tuples(values, std::move(tuples));
}

}  // namespace skep::plan
