#include "driver/ddl/constraints.h"

#include <algorithm>

#include "driver/ddl/objects.h"
#include "server/metastore/changes.h"

namespace skep::server::metastore {
namespace {

using catalog::Constraint;
using catalog::ConstraintKind;

constexpr size_t kMaxExpression = 400;  // As in Hive's metastore.

/// The name of the parent's primary or unique key that a foreign key references; empty if none.
std::string referenced_key(const catalog::Table& parent, const Constraint& foreign) {
  for (const Constraint& key : parent.constraints) {
    if ((key.kind == ConstraintKind::PrimaryKey || key.kind == ConstraintKind::Unique) &&
        std::ranges::is_permutation(key.columns, foreign.parent_columns)) {
      return key.name;
    }
  }
  return {};
}

void check_constraint(Connection& connection, const catalog::Table& table,
                      const Constraint& constraint) {
  const std::vector<Field> columns = driver::all_columns(table);
  for (const std::string& name : constraint.columns) {
    if (driver::find_column(columns, name)) continue;
    fail_with(Fault::InvalidObject, "{} has no column {}", table.qualified_name(), name);
  }
  if (constraint.columns.empty() && constraint.kind != ConstraintKind::Check) {
    fail_with(Fault::InvalidObject, "The constraint {} names no column", constraint.name);
  }
  if (constraint.expression.size() > kMaxExpression) {
    fail_with(Fault::InvalidObject, "A constraint's expression can have at most {} characters",
              kMaxExpression);
  }
  for (const Constraint& other : table.constraints) {
    if (other.name == constraint.name ||
        (other.kind == ConstraintKind::PrimaryKey && constraint.kind == other.kind)) {
      fail_with(Fault::InvalidObject, "{} already has the constraint {}", table.qualified_name(),
                other.name);
    }
  }
  if (constraint.kind != ConstraintKind::ForeignKey) return;
  const bool is_self =
      constraint.parent_database == table.database && constraint.parent_table == table.name;
  const catalog::Table parent =
      is_self ? table
              : *table_named(connection, {constraint.parent_database, constraint.parent_table});
  if (referenced_key(parent, constraint).empty()) {
    fail_with(Fault::InvalidObject, "The foreign key {} references no key of {}", constraint.name,
              parent.qualified_name());
  }
}

idl::Constraints constraints_of(Connection& connection, const TableName& name) {
  const catalog::TablePtr table = connection.catalog().find_table(name.database, name.table);
  if (!table) return {};
  idl::Constraints all = hive::constraints_to_wire(*table);
  for (idl::SQLForeignKey& row : all.foreign_keys) {
    const auto parent = connection.catalog().find_table(row.parent_database, row.parent_table);
    const auto foreign = std::ranges::find(table->constraints, row.name, &Constraint::name);
    if (!parent || foreign == table->constraints.end()) continue;
    row.__set_parent_name(referenced_key(*parent, *foreign));
  }
  return all;
}

idl::ForeignKeyRows get_foreign_keys(Connection& connection,
                                     const idl::ForeignKeysRequest& request) {
  const TableName child = name_in(request);
  const TableName parent(request.parent_database, request.parent_table);
  std::vector<TableName> children{child};
  if (child.table.empty()) {
    for (const std::string& database : connection.catalog().database_names()) {
      if (!child.database.empty() && database != child.database) continue;
      for (const catalog::TableSummary& table : connection.catalog().tables(database)) {
        children.emplace_back(database, table.name);
      }
    }
  }
  idl::ForeignKeyRows result;
  for (const TableName& name : children) {
    idl::Constraints all = constraints_of(connection, name);
    for (idl::SQLForeignKey& row : all.foreign_keys) {
      if ((parent.database.empty() || parent.database == row.parent_database) &&
          (parent.table.empty() || parent.table == row.parent_table)) {
        result.rows.push_back(std::move(row));
      }
    }
  }
  return result;
}

void change_table(Connection& connection, const TableName& name,
                  const std::function<void(catalog::Table&)>& change) {
  warehouse::Transaction transaction(connection.warehouse(), {write_lock(name)});
  catalog::Table table = *table_named(connection, name);
  change(table);
  transaction.update([table](catalog::Catalog& catalog) { catalog.alter_table(table); });
  transaction.commit();
}

/// The calls that get and add one kind of constraint.
template <class Rows, class Request, class Row>
void add_kind(Routes& routes, const idl::Call<Rows(Request)>& get, const idl::Call<void(Rows)>& add,
              std::vector<Row> idl::Constraints::* kind) {
  if constexpr (std::same_as<Row, idl::SQLForeignKey>) {
    routes.add(get, get_foreign_keys);
  } else {
    routes.add(get, [kind](Connection& connection, const Request& request) {
      return reply_of(&Rows::rows, constraints_of(connection, name_in(request)).*kind);
    });
  }
  routes.add(add, [kind](Connection& connection, const Rows& request) {
    if (request.rows.empty()) return;
    change_table(connection, name_in(request.rows[0]), [&](catalog::Table& table) {
      add_constraints(connection, table, reply_of(kind, request.rows));
    });
  });
}

}  // namespace

void add_constraints(Connection& connection, catalog::Table& table, const idl::Constraints& sent) {
  for (Constraint& constraint : hive::from_wire(sent)) {
    if (constraint.name.empty()) {
      constraint.name = driver::ddl::unused_constraint_name(table, constraint.kind);
    }
    check_constraint(connection, table, constraint);
    table.constraints.push_back(std::move(constraint));
  }
}

void add_constraint_calls(Routes& routes) {
  using All = idl::Constraints;
  add_kind(routes, calls::get_primary_keys, calls::add_primary_key, &All::primary_keys);
  add_kind(routes, calls::get_foreign_keys, calls::add_foreign_key, &All::foreign_keys);
  add_kind(routes, calls::get_unique_constraints, calls::add_unique_constraint, &All::uniques);
  add_kind(routes, calls::get_not_null_constraints, calls::add_not_null_constraint,
           &All::not_nulls);
  add_kind(routes, calls::get_default_constraints, calls::add_default_constraint, &All::defaults);
  add_kind(routes, calls::get_check_constraints, calls::add_check_constraint, &All::checks);
  routes.add(calls::get_all_table_constraints, [](Connection& connection, const auto& request) {
    return reply_of(&idl::AllConstraintsResponse::constraints,
                    constraints_of(connection, name_in(request)));
  });
  routes.add(calls::drop_constraint, [](Connection& connection, const auto& request) {
    change_table(connection, name_in(request), [&](catalog::Table& table) {
      const std::string name = to_lower(request.name);
      if (std::erase_if(table.constraints, [&](auto& other) { return other.name == name; }) == 0) {
        fail_with(Fault::NoSuchObject, "{} has no constraint {}", table.qualified_name(), name);
      }
    });
  });
}

}  // namespace skep::server::metastore
