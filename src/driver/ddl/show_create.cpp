// SHOW CREATE: text in Hive's layout that makes the same object again.

#include <fmt/ranges.h>

#include "driver/ddl/listing.h"
#include "driver/ddl/objects.h"
#include "driver/ddl/statements.h"
#include "sql/parser.h"

namespace skep::driver::ddl {
namespace {

using sql::quote_identifier;

/// With `\;` for a semicolon, at which Hive's shells would end the statement.
std::string quote_string(std::string_view text) {
  return fmt::to_string(fmt::join(split(sql::quote_string(text), ';'), "\\;"));
}

template <class Items, class Text>
std::string joined(const Items& items, std::string_view separator, Text text) {
  std::string result;
  for (const auto& item : items) {
    if (!result.empty()) result += separator;
    result += text(item);
  }
  return result;
}

std::string name_list(const std::vector<std::string>& names, std::string_view separator = ", ") {
  return joined(names, separator, quote_identifier);
}

std::string comment_text(std::string_view comment) {
  return comment.empty() ? "" : " COMMENT " + quote_string(comment);
}

std::string constraint_text(const catalog::Constraint& constraint) {
  using Kind = catalog::ConstraintKind;
  const std::string columns = name_list(constraint.columns);
  std::string body;
  switch (constraint.kind) {
    case Kind::PrimaryKey:
      body = fmt::format("PRIMARY KEY ({})", columns);
      break;
    case Kind::Unique:
      body = fmt::format("UNIQUE ({})", columns);
      break;
    case Kind::ForeignKey:
      body = fmt::format("FOREIGN KEY ({}) REFERENCES {}.{}({})", columns,
                         quote_identifier(constraint.parent_database),
                         quote_identifier(constraint.parent_table),
                         name_list(constraint.parent_columns));
      break;
    case Kind::NotNull:
      body = "NOT NULL";
      break;
    case Kind::Default:
      body = "DEFAULT " + constraint.expression;
      break;
    case Kind::Check:
      body = fmt::format("CHECK ({})", constraint.expression);
      break;
  }
  return fmt::format("CONSTRAINT {} {} {} NOVALIDATE {}", quote_identifier(constraint.name), body,
                     constraint.enable ? "ENABLE" : "DISABLE", constraint.rely ? "RELY" : "NORELY");
}

bool is_beside_column(const catalog::Constraint& constraint) {
  return constraint.kind >= catalog::ConstraintKind::NotNull && !constraint.columns.empty();
}

std::string column_lines(const catalog::Table& table, const std::vector<Field>& columns) {
  return joined(columns, ", \n", [&](const Field& column) {
    std::string text =
        fmt::format("  {} {}", quote_identifier(column.name), sql::quote_type(column.type));
    for (const catalog::Constraint& constraint : table.constraints) {
      if (!is_beside_column(constraint) || constraint.columns[0] != column.name) continue;
      text += " " + constraint_text(constraint);
    }
    return text + comment_text(column.comment);
  });
}

std::string property_lines(const Properties& properties) {
  return joined(properties, ", \n", [](const auto& entry) {
    return fmt::format("  {}={}", quote_string(entry.first), quote_string(entry.second));
  });
}

/// Without those that other clauses give, or that describe the present rows.
Properties stated_properties(const catalog::Table& table) {
  Properties properties = table.parameters;
  for (const char* key : {"EXTERNAL", "comment", "COLUMN_STATS_ACCURATE", "numFiles", "numRows",
                          "rawDataSize", "totalSize", "numPartitions"}) {
    properties.erase(key);
  }
  return properties;
}

std::string layout_text(const catalog::StorageDescriptor& storage) {
  std::string text;
  if (!storage.bucket_columns.empty()) {
    text += fmt::format("CLUSTERED BY ( \n  {}) \n", name_list(storage.bucket_columns, ", \n  "));
    if (!storage.sort_columns.empty()) {
      text += fmt::format(
          "SORTED BY ( \n  {}) \n",
          joined(storage.sort_columns, ", \n  ", [](const catalog::SortColumn& column) {
            return quote_identifier(column.name) + (column.ascending ? " ASC" : " DESC");
          }));
    }
    text += fmt::format("INTO {} BUCKETS\n", storage.bucket_count);
  }
  if (!storage.skew.columns.empty()) {
    text += fmt::format(
        "SKEWED BY ({})\n  ON ({})\n{}", name_list(storage.skew.columns, ","),
        joined(storage.skew.values, ",",
               [](const auto& value) { return "(" + joined(value, ",", quote_string) + ")"; }),
        storage.skew.stored_as_directories ? "  STORED AS DIRECTORIES\n" : "");
  }
  return text;
}

std::string storage_text(const catalog::Table& table) {
  const catalog::StorageDescriptor& storage = table.storage;
  std::string text = fmt::format("ROW FORMAT SERDE \n  {} \n", quote_string(storage.serde));
  Properties parameters = storage.serde_parameters;
  if (property_or(parameters, "serialization.format") == "1")
    parameters.erase("serialization.format");
  if (!parameters.empty()) {
    text += fmt::format("WITH SERDEPROPERTIES ( \n{}) \n", property_lines(parameters));
  }
  text += fmt::format("STORED AS INPUTFORMAT \n  {} \nOUTPUTFORMAT \n  {}\n",
                      quote_string(storage.input_format), quote_string(storage.output_format));
  if (!table.temporary) text += fmt::format("LOCATION\n  {}\n", quote_string(storage.location));
  if (const Properties properties = stated_properties(table); !properties.empty()) {
    text += fmt::format("TBLPROPERTIES (\n{})\n", property_lines(properties));
  }
  return text;
}

std::string table_text(const catalog::Table& table, const std::string& name) {
  std::string text = fmt::format("CREATE {}{}TABLE {}(\n{}", table.temporary ? "TEMPORARY " : "",
                                 table.type == catalog::TableType::External ? "EXTERNAL " : "",
                                 name, column_lines(table, table.storage.columns));
  for (const catalog::Constraint& constraint : table.constraints) {
    if (!is_beside_column(constraint)) text += ", \n  " + constraint_text(constraint);
  }
  text += ")\n";
  if (const std::string comment = comment_text(property_or(table.parameters, "comment"));
      !comment.empty()) {
    text += comment.substr(1) + "\n";
  }
  if (table.is_partitioned()) {
    text += fmt::format("PARTITIONED BY ( \n{})\n", column_lines(table, table.partition_keys));
  }
  return text + layout_text(table.storage) + storage_text(table);
}

std::string view_text(const catalog::Table& view, const std::string& name) {
  const bool materialized = view.type == catalog::TableType::MaterializedView;
  std::string text = fmt::format("CREATE {}VIEW {}", materialized ? "MATERIALIZED " : "", name);
  if (!materialized) {
    text += fmt::format("({})", joined(all_columns(view), ", ", [](const Field& column) {
                          return quote_identifier(column.name) + comment_text(column.comment);
                        }));
  } else if (!view.rewrite_enabled) {
    text += " DISABLE REWRITE";
  }
  text += comment_text(property_or(view.parameters, "comment"));
  if (view.is_partitioned()) {
    text += fmt::format(" PARTITIONED ON ({})",
                        joined(view.partition_keys, ",",
                               [](const Field& key) { return quote_identifier(key.name); }));
  }
  text += materialized ? "\n" + storage_text(view) : " ";
  return text + "AS " + view.view_expanded_text;
}

}  // namespace

Result run(Session& session, const sql::ShowCreateTable& statement) {
  const catalog::TablePtr table = discreet(session, table_named(session, statement.table));
  std::string name = quote_identifier(table->name);
  if (!statement.table.database.empty()) name = quote_identifier(table->database) + "." + name;
  const bool is_table = kind_of(*table) == sql::ObjectKind::Table;
  return text_lines("createtab_stmt",
                    is_table ? table_text(*table, name) : view_text(*table, name));
}

Result run(Session& session, const sql::ShowCreateDatabase& statement) {
  const catalog::Database database = discreet(session, database_named(session, statement.name));
  std::string text = fmt::format("CREATE DATABASE {}\n", quote_identifier(database.name));
  const auto clause = [&](std::string_view keyword, const std::string& value) {
    if (!value.empty()) text += fmt::format("{}\n  {}\n", keyword, quote_string(value));
  };
  clause("COMMENT", database.comment);
  clause("LOCATION", database.location);
  clause("MANAGEDLOCATION", database.managed_location);
  if (!database.parameters.empty()) {
    text += fmt::format("WITH DBPROPERTIES (\n{})", property_lines(database.parameters));
  }
  return text_lines("createdb_stmt", text);
}

}  // namespace skep::driver::ddl
