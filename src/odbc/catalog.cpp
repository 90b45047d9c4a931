#include "odbc/catalog.h"

#include <algorithm>

namespace skep::odbc {
namespace {

using client::Listing;
using Cell = std::optional<std::string>;
using Row = std::vector<Cell>;

/// Rows that the driver holds. `layout` has the columns' names, with `#` after a SMALLINT's and
/// `##` after an INT's. Short rows are filled with NULL.
class HeldRows final : public client::Operation {
 public:
  HeldRows(std::string_view layout, const std::vector<Row>& rows) {
    client::RowSet held{.size = rows.size()};
    for (const std::string_view entry : split(layout, ' ')) {
      const TypeKind kind = entry.ends_with("##")  ? TypeKind::Int
                            : entry.ends_with('#') ? TypeKind::SmallInt
                                                   : TypeKind::String;
      const size_t index = columns_.size();
      columns_.push_back({std::string(entry.substr(0, entry.find('#'))), kind});
      auto& buffer = *held.buffers.emplace_back(std::make_unique<ColumnBuffer>(kind, rows.size()));
      for (size_t row = 0; row < rows.size(); ++row) {
        if (index < rows[row].size() && rows[row][index]) {
          set_from_text(buffer, row, *rows[row][index], {});
        } else {
          buffer.set_null(row);
        }
      }
      held.columns.push_back(buffer.view());
    }
    if (held.size > 0) rows_ = std::move(held);
  }

  const std::vector<client::Column>& columns() const override { return columns_; }
  std::optional<client::RowSet> fetch() override { return std::exchange(rows_, std::nullopt); }
  std::optional<int64_t> changed_rows() const override { return std::nullopt; }
  std::vector<std::string> warnings() override { return {}; }

 private:
  std::vector<client::Column> columns_;
  std::optional<client::RowSet> rows_;
};

Listed held(std::string_view layout, const std::vector<Row>& rows = {}) {
  return std::make_unique<HeldRows>(layout, rows);
}

/// Each row has `width` cells.
std::vector<Row> read_rows(client::Operation& operation, size_t width) {
  std::vector<Row> rows;
  while (const auto fetched = operation.fetch()) {
    for (size_t index = 0; index < fetched->size; ++index) {
      Row& row = rows.emplace_back();
      for (const ColumnView& cells : fetched->columns) {
        row.emplace_back();
        if (!cells.is_null(index)) append_text(row.back().emplace(), cells, index, {});
      }
      row.resize(width);
    }
  }
  return rows;
}

std::vector<Row> ask(Connection& connection, const Listing& listing, size_t width) {
  return read_rows(*connection.session().list(listing), width);
}

/// Hive's names are in lower case. An empty one is taken as not given.
Name stored(const Name& name) { return name && !name->empty() ? Name(to_lower(*name)) : Name(); }

Name schema_or_current(Connection& connection, const Name& schema) {
  if (stored(schema)) return stored(schema);
  return read_rows(*connection.session().execute("SELECT current_database()"), 1).at(0)[0];
}

template <class T>
Cell cell(const std::optional<T>& number) {
  return number ? Cell(std::to_string(*number)) : Cell();
}
Cell cell(SQLLEN number) { return std::to_string(number); }
Cell cell(std::string_view text) { return text.empty() ? Cell() : Cell(text); }

int number_in(const Cell& text) {
  int number = 0;
  return text && parse_integer(*text, number) ? number : 0;
}

/// A server may name types as the metastore does.
std::string table_type(std::string_view name) {
  if (name == "MANAGED_TABLE" || name == "EXTERNAL_TABLE") return "TABLE";
  return std::string(name == "VIRTUAL_VIEW" ? "VIEW" : name);
}

std::set<std::string> wanted_types(const Name& list) {
  std::string text = to_upper(list.value_or(""));
  std::erase(text, '\'');
  std::set<std::string> types;
  for (const std::string_view type : split(text, ',')) types.insert(table_type(trim(type)));
  types.erase("");
  if (types.contains(SQL_ALL_TABLE_TYPES)) types.clear();
  return types;
}

/// Keys sort by the names in some columns, and then by their place in the key.
void sort_keys(std::vector<Row>& rows, size_t schema, size_t sequence, size_t name) {
  std::ranges::sort(rows, {}, [&](const Row& row) {
    return std::tuple(row[schema], row[schema + 1], row[name], number_in(row[sequence]));
  });
}

}  // namespace

Listed list_tables(Connection& connection, const Name& catalog, const Name& schema,
                   const Name& table, const Name& types) {
  std::vector<Row> rows;
  const bool only_catalogs = catalog == SQL_ALL_CATALOGS && schema == "" && table == "";
  if (catalog == "" && schema == SQL_ALL_SCHEMAS && table == "") {
    for (const Row& row : ask(connection, {Listing::Kind::Schemas}, 1)) {
      rows.push_back({{}, row[0], {}, {}});
    }
  } else if (catalog == "" && schema == "" && table == "" && types == SQL_ALL_TABLE_TYPES) {
    for (const Row& row : ask(connection, {Listing::Kind::TableTypes}, 1)) {
      rows.push_back({{}, {}, {}, table_type(row[0].value_or(""))});
    }
  } else if (!only_catalogs) {
    const std::set<std::string> wanted = wanted_types(types);
    for (const Row& row :
         ask(connection, {Listing::Kind::Tables, stored(schema), stored(table)}, 5)) {
      const std::string type = table_type(row[3].value_or(""));
      if (wanted.empty() || wanted.contains(type))
        rows.push_back({{}, row[1], row[2], type, row[4]});
    }
  }
  std::ranges::sort(rows, {}, [](const Row& row) { return std::tie(row[3], row[1], row[2]); });
  rows.erase(std::ranges::unique(rows).begin(), rows.end());
  return held("TABLE_CAT TABLE_SCHEM TABLE_NAME TABLE_TYPE REMARKS", rows);
}

Listed list_columns(Connection& connection, const Name& schema, const Name& table,
                    const Name& column) {
  enum {
    Schema = 1,
    Table,
    ColumnName,
    TypeName = 5,
    Size,
    Scale = 8,
    Nullable = 10,
    Remarks,
    Default,
    Position = 16,
    IsNullable,
    Width
  };
  std::vector<Row> rows = ask(
      connection, {Listing::Kind::Columns, stored(schema), stored(table), stored(column)}, Width);
  std::ranges::stable_sort(rows, {},
                           [](const Row& row) { return std::tie(row[Schema], row[Table]); });
  for (Row& row : rows) {
    client::Column declared = column_of_type_name(row[TypeName].value_or(""));
    if (declared.size == 0 &&
        (declared.kind == TypeKind::Decimal || Type(declared.kind).is_text())) {
      declared.size = number_in(row[Size]);
      declared.scale = number_in(row[Scale]);
    }
    const SqlType type = describe(declared, connection.unbounded_length());
    const bool has_length = type.is_text() || type.kind == TypeKind::Binary;
    row = {{},
           row[Schema],
           row[Table],
           row[ColumnName],
           cell(type.concise),
           Type(type.kind).is_nested() ? row[TypeName] : cell(type.name),
           cell(type.size),
           cell(type.bytes),
           cell(type.scale),
           cell(type.radix()),
           row[Nullable],
           row[Remarks],
           row[Default],
           cell(type.verbose()),
           cell(type.subcode()),
           has_length ? cell(type.bytes) : Cell(),
           row[Position],
           row[IsNullable]};
  }
  return held(
      "TABLE_CAT TABLE_SCHEM TABLE_NAME COLUMN_NAME DATA_TYPE# TYPE_NAME COLUMN_SIZE## "
      "BUFFER_LENGTH## DECIMAL_DIGITS# NUM_PREC_RADIX# NULLABLE# REMARKS COLUMN_DEF SQL_DATA_TYPE# "
      "SQL_DATETIME_SUB# CHAR_OCTET_LENGTH## ORDINAL_POSITION## IS_NULLABLE",
      rows);
}

Listed list_primary_keys(Connection& connection, const Name& schema, const Name& table) {
  std::vector<Row> rows =
      ask(connection,
          {Listing::Kind::PrimaryKeys, schema_or_current(connection, schema), stored(table)}, 6);
  for (Row& row : rows) row[0].reset();
  sort_keys(rows, 1, 4, 5);
  return held("TABLE_CAT TABLE_SCHEM TABLE_NAME COLUMN_NAME KEY_SEQ# PK_NAME", rows);
}

Listed list_foreign_keys(Connection& connection, const Name& schema, const Name& table,
                         const Name& foreign_schema, const Name& foreign_table) {
  Listing listing{.kind = Listing::Kind::ForeignKeys,
                  .table = stored(table),
                  .foreign_table = stored(foreign_table)};
  if (listing.table) listing.schema = schema_or_current(connection, schema);
  if (listing.foreign_table) listing.foreign_schema = schema_or_current(connection, foreign_schema);
  std::vector<Row> rows = ask(connection, listing, 14);
  for (Row& row : rows) row[0] = row[4] = std::nullopt;
  sort_keys(rows, listing.foreign_table ? 1 : 5, 8, 11);
  return held(
      "PKTABLE_CAT PKTABLE_SCHEM PKTABLE_NAME PKCOLUMN_NAME FKTABLE_CAT FKTABLE_SCHEM FKTABLE_NAME "
      "FKCOLUMN_NAME KEY_SEQ# UPDATE_RULE# DELETE_RULE# FK_NAME PK_NAME DEFERRABILITY#",
      rows);
}

Listed list_types(Connection& connection, SQLSMALLINT sql_type) {
  std::vector<Row> rows;
  for (const SqlType& type : declarable_types(connection.unbounded_length())) {
    if (sql_type != SQL_ALL_TYPES && sql_type != type.concise) continue;
    const bool is_decimal = type.kind == TypeKind::Decimal;
    const bool has_length = type.kind == TypeKind::Char || type.kind == TypeKind::Varchar;
    const Cell no_if_number = type.is_number() ? cell(SQLLEN{SQL_FALSE}) : Cell();
    rows.push_back({cell(type.name), cell(type.concise), cell(type.size),
                    cell(type.literal_prefix()), cell(type.literal_suffix()),
                    cell(is_decimal   ? "precision,scale"
                         : has_length ? "length"
                                      : ""),
                    cell(SQL_NULLABLE), cell(type.is_text()), cell(type.searchable()), no_if_number,
                    cell(SQLLEN{SQL_FALSE}), no_if_number, cell(type.name),
                    is_decimal ? cell(SQLLEN{0}) : cell(type.scale), cell(type.scale),
                    cell(type.verbose()), cell(type.subcode()), cell(type.radix())});
  }
  return held(
      "TYPE_NAME DATA_TYPE# COLUMN_SIZE## LITERAL_PREFIX LITERAL_SUFFIX CREATE_PARAMS NULLABLE# "
      "CASE_SENSITIVE# SEARCHABLE# UNSIGNED_ATTRIBUTE# FIXED_PREC_SCALE# AUTO_UNIQUE_VALUE# "
      "LOCAL_TYPE_NAME MINIMUM_SCALE# MAXIMUM_SCALE# SQL_DATA_TYPE# SQL_DATETIME_SUB# "
      "NUM_PREC_RADIX## INTERVAL_PRECISION#",
      rows);
}

Listed list_indexes() {
  return held(
      "TABLE_CAT TABLE_SCHEM TABLE_NAME NON_UNIQUE# INDEX_QUALIFIER INDEX_NAME TYPE# "
      "ORDINAL_POSITION# COLUMN_NAME ASC_OR_DESC CARDINALITY## PAGES## FILTER_CONDITION");
}

Listed list_row_identifiers() {
  return held(
      "SCOPE# COLUMN_NAME DATA_TYPE# TYPE_NAME COLUMN_SIZE## BUFFER_LENGTH## DECIMAL_DIGITS# "
      "PSEUDO_COLUMN#");
}

Listed list_procedures() {
  return held(
      "PROCEDURE_CAT PROCEDURE_SCHEM PROCEDURE_NAME NUM_INPUT_PARAMS## NUM_OUTPUT_PARAMS## "
      "NUM_RESULT_SETS## REMARKS PROCEDURE_TYPE#");
}

Listed list_procedure_columns() {
  return held(
      "PROCEDURE_CAT PROCEDURE_SCHEM PROCEDURE_NAME COLUMN_NAME COLUMN_TYPE# DATA_TYPE# TYPE_NAME "
      "COLUMN_SIZE## BUFFER_LENGTH## DECIMAL_DIGITS# NUM_PREC_RADIX# NULLABLE# REMARKS COLUMN_DEF "
      "SQL_DATA_TYPE# SQL_DATETIME_SUB# CHAR_OCTET_LENGTH## ORDINAL_POSITION## IS_NULLABLE");
}

}  // namespace skep::odbc
