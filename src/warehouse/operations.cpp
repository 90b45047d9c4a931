#include "warehouse/operations.h"

#include <algorithm>
#include <set>

#include "catalog/session_catalog.h"
#include "common/error.h"
#include "storage/har.h"
#include "storage/layout.h"
#include "storage/path.h"

namespace skep::warehouse {
namespace {

using catalog::Catalog;
using catalog::LocationUse;
using catalog::Partition;
using catalog::PartitionPtr;
using catalog::Table;
using catalog::TablePtr;
using UsePredicate = std::function<bool(const LocationUse&)>;

bool belongs_to(const LocationUse& use, const Table& table) {
  return use.database == table.database && use.table == table.name &&
         use.temporary == table.temporary;
}

/// Looks a table up without the lock that a Snapshot would take for it.
TablePtr table_of(Warehouse& warehouse, const LocationUse& use) {
  Catalog& source = use.temporary ? warehouse.catalog() : warehouse.session_catalog().shared();
  return source.find_table(use.database, use.table);
}

bool skips_trash(const Table& table, bool purge) {
  return purge || table.temporary || catalog::is_true(table.parameters, "skip.trash") ||
         catalog::is_true(table.parameters, "auto.purge");
}

/// The folder that holds the partition's files, or its archive.
std::string folder_of(const Partition& partition) {
  return std::string(
      property_or(partition.parameters, catalog::kOriginalLocation, partition.storage.location));
}

/// Takes a table's files to the trash, and steps around everyone else's.
class Discarder {
 public:
  /// `going` tells the tables and partitions whose files may be taken.
  Discarder(Transaction& transaction, const Table& table, bool purge, UsePredicate going)
      : transaction_(transaction),
        warehouse_(transaction.warehouse()),
        owner_(table.qualified_name()),
        purge_(skips_trash(table, purge)),
        going_(std::move(going)) {}

  /// Leaves all of it if another table reads it too.
  void folder(const std::string& path) {
    const auto file = warehouse_.file_system(path)->stat(path);
    const std::string place = storage::canonical(path);
    if (!file || is_read_by_others(place) || place == storage::canonical(warehouse_.home())) return;
    take(*file, place, places_to_keep(place));
  }

  /// Leaves hidden files, which are not data, and any that `only` does not name.
  void contents(const std::string& path, const std::set<std::string>* only = nullptr) {
    const std::string place = storage::canonical(path);
    if (place == storage::canonical(warehouse_.home())) {
      fail("Cannot replace the files of {}: its location is SKEP_HOME itself", owner_);
    }
    const std::set<std::string> kept = places_to_keep(place);
    for (const storage::FileInfo& entry : warehouse_.file_system(path)->list(path)) {
      const std::string_view name = storage::file_name(entry.path);
      if (only && !only->contains(std::string(name))) continue;
      // Hadoop would check a new file of the same name against the old checksum.
      if (!storage::is_hidden(name) || (name.starts_with('.') && name.ends_with(".crc"))) {
        take_entry(entry, place, kept);
      }
    }
  }

 private:
  bool is_read_by_others(const std::string& place) {
    return std::ranges::any_of(tables_at(warehouse_, place), [&](const LocationUse& use) {
      if (going_(use)) return false;
      if (use.location == place || !use.partition.empty()) return true;
      const TablePtr other = table_of(warehouse_, use);
      return other && !other->is_partitioned();
    });
  }

  std::set<std::string> places_to_keep(const std::string& place) {
    std::set<std::string> kept{storage::canonical(warehouse_.home()),
                               storage::canonical(warehouse_.root())};
    for (const LocationUse& use : warehouse_.catalog().location_uses(place, true)) {
      if (!going_(use)) kept.insert(use.location);
    }
    return kept;
  }

  void take(const storage::FileInfo& file, const std::string& place,
            const std::set<std::string>& kept) {
    const auto below = kept.lower_bound(storage::join(place, ""));
    if (!kept.contains(place) && (below == kept.end() || !storage::is_within(*below, place))) {
      return transaction_.discard(file.path, owner_, purge_);
    }
    for (const storage::FileInfo& entry : warehouse_.file_system(file.path)->list(file.path)) {
      // The staging folders and the trash in here may be those of the tables that stay.
      if (!storage::file_name(entry.path).starts_with(".skep-")) take_entry(entry, place, kept);
    }
  }

  void take_entry(const storage::FileInfo& entry, const std::string& folder,
                  const std::set<std::string>& kept) {
    const std::string place = storage::join(folder, storage::file_name(entry.path));
    if (!kept.contains(place)) take(entry, place, kept);
  }

  Transaction& transaction_;
  Warehouse& warehouse_;
  std::string owner_;
  bool purge_;
  UsePredicate going_;
};

void discard_contents(Transaction& transaction, const Table& table, const Partition* partition,
                      const std::set<std::string>* superseded) {
  const std::string name = partition ? catalog::partition_name(table, partition->values) : "";
  Discarder(transaction, table, superseded != nullptr, [&](const LocationUse& use) {
    return belongs_to(use, table) && use.partition == name;
  }).contents((partition ? partition->storage : table.storage).location, superseded);
}

void drop_table(Transaction& transaction, const TablePtr& table, bool purge,
                const UsePredicate& going) {
  std::vector<PartitionPtr> partitions = transaction.warehouse().catalog().partitions(*table);
  if (catalog::owns_files(*table)) {
    Discarder discarder(transaction, *table, purge, going);
    discarder.folder(table->storage.location);
    for (const PartitionPtr& partition : partitions) {
      const std::string folder = folder_of(*partition);
      if (!storage::is_within(folder, table->storage.location)) discarder.folder(folder);
    }
  }
  if (!skips_trash(*table, purge) && table->type != catalog::TableType::View) {
    transaction.remember_dropped(table, std::move(partitions));
  }
  transaction.update([table](Catalog& catalog) { catalog.drop_table(*table); });
}

void stamp(Properties& parameters) {
  parameters.try_emplace("transient_lastDdlTime", fmt::to_string(catalog::current_time()));
}

void remove_empty_parents(Transaction& transaction, const Table& table, std::string folder) {
  const std::string& top = table.storage.location;
  while (folder = storage::parent(folder), folder != top && storage::is_within(folder, top)) {
    transaction.remove_if_empty(folder);
  }
}

/// Moves a folder, which need not exist, to a place that holds no data.
void move_folder(Transaction& transaction, const Table& table, const std::string& from,
                 const std::string& to, const UsePredicate& moving) {
  Warehouse& warehouse = transaction.warehouse();
  const std::string place = storage::canonical(from);
  if (place == storage::canonical(to)) return;
  for (const LocationUse& use : warehouse.catalog().location_uses(place, true)) {
    if (moving(use)) continue;
    fail("Cannot move {}: {} is also the location of {}{}{} {}", from, use.location, use.database,
         use.table.empty() ? "" : ".", use.table, use.partition);
  }
  if (storage::parse_uri(from).scheme != storage::parse_uri(to).scheme ||
      storage::parse_uri(from).authority != storage::parse_uri(to).authority) {
    fail("Cannot move {} to {}, which is on another file system", from, to);
  }
  const auto file_system = warehouse.file_system(to);
  if (const auto present = file_system->stat(to)) {
    if (!present->is_directory || !file_system->list(to).empty()) {
      fail("Cannot move {} to {}: it exists already and is not empty", from, to);
    }
    transaction.discard(to, table.qualified_name(), true);
  }
  if (file_system->stat(from)) {
    transaction.move(from, to);
  } else {
    transaction.make_folder(to);
  }
}

void move_partition(Transaction& transaction, const Table& table, const Partition& partition,
                    const std::string& to) {
  catalog::require_unarchived(table, partition);
  const std::string name = catalog::partition_name(table, partition.values);
  move_folder(transaction, table, partition.storage.location, to, [&](const LocationUse& use) {
    return belongs_to(use, table) && use.partition == name;
  });
  remove_empty_parents(transaction, table, partition.storage.location);
}

void require_no_partition(Transaction& transaction, const Table& table,
                          const catalog::PartitionValues& values) {
  if (transaction.warehouse().catalog().find_partition(table, values)) {
    fail("Partition {} of {} already exists", catalog::partition_name(table, values),
         table.qualified_name());
  }
}

void make_location(Transaction& transaction, const std::string& location) {
  if (!location.empty()) transaction.make_folder(location);
}

}  // namespace

void create_database(Transaction& transaction, catalog::Database database) {
  if (database.location.empty())
    database.location = transaction.warehouse().default_location(database);
  make_location(transaction, database.location);
  make_location(transaction, database.managed_location);
  transaction.update([database](Catalog& catalog) { catalog.create_database(database); });
}

void drop_database(Transaction& transaction, const catalog::Database& database) {
  Warehouse& warehouse = transaction.warehouse();
  std::vector<TablePtr> tables;
  for (const catalog::TableSummary& summary : warehouse.catalog().tables(database.name)) {
    tables.push_back(warehouse.catalog().table(database.name, summary.name));
    if (tables.back()->temporary) {
      if (TablePtr hidden =
              table_of(warehouse, {.database = database.name, .table = summary.name})) {
        tables.push_back(std::move(hidden));
      }
    }
  }
  std::set<std::pair<std::string, bool>> owners;
  for (const TablePtr& table : tables) {
    if (catalog::owns_files(*table)) owners.emplace(table->name, table->temporary);
  }
  for (const TablePtr& table : tables) {
    drop_table(transaction, table, false, [&](const LocationUse& use) {
      return use.database == database.name && owners.contains({use.table, use.temporary});
    });
  }
  for (const std::string& folder : {database.location, database.managed_location}) {
    if (folder.empty()) continue;
    const auto uses = warehouse.catalog().location_uses(storage::canonical(folder), false);
    if (std::ranges::all_of(uses, [&](auto& use) { return use.database == database.name; })) {
      transaction.remove_if_empty(folder);
    }
  }
  transaction.update([name = database.name](Catalog& catalog) { catalog.drop_database(name); });
}

Table create_table(Transaction& transaction, Table table) {
  if (table.storage.location.empty() && table.type != catalog::TableType::View) {
    table.storage.location = transaction.warehouse().default_location(table);
  }
  if (table.create_time == 0) table.create_time = catalog::current_time();
  stamp(table.parameters);
  make_location(transaction, table.storage.location);
  transaction.update([table](Catalog& catalog) { catalog.create_table(table); });
  return table;
}

void drop_table(Transaction& transaction, const TablePtr& table, bool purge) {
  drop_table(transaction, table, purge, [&](auto& use) { return belongs_to(use, *table); });
}

void alter_table(Transaction& transaction, const Table& table, Table changed) {
  Warehouse& warehouse = transaction.warehouse();
  const std::string from = table.storage.location;
  const bool renamed = changed.database != table.database || changed.name != table.name;
  if (renamed) {
    const TablePtr other = table_of(
        warehouse,
        {.database = changed.database, .table = changed.name, .temporary = table.temporary});
    if (other && other->temporary == table.temporary) {
      fail("Table {} already exists", changed.qualified_name());
    }
  }
  const bool moves = renamed && catalog::owns_files(table) && changed.storage.location == from &&
                     from == warehouse.default_location(table);
  if (moves) {
    changed.storage.location = warehouse.default_location(changed);
    // Spark reads its own tables from this property.
    if (property_or(changed.storage.serde_parameters, "path") == from) {
      changed.storage.serde_parameters["path"] = changed.storage.location;
    }
    move_folder(transaction, table, from, changed.storage.location, [&](const LocationUse& use) {
      // An external table that only looks at the folder stays behind, as in Hive.
      const TablePtr other = belongs_to(use, table) ? nullptr : table_of(warehouse, use);
      return belongs_to(use, table) ||
             (other && !catalog::owns_files(*other) && use.location == storage::canonical(from));
    });
  }
  transaction.update([changed = std::move(changed), from, moves](Catalog& catalog) {
    catalog.alter_table(changed);
    if (!moves) return;
    for (const PartitionPtr& partition : catalog.partitions(changed)) {
      if (!storage::is_within(folder_of(*partition), from)) continue;
      const std::string& to = changed.storage.location;
      Partition moved = *partition;
      std::string& location = moved.storage.location;
      if (moved.parameters.contains(catalog::kOriginalLocation)) {
        moved.parameters[catalog::kOriginalLocation] = storage::rebase(folder_of(moved), from, to);
        location = storage::har_path(storage::rebase(storage::path_under_har(location), from, to));
      } else {
        location = storage::rebase(location, from, to);
      }
      catalog.alter_partition(changed, moved.values, moved);
    }
  });
}

Partition new_partition(const Table& table, catalog::PartitionValues values) {
  Partition partition{.values = std::move(values), .storage = table.storage};
  if (table.type != catalog::TableType::View) {
    partition.storage.location =
        storage::join(table.storage.location, catalog::partition_name(table, partition.values));
  }
  stamp(partition.parameters);
  return partition;
}

void add_partitions(Transaction& transaction, const TablePtr& table,
                    std::vector<Partition> partitions) {
  for (Partition& partition : partitions) {
    stamp(partition.parameters);
    make_location(transaction, partition.storage.location);
  }
  transaction.update([table, partitions = std::move(partitions)](Catalog& catalog) {
    catalog.add_partitions(*table, partitions);
  });
}

void drop_partitions(Transaction& transaction, const TablePtr& table,
                     const std::vector<PartitionPtr>& partitions, bool purge) {
  std::set<catalog::PartitionValues> values;
  std::set<std::string> names;
  for (const PartitionPtr& partition : partitions) {
    values.insert(partition->values);
    names.insert(catalog::partition_name(*table, partition->values));
  }
  if (catalog::owns_files(*table)) {
    Discarder discarder(transaction, *table, purge, [&](const LocationUse& use) {
      return belongs_to(use, *table) && names.contains(use.partition);
    });
    for (const PartitionPtr& partition : partitions) {
      // An archive of this partition alone can go with it.
      if (property_or(partition->parameters, catalog::kArchivingLevel) !=
          fmt::to_string(partition->values.size())) {
        catalog::require_unarchived(*table, *partition);
      }
      discarder.folder(folder_of(*partition));
      remove_empty_parents(transaction, *table, folder_of(*partition));
    }
  }
  transaction.update([table, dropped = std::vector(values.begin(), values.end())](
                         Catalog& catalog) { catalog.drop_partitions(*table, dropped); });
}

void rename_partition(Transaction& transaction, const TablePtr& table, const Partition& partition,
                      catalog::PartitionValues values) {
  require_no_partition(transaction, *table, values);
  Partition renamed = partition;
  renamed.values = std::move(values);
  if (catalog::owns_files(*table)) {
    renamed.storage.location = new_partition(*table, renamed.values).storage.location;
    move_partition(transaction, *table, partition, renamed.storage.location);
  }
  transaction.update([table, old_values = partition.values, renamed](Catalog& catalog) {
    catalog.alter_partition(*table, old_values, renamed);
  });
}

void exchange_partitions(Transaction& transaction, const TablePtr& from, const TablePtr& to,
                         const std::vector<PartitionPtr>& partitions) {
  std::vector<catalog::PartitionValues> values;
  std::vector<Partition> moved;
  for (const PartitionPtr& partition : partitions) {
    require_no_partition(transaction, *to, partition->values);
    values.push_back(partition->values);
    std::string& location = moved.emplace_back(*partition).storage.location;
    location = new_partition(*to, partition->values).storage.location;
    move_partition(transaction, *from, *partition, location);
  }
  transaction.update([from, to, values, moved](Catalog& catalog) {
    catalog.drop_partitions(*from, values);
    catalog.add_partitions(*to, moved);
  });
}

std::vector<LocationUse> tables_at(Warehouse& warehouse, const std::string& path) {
  std::vector<LocationUse> uses;
  for (std::string place = storage::canonical(path);; place = storage::parent(place)) {
    for (LocationUse& use : warehouse.catalog().location_uses(place, false)) {
      if (!use.table.empty()) uses.push_back(std::move(use));
    }
    if (place == storage::parent(place)) return uses;
  }
}

void discard_data(Transaction& transaction, const Table& table, const Partition* partition) {
  discard_contents(transaction, table, partition, nullptr);
}

void discard_superseded(Transaction& transaction, const Table& table, const Partition* partition,
                        const std::set<std::string>& names) {
  discard_contents(transaction, table, partition, &names);
}

}  // namespace skep::warehouse
