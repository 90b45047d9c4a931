#include "plan/analyzer.h"

#include <algorithm>

#include "common/error.h"
#include "plan/bind/expression_binder.h"
#include "plan/rewrite/rewrite.h"

namespace skep::plan {
namespace {

const Setting kQualifiedHeaders{"hive.resultset.use.unique.column.names", SettingType::Boolean,
                                "true", "Name the columns that * gives as table.column."};
const Setting kFetchConversion{"hive.fetch.task.conversion",
                               SettingType::Choice,
                               "more",
                               "With none, a struct's field names always print in lower case.",
                               {"none", "minimal", "more"}};

/// Whether Hive hands out its rows as they are read. Those of any other query pass through a SerDe,
/// which puts a struct's field names in lower case.
bool is_plain_fetch(const Plan& plan) {
  if (plan.as<Project>() || plan.as<Filter>() || plan.as<Limit>() || plan.as<Generate>()) {
    return is_plain_fetch(*plan.inputs[0]);
  }
  return plan.as<Scan>() != nullptr;
}

bool contains_void(const Type& type) {
  return type.is(TypeKind::Void) || std::ranges::any_of(type.children(), [](const Field& child) {
           return contains_void(child.type);
         });
}

void check_distinct_names(const std::vector<Column>& columns, size_t offset) {
  std::unordered_set<std::string_view> seen;
  for (const Column& column : columns) {
    if (!seen.insert(column.name).second) {
      fail_at(offset, "Duplicate column name {}: give one of the two an alias", column.name);
    }
  }
}

/// `text` starts at `offset` in the statement.
std::string apply_edits(std::string_view text, size_t offset, const TextEdits& edits) {
  std::string edited;
  size_t copied = 0;
  for (const auto& [start, edit] : edits) {
    if (start < offset + copied) continue;
    edited += text.substr(copied, start - offset - copied);
    edited += edit.text;
    copied = edit.end - offset;
  }
  return edited += text.substr(copied);
}

Scope scope_of(std::span<const Field> columns) {
  Scope scope;
  for (size_t i = 0; i < columns.size(); ++i) {
    const Column column{static_cast<ColumnId>(i), columns[i].name, columns[i].type};
    scope.add({"", column.name, make_reference(column)});
  }
  return scope;
}

bool mentions(const sql::Expr& syntax, const std::string& column) {
  return (syntax.kind == sql::ExprKind::Column && syntax.text == column) ||
         std::ranges::any_of(syntax.args,
                             [&](const sql::Expr& part) { return mentions(part, column); });
}

}  // namespace

PlanPtr Analyzer::query(const sql::Query& query) const {
  Analysis analysis(context_);
  const Relation result = bind_query(query, Environment(analysis));
  Plan plan = *result.plan;
  if (analysis.settings().boolean(kQualifiedHeaders)) {
    for (size_t i = 0; i < plan.output.size(); ++i) {
      const std::string& table = result.scope.columns()[i].table;
      if (!table.empty()) plan.output[i].name.insert(0, table + ".");
    }
  }
  plan = *optimize(make_plan(std::move(plan)), context_);
  if (!is_plain_fetch(*result.plan) || analysis.settings().choice(kFetchConversion) == "none") {
    for (Column& column : plan.output) column.type = column.type.in_lower_case();
  }
  return make_plan(std::move(plan));
}

PlanPtr Analyzer::table_source(const sql::Query& query) const {
  Analysis analysis(context_);
  const PlanPtr plan = bind_query(query, Environment(analysis)).plan;
  check_distinct_names(plan->output, query.offset);
  for (const Column& column : plan->output) {
    if (contains_void(column.type)) {
      fail_at(query.offset, "Column {} would have the type {}; CAST its NULL to a type",
              column.name, column.type);
    }
  }
  return optimize(plan, context_);
}

ViewDefinition Analyzer::view(const sql::Query& query, std::string_view text,
                              std::span<const sql::Name> column_names) const {
  Analysis analysis(context_);
  TextEdits edits;
  Environment environment(analysis);
  environment.edits = &edits;
  const PlanPtr plan = bind_query(query, environment).plan;
  std::vector<Column> columns = plan->output;
  if (!column_names.empty() && column_names.size() != columns.size()) {
    fail_at(column_names[0].offset, "The view names {} columns, but its query gives {}",
            column_names.size(), columns.size());
  }
  for (size_t i = 0; i < column_names.size(); ++i) columns[i].name = column_names[i].text;
  check_distinct_names(columns, column_names.empty() ? query.offset : column_names[0].offset);
  for (const catalog::TablePtr& table : analysis.reads) {
    if (table->temporary) {
      fail_at(query.offset, "A view cannot read the temporary table {}", table->qualified_name());
    }
  }
  ViewDefinition definition{.expanded_text = apply_edits(text, query.offset, edits),
                            .reads = std::move(analysis.reads),
                            .plan = plan};
  for (const Column& column : columns) definition.columns.push_back({column.name, column.type});
  return definition;
}

ExprPtr Analyzer::expression(const sql::Expr& expression, std::span<const Field> columns,
                             const std::optional<Type>& type) const {
  Analysis analysis(context_);
  const Scope scope = scope_of(columns);
  ExprPtr value = ExprBinder(Environment(analysis), {"this expression", &scope}).bind(expression);
  if (!type) return value;
  return locate_errors(expression.offset, [&] { return analysis.build.cast(value, *type); });
}

ExprPtr Analyzer::condition(const sql::Expr& expression, std::span<const Field> columns) const {
  ExprPtr value = this->expression(expression, columns);
  if (!value->type.is(TypeKind::Boolean)) {
    fail_at(expression.offset, "A condition must be boolean, not {}", value->type);
  }
  return value;
}

void Analyzer::check_macro(const Macro& macro) const {
  std::unordered_set<std::string_view> seen;
  for (const Field& parameter : macro.parameters) {
    if (!seen.insert(parameter.name).second) {
      fail("The macro has two parameters named {}", parameter.name);
    }
  }
  expression(macro.body, macro.parameters);
  for (const Field& parameter : macro.parameters) {
    if (!mentions(macro.body, parameter.name)) {
      fail_at(macro.body.offset, "The macro does not use its parameter {}", parameter.name);
    }
  }
}

}  // namespace skep::plan
