#include "driver/ddl/objects.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "common/error.h"
#include "common/secrets.h"
#include "driver/access/guard.h"
#include "driver/access/visibility.h"

namespace skep::driver {
namespace {

constexpr size_t kMaxNameLength = 255;
constexpr const char* kViewSources = "materializedview.source.ids";

std::string_view keyword_of(sql::ObjectKind kind) {
  constexpr std::string_view kKeywords[] = {"TABLE", "VIEW", "MATERIALIZED VIEW"};
  return kKeywords[static_cast<size_t>(kind)];
}

template <class Stored>
std::shared_ptr<const Stored> copy_without_secrets(Stored object) {
  object.parameters = hide_secrets_in(std::move(object.parameters));
  object.storage.serde_parameters = hide_secrets_in(std::move(object.storage.serde_parameters));
  return std::make_shared<const Stored>(std::move(object));
}

}  // namespace

const Setting kDropIgnoresMissing{
    "hive.exec.drop.ignorenonexistent", SettingType::Boolean, "true",
    "Let DROP of a table, view, partition or function that does not exist succeed."};

const std::string& database_of(const Session& session, const sql::TableName& name) {
  return name.database.empty() ? session.database() : name.database;
}

std::string full_name(const Session& session, const sql::TableName& name) {
  return fmt::format("{}.{}", database_of(session, name), name.name);
}

catalog::Database database_named(Session& session, const sql::Name& name) {
  if (name.empty()) return session.guard().database(session.database());
  return locate_errors(name.offset, [&] { return session.guard().database(name.text); });
}

catalog::TablePtr table_named(Session& session, const sql::TableName& name) {
  return locate_errors(name.offset, [&] {
    catalog::TablePtr table = session.guard().table(database_of(session, name), name.name);
    session.guard().recheck(*table);
    return table;
  });
}

catalog::TablePtr find_table(Session& session, const sql::TableName& name) {
  catalog::TablePtr table = session.catalog().find_table(database_of(session, name), name.name);
  if (table) session.guard().recheck(*table);
  return table;
}

warehouse::Lock write_lock(const Session& session, const sql::TableName& name) {
  return warehouse::write_lock(database_of(session, name), name.name);
}

void check_object_name(std::string_view name, size_t offset) {
  if (name.size() > kMaxNameLength) {
    fail_at(offset, "A name can have at most {} characters", kMaxNameLength);
  }
  if (std::ranges::any_of(name, [](char c) { return c < ' ' || c > '~' || c == '\\'; })) {
    fail_at(offset, "{:?} is not a valid name: use ASCII letters, digits and punctuation", name);
  }
}

sql::ObjectKind kind_of(const catalog::Table& table) {
  if (table.type == catalog::TableType::View) return sql::ObjectKind::View;
  if (table.type == catalog::TableType::MaterializedView) return sql::ObjectKind::MaterializedView;
  return sql::ObjectKind::Table;
}

void check_kind(const catalog::Table& table, sql::ObjectKind kind, std::string_view verb,
                size_t offset) {
  if (kind_of(table) == kind) return;
  const std::string_view actual = keyword_of(kind_of(table));
  fail_at(offset, "{} is a {}, not a {}; use {} {}", table.qualified_name(), to_lower(actual),
          to_lower(keyword_of(kind)), verb, actual);
}

std::string_view table_type_name(catalog::TableType type) {
  constexpr std::string_view kNames[] = {"MANAGED_TABLE", "EXTERNAL_TABLE", "VIRTUAL_VIEW",
                                         "MATERIALIZED_VIEW"};
  return kNames[static_cast<size_t>(type)];
}

std::vector<Field> all_columns(const catalog::Table& table) {
  std::vector<Field> columns = table.storage.columns;
  columns.insert(columns.end(), table.partition_keys.begin(), table.partition_keys.end());
  return columns;
}

const Field* find_column(std::span<const Field> columns, std::string_view name) {
  const auto found = std::ranges::find_if(
      columns, [&](const Field& column) { return equals_ignore_case(column.name, name); });
  return found == columns.end() ? nullptr : &*found;
}

size_t column_index(std::span<const Field> columns, const sql::Name& name, std::string_view what) {
  if (const Field* column = find_column(columns, name.text)) return column - columns.data();
  std::vector<std::string> names;
  for (const Field& column : columns) names.push_back(column.name);
  fail_at(name.offset, "There is no {} named {}{}", what, name.text, suggest(name.text, names));
}

std::vector<std::string> column_names(std::span<const Field> columns,
                                      std::span<const sql::Name> names) {
  std::vector<std::string> result;
  for (const sql::Name& name : names) {
    column_index(columns, name);
    if (std::ranges::count(result, name.text) > 0) {
      fail_at(name.offset, "Column {} is named twice", name.text);
    }
    result.push_back(name.text);
  }
  return result;
}

void check_no_view_materializes(Session& session, std::span<const catalog::TablePtr> tables,
                                std::string_view dropped_database) {
  Properties names_by_id;
  for (const catalog::TablePtr& table : tables) {
    if (table->temporary || table->type == catalog::TableType::View) continue;
    names_by_id[std::to_string(table->id)] = table->qualified_name();
  }
  // A Hive metastore makes this check itself.
  if (names_by_id.empty() || session.warehouse().uses_hive_metastore()) return;
  catalog::Catalog& catalog = session.catalog();
  for (const std::string& database : catalog.database_names()) {
    if (database == dropped_database) continue;
    for (const catalog::TableSummary& summary : catalog.tables(database)) {
      if (summary.type != catalog::TableType::MaterializedView) continue;
      const catalog::TablePtr view = catalog.find_table(database, summary.name);
      if (!view) continue;
      for (const std::string_view id : split(property_or(view->parameters, kViewSources), ',')) {
        if (!names_by_id.contains(id)) continue;
        fail("{} is read by the materialized view {}; drop that first",
             property_or(names_by_id, id),
             access::can_see(session, *view) ? view->qualified_name() : "of another user");
      }
    }
  }
}

void set_view_sources(catalog::Table& view, std::span<const catalog::TablePtr> sources) {
  std::vector<int64_t> ids;
  for (const catalog::TablePtr& source : sources) ids.push_back(source->id);
  view.parameters[kViewSources] = fmt::to_string(fmt::join(ids, ","));
}

catalog::TablePtr discreet(const Session& session, catalog::TablePtr table) {
  return session.access() == Access::Local ? std::move(table) : copy_without_secrets(*table);
}

catalog::PartitionPtr discreet(const Session& session, catalog::PartitionPtr partition) {
  return session.access() == Access::Local ? std::move(partition)
                                           : copy_without_secrets(*partition);
}

catalog::Database discreet(const Session& session, catalog::Database database) {
  if (session.access() == Access::Local) return database;
  database.parameters = hide_secrets_in(std::move(database.parameters));
  return database;
}

void mark_defined(Properties& parameters) {
  parameters["transient_lastDdlTime"] = std::to_string(catalog::current_time());
}

void mark_modified(const Session& session, Properties& parameters) {
  mark_defined(parameters);
  parameters["last_modified_by"] = session.user();
  parameters["last_modified_time"] = parameters["transient_lastDdlTime"];
}

}  // namespace skep::driver
