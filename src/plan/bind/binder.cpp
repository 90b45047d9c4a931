#include "plan/bind/binder.h"

#include "catalog/catalog.h"
#include "catalog/foreign_tables.h"
#include "common/error.h"
#include "formats/effective_storage.h"
#include "sql/parser.h"

namespace skep::plan {
namespace {

constexpr size_t kMaxDepth = 2 * sql::kMaxNesting;
constexpr size_t kMaxExpressions = 10'000'000;
constexpr size_t kMaxQueries = 50'000;

}  // namespace

void Analysis::avoid_ids_of(const Plan& plan) {
  for_each_node(plan, [&](const Plan& node) {
    for (const Column& column : node.output) next_id_ = std::max(next_id_, column.id + 1);
  });
}

catalog::TablePtr Analysis::table(const sql::TableName& name, const std::string& database) const {
  return locate_errors(name.offset, [&] {
    catalog::TablePtr found =
        context.catalog().table(name.database.empty() ? database : name.database, name.name);
    catalog::require_native(*found);
    return formats::as_queried(std::move(found));
  });
}

catalog::TablePtr Analysis::source(const sql::NamedTable& named,
                                   const std::string& database) const {
  const sql::TableName& name = named.name;
  if (!context.observer) return table(name, database);
  return locate_errors(name.offset, [&] {
    catalog::TablePtr found = context.observer->read(
        name.database.empty() ? database : name.database, name.name, named.properties, view());
    catalog::require_native(*found);
    return formats::as_queried(std::move(found));
  });
}

Analysis::Step::Step(Analysis& analysis, Weight weight) : analysis_(analysis), weight_(weight) {
  if (analysis.depth_ + weight > kMaxDepth) {
    fail("The statement nests too deeply once its views, macros and WITH queries are expanded");
  }
  const bool query = weight == ForQuery;
  const size_t limit = query ? kMaxQueries : kMaxExpressions;
  if (++(query ? analysis.queries_ : analysis.expressions_) > limit) {
    fail(
        "The statement has more than {} {} once its views, macros and WITH queries are expanded; "
        "store a part of it in a temporary table",
        limit, query ? "queries" : "expressions");
  }
  analysis.depth_ += weight;
}

CommonTables::CommonTables(std::span<const sql::CommonTable> with, const CommonTables* enclosing)
    : parent(enclosing) {
  for (const sql::CommonTable& table : with) {
    if (!by_name.emplace(table.name.text, &table).second) {
      fail_at(table.name.offset, "WITH defines {} twice", table.name.text);
    }
  }
}

void Environment::quote(const sql::Name& name) const {
  if (edits && name.end > name.offset) {
    edit(name.offset, name.end, sql::quote_identifier(name.text));
  }
}

void Environment::expand(const sql::Expr& syntax, std::span<const Named* const> columns) const {
  if (!edits) return;
  std::string text;
  for (const Named* column : columns) {
    if (!text.empty()) text += ", ";
    if (!column->table.empty()) text += sql::quote_identifier(column->table) + ".";
    text += sql::quote_identifier(column->name);
  }
  edit(syntax.offset, syntax.end, std::move(text));
}

PlanPtr project(const PlanPtr& input, Exprs values, std::span<const std::string> names,
                Analysis& analysis) {
  ColumnSet unused = output_ids(*input);
  std::vector<Column> output;
  for (size_t i = 0; i < values.size(); ++i) {
    const auto* column = values[i]->as<ColumnRef>();
    output.push_back(column && unused.erase(column->id) > 0
                         ? Column{column->id, names[i], values[i]->type}
                         : analysis.new_column(names[i], values[i]->type));
  }
  return make_project(input, std::move(values), std::move(output));
}

PlanPtr cast_columns(const PlanPtr& input, std::span<const Type> types, Analysis& analysis) {
  if (std::ranges::equal(input->output, types, {}, &Column::type)) return input;
  Exprs values;
  std::vector<std::string> names;
  for (const Column& column : input->output) {
    values.push_back(analysis.build.cast(make_reference(column), types[values.size()]));
    names.push_back(column.name);
  }
  return project(input, std::move(values), names, analysis);
}

ExprPtr convert_for_column(const ExprPtr& value, const Field& column, Analysis& analysis) {
  try {
    if (value->type.is_nested() && !column.type.is_nested()) fail("it is not a primitive type");
    return analysis.build.cast(value, column.type);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::User) throw;
    fail("Cannot store {} in column {}, of type {}: {}", value->type, column.name, column.type,
         error.what());
  }
}

}  // namespace skep::plan
