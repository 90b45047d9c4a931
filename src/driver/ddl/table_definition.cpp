#include "driver/ddl/table_definition.h"

#include <unordered_set>

#include "common/error.h"
#include "driver/ddl/constraints.h"
#include "driver/ddl/objects.h"
#include "formats/effective_storage.h"
#include "formats/storage_formats.h"
#include "storage/path.h"

namespace skep::driver {
namespace {

const Setting kDefaultParameters{"hive.table.parameters.default", SettingType::Text, "",
                                 "Properties that each new table gets, as key=value,key=value."};
const Setting kPurgeExternal{"hive.external.table.purge.default", SettingType::Boolean, "false",
                             "Give new external tables external.table.purge=true."};
const Setting kExternalCtas{"hive.ctas.external.tables", SettingType::Boolean, "true",
                            "Allow CREATE EXTERNAL TABLE ... AS."};
const Setting kCreateAsAcid{"hive.create.as.acid", SettingType::Boolean, "false",
                            "Make new managed tables transactional where their format allows."};
const Setting kCreateAsInsertOnly{"hive.create.as.insert.only", SettingType::Boolean, "false",
                                  "Make new managed tables insert-only transactional."};
const Setting kCreateAsExternal{
    "hive.create.as.external.legacy", SettingType::Boolean, "false",
    "Make plain CREATE TABLE give an external table that owns its files."};
const Setting kStrictManaged{"hive.strict.managed.tables", SettingType::Boolean, "false",
                             "Refuse managed tables that are not transactional."};
const Setting kMetastoreStrictManaged{"metastore.strict.managed.tables", SettingType::Boolean,
                                      "false", "Another name of hive.strict.managed.tables."};

constexpr const char* kTransactional = "transactional";
constexpr const char* kTransactionalKind = "transactional_properties";
constexpr int64_t kMaxBuckets = 1 << 20;

bool supports_updates(const catalog::StorageDescriptor& storage) {
  return storage.input_format == formats::kOrcInputFormat &&
         storage.output_format == formats::kOrcOutputFormat && storage.sort_columns.empty();
}

/// Renames a property that was written in another case.
void fix_case(Properties& properties, const char* key) {
  const auto found = std::ranges::find_if(properties, [&](const auto& entry) {
    return entry.first != key && equals_ignore_case(entry.first, key);
  });
  if (found != properties.end()) properties[key] = properties.extract(found).mapped();
}

void copy_definition(catalog::Table& table, const catalog::Table& model, bool keep_format) {
  table.partition_keys = model.partition_keys;
  if (model.type == catalog::TableType::View) {
    table.storage.columns = model.storage.columns;
    return;
  }
  const Properties default_parameters = table.storage.serde_parameters;
  table.storage = model.storage;
  table.storage.location.clear();
  if (!keep_format) table.storage.serde_parameters = default_parameters;
}

/// Of the model's properties, LIKE takes those that say how files are laid out, unless the
/// statement asks for something else.
void copy_layout_properties(const sql::CreateTable& statement, const catalog::Table& model,
                            Properties& parameters) {
  const auto copy = [&](const char* key) {
    const auto found = model.parameters.find(key);
    if (found != model.parameters.end() && !statement.storage.properties.contains(key)) {
      parameters[key] = found->second;
    }
  };
  copy("bucketing_version");
  fix_case(parameters, kTransactional);
  const std::optional<sql::FileFormat>& format = statement.storage.file_format;
  const bool leaves_orc = format && !to_lower(format->name).starts_with("orc") &&
                          format->input_format != formats::kOrcInputFormat;
  if (statement.external || statement.temporary || catalog::is_true(parameters, "EXTERNAL") ||
      parameters.contains(kTransactional) ||
      (leaves_orc && catalog::is_fully_transactional(model))) {
    return;
  }
  copy(kTransactional);
  copy(kTransactionalKind);
}

void infer_from_file(Session& session, const sql::CreateTable::LikeFile& like,
                     catalog::StorageDescriptor& descriptor) {
  const std::string path = storage::qualify(like.path, session.settings());
  const auto file_system = storage::file_system_for(path, session.settings());
  const std::optional<storage::FileInfo> info = file_system->stat(path);
  if (!info || info->is_directory) fail("LIKE FILE needs a file, and {} is not one", path);
  const std::shared_ptr<const storage::InputFile> file = file_system->open(*info);
  const std::string format = to_lower(formats::detect_storage_format(*file).value_or("text"));
  if (!like.format.empty() && like.format != format) {
    fail("{} is not a file of format {}; it looks like {}", path, to_upper(like.format),
         to_upper(format));
  }
  descriptor.columns = formats::file_columns(file, session.settings());
  for (Field& column : descriptor.columns) {
    column.name = to_lower(column.name);
    column.comment =
        fmt::format("Inferred from {}{} file.", to_upper(format.substr(0, 1)), format.substr(1));
  }
  // As in Hive, the file gives the columns only; STORED AS gives the format.
}

void define_columns(Session& session, const sql::CreateTable& statement,
                    std::vector<Field> query_columns, catalog::Table& table) {
  const size_t offset = statement.name.offset;
  if (statement.query) {
    if (!statement.columns.empty() || !statement.partition_columns.empty()) {
      fail_at(offset,
              "CREATE TABLE ... AS takes its columns and their types from the query; "
              "PARTITIONED BY lists only names");
    }
    table.storage.columns = std::move(query_columns);
    std::vector<Field>& columns = table.storage.columns;
    for (const sql::Name& name : statement.partition_names) {
      const auto key = columns.begin() + column_index(columns, name);
      table.partition_keys.push_back(*key);
      columns.erase(key);
    }
    return;
  }
  if (!statement.partition_names.empty()) {
    fail_at(statement.partition_names[0].offset, "A partition column needs a type");
  }
  if (statement.like) {
    const catalog::TablePtr model = table_named(session, *statement.like);
    copy_definition(table, *model, !statement.storage.file_format && !statement.storage.row_format);
    copy_layout_properties(statement, *model, table.parameters);
  } else if (statement.like_file) {
    infer_from_file(session, *statement.like_file, table.storage);
  } else {
    table.storage.columns = fields_of(statement.columns);
  }
  if (!statement.partition_columns.empty()) {
    table.partition_keys = fields_of(statement.partition_columns);
  }
}

/// Settles whether the table is external, and applies the settings that make it transactional.
void choose_table_type(const sql::CreateTable& statement, const Settings& settings,
                       catalog::Table& table) {
  Properties& parameters = table.parameters;
  fix_case(parameters, kTransactional);
  fix_case(parameters, kTransactionalKind);
  if (parameters.contains(kTransactionalKind) && !parameters.contains(kTransactional)) {
    fail("The property {} needs '{}'='true' too", kTransactionalKind, kTransactional);
  }
  const bool asks_acid = statement.transactional || statement.managed;
  const bool legacy = settings.boolean(kCreateAsExternal) && !statement.external && !asks_acid &&
                      !statement.temporary && !catalog::is_true(parameters, kTransactional);
  if (statement.external || legacy || catalog::is_true(parameters, "EXTERNAL")) {
    table.type = catalog::TableType::External;
    parameters["EXTERNAL"] = "TRUE";
    if (legacy || settings.boolean(kPurgeExternal))
      parameters.emplace("external.table.purge", "true");
    if (statement.transactional) parameters[kTransactional] = "true";  // Refused later.
    return;
  }
  if (parameters.contains(kTransactional) || (statement.temporary && !asks_acid)) return;
  const bool insert_only = settings.boolean(kCreateAsInsertOnly);
  const bool full = statement.transactional || settings.boolean(kCreateAsAcid) ||
                    (statement.managed && !insert_only);
  if (full && supports_updates(table.storage)) {
    parameters[kTransactional] = "true";
  } else if (insert_only || statement.transactional) {
    parameters[kTransactional] = "true";
    parameters[kTransactionalKind] = "insert_only";
  }
}

}  // namespace

bool table_exists_already(Session& session, const sql::TableName& name, bool if_not_exists,
                          bool temporary) {
  check_object_name(name.name, name.offset);
  database_named(session, {database_of(session, name), name.offset});
  const catalog::TablePtr existing = find_table(session, name);
  // A temporary table and a lasting one may share a name.
  if (!existing || (temporary && !existing->temporary)) return false;
  if (!if_not_exists && existing->temporary == temporary) {
    fail_at(name.offset, "Table {} already exists", existing->qualified_name());
  }
  return if_not_exists;
}

catalog::Table new_table(Session& session, const sql::TableName& name, catalog::TableType type,
                         Properties properties, const std::optional<std::string>& comment) {
  catalog::Table table{.database = database_of(session, name),
                       .name = name.name,
                       .type = type,
                       .owner = session.user(),
                       .parameters = std::move(properties)};
  table.parameters.emplace("bucketing_version", "2");
  if (comment) table.parameters["comment"] = *comment;
  mark_defined(table.parameters);
  return table;
}

void apply_formats(catalog::StorageDescriptor& storage,
                   const std::optional<sql::RowFormat>& row_format,
                   const std::optional<sql::FileFormat>& file_format, const Settings& settings) {
  const auto set_serde = [&](const std::string& serde) {
    if (serde.empty()) return;
    formats::check_serde(serde, settings);
    storage.serde = serde;
  };
  if (file_format) {
    locate_errors(file_format->offset, [&] {
      (file_format->name.empty()
           ? formats::storage_format_of_classes(file_format->input_format,
                                                file_format->output_format, settings)
           : formats::storage_format(file_format->name, settings))
          .apply_to(storage);
      set_serde(file_format->serde);
    });
  }
  if (row_format) {
    locate_errors(row_format->offset, [&] { set_serde(row_format->serde); });
    for (const auto& [key, value] : row_format->properties) storage.serde_parameters[key] = value;
  }
}

void apply_buckets(catalog::StorageDescriptor& storage, const sql::Buckets& buckets) {
  if (buckets.count == 0 || buckets.count > kMaxBuckets) {
    fail("The number of buckets must be from 1 to {}", kMaxBuckets);
  }
  storage.bucket_count = static_cast<int>(buckets.count);
  if (buckets.columns.empty() && buckets.count > 0) return;
  storage.bucket_columns = column_names(storage.columns, buckets.columns);
  storage.sort_columns.clear();
  for (const sql::SortColumn& column : buckets.sorted_by) {
    column_index(storage.columns, column.name);
    storage.sort_columns.push_back({column.name.text, column.ascending});
  }
}

void apply_skew(catalog::StorageDescriptor& storage, const sql::Skew& skew) {
  storage.skew = {column_names(storage.columns, skew.columns), skew.values,
                  skew.stored_as_directories};
  for (const std::vector<std::string>& value : skew.values) {
    if (value.size() == skew.columns.size()) continue;
    fail_at(skew.columns[0].offset,
            "SKEWED BY names {} columns, but one of its values has {} parts", skew.columns.size(),
            value.size());
  }
}

void warn_of_skew_directories(Session& session, const sql::Skew& skew) {
  if (!skew.stored_as_directories) return;
  session.warn("STORED AS DIRECTORIES is only recorded: Skep gives skewed values no folders");
}

void warn_of_retention(Session& session, const Properties& properties) {
  if (!properties.contains("partition.retention.period")) return;
  session.warn("partition.retention.period is only recorded: use ALTER TABLE ... DROP PARTITION");
}

std::vector<Field> fields_of(std::span<const sql::ColumnDefinition> columns) {
  std::vector<Field> fields;
  std::unordered_set<std::string_view> seen;
  for (const sql::ColumnDefinition& column : columns) {
    if (!seen.insert(column.name.text).second) {
      fail_at(column.name.offset, "Duplicate column name {}", column.name.text);
    }
    fields.push_back({column.name.text, column.type, column.comment});
  }
  return fields;
}

void settle_columns(catalog::Table& table, const Settings& settings) {
  if (auto columns = formats::serde_columns(table.storage, table.parameters, settings)) {
    table.storage.columns = *std::move(columns);
  }
  if (table.storage.columns.empty()) {
    fail("{} needs at least one column that is not a partition column", table.qualified_name());
  }
  std::unordered_set<std::string> seen;
  for (const Field& column : all_columns(table)) {
    if (!seen.insert(column.name).second) {
      fail("Duplicate column name {}{}", column.name,
           find_column(table.partition_keys, column.name) ? ": it is a partition column" : "");
    }
  }
  for (const Field& key : table.partition_keys) {
    if (!key.type.is_nested()) continue;
    fail("Partition column {} must be of a primitive type, not {}", key.name, key.type);
  }
}

void settle_transactional(catalog::Table& table, const Settings& settings) {
  Properties& parameters = table.parameters;
  fix_case(parameters, kTransactional);
  fix_case(parameters, kTransactionalKind);
  const std::string flag = to_lower(property_or(parameters, kTransactional, "false"));
  if (flag != "true") {
    if (flag != "false") fail("The property {} is 'true' or 'false'", kTransactional);
    parameters.erase(kTransactional);
    const bool strict =
        settings.boolean(kStrictManaged) || settings.boolean(kMetastoreStrictManaged);
    if (strict && table.type == catalog::TableType::Managed && !table.temporary) {
      fail("Under {}, {} must be external or transactional", kStrictManaged.name,
           table.qualified_name());
    }
    return;
  }
  const std::string kind = to_lower(property_or(parameters, kTransactionalKind, "default"));
  if (kind != "default" && kind != "insert_only") {
    fail("The property {} is 'default' or 'insert_only'", kTransactionalKind);
  }
  if (table.type == catalog::TableType::External) {
    fail("{} cannot be both external and transactional", table.qualified_name());
  }
  if (kind == "default" && !supports_updates(table.storage)) {
    fail("A transactional table is STORED AS ORC, with no SORTED BY, unless '{}'='insert_only'",
         kTransactionalKind);
  }
  parameters[kTransactional] = flag;
  parameters[kTransactionalKind] = kind;
}

void check_table(catalog::Table& table, const Settings& settings) {
  settle_columns(table, settings);
  settle_transactional(table, settings);
}

catalog::Table define_table(Session& session, const sql::CreateTable& statement,
                            std::vector<Field> query_columns) {
  const Settings& settings = session.settings();
  if (statement.query && statement.external && !settings.boolean(kExternalCtas)) {
    fail("CREATE EXTERNAL TABLE ... AS is turned off by {}", kExternalCtas.name);
  }
  const sql::StorageClauses& clauses = statement.storage;
  catalog::Table table = new_table(session, statement.name, catalog::TableType::Managed,
                                   clauses.properties, statement.comment);
  table.temporary = statement.temporary;
  for (const std::string_view entry : split(settings.text(kDefaultParameters), ',')) {
    const size_t equals = entry.find('=');
    if (equals == std::string_view::npos) continue;
    table.parameters.emplace(entry.substr(0, equals), entry.substr(equals + 1));
  }
  formats::default_storage_format(statement.external, settings).apply_to(table.storage);
  table.storage.serde_parameters["serialization.format"] = "1";

  return locate_errors(statement.name.offset, [&] {
    define_columns(session, statement, std::move(query_columns), table);
    apply_formats(table.storage, clauses.row_format, clauses.file_format, settings);
    if (clauses.location) table.storage.location = storage::qualify(*clauses.location, settings);
    settle_columns(table, settings);
    if (statement.query) table.storage = formats::effective_storage(table, table.storage);
    if (statement.buckets) apply_buckets(table.storage, *statement.buckets);
    if (statement.skew) {
      apply_skew(table.storage, *statement.skew);
      warn_of_skew_directories(session, *statement.skew);
    }
    warn_of_retention(session, clauses.properties);
    choose_table_type(statement, settings, table);
    settle_transactional(table, settings);
    ddl::add_constraints(session, table, statement.constraints);
    return std::move(table);
  });
}

}  // namespace skep::driver
