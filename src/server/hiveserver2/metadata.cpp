#include "server/hiveserver2/metadata.h"

#include "common/error.h"
#include "driver/access/visibility.h"
#include "driver/ddl/listing.h"
#include "driver/ddl/objects.h"
#include "server/hiveserver2/type_facts.h"

namespace skep::server::hiveserver2::metadata {
namespace {

namespace hs2 = wire::hs2;
using catalog::ConstraintKind;
using driver::Result;
using driver::Session;

/// A result whose columns are given as "NAME NAME:type ...", STRING being the default.
class Rows {
 public:
  explicit Rows(std::string_view columns) {
    for (const std::string_view column : split(columns, ' ')) {
      const std::vector<std::string_view> parts = split(column, ':');
      columns_.push_back(
          {std::string(parts[0]), parts.size() > 1 ? parse_type(parts[1]) : TypeKind::String});
    }
  }

  /// Cells are text, integers, booleans, optional integers or nullptr. Those left off are NULL.
  template <class... Cells>
  void add(const Cells&... cells) {
    rows_.push_back({value_of(cells)...});
  }

  Result result() { return driver::values_result(std::move(columns_), std::move(rows_)); }

 private:
  template <class Cell>
  static Value value_of(const Cell& cell) {
    if constexpr (std::is_null_pointer_v<Cell>) {
      return {};
    } else if constexpr (std::is_integral_v<Cell>) {
      return Value::of_integer(cell);
    } else if constexpr (requires { cell.has_value(); }) {
      return cell ? value_of(*cell) : Value();
    } else {
      return Value::of_bytes(std::string(cell));
    }
  }

  std::vector<Field> columns_;
  std::vector<std::vector<Value>> rows_;
};

/// Besides LIKE's, Hive honours the metastore's `*`, `.` and `|`, and impyla sends `.*`.
std::set<std::string> matching(Session& session, const std::vector<std::string>& names,
                               std::string_view patterns) {
  if (patterns.empty()) return {names.begin(), names.end()};
  std::set<std::string> matches;
  for (const std::string_view pattern : split(patterns, '|')) {
    std::string like;
    for (size_t i = 0; i < pattern.size(); ++i) {
      if (pattern.substr(i).starts_with(".*")) continue;
      like += pattern[i] == '*' ? '%' : pattern[i] == '.' ? '_' : pattern[i];
    }
    std::ranges::move(driver::ddl::names_like(session, names, like),
                      std::inserter(matches, matches.end()));
  }
  return matches;
}

std::set<std::string> matching_databases(Session& session, std::string_view pattern) {
  return matching(session, driver::access::visible_databases(session), pattern);
}

void for_each_table(Session& session, std::string_view databases, std::string_view tables,
                    const std::function<void(const catalog::Table&)>& visit) {
  for (const std::string& database : matching_databases(session, databases)) {
    std::vector<std::string> names;
    for (catalog::TableSummary& summary : driver::access::visible_tables(session, database)) {
      names.push_back(std::move(summary.name));
    }
    for (const std::string& name : matching(session, names, tables)) {
      session.warehouse().check_cancelled();
      if (const catalog::TablePtr table = session.catalog().find_table(database, name)) {
        visit(*table);
      }
    }
  }
}

/// Null if there is none, or it is hidden.
catalog::TablePtr table_named(Session& session, const std::string& database,
                              const std::string& name) {
  catalog::TablePtr table = session.catalog().find_table(
      database.empty() ? session.database() : to_lower(database), to_lower(name));
  return table && driver::access::can_see(session, *table) ? table : nullptr;
}

std::string_view jdbc_table_type(catalog::TableType type) {
  if (type == catalog::TableType::View) return "VIEW";
  return type == catalog::TableType::MaterializedView ? "MATERIALIZED_VIEW" : "TABLE";
}

std::optional<std::string_view> unless_empty(std::string_view text) {
  return text.empty() ? std::nullopt : std::optional(text);
}

std::optional<int> radix_of(const Type& type) {
  return type.is_numeric() ? std::optional(10) : std::nullopt;
}

void add_column(Rows& rows, const catalog::Table& table, const Field& column, int position) {
  const Type& type = column.type;
  const TypeFacts& facts = facts_of(type);
  std::optional<int> size = facts.size;
  std::optional<int> scale = facts.scale;
  if (type.is(TypeKind::Char) || type.is(TypeKind::Varchar)) size = type.length();
  if (type.is(TypeKind::Decimal)) {
    size = type.precision();
    scale = type.scale();
  }
  const bool nullable = std::ranges::none_of(table.constraints, [&](const auto& constraint) {
    return (constraint.kind == ConstraintKind::PrimaryKey ||
            (constraint.kind == ConstraintKind::NotNull && constraint.enable)) &&
           std::ranges::count(constraint.columns, column.name) > 0;
  });
  rows.add(nullptr, table.database, table.name, column.name, facts.jdbc_type,
           type.is_nested() ? type.name() : to_upper(type.name()), size, nullptr, scale,
           radix_of(type), nullable, unless_empty(column.comment), nullptr, nullptr, nullptr,
           nullptr, position, nullable ? "YES" : "NO", nullptr, nullptr, nullptr, nullptr, "NO");
}

}  // namespace

Result type_info(Session& /*session*/, const hs2::SessionRequest& /*request*/) {
  constexpr int kSearchable = 3;
  Rows rows(
      "TYPE_NAME DATA_TYPE:int PRECISION:int LITERAL_PREFIX LITERAL_SUFFIX CREATE_PARAMS "
      "NULLABLE:smallint CASE_SENSITIVE:boolean SEARCHABLE:smallint UNSIGNED_ATTRIBUTE:boolean "
      "FIXED_PREC_SCALE:boolean AUTO_INCREMENT:boolean LOCAL_TYPE_NAME MINIMUM_SCALE:smallint "
      "MAXIMUM_SCALE:smallint SQL_DATA_TYPE:int SQL_DATETIME_SUB:int NUM_PREC_RADIX:int");
  for (const TypeFacts& facts : all_type_facts()) {
    const Type type = facts.kind;
    rows.add(facts.name, facts.jdbc_type, type.is_numeric() ? facts.size : std::nullopt, nullptr,
             nullptr, nullptr, true, type.is(TypeKind::String), type.is_nested() ? 0 : kSearchable,
             !type.is_numeric(), false, false, nullptr, 0, 0, nullptr, nullptr, radix_of(type));
  }
  return rows.result();
}

Result catalogs(Session& /*session*/, const hs2::SessionRequest& /*request*/) {
  return Rows("TABLE_CAT").result();
}

Result table_types(Session& /*session*/, const hs2::SessionRequest& /*request*/) {
  return driver::lines_result("TABLE_TYPE", {"TABLE", "VIEW", "MATERIALIZED_VIEW"});
}

Result schemas(Session& session, const hs2::GetSchemasRequest& request) {
  Rows rows("TABLE_SCHEM TABLE_CATALOG");
  for (const std::string& name : matching_databases(session, request.schema)) rows.add(name, "");
  return rows.result();
}

Result tables(Session& session, const hs2::GetTablesRequest& request) {
  Rows rows(
      "TABLE_CAT TABLE_SCHEM TABLE_NAME TABLE_TYPE REMARKS TYPE_CAT TYPE_SCHEM TYPE_NAME "
      "SELF_REFERENCING_COL_NAME REF_GENERATION");
  for_each_table(session, request.schema, request.table, [&](const catalog::Table& table) {
    const std::string_view type = jdbc_table_type(table.type);
    const auto names_it = [&](const std::string& wanted) {
      return equals_ignore_case(wanted, type) ||
             equals_ignore_case(wanted, driver::table_type_name(table.type));
    };
    if (request.table_types.empty() || std::ranges::any_of(request.table_types, names_it)) {
      rows.add("", table.database, table.name, type,
               unless_empty(property_or(table.parameters, "comment")));
    }
  });
  return rows.result();
}

Result columns(Session& session, const hs2::GetColumnsRequest& request) {
  Rows rows(
      "TABLE_CAT TABLE_SCHEM TABLE_NAME COLUMN_NAME DATA_TYPE:int TYPE_NAME COLUMN_SIZE:int "
      "BUFFER_LENGTH:tinyint DECIMAL_DIGITS:int NUM_PREC_RADIX:int NULLABLE:int REMARKS COLUMN_DEF "
      "SQL_DATA_TYPE:int SQL_DATETIME_SUB:int CHAR_OCTET_LENGTH:int ORDINAL_POSITION:int "
      "IS_NULLABLE SCOPE_CATALOG SCOPE_SCHEMA SCOPE_TABLE SOURCE_DATA_TYPE:smallint "
      "IS_AUTO_INCREMENT");
  for_each_table(session, request.schema, request.table, [&](const catalog::Table& table) {
    const std::vector<Field> fields = driver::all_columns(table);
    std::vector<std::string> names;
    std::ranges::transform(fields, std::back_inserter(names), &Field::name);
    const std::set<std::string> wanted = matching(session, names, request.column);
    int position = 0;
    for (const Field& field : fields) {
      ++position;
      if (wanted.contains(field.name)) add_column(rows, table, field, position);
    }
  });
  return rows.result();
}

Result functions(Session& session, const hs2::GetFunctionsRequest& request) {
  constexpr int kNoTable = 1;
  constexpr int kReturnsTable = 2;
  Rows rows("FUNCTION_CAT FUNCTION_SCHEM FUNCTION_NAME REMARKS FUNCTION_TYPE:int SPECIFIC_NAME");
  for (const std::string& name :
       matching(session, skep::functions::function_names(), request.function_name)) {
    const skep::functions::FunctionInfo& info = *skep::functions::find_function(name);
    rows.add(nullptr, nullptr, name, info.summary,
             info.kind == skep::functions::FunctionKind::Table ? kReturnsTable : kNoTable,
             info.name);
  }
  for (const std::string& database : matching_databases(session, request.schema)) {
    for (const catalog::Function& function : session.catalog().functions(database)) {
      const std::string name = database + "." + function.name;
      if (matching(session, {name, function.name}, request.function_name).empty()) continue;
      rows.add(nullptr, database, name, "", 0, function.class_name);
    }
  }
  return rows.result();
}

Result primary_keys(Session& session, const hs2::GetPrimaryKeysRequest& request) {
  Rows rows("TABLE_CAT TABLE_SCHEM TABLE_NAME COLUMN_NAME KEY_SEQ:int PK_NAME");
  const catalog::TablePtr table = table_named(session, request.schema, request.table);
  if (!table) return rows.result();
  for (const catalog::Constraint& key : table->constraints) {
    for (size_t i = 0; key.kind == ConstraintKind::PrimaryKey && i < key.columns.size(); ++i) {
      rows.add(unless_empty(request.catalog), table->database, table->name, key.columns[i], i + 1,
               key.name);
    }
  }
  return rows.result();
}

Result cross_reference(Session& session, const hs2::GetCrossReferenceRequest& request) {
  // Hive spells the ninth KEQ_SEQ. Tools ask for the name that JDBC gives.
  Rows rows(
      "PKTABLE_CAT PKTABLE_SCHEM PKTABLE_NAME PKCOLUMN_NAME FKTABLE_CAT FKTABLE_SCHEM FKTABLE_NAME "
      "FKCOLUMN_NAME KEY_SEQ:int UPDATE_RULE:int DELETE_RULE:int FK_NAME PK_NAME "
      "DEFERRABILITY:int");
  const auto fits = [](const std::string& wanted, const std::string& name) {
    return wanted.empty() || equals_ignore_case(wanted, name);
  };
  const auto add_keys = [&](const catalog::Table& table) {
    for (const catalog::Constraint& key : table.constraints) {
      if (key.kind != ConstraintKind::ForeignKey ||
          !fits(request.parent_schema, key.parent_database) ||
          !fits(request.parent_table, key.parent_table)) {
        continue;
      }
      const catalog::TablePtr parent = table_named(session, key.parent_database, key.parent_table);
      if (!parent) continue;
      const auto primary = std::ranges::find(parent->constraints, ConstraintKind::PrimaryKey,
                                             &catalog::Constraint::kind);
      const std::string primary_name = primary == parent->constraints.end() ? "" : primary->name;
      for (size_t i = 0; i < std::min(key.columns.size(), key.parent_columns.size()); ++i) {
        rows.add(unless_empty(request.parent_catalog), parent->database, parent->name,
                 key.parent_columns[i], unless_empty(request.foreign_catalog), table.database,
                 table.name, key.columns[i], i + 1, 0, 0, key.name, unless_empty(primary_name), 0);
      }
    }
  };
  if (request.foreign_table.empty()) {
    for_each_table(session, request.foreign_schema, "", add_keys);
  } else if (const auto table =
                 table_named(session, request.foreign_schema, request.foreign_table)) {
    add_keys(*table);
  }
  return rows.result();
}

}  // namespace skep::server::hiveserver2::metadata
