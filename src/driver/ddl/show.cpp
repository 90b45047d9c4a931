#include <fmt/ranges.h>

#include "common/error.h"
#include "common/regex.h"
#include "driver/access/visibility.h"
#include "driver/ddl/listing.h"
#include "driver/ddl/objects.h"
#include "driver/ddl/partition_spec.h"
#include "driver/ddl/statements.h"
#include "storage/layout.h"

namespace skep::driver::ddl {
namespace {

/// The tables that a SHOW TABLES or SHOW VIEWS selects, by name.
std::map<std::string, catalog::TableType> selected_tables(Session& session,
                                                          const sql::ShowTables& statement) {
  std::string wanted_type = to_upper(statement.table_type.value_or(""));
  if (statement.kind != sql::ObjectKind::Table) {
    wanted_type = table_type_name(statement.kind == sql::ObjectKind::View
                                      ? catalog::TableType::View
                                      : catalog::TableType::MaterializedView);
  }
  std::map<std::string, catalog::TableType> types;
  std::vector<std::string> names;
  for (const catalog::TableSummary& table :
       access::visible_tables(session, database_named(session, statement.database).name)) {
    if (!wanted_type.empty() && table_type_name(table.type) != wanted_type) continue;
    types[table.name] = table.type;
    names.push_back(table.name);
  }
  std::map<std::string, catalog::TableType> selected;
  for (const std::string& name : names_like(session, std::move(names), statement.pattern)) {
    selected.insert(types.extract(name));
  }
  return selected;
}

/// As Thrift would declare them.
std::string struct_text(std::string_view name, std::span<const Field> columns) {
  static const Properties kThriftTypes = {{"boolean", "bool"},
                                          {"tinyint", "byte"},
                                          {"smallint", "i16"},
                                          {"int", "i32"},
                                          {"bigint", "i64"}};
  std::vector<std::string> fields;
  for (const Field& column : columns) {
    const std::string type = column.type.name();
    fields.push_back(fmt::format("{} {}", property_or(kThriftTypes, type, type), column.name));
  }
  return fmt::format("struct {} {{ {}}}", name, fmt::join(fields, ", "));
}

std::string file_summary(Session& session, std::span<const std::string> locations) {
  std::vector<uint64_t> sizes;
  int64_t modified = 0;
  for (const std::string& location : locations) {
    for (const storage::FileInfo& file :
         storage::list_data_files(*session.warehouse().file_system(location), location)) {
      sizes.push_back(file.size);
      modified = std::max(modified, file.modified / 1'000'000);
    }
  }
  std::ranges::sort(sizes);
  return fmt::format(
      "totalNumberFiles:{}\ntotalFileSize:{}\nmaxFileSize:{}\nminFileSize:{}\nlastAccessTime:0\n"
      "lastUpdateTime:{}\n",
      sizes.size(), std::reduce(sizes.begin(), sizes.end()), sizes.empty() ? 0 : sizes.back(),
      sizes.empty() ? 0 : sizes.front(), modified);
}

std::string table_status(Session& session, const catalog::Table& table,
                         const sql::PartitionSpec& spec) {
  const catalog::StorageDescriptor storage =
      spec.empty() ? table.storage : existing_partition(session, table, spec)->storage;
  std::vector<std::string> locations;
  if (table.is_partitioned()) {
    for (const catalog::PartitionPtr& partition : matching_partitions(session, table, spec)) {
      locations.push_back(partition->storage.location);
    }
  } else {
    locations.push_back(storage.location);
  }
  std::erase(locations, "");
  return fmt::format(
      "tableName:{}\nowner:{}\nlocation:{}\ninputformat:{}\noutputformat:{}\ncolumns:{}\n"
      "partitioned:{}\npartitionColumns:{}\n{}\n",
      table.name, table.owner, storage.location.empty() ? "null" : storage.location,
      storage.input_format, storage.output_format, struct_text("columns", table.storage.columns),
      table.is_partitioned(),
      table.is_partitioned() ? struct_text("partition_columns", table.partition_keys) : "",
      locations.empty() ? "" : file_summary(session, locations));
}

}  // namespace

Result run(Session& session, const sql::ShowDatabases& statement) {
  return lines_result("database_name",
                      names_like(session, access::visible_databases(session), statement.pattern));
}

Result run(Session& session, const sql::ShowTables& statement) {
  const bool materialized = statement.kind == sql::ObjectKind::MaterializedView;
  const std::string& database =
      statement.database.empty() ? session.database() : statement.database.text;
  std::vector<TextRow> rows;
  for (const auto& [name, type] : selected_tables(session, statement)) {
    if (materialized) {
      if (rows.empty() && is_for_shell(session)) {
        rows.push_back({padded("# MV Name"), padded("Rewriting Enabled"), padded("Mode"),
                        padded("Incremental rebuild")});
      }
      const bool rewrite = session.catalog().table(database, name)->rewrite_enabled;
      rows.push_back({cell(session, name), cell(session, rewrite ? "Yes" : "No"),
                      cell(session, "Manual refresh"), cell(session, "Not available")});
    } else if (statement.extended) {
      if (rows.empty() && is_for_shell(session)) {
        rows.push_back({padded("# Table Name"), padded("Table Type")});
      }
      rows.push_back({cell(session, name), cell(session, table_type_name(type))});
    } else {
      rows.push_back({name});
    }
  }
  if (materialized) {
    return text_result({"mv_name", "rewrite_enabled", "mode", "incremental_rebuild"},
                       std::move(rows));
  }
  if (statement.extended) return text_result({"tab_name", "table_type"}, std::move(rows));
  return text_result({"tab_name"}, std::move(rows));
}

Result run(Session& session, const sql::ShowTableStatus& statement) {
  const std::string database = database_named(session, statement.database).name;
  std::string text;
  if (!statement.partition.empty()) {
    text = table_status(session, *session.catalog().table(database, to_lower(statement.pattern)),
                        statement.partition);
  } else {
    for (const auto& [name, type] :
         selected_tables(session, {.database = statement.database, .pattern = statement.pattern})) {
      text += table_status(session, *session.catalog().table(database, name), {});
    }
  }
  return text.empty() ? lines_result("tab_name", {}) : text_lines("tab_name", text);
}

Result run(Session& session, const sql::ShowColumns& statement) {
  // Here the pattern is a regular expression in which * stands for any text.
  const std::string pattern = to_lower(statement.pattern.value_or("*"));
  Regex regex(fmt::to_string(fmt::join(split(pattern, '*'), ".*")));
  std::vector<std::string> names;
  for (const Field& column : all_columns(*table_named(session, statement.table))) {
    if (regex.matches(column.name)) names.push_back(column.name);
  }
  if (statement.sorted) std::ranges::sort(names);
  for (std::string& name : names) name = cell(session, name);
  return lines_result("field", std::move(names));
}

Result run(Session& session, const sql::ShowProperties& statement) {
  const catalog::TablePtr table = discreet(session, table_named(session, statement.table));
  std::vector<TextRow> rows;
  for (const auto& [key, value] : table->parameters) {
    if (!statement.key || statement.key == key) rows.push_back({key, value});
  }
  if (statement.key && rows.empty()) {
    // Scripts test for this sentence of Hive's.
    rows.push_back({fmt::format("Table {} does not have property: {}", table->qualified_name(),
                                *statement.key),
                    " "});
  }
  return text_result({"prpt_name", "prpt_value"}, std::move(rows));
}

Result run(Session&, const sql::ShowSetting& statement) {
  constexpr std::string_view kTypes[] = {"BOOLEAN", "INT",    "FLOAT", "SIZE",
                                         "TIME",    "STRING", "STRING"};
  const Setting* setting = Setting::find(statement.key);
  if (setting == nullptr) fail("{} is not a setting that Skep acts on", statement.key);
  return text_result({"default", "type", "desc"},
                     {{std::string(setting->default_value),
                       std::string(kTypes[static_cast<size_t>(setting->type)]),
                       std::string(setting->description)}});
}

Result run(Session& session, const sql::DescribeDatabase& statement) {
  const catalog::Database database = discreet(session, database_named(session, statement.name));
  std::vector<std::string> columns = {"db_name",         "comment",      "location",
                                      "managedlocation", "owner_name",   "owner_type",
                                      "connector_name",  "remote_dbname"};
  TextRow row = {database.name,
                 escaped(database.comment),
                 database.location,
                 database.managed_location,
                 database.owner,
                 database.owner_type,
                 "",
                 ""};
  if (statement.extended) {
    columns.emplace_back("parameters");
    row.emplace_back(database.parameters.empty() ? "" : map_text(database.parameters));
  }
  return text_result(columns, {row});
}

}  // namespace skep::driver::ddl
