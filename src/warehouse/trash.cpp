#include "warehouse/trash.h"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <chrono>
#include <map>

#include "catalog/encoding.h"
#include "common/error.h"
#include "storage/descriptor.h"
#include "storage/files.h"
#include "storage/layout.h"
#include "storage/path.h"
#include "warehouse/records.h"
#include "warehouse/transaction.h"

namespace skep::warehouse {
namespace {

using storage::Descriptor;

const Setting kTrashRetention{"skep.trash.retention", SettingType::Duration, "3d",
                              "How long dropped and overwritten data stays in the trash; 0 deletes "
                              "it at once."};

constexpr std::string_view kEntrySuffix = ".entry";
constexpr std::string_view kHiddenTrash = ".skep-trash";

std::string trash_folder(const Warehouse& warehouse) {
  return storage::join(warehouse.home(), "trash");
}

/// A name starts with its entry's expiry, so that finding the expired ones opens no file.
int64_t expiry_of(const std::string& name) { return Record{{name}}.integer(0); }

std::vector<std::string> entry_names(const Warehouse& warehouse) {
  std::vector<std::string> names;
  for (const std::string& file : folder_names(storage::local_path(trash_folder(warehouse)))) {
    if (file.ends_with(kEntrySuffix) && !storage::is_hidden(file)) {
      names.push_back(file.substr(0, file.size() - kEntrySuffix.size()));
    }
  }
  return names;
}

std::optional<Descriptor> open_entry(const Warehouse& warehouse, const std::string& name) {
  return Descriptor::open_if_exists(storage::local_path(trash_entry_path(warehouse, name)),
                                    O_RDONLY);
}

TrashEntry read_entry(const Descriptor& file, const std::string& name, bool whole) {
  TrashEntry entry{.name = name, .expiry = expiry_of(name)};
  for (const Record& record : parse_records(file.read_all())) {
    if (record[0] == "entry") {
      entry.owner = record[1];
      entry.time = record.integer(2);
    } else if (record[0] == "folder") {
      entry.folders.push_back({record[1], record[2]});
    } else if (record[0] == "table") {
      entry.table = std::make_shared<catalog::Table>(catalog::decode<catalog::Table>(record[1]));
    } else if (whole && record[0] == "move") {
      entry.moves.push_back({record[1], record[2]});
    } else if (whole && record[0] == "partition") {
      entry.partitions.push_back(
          std::make_shared<catalog::Partition>(catalog::decode<catalog::Partition>(record[1])));
    }
  }
  return entry;
}

/// Moves `saved` back to `path`. Folders that exist again are filled, but no data is replaced.
void restore(Transaction& transaction, const std::string& saved, const std::string& path) {
  const auto file_system = transaction.warehouse().file_system(path);
  const auto source = file_system->stat(saved);
  if (!source) fail("Cannot restore {}: {} was removed from the trash", path, saved);
  const auto present = file_system->stat(path);
  if (!present) return transaction.move(saved, path);
  if (const auto files = storage::list_data_files(*file_system, path); !files.empty()) {
    fail("Cannot restore {}: it now holds {}; move that away first", path, files.front().path);
  }
  for (const storage::FileInfo& entry : file_system->list(saved)) {
    const std::string target = storage::rebase(entry.path, saved, path);
    if (storage::is_hidden(storage::file_name(target)) && file_system->stat(target)) continue;
    restore(transaction, entry.path, target);
  }
}

}  // namespace

std::vector<TrashEntry> list_trash(Warehouse& warehouse) {
  recover(warehouse, {});
  remove_expired_trash(warehouse);
  std::vector<TrashEntry> entries;
  for (const std::string& name : entry_names(warehouse)) {
    if (expiry_of(name) <= catalog::current_time()) continue;
    if (const auto file = open_entry(warehouse, name)) {
      entries.push_back(read_entry(*file, name, false));
    }
  }
  std::ranges::sort(entries, {}, [](const TrashEntry& e) { return std::tie(e.time, e.owner); });
  return entries;
}

void undrop_table(Transaction& transaction, const std::string& database, const std::string& name) {
  Warehouse& warehouse = transaction.warehouse();
  std::string latest;
  for (const TrashEntry& entry : list_trash(warehouse)) {
    if (entry.table && entry.table->database == database && entry.table->name == name) {
      latest = entry.name;
    }
  }
  std::optional<Descriptor> file;
  if (!latest.empty()) file = open_entry(warehouse, latest);
  // The lock keeps the entry from expiring until the transaction ends.
  if (!file || !file->lock(LOCK_EX | LOCK_NB)) {
    fail("The trash holds no table {}.{}; see SHOW TRASH", database, name);
  }
  if (!warehouse.catalog().find_database(database)) {
    fail("Database {} does not exist; create it again, then UNDROP its tables", database);
  }
  if (warehouse.catalog().find_table(database, name)) {
    fail("Table {}.{} exists; rename it, then UNDROP the old one", database, name);
  }

  const TrashEntry entry = read_entry(*file, latest, true);
  for (const Move& move : entry.moves) restore(transaction, move.to, move.from);
  transaction.discard(trash_entry_path(warehouse, latest), entry.owner, true);
  for (const Move& folder : entry.folders) transaction.remove_afterwards(folder.to);

  std::vector<catalog::Partition> partitions;
  partitions.reserve(entry.partitions.size());
  for (const catalog::PartitionPtr& partition : entry.partitions) partitions.push_back(*partition);
  transaction.update([table = entry.table, partitions = std::move(partitions),
                      lock = std::make_shared<Descriptor>(std::move(*file))](catalog::Catalog& c) {
    c.add_partitions(*c.create_table(*table), partitions);
  });
}

int64_t trash_retention(const Settings& settings) {
  return (settings.milliseconds(kTrashRetention) + 999) / 1000;
}

TrashEntry new_trash_entry(const Warehouse& warehouse, std::string_view id, std::string owner) {
  const std::chrono::nanoseconds now = std::chrono::system_clock::now().time_since_epoch();
  const int64_t expiry = catalog::current_time() + trash_retention(warehouse.settings());
  return {fmt::format("{}-{}", expiry, id), std::move(owner), now.count(), expiry};
}

void place_in_trash(Warehouse& warehouse, const std::vector<std::string>& paths,
                    TrashEntry& entry) {
  std::vector<size_t> volumes;
  std::map<std::string, size_t> volume_of_folder;
  for (const std::string& path : paths) {
    const auto [known, added] = volume_of_folder.try_emplace(storage::parent(path));
    const auto& [folder, volume] = *known;
    if (added) {
      known->second = std::ranges::find_if(entry.folders,
                                           [&](const Move& group) {
                                             return storage::same_volume(group.from, folder);
                                           }) -
                      entry.folders.begin();
      if (volume == entry.folders.size()) entry.folders.push_back({folder, {}});
      std::string& base = entry.folders[volume].from;
      while (!storage::is_within(folder, base)) base = storage::parent(base);
    }
    volumes.push_back(volume);
  }

  for (Move& group : entry.folders) {
    std::string root = trash_folder(warehouse);
    if (!storage::same_volume(root, group.from))
      root = storage::join(warehouse.root(), kHiddenTrash);
    if (!storage::same_volume(root, group.from)) root = storage::join(group.from, kHiddenTrash);
    // What is only passing through leaves no hidden trash behind.
    const bool passing = storage::is_hidden(entry.name) && root.ends_with(kHiddenTrash);
    group.to = passing ? root + entry.name : storage::join(root, entry.name);
  }
  for (size_t i = 0; i < paths.size(); ++i) {
    const Move& group = entry.folders[volumes[i]];
    entry.moves.push_back({paths[i], storage::rebase(paths[i], group.from, group.to)});
  }
}

std::string trash_entry_path(const Warehouse& warehouse, std::string_view name) {
  return storage::join(trash_folder(warehouse), name).append(kEntrySuffix);
}

std::string trash_entry_content(const TrashEntry& entry) {
  std::string text;
  append_record(text, {"entry", entry.owner, fmt::to_string(entry.time)});
  for (const Move& folder : entry.folders) append_record(text, {"folder", folder.from, folder.to});
  for (const Move& move : entry.moves) append_record(text, {"move", move.from, move.to});
  if (entry.table) append_record(text, {"table", catalog::encode(*entry.table)});
  for (const catalog::PartitionPtr& partition : entry.partitions) {
    append_record(text, {"partition", catalog::encode(*partition)});
  }
  return text;
}

void remove_expired_trash(Warehouse& warehouse) {
  const int64_t now = catalog::current_time();
  for (const std::string& name : entry_names(warehouse)) {
    if (expiry_of(name) > now) continue;
    try_to([&] {
      const auto file = open_entry(warehouse, name);
      if (!file || !file->lock(LOCK_EX | LOCK_NB)) return;
      for (const Move& folder : read_entry(*file, name, false).folders) {
        warehouse.file_system(folder.to)->remove(folder.to);
      }
      storage::local_file_system()->remove(file->path());
    });
  }
}

}  // namespace skep::warehouse
