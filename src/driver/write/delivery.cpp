#include "driver/write/delivery.h"

#include "catalog/foreign_tables.h"
#include "common/error.h"
#include "driver/access/guard.h"
#include "driver/acid/statements.h"
#include "driver/ddl/objects.h"
#include "driver/ddl/partition_spec.h"
#include "formats/effective_storage.h"
#include "formats/storage_formats.h"
#include "storage/files.h"
#include "storage/layout.h"
#include "storage/path.h"
#include "types/text.h"
#include "warehouse/operations.h"

namespace skep::driver::write {
namespace {

using catalog::StorageDescriptor;

const Setting kGatherStatistics{
    "hive.stats.autogather", SettingType::Boolean, "true",
    "Record the count of rows that INSERT leaves in a table or partition."};

constexpr const char* kAccurate = "COLUMN_STATS_ACCURATE";

constexpr std::string_view kAcidVersion = "2";

/// What a folder holds.
struct Totals {
  uint64_t files = 0;
  uint64_t bytes = 0;
  std::optional<uint64_t> rows = 0;
  bool plain_text = true;  // Each row is its data and one byte more.
};

/// The name in `folder` of the file, or of the folder that holds it.
std::string entry_of(const storage::FileInfo& file, const std::string& folder) {
  return std::string(split(storage::rebase(file.path, folder, "/"), '/')[1]);
}

void count_rows(const NewFile& file, Totals& totals) {
  if (!totals.rows || !file.rows) {
    totals.rows.reset();
  } else if (file.folder && file.folder->kind == storage::AcidFolder::Kind::DeleteDelta) {
    *totals.rows -= std::min(*totals.rows, *file.rows);
  } else {
    *totals.rows += *file.rows;
  }
}

bool replaces(Arrival arrival) {
  return arrival == Arrival::Overwrite || arrival == Arrival::Rewrite;
}

bool same_format(const StorageDescriptor& a, const StorageDescriptor& b) {
  return a.input_format == b.input_format && a.serde == b.serde &&
         (a.serde_parameters == b.serde_parameters || a.input_format == formats::kOrcInputFormat);
}

bool same_buckets(const StorageDescriptor& a, const StorageDescriptor& b) {
  return a.bucket_count == b.bucket_count && a.bucket_columns == b.bucket_columns;
}

std::optional<uint64_t> count_in(const Properties& parameters, std::string_view key) {
  int64_t count = 0;
  if (!parse_integer(property_or(parameters, key), count) || count < 0) return {};
  return count;
}

/// The recorded count of rows is believed only if the recorded files are still the folder's.
Totals existing_totals(const std::vector<storage::FileInfo>& files, const Properties& parameters) {
  Totals totals{.files = files.size()};
  for (const storage::FileInfo& file : files) totals.bytes += file.size;
  if (totals.bytes == 0) return totals;
  const bool current = parameters.contains(kAccurate) &&
                       count_in(parameters, "numFiles") == totals.files &&
                       count_in(parameters, "totalSize") == totals.bytes;
  totals.rows = current ? count_in(parameters, "numRows") : std::nullopt;
  totals.plain_text =
      totals.rows && count_in(parameters, "rawDataSize") == totals.bytes - *totals.rows;
  return totals;
}

void record_totals(const Totals& totals, Properties& parameters) {
  mark_defined(parameters);
  parameters["numFiles"] = std::to_string(totals.files);
  parameters["totalSize"] = std::to_string(totals.bytes);
  for (const char* key : {"numRows", "rawDataSize", kAccurate}) parameters.erase(key);
  if (!totals.rows) return;
  parameters["numRows"] = std::to_string(*totals.rows);
  parameters[kAccurate] = R"({"BASIC_STATS":"true"})";
  if (totals.plain_text) parameters["rawDataSize"] = std::to_string(totals.bytes - *totals.rows);
}

/// The descriptor of an existing partition once files written as `written` are in it. As in Hive,
/// it keeps its columns.
StorageDescriptor merged_storage(const catalog::Table& table, const catalog::Partition& partition,
                                 StorageDescriptor written, bool keeps_data) {
  written.location = partition.storage.location;
  written.columns = partition.storage.columns;
  if (!keeps_data) return written;
  if (!same_format(formats::effective_storage(table, written),
                   formats::effective_storage(table, partition.storage))) {
    fail(
        "Partition {} has another format than {} has now; name it in the PARTITION clause, or "
        "overwrite it",
        catalog::partition_name(table, partition.values), table.qualified_name());
  }
  if (!same_buckets(written, partition.storage)) {
    written.bucket_count = -1;
    written.bucket_columns.clear();
    written.sort_columns.clear();
  }
  return written;
}

}  // namespace

const Setting kDefaultPartitionName{"hive.exec.default.partition.name", SettingType::Text,
                                    catalog::kDefaultPartition,
                                    "The dynamic partition of rows whose key is NULL or empty."};

catalog::PartitionPtr Delivery::existing_partition(const catalog::Table& table,
                                                   const catalog::PartitionValues& values) {
  if (table.id == 0 || values.empty() || values.size() < table.partition_keys.size())
    return nullptr;
  catalog::PartitionPtr partition = session_.catalog().find_partition(table, values);
  if (partition) catalog::require_unarchived(table, *partition);
  return partition;
}

StorageDescriptor Delivery::storage_for(const catalog::Table& table,
                                        const catalog::PartitionValues& leading, Arrival arrival) {
  const catalog::PartitionPtr partition = existing_partition(table, leading);
  if (!partition) return table.storage;
  if (arrival == Arrival::Rewrite) return partition->storage;
  const std::string& location = partition->storage.location;
  StorageDescriptor storage = table.storage;
  StorageDescriptor older = formats::effective_storage(table, partition->storage);
  if (!replaces(arrival) && !same_format(storage, older) &&
      !storage::list_data_files(*session_.warehouse().file_system(location), location).empty()) {
    storage = std::move(older);
    storage.columns = table.storage.columns;
  }
  // Files are staged in the table's folder, which outlasts any of its partitions.
  storage.location =
      storage::is_within(location, table.storage.location) ? table.storage.location : location;
  return storage;
}

void Delivery::add(const catalog::TablePtr& table, const catalog::PartitionValues& values,
                   Arrival arrival, const StorageDescriptor& storage, std::vector<NewFile> files) {
  const auto [entry, added] =
      slots_.try_emplace({table->qualified_name(), values}, table, values, arrival, storage);
  Slot& slot = entry->second;
  if (!added && !slot.files.empty() && !files.empty() && !same_format(slot.storage, storage)) {
    fail("The statement would write files of two formats into partition {} of {}",
         catalog::partition_name(*table, values), table->qualified_name());
  }
  if (replaces(arrival)) slot.arrival = arrival;
  if (slot.files.empty()) slot.storage = storage;
  std::ranges::move(files, std::back_inserter(slot.files));
}

acid::WriteIds& Delivery::write_ids() {
  if (!write_ids_) write_ids_.emplace(session_);
  return *write_ids_;
}

void Delivery::add_folder(const catalog::Table& table, const catalog::PartitionValues& values,
                          const storage::AcidFolder& folder) {
  slots_.at({table.qualified_name(), values}).folders.push_back(folder);
}

void Delivery::supersede(const catalog::Table& table, const catalog::PartitionValues& values,
                         std::set<std::string> names) {
  slots_.at({table.qualified_name(), values}).superseded = std::move(names);
}

void Delivery::distrust_buckets(const catalog::Table& table,
                                const catalog::PartitionValues& values) {
  slots_.at({table.qualified_name(), values}).buckets_unverified = true;
}

/// Lists each folder of the slot once. The first write of an overwrite makes a base.
void Delivery::Slot::settle_folders() {
  std::vector<storage::AcidFolder*> all;
  all.reserve(folders.size() + files.size());
  for (storage::AcidFolder& folder : folders) all.push_back(&folder);
  for (NewFile& file : files) {
    if (!file.folder) internal_error("{} is bound for no delta", file.path);
    all.push_back(&*file.folder);
  }
  if (replaces(arrival) && !all.empty()) {
    const int64_t first = std::ranges::min(all, {}, &storage::AcidFolder::last)->last;
    for (storage::AcidFolder* folder : all) {
      if (folder->last == first) folder->kind = storage::AcidFolder::Kind::Base;
    }
  }
  std::map<std::string, storage::AcidFolder> distinct;
  for (const storage::AcidFolder* folder : all) distinct.try_emplace(folder->name(), *folder);
  folders.clear();
  for (const auto& [name, folder] : distinct) folders.push_back(folder);
}

std::string Delivery::stage_version_file(const std::string& table_location) {
  std::string& staging = staging_[table_location];
  if (staging.empty()) staging = transaction_.staging_folder(table_location);
  std::string path = storage::join(staging, std::to_string(version_files_++));
  storage::write_file(*session_.warehouse().file_system(path), path, kAcidVersion);
  return path;
}

void Delivery::commit() {
  std::vector<std::string> paths;
  for (auto& [key, slot] : slots_) {
    if (catalog::is_transactional(*slot.table)) slot.settle_folders();
    paths.push_back(slot.table->storage.location);
    for (const NewFile& file : slot.files) {
      if (!file.rows) paths.push_back(file.path);  // It may come from another table's folder.
    }
  }
  transaction_.begin_commit(paths);
  for (const auto& [key, slot] : slots_) deliver(slot);
  if (write_ids_) write_ids_->transaction().prepare();
  transaction_.commit();
  write_ids_.reset();

  for (const auto& [key, slot] : slots_) {
    if (!slot.folders.empty() && slot.superseded.empty() && !replaces(slot.arrival)) {
      acid::compact_if_due(session_, *slot.table, slot.values);
    }
  }
}

void Delivery::deliver(const Slot& slot) {
  const catalog::TablePtr table =
      slot.table->id == 0 ? slot.table
                          : session_.catalog().table(slot.table->database, slot.table->name);
  session_.guard().writes(*table, slot.values);
  const catalog::PartitionPtr existing = existing_partition(*table, slot.values);
  std::optional<catalog::Partition> partition;
  if (table->is_partitioned()) {
    if (!existing) {
      catalog::PartitionValues named = slot.values;
      std::erase(named, catalog::kDefaultPartition);
      std::erase(named, session_.settings().text(kDefaultPartitionName));
      check_new_partition(session_.settings(), named);
    }
    partition = existing ? *existing : warehouse::new_partition(*table, slot.values);
  }
  const std::string folder = (partition ? partition->storage : table->storage).location;
  const auto file_system = session_.warehouse().file_system(folder);

  const bool compacts = !slot.superseded.empty();
  Totals totals;
  TakenNames taken;
  if (replaces(slot.arrival)) {
    warehouse::discard_data(transaction_, *table, partition ? &*partition : nullptr);
  } else {
    const std::vector<storage::FileInfo> files = storage::list_data_files(*file_system, folder);
    for (const storage::FileInfo& file : files) {
      taken.try_emplace(entry_of(file, folder));
    }
    totals = existing_totals(files, partition ? partition->parameters : table->parameters);
    for (const storage::FileInfo& file : files) {
      if (!slot.superseded.contains(entry_of(file, folder))) continue;
      --totals.files;
      totals.bytes -= file.size;
    }
    if (compacts) {
      warehouse::discard_superseded(transaction_, *table, existing.get(), slot.superseded);
    } else if (partition && !existing && !slot.folders.empty()) {
      write_ids().check_unused(*table, folder, slot.folders.front().last);
    }
    if (slot.arrival == Arrival::Insert && !files.empty() &&
        catalog::is_true(table->parameters, "immutable")) {
      fail("{} is immutable, and {} has data already; use INSERT OVERWRITE",
           table->qualified_name(), folder);
    }
  }
  if (existing && (!slot.files.empty() || slot.arrival == Arrival::Overwrite)) {
    partition->storage = merged_storage(*table, *existing, slot.storage, totals.bytes > 0);
  }

  transaction_.make_folder(folder);
  std::map<std::string, TakenNames> taken_in;
  for (const storage::AcidFolder& part : slot.folders) {
    const std::string path = storage::join(folder, part.name());
    transaction_.make_folder(path);
    if (!catalog::is_fully_transactional(*table)) continue;
    move_into(
        transaction_,
        {stage_version_file(table->storage.location), "_orc_acid_version", kAcidVersion.size()},
        path, taken_in[path]);
  }
  for (const NewFile& file : slot.files) {
    const std::string path = file.folder ? storage::join(folder, file.folder->name()) : folder;
    move_into(transaction_, file, path, file.folder ? taken_in[path] : taken);
    ++totals.files;
    totals.bytes += file.bytes;
    if (!compacts) count_rows(file, totals);
    totals.plain_text &= slot.storage.input_format == formats::kTextInputFormat &&
                         file.name.find('.') == std::string::npos;
  }
  if (!session_.settings().boolean(kGatherStatistics)) totals.rows.reset();
  const auto record = [totals, unverified = slot.buckets_unverified](Properties& parameters) {
    record_totals(totals, parameters);
    if (unverified) parameters[catalog::kBucketsUnverified] = "true";
  };
  if (partition) record(partition->parameters);

  transaction_.update([table, partition = std::move(partition), is_new = !existing, record,
                       compacts](catalog::Catalog& catalog) {
    // An earlier change of the transaction may have made or altered it.
    const catalog::TablePtr stored =
        table->id != 0 && partition ? table : catalog.table(table->database, table->name);
    if (!partition) {
      catalog::Table changed = *stored;
      record(changed.parameters);
      catalog.alter_table(changed);
    } else if (is_new) {
      catalog.add_partitions(*stored, {&*partition, 1});
    } else {
      catalog.alter_partition(*stored, partition->values, *partition);
    }
    if (compacts) return;
    catalog.set_column_statistics(*stored,
                                  partition ? partition->values : catalog::PartitionValues(), {});
  });
}

void move_into(warehouse::Transaction& transaction, const NewFile& file, const std::string& folder,
               TakenNames& taken) {
  std::string name = file.name;
  while (!taken.try_emplace(name).second) name = storage::copy_name(file.name, ++taken[file.name]);
  std::string source = file.path;
  if (!(storage::is_local(source) && storage::is_local(folder)) &&
      !storage::same_volume(source, folder)) {
    // A dynamic partition turned out to lie on another file system than its table.
    const warehouse::Warehouse& warehouse = transaction.warehouse();
    source = storage::join(transaction.staging_folder(folder), name);
    storage::copy(*warehouse.file_system(file.path), {.path = file.path, .size = file.bytes},
                  *warehouse.file_system(folder), source, [&] { warehouse.check_cancelled(); });
  }
  transaction.move(source, storage::join(folder, name));
}

void check_writable(const catalog::Table& table, std::string_view verb) {
  catalog::require_native(table);
  if (kind_of(table) != sql::ObjectKind::Table) {
    fail("{} needs a table, but {} is a {}view", verb, table.qualified_name(),
         kind_of(table) == sql::ObjectKind::View ? "" : "materialized ");
  }
}

warehouse::Lock target_lock(Session& session, warehouse::LockMode mode, const sql::TableName& name,
                            const sql::PartitionSpec& spec) {
  warehouse::Lock lock{mode, database_of(session, name), name.name};
  if (spec.empty()) return lock;
  if (const catalog::TablePtr table = find_table(session, name)) {
    lock.partition = catalog::partition_name(*table, leading_values(session, *table, spec));
  }
  return lock;
}

void check_covers(const warehouse::Lock& lock, const catalog::Table& table,
                  const catalog::PartitionValues& leading) {
  if (lock.partition.empty() || lock.partition == catalog::partition_name(table, leading)) return;
  fail("{} got other partition columns while the statement waited for it; run it again",
       table.qualified_name());
}

catalog::PartitionValues leading_values(Session& session, const catalog::Table& table,
                                        const sql::PartitionSpec& spec) {
  catalog::PartitionValues values;
  for (const Field& key : table.partition_keys) {
    const auto item =
        std::ranges::find(spec, key.name, [](auto& each) { return each.column.text; });
    if (item == spec.end() || !item->value) break;
    locate_errors(item->column.offset, [&] {
      if (item->value->empty()) fail("Partition column {} cannot be empty", key.name);
      values.push_back(session.analyzer().normalize_partition_value(key, *item->value));
    });
  }
  return values;
}

catalog::PartitionValues only_leading_values(Session& session, const catalog::Table& table,
                                             const sql::PartitionSpec& spec) {
  is_full_spec(table, spec);  // Checks the names.
  catalog::PartitionValues values = leading_values(session, table, spec);
  if (std::ranges::count_if(spec, [](auto& item) { return item.value.has_value(); }) !=
      std::ssize(values)) {
    fail_at(spec[0].column.offset,
            "The PARTITION clause must give one value each to the first partition columns of {}",
            table.qualified_name());
  }
  return values;
}

}  // namespace skep::driver::write
