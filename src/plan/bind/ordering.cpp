#include "plan/bind/ordering.h"

#include <algorithm>

#include "common/error.h"
#include "plan/bind/expression_binder.h"
#include "plan/settings.h"
#include "types/text.h"

namespace skep::plan {
namespace {

using sql::ExprKind;

const Setting kGroupByPosition{"hive.groupby.position.alias", SettingType::Boolean, "false",
                               "Read a number in GROUP BY as a position in the select list."};
const Setting kOrderByPosition{"hive.orderby.position.alias", SettingType::Boolean, "true",
                               "Read a number in ORDER BY as a position in the select list."};
const Setting kBothByPosition{"hive.groupby.orderby.position.alias", SettingType::Boolean, "false",
                              "Read a number in GROUP BY or ORDER BY as a position."};

/// Whether the expression can be computed from the columns of `scope` alone.
bool is_within(const sql::Expr& syntax, const Scope& scope, const Environment& environment) {
  if (syntax.kind == ExprKind::Column) return scope.find("", syntax.text) != nullptr;
  if (syntax.kind == ExprKind::Field && syntax.args[0].kind == ExprKind::Column &&
      scope.find(syntax.args[0].text, syntax.text)) {
    return true;
  }
  if (syntax.query || syntax.over || syntax.text == "grouping" ||
      environment.calls(syntax, functions::FunctionKind::Aggregate)) {
    return false;
  }
  return std::ranges::all_of(
      syntax.args, [&](const sql::Expr& part) { return is_within(part, scope, environment); });
}

void check_clauses(const sql::Query& query, const Settings& settings) {
  if (!query.cluster_by.empty() &&
      !(query.order_by.empty() && query.sort_by.empty() && query.distribute_by.empty())) {
    fail_at(query.cluster_by[0].offset,
            "CLUSTER BY cannot be used with ORDER BY, SORT BY or DISTRIBUTE BY");
  }
  if (!query.order_by.empty() && !query.sort_by.empty()) {
    fail_at(query.sort_by[0].expr.offset, "SORT BY cannot be used with ORDER BY");
  }
  if (!query.order_by.empty() && !query.limit) {
    locate_errors(query.order_by[0].expr.offset, [&] {
      enforce(kStrictOrderWithoutLimit, settings,
              "Strict mode needs a LIMIT after ORDER BY; add one");
    });
  }
  if (query.skip > 0 && query.order_by.empty()) {
    enforce(kStrictOffsetWithoutOrder, settings, "Strict mode needs ORDER BY with OFFSET; add it");
  }
}

}  // namespace

std::optional<size_t> position_alias(const sql::Expr& key, size_t count, std::string_view clause,
                                     const Settings& settings) {
  int64_t position = 0;
  if (key.kind != ExprKind::Literal || !key.type.is(TypeKind::Int) ||
      !parse_integer(key.text, position)) {
    return {};
  }
  if (!settings.boolean(clause == "GROUP BY" ? kGroupByPosition : kOrderByPosition) &&
      !settings.boolean(kBothByPosition)) {
    return {};
  }
  if (position < 1 || static_cast<size_t>(position) > count) {
    fail_at(key.offset, "{} {} is not in the select list, whose positions are 1 to {}", clause,
            position, count);
  }
  return position - 1;
}

Ordering::Ordering(const sql::Query& query, const Scope& output, const Environment& environment,
                   const std::function<ExprPtr(const sql::Expr&)>& bind_other)
    : query_(query) {
  const Settings& settings = environment.analysis.settings();
  check_clauses(query, settings);
  Environment unedited = environment;
  unedited.sees_outer = false;
  unedited.edits = nullptr;  // The names of the output do not change with the tables below.
  const auto bind_key = [&](const sql::Expr& key, std::string_view clause) {
    if (const auto position = position_alias(key, output.columns().size(), clause, settings)) {
      return output.columns()[*position].value;
    }
    if (bind_other && clause != "CLUSTER BY" &&
        !locate_errors(key.offset, [&] { return is_within(key, output, environment); })) {
      return bind_other(key);
    }
    return ExprBinder(unedited, {clause, &output}).bind(key);
  };

  sort_.total = !query.order_by.empty();
  for (const sql::SortItem& item : sort_.total ? query.order_by : query.sort_by) {
    const ExprPtr key = bind_key(item.expr, sort_.total ? "ORDER BY" : "SORT BY");
    sort_.keys.push_back(make_sort_key(key, item, settings));
  }
  for (const sql::Expr& key : query.distribute_by) {
    // A number here is a constant, which sends all rows to one place.
    distribute_.keys.push_back(key.kind == ExprKind::Literal ? make_bigint(0)
                                                             : bind_key(key, "DISTRIBUTE BY"));
  }
  for (const sql::Expr& key : query.cluster_by) {
    distribute_.keys.push_back(bind_key(key, "CLUSTER BY"));
    sort_.keys.push_back({distribute_.keys.back(), false, true});
  }
}

void Ordering::rewrite_keys(const std::function<ExprPtr(const ExprPtr&)>& rule) {
  for (ExprPtr& key : distribute_.keys) key = rule(key);
  for (SortKey& key : sort_.keys) key.expression = rule(key.expression);
}

PlanPtr Ordering::plan(PlanPtr input) const {
  if (!distribute_.keys.empty() && !sort_.total) input = make_over(std::move(input), distribute_);
  if (!sort_.keys.empty()) input = make_over(std::move(input), sort_);
  if (query_.limit || query_.skip > 0) {
    input =
        make_over(std::move(input), Limit{static_cast<uint64_t>(query_.limit.value_or(INT64_MAX)),
                                          static_cast<uint64_t>(query_.skip)});
  }
  return input;
}

}  // namespace skep::plan
