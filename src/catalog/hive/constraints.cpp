// The protocol has a row for each column of a constraint.

#include <algorithm>

#include "catalog/hive/conversions.h"

namespace skep::catalog::hive {
namespace {

template <class Row>
concept KeyRow = requires(Row row) { row.position; };

template <class Row>
void add_rows(std::vector<Row>& rows, const Table& table, const Constraint& constraint) {
  // A CHECK on the whole table has one row, with no column.
  for (size_t i = 0; i < std::max<size_t>(constraint.columns.size(), 1); ++i) {
    Row& row = rows.emplace_back();
    row.catalog = kCatalog;
    row.database = table.database;
    row.table = table.name;
    if (i < constraint.columns.size()) row.__set_column(constraint.columns[i]);
    if (!constraint.name.empty()) row.__set_name(constraint.name);
    row.enable = constraint.enable;
    row.validate = constraint.validate;
    row.rely = constraint.rely;
    if constexpr (KeyRow<Row>) row.position = static_cast<int32_t>(i + 1);
    if constexpr (std::same_as<Row, idl::SQLExpressionConstraint>) {
      row.expression = constraint.expression;
    }
    if constexpr (std::same_as<Row, idl::SQLForeignKey>) {
      row.parent_database = constraint.parent_database;
      row.parent_table = constraint.parent_table;
      row.parent_column = constraint.parent_columns.at(i);
    }
  }
}

template <class Row>
void add_constraints(std::vector<Constraint>& constraints, ConstraintKind kind,
                     std::vector<Row> rows) {
  if constexpr (KeyRow<Row>) {
    // Keys with no name stay in order, and each starts again at position 1.
    std::ranges::stable_sort(rows, {}, [](const Row& row) {
      return std::pair(to_lower(row.name), row.name.empty() ? 0 : row.position);
    });
  }
  for (size_t i = 0; i < rows.size(); ++i) {
    const Row& row = rows[i];
    bool continues = false;
    if constexpr (KeyRow<Row>) {
      continues = i > 0 && equals_ignore_case(row.name, rows[i - 1].name) &&
                  row.position > rows[i - 1].position;
    }
    if (!continues) {
      constraints.push_back({.name = to_lower(row.name),
                             .kind = kind,
                             .enable = row.enable,
                             .validate = row.validate,
                             .rely = row.rely});
    }
    Constraint& constraint = constraints.back();
    if (!row.column.empty()) constraint.columns.push_back(to_lower(row.column));
    if constexpr (std::same_as<Row, idl::SQLExpressionConstraint>) {
      constraint.expression = row.expression;
    }
    if constexpr (std::same_as<Row, idl::SQLForeignKey>) {
      constraint.parent_database = to_lower(row.parent_database);
      constraint.parent_table = to_lower(row.parent_table);
      constraint.parent_columns.push_back(to_lower(row.parent_column));
    }
  }
}

}  // namespace

idl::Constraints constraints_to_wire(const Table& table) {
  idl::Constraints result;
  for (const Constraint& constraint : table.constraints) {
    switch (constraint.kind) {
      case ConstraintKind::PrimaryKey:
        add_rows(result.primary_keys, table, constraint);
        break;
      case ConstraintKind::ForeignKey:
        add_rows(result.foreign_keys, table, constraint);
        break;
      case ConstraintKind::Unique:
        add_rows(result.uniques, table, constraint);
        break;
      case ConstraintKind::NotNull:
        add_rows(result.not_nulls, table, constraint);
        break;
      case ConstraintKind::Default:
        add_rows(result.defaults, table, constraint);
        break;
      case ConstraintKind::Check:
        add_rows(result.checks, table, constraint);
        break;
    }
  }
  return result;
}

std::vector<Constraint> from_wire(const idl::Constraints& constraints) {
  std::vector<Constraint> result;
  add_constraints(result, ConstraintKind::PrimaryKey, constraints.primary_keys);
  add_constraints(result, ConstraintKind::Unique, constraints.uniques);
  add_constraints(result, ConstraintKind::ForeignKey, constraints.foreign_keys);
  add_constraints(result, ConstraintKind::NotNull, constraints.not_nulls);
  add_constraints(result, ConstraintKind::Default, constraints.defaults);
  add_constraints(result, ConstraintKind::Check, constraints.checks);
  return result;
}

}  // namespace skep::catalog::hive
