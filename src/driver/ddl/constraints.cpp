#include "driver/ddl/constraints.h"

#include <fmt/ranges.h>

#include "common/error.h"
#include "driver/ddl/objects.h"
#include "sql/parser.h"

namespace skep::driver::ddl {
namespace {

using catalog::Constraint;
using Kind = catalog::ConstraintKind;

constexpr size_t kMaxLength = 255;  // Of a name or an expression, in Hive's metastore.

bool is_key(Kind kind) { return kind == Kind::PrimaryKey || kind == Kind::Unique; }
bool can_be_enforced(Kind kind) { return !is_key(kind) && kind != Kind::ForeignKey; }

Kind kind_of(sql::ConstraintDefinition::Kind kind) {
  constexpr Kind kKinds[] = {Kind::PrimaryKey, Kind::ForeignKey, Kind::Unique,
                             Kind::NotNull,    Kind::Default,    Kind::Check};
  return kKinds[static_cast<size_t>(kind)];
}

bool has_constraint(const catalog::Table& table, const std::string& name) {
  return std::ranges::count(table.constraints, name, &Constraint::name) > 0;
}

/// Macros end with the session, so a stored expression cannot call one.
void check_no_macro(Session& session, const sql::Expr& expression) {
  if (expression.kind == sql::ExprKind::Call && session.macros().contains(expression.text)) {
    fail_at(expression.offset, "A constraint cannot call the temporary macro {}", expression.text);
  }
  for (const sql::Expr& arg : expression.args) check_no_macro(session, arg);
}

void check_default(Session& session, const sql::Expr& value, const Field& column) {
  const Type type = session.analyzer().expression(value, {})->type;
  if (type == column.type || type.is(TypeKind::Void)) return;
  fail_at(value.offset, "The default of {} is of type {}; write CAST(... AS {})", column.name, type,
          column.type);
}

void resolve_parent(Session& session, const catalog::Table& table,
                    const sql::ConstraintDefinition& definition, Constraint& constraint) {
  const sql::TableName& name = definition.parent;
  const bool is_self = name.name == table.name && database_of(session, name) == table.database;
  const catalog::TablePtr other = is_self ? nullptr : table_named(session, name);
  const catalog::Table& parent = is_self ? table : *other;
  const std::vector<Field> parent_fields = all_columns(parent);
  const std::vector<Field> fields = all_columns(table);
  constraint.parent_database = parent.database;
  constraint.parent_table = parent.name;
  constraint.parent_columns = column_names(parent_fields, definition.parent_columns);
  if (constraint.parent_columns.size() != constraint.columns.size()) {
    fail("A foreign key needs as many columns as the key that it references");
  }
  if (is_self && constraint.parent_columns == constraint.columns) {
    fail("A foreign key cannot reference its own columns");
  }
  if (std::ranges::none_of(parent.constraints, [&](const Constraint& key) {
        return is_key(key.kind) &&
               std::ranges::is_permutation(key.columns, constraint.parent_columns);
      })) {
    fail("({}) is not a primary or unique key of {}",
         fmt::to_string(fmt::join(constraint.parent_columns, ", ")), parent.qualified_name());
  }
  for (size_t i = 0; i < constraint.columns.size(); ++i) {
    const Field& child = *find_column(fields, constraint.columns[i]);
    const Field& key = *find_column(parent_fields, constraint.parent_columns[i]);
    if (child.type == key.type) continue;
    fail("{} is {}, but the key {} that it references is {}", child.name, child.type, key.name,
         key.type);
  }
}

void add_constraint(Session& session, catalog::Table& table, std::span<const Field> columns,
                    const sql::ConstraintDefinition& definition) {
  const Kind kind = kind_of(definition.kind);
  const bool enable = definition.enable.value_or(true);
  Constraint constraint{.name = definition.name.text,
                        .kind = kind,
                        .columns = column_names(columns, definition.columns),
                        .expression = definition.expression_text,
                        .enable = enable,
                        .rely = definition.rely.value_or(enable)};
  if (constraint.name.size() > kMaxLength || constraint.expression.size() > kMaxLength) {
    fail("A constraint's name and its expression can have at most {} characters", kMaxLength);
  }
  if (enable && !can_be_enforced(kind)) fail("Keys are not enforced; add DISABLE NOVALIDATE");
  if (definition.validate.value_or(false)) fail("Rows are not validated; write NOVALIDATE");
  if (has_constraint(table, constraint.name)) {
    fail("{} already has a constraint named {}", table.qualified_name(), constraint.name);
  }
  if (kind == Kind::PrimaryKey && std::ranges::count(table.constraints, kind, &Constraint::kind)) {
    fail("{} already has a primary key", table.qualified_name());
  }
  if (can_be_enforced(kind) && !constraint.columns.empty() &&
      find_column(table.partition_keys, constraint.columns[0])) {
    fail("A partition column cannot have NOT NULL, DEFAULT or CHECK");
  }
  if (definition.expression) check_no_macro(session, *definition.expression);
  if (kind == Kind::ForeignKey) resolve_parent(session, table, definition, constraint);
  if (kind == Kind::Check)
    session.analyzer().condition(*definition.expression, table.storage.columns);
  if (kind == Kind::Default) {
    check_default(session, *definition.expression, *find_column(columns, constraint.columns[0]));
  }
  if (kind == Kind::Default || kind == Kind::NotNull) {
    std::erase_if(table.constraints, [&](const Constraint& old) {
      return old.kind == kind && old.columns == constraint.columns;
    });
  }
  if (constraint.name.empty()) constraint.name = unused_constraint_name(table, kind);
  table.constraints.push_back(std::move(constraint));
}

/// Points a foreign key at the changed parent. As in Hive, it outlives the key that it references.
void follow_key(Constraint& foreign, const catalog::Table& before, const catalog::Table& after) {
  for (const Constraint& key : before.constraints) {
    if (!is_key(key.kind) || !std::ranges::is_permutation(key.columns, foreign.parent_columns)) {
      continue;
    }
    const auto kept = std::ranges::find(after.constraints, key.name, &Constraint::name);
    if (kept == after.constraints.end()) continue;
    for (std::string& column : foreign.parent_columns) {
      column = kept->columns[std::ranges::find(key.columns, column) - key.columns.begin()];
    }
    break;
  }
  foreign.parent_database = after.database;
  foreign.parent_table = after.name;
}

void follow_parent(catalog::Catalog& catalog, catalog::Table child, const catalog::Table& before,
                   const catalog::Table& after) {
  bool changed = false;
  std::vector<Constraint> kept;
  for (Constraint& constraint : child.constraints) {
    const bool refers =
        constraint.parent_database == before.database && constraint.parent_table == before.name;
    changed |= refers;
    if (refers && after.name.empty()) continue;  // The parent was dropped.
    if (refers) follow_key(constraint, before, after);
    kept.push_back(std::move(constraint));
  }
  child.constraints = std::move(kept);
  if (changed) catalog.alter_table(child);
}

}  // namespace

std::string unused_constraint_name(const catalog::Table& table, Kind kind) {
  constexpr std::string_view kPrefixes[] = {"pk", "fk", "uk", "nn", "dc", "ck"};
  for (size_t number = table.constraints.size() + 1;; ++number) {
    std::string name =
        fmt::format("{}_{}_{}", kPrefixes[static_cast<size_t>(kind)], table.name, number);
    if (!has_constraint(table, name)) return name;
  }
}

void update_foreign_keys(warehouse::Transaction& transaction, const catalog::TablePtr& parent,
                         const catalog::Table* become) {
  catalog::Table after = become ? *become : catalog::Table();
  const auto is_changed_key = [&](const Constraint& key) {
    const auto kept = std::ranges::find(after.constraints, key.name, &Constraint::name);
    return is_key(key.kind) && (kept == after.constraints.end() || kept->columns != key.columns ||
                                after.qualified_name() != parent->qualified_name());
  };
  if (parent->temporary || std::ranges::none_of(parent->constraints, is_changed_key)) return;
  if (transaction.warehouse().uses_hive_metastore()) return;  // Its foreign keys follow by id.
  transaction.update([parent, after = std::move(after)](catalog::Catalog& catalog) {
    for (const std::string& database : catalog.database_names()) {
      for (const catalog::TableSummary& summary : catalog.tables(database)) {
        follow_parent(catalog, *catalog.table(database, summary.name), *parent, after);
      }
    }
  });
}

void add_constraints(Session& session, catalog::Table& table,
                     std::span<const sql::ConstraintDefinition> definitions) {
  const std::vector<Field> columns = all_columns(table);
  // A foreign key may reference a key that is written after it.
  for (const bool foreign : {false, true}) {
    for (const sql::ConstraintDefinition& definition : definitions) {
      if ((kind_of(definition.kind) == Kind::ForeignKey) != foreign) continue;
      locate_errors(definition.offset,
                    [&] { add_constraint(session, table, columns, definition); });
    }
  }
  if (!definitions.empty() && table.type == catalog::TableType::External) {
    check_can_be_external(table);
  }
}

void fit_constraints(Session& session, catalog::Table& table) {
  const std::vector<Field> columns = all_columns(table);
  std::erase_if(table.constraints, [&](const Constraint& constraint) {
    return std::ranges::any_of(
        constraint.columns, [&](const std::string& name) { return !find_column(columns, name); });
  });
  for (const Constraint& constraint : table.constraints) {
    if (constraint.kind != Kind::Check || !constraint.enable) continue;
    try {
      session.analyzer().condition(sql::parse_expression(constraint.expression), columns);
    } catch (const Error& error) {
      fail("The constraint {}, CHECK ({}), would no longer fit; drop it first. {}", constraint.name,
           constraint.expression, error.what());
    }
  }
}

void check_can_be_external(const catalog::Table& table) {
  for (const Constraint& constraint : table.constraints) {
    if (!can_be_enforced(constraint.kind)) continue;
    if (constraint.kind == Kind::NotNull && !constraint.enable) continue;
    fail("An external table cannot have DEFAULT, CHECK or an enabled NOT NULL, and {} has {}",
         table.qualified_name(), constraint.name);
  }
}

}  // namespace skep::driver::ddl
