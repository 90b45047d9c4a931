// The changes that a table and a partition have in common: columns, formats and layout.

#include "common/error.h"
#include "driver/ddl/alter.h"
#include "driver/ddl/objects.h"
#include "driver/ddl/table_definition.h"
#include "formats/storage_formats.h"
#include "storage/path.h"

namespace skep::driver::ddl {
namespace {

namespace alter = sql::alter;

const Setting kSchemaEvolution{
    "hive.exec.schema.evolution", SettingType::Boolean, "true",
    "Refuse changes that would make an ORC table's old files unreadable, such as moving a column."};
const Setting kRefuseNarrowing{"hive.metastore.disallow.incompatible.col.type.changes",
                               SettingType::Boolean, "true",
                               "Refuse to give a column a type that cannot hold its old values."};

bool evolves(const StorageEdit& target) {
  return catalog::is_transactional(target.table) || target.settings.boolean(kSchemaEvolution);
}

void refuse_for_orc(const StorageEdit& target, std::string_view change) {
  if (target.storage.serde != formats::kOrcSerDe || !evolves(target)) return;
  fail("{} would leave the ORC files of {} unreadable{}", change, target.table.qualified_name(),
       catalog::is_transactional(target.table)
           ? ""
           : "; SET hive.exec.schema.evolution=false to do it all the same");
}

void check_columns_are_declared(const StorageEdit& target) {
  if (target.storage.serde != formats::kAvroSerDe) return;
  for (const char* key : {"avro.schema.literal", "avro.schema.url"}) {
    if (!target.table.parameters.contains(key)) continue;
    fail("The columns of {} come from its property {}; change or unset that",
         target.table.qualified_name(), key);
  }
}

void check_name_is_free(const StorageEdit& target, const sql::Name& name) {
  if (find_column(target.storage.columns, name.text) ||
      find_column(target.table.partition_keys, name.text)) {
    fail_at(name.offset, "Duplicate column name {}", name.text);
  }
}

void check_can_drop_columns(const StorageEdit& target, bool cascade) {
  refuse_for_orc(target, "Dropping a column");
  if (target.storage.serde == formats::kParquetSerDe && target.table.is_partitioned() && !cascade &&
      evolves(target)) {
    fail("Dropping a column of a partitioned Parquet table needs CASCADE");
  }
}

void check_skewed(const StorageEdit& target) {
  if (target.storage.skew.columns.empty()) fail("{} is not skewed", target.table.qualified_name());
}

bool can_hold(const Type& from, const Type& to) {
  constexpr TypeKind kWidening[] = {TypeKind::TinyInt, TypeKind::SmallInt, TypeKind::Int,
                                    TypeKind::BigInt,  TypeKind::Decimal,  TypeKind::Float,
                                    TypeKind::Double};
  if (from.kind() == to.kind() || from.is(TypeKind::Void)) return true;
  if (to.is_text()) return from.is_text() || from.is_numeric() || from.is_datetime();
  return from.is_numeric() && to.is_numeric() &&
         std::ranges::find(kWidening, from.kind()) < std::ranges::find(kWidening, to.kind());
}

}  // namespace

void check_column_changes(const Settings& settings, const catalog::StorageDescriptor& before,
                          const catalog::StorageDescriptor& after) {
  for (const std::string& name : after.bucket_columns) {
    if (!find_column(after.columns, name))
      fail("The table is bucketed by {}, so that must stay", name);
  }
  for (const catalog::SortColumn& column : after.sort_columns) {
    if (find_column(after.columns, column.name)) continue;
    fail("The table is sorted by {}, so that must stay", column.name);
  }
  if (!settings.boolean(kRefuseNarrowing)) return;
  for (size_t i = 0; i < std::min(before.columns.size(), after.columns.size()); ++i) {
    if (can_hold(before.columns[i].type, after.columns[i].type)) continue;
    fail("Column {} would be {} where the files hold {}; SET {}=false to allow it",
         after.columns[i].name, after.columns[i].type, before.columns[i].type,
         kRefuseNarrowing.name);
  }
}

void edit(const StorageEdit& target, const alter::AddColumns& action) {
  check_columns_are_declared(target);
  std::vector<Field>& columns = target.storage.columns;
  if (action.replace) {
    if (action.columns.size() < columns.size()) check_can_drop_columns(target, action.cascade);
    columns.clear();
  }
  for (const sql::ColumnDefinition& column : action.columns)
    check_name_is_free(target, column.name);
  std::ranges::move(fields_of(action.columns), std::back_inserter(columns));
}

void edit(const StorageEdit& target, const alter::ChangeColumn& action) {
  check_columns_are_declared(target);
  catalog::StorageDescriptor& storage = target.storage;
  const std::string& old_name = action.old_name.text;
  const std::string& name = action.column.name.text;
  if (find_column(target.table.partition_keys, old_name)) {
    fail_at(action.old_name.offset,
            "{} is a partition column; change its type with PARTITION COLUMN (name type)",
            old_name);
  }
  auto position = storage.columns.begin() + column_index(storage.columns, action.old_name);
  if (std::ranges::count(storage.skew.columns, old_name) > 0) {
    fail_at(action.old_name.offset, "The table is skewed by {}; make it NOT SKEWED first",
            old_name);
  }
  const Field changed{name, action.column.type,
                      action.has_comment ? action.column.comment : position->comment};
  position = storage.columns.erase(position);
  check_name_is_free(target, action.column.name);
  if (action.first || !action.after.empty()) {
    refuse_for_orc(target, "Moving a column");
    position = storage.columns.begin() +
               (action.first ? 0 : column_index(storage.columns, action.after) + 1);
  }
  storage.columns.insert(position, changed);
  std::ranges::replace(storage.bucket_columns, old_name, name);
  for (catalog::SortColumn& column : storage.sort_columns) {
    if (column.name == old_name) column.name = name;
  }
}

void edit(const StorageEdit& target, const alter::DropColumn& action) {
  check_columns_are_declared(target);
  std::vector<Field>& columns = target.storage.columns;
  if (action.if_exists && !find_column(columns, action.name.text)) return;
  const size_t index = column_index(columns, action.name);
  check_can_drop_columns(target, action.cascade);
  const bool read_by_name = target.storage.serde == formats::kParquetSerDe ||
                            target.storage.serde == formats::kAvroSerDe ||
                            target.storage.serde.ends_with("JsonSerDe");
  if (!read_by_name && index + 1 < columns.size()) {
    fail_at(action.name.offset,
            "The files of {} are read by position, so only its last column can go",
            target.table.qualified_name());
  }
  columns.erase(columns.begin() + index);
}

void edit(const StorageEdit& target, const alter::UpdateColumns&) {
  auto columns = formats::serde_columns(target.storage, target.table.parameters, target.settings);
  if (columns) {
    target.storage.columns = *std::move(columns);
  } else if (target.storage.serde != formats::kAvroSerDe) {
    fail("The columns of {} are the declared ones, not its SerDe's, so there is nothing to update",
         target.table.qualified_name());
  }
}

void edit(const StorageEdit& target, const alter::SetLocation& action) {
  const storage::Uri uri = storage::parse_uri(action.location);
  if (!uri.path.starts_with('/') && uri.authority.empty()) {
    fail("SET LOCATION needs an absolute path or a URI, not {:?}", action.location);
  }
  target.storage.location = storage::qualify(action.location, target.settings);
}

void edit(const StorageEdit& target, const alter::SetFileFormat& action) {
  catalog::StorageDescriptor changed = target.storage;
  apply_formats(changed, std::nullopt, action.format, target.settings);
  if (changed.input_format != target.storage.input_format &&
      target.storage.input_format == formats::kOrcInputFormat) {
    refuse_for_orc(target, "Changing the format");
  }
  target.storage = std::move(changed);
}

void edit(const StorageEdit& target, const alter::SetSerde& action) {
  if (!action.serde.empty() && action.serde != target.storage.serde) {
    refuse_for_orc(target, "Changing the SerDe");
    formats::check_serde(action.serde, target.settings);
    target.storage.serde = action.serde;
  }
  for (const auto& [key, value] : action.properties) target.storage.serde_parameters[key] = value;
}

void edit(const StorageEdit& target, const alter::UnsetSerdeProperties& action) {
  for (const std::string& key : action.keys) target.storage.serde_parameters.erase(key);
}

void edit(const StorageEdit& target, const alter::SetBuckets& action) {
  if (action.buckets.count >= 0 && action.buckets.columns.empty() &&
      target.storage.bucket_columns.empty()) {
    fail("{} is not bucketed; write CLUSTERED BY (columns) first", target.table.qualified_name());
  }
  apply_buckets(target.storage, action.buckets);
}

void edit(const StorageEdit& target, const alter::NotSorted&) {
  target.storage.sort_columns.clear();
}

void edit(const StorageEdit& target, const alter::SetSkew& action) {
  apply_skew(target.storage, action.skew);
}

void edit(const StorageEdit& target, const alter::NotStoredAsDirectories&) {
  check_skewed(target);
  target.storage.skew.stored_as_directories = false;
}

/// A scan reads every folder below the location, so the map of values to folders adds nothing.
void edit(const StorageEdit& target, const alter::SetSkewedLocations& action) {
  check_skewed(target);
  for (const std::string& location : action.locations) {
    if (storage::is_within(storage::qualify(location, target.settings), target.storage.location)) {
      continue;
    }
    unsupported("A skewed location outside of {} is not supported", target.storage.location);
  }
}

void edit(const StorageEdit&, const alter::Touch&) {}

}  // namespace skep::driver::ddl
