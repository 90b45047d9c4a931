#include "warehouse/snapshot.h"

#include <map>
#include <mutex>
#include <set>

#include "catalog/session_catalog.h"
#include "common/error.h"
#include "storage/acid_layout.h"
#include "storage/layout.h"
#include "storage/path.h"
#include "warehouse/commit_flag.h"
#include "warehouse/hive_visibility.h"
#include "warehouse/journal.h"
#include "warehouse/lock_table.h"
#include "warehouse/metastore.h"

namespace skep::warehouse {
namespace {

// A file can move again between reading the journals and opening it.
constexpr int kOpenAttempts = 20;

}  // namespace

struct Snapshot::State {
  Warehouse& warehouse;
  catalog::SessionCatalog::Watcher outer_watcher;
  Snapshot* outer = nullptr;
  bool sealed = false;
  bool has_remote_files = false;
  std::mutex mutex;
  std::shared_ptr<void> memory;
  std::optional<Holder> holder;
  std::unique_ptr<catalog::HiveReadTransaction> hive_reader;
  std::map<int64_t, catalog::WriteIdList> hive_write_ids;  // By table.
  std::set<Lock> held;
  std::set<std::string> held_folders;
  // By location, and by whether it is read as transactional.
  std::map<std::pair<std::string, bool>, std::vector<storage::FileInfo>> listings;
  std::map<std::string, std::set<int64_t>> unfinished_writes;  // By table location.
  std::multimap<std::string, std::string> moves;               // Of later commits, as last read.

  void hold(const Lock& lock) {
    if (held.contains(lock)) return;
    if (!holder) {
      memory = warehouse.metastore().remember();
      holder.emplace(warehouse.locks());
    }
    Lock pin = lock;
    pin.mode = LockMode::Pin;
    holder->acquire({lock, pin});
    recover(warehouse, {&lock, 1});
    held.insert(lock);
  }

  /// Which bases and deltas count. The result is thread-safe.
  storage::AcidFilter acid_filter(const catalog::Table& table, const std::string& location) {
    catalog::HiveMetastore* hive = table.temporary ? nullptr : warehouse.metastore().hive();
    if (!hive) return storage::finished_writes(unfinished_in(table.storage.location));
    if (!hive_reader) hive_reader = hive->begin_read();
    if (!hive_write_ids.contains(table.id))
      hive_write_ids[table.id] = hive_reader->write_ids(table);
    return [&, &ids = hive_write_ids[table.id]](const storage::AcidFolder& folder) {
      return is_visible(folder, ids, *hive_reader, table, *warehouse.file_system(location),
                        location);
    };
  }

  const std::set<int64_t>& unfinished_in(const std::string& location) {
    if (!unfinished_writes.contains(location)) {
      unfinished_writes[location] =
          storage::unfinished_writes(*warehouse.file_system(location), location);
    }
    return unfinished_writes[location];
  }

  void stop_watching() {
    if (std::exchange(sealed, true)) return;
    warehouse.session_catalog().watch(std::move(outer_watcher));
    warehouse.open_snapshot() = outer;
    memory.reset();
  }

  void read_moves() {
    moves.clear();
    for (const std::string& id : journal_ids(warehouse)) {
      if (const auto journal = Journal::open(warehouse, id)) {
        for (const Move& move : journal->moves()) moves.emplace(move.from, move.to);
      }
    }
  }

  /// Tries each path that the known moves may have taken the file to; its identity tells which.
  std::unique_ptr<storage::InputFile> follow(storage::FileInfo file) {
    const auto file_system = warehouse.file_system(file.path);
    std::set<std::string> tried;
    std::vector<std::string> pending{file.path, storage::canonical(file.path)};
    while (!pending.empty() && tried.size() <= 2 * moves.size() + 2) {
      file.path = std::move(pending.back());
      pending.pop_back();
      if (!tried.insert(file.path).second) continue;
      try {
        return file_system->open(file);
      } catch (const Error&) {
        for (std::string moved = file.path; moved != storage::parent(moved);
             moved = storage::parent(moved)) {
          for (auto [move, end] = moves.equal_range(moved); move != end; ++move) {
            pending.push_back(storage::rebase(file.path, moved, move->second));
          }
        }
      }
    }
    return nullptr;
  }
};

Snapshot::Snapshot(Warehouse& warehouse) : state_(std::make_unique<State>(warehouse)) {
  state_->outer_watcher = warehouse.session_catalog().watch(
      [state = state_.get()](const std::string& database, const std::string& table) {
        state->hold({LockMode::Read, database, table});
      });
  state_->outer = std::exchange(warehouse.open_snapshot(), this);
}

Snapshot::~Snapshot() {
  state_->stop_watching();
  if (!state_->holder) return;
  state_->holder.reset();
  try_to([&] { recover(state_->warehouse, {}); });  // Removes what was kept for this reader alone.
}

std::vector<storage::FileInfo> Snapshot::files(const catalog::Table& table,
                                               const catalog::Partition* partition) {
  const std::string& location = (partition ? partition->storage : table.storage).location;
  const std::pair key(location, catalog::is_transactional(table));
  std::unique_lock lock(state_->mutex);
  if (const auto known = state_->listings.find(key); known != state_->listings.end()) {
    return known->second;
  }
  if (state_->sealed) internal_error("{} was listed after the snapshot was sealed", location);
  state_->warehouse.check_cancelled();
  // Other tables, and writes to directories, may share the folder.
  if (state_->held_folders.insert(table.storage.location).second) {
    state_->hold(path_lock(LockMode::Read, table.storage.location));
    if (!table.temporary) require_no_commit_flag(state_->warehouse, table.storage.location);
  }
  state_->has_remote_files |= !storage::is_local(location);
  const storage::AcidFilter counts = key.second ? state_->acid_filter(table, location) : nullptr;
  lock.unlock();
  const auto file_system = state_->warehouse.file_system(location);
  auto files = counts ? storage::read_acid_state(*file_system, location, counts).files()
                      : storage::list_data_files(*file_system, location);
  // As in Hadoop, a location may be a pattern.
  if (files.empty() && table.type == catalog::TableType::External &&
      location.find_first_of("*?[{") != std::string::npos) {
    for (const storage::FileInfo& match : storage::glob(*file_system, location)) {
      if (storage::is_hidden(storage::file_name(match.path))) continue;
      std::ranges::move(storage::list_data_files(*file_system, match.path),
                        std::back_inserter(files));
    }
  }
  lock.lock();
  return state_->listings.try_emplace(key, std::move(files)).first->second;
}

void Snapshot::seal() {
  const std::scoped_lock lock(state_->mutex);
  state_->stop_watching();
  if (state_->holder) state_->holder->confirm();
  if (state_->holder && !state_->has_remote_files) {
    state_->holder->release([](const Lock& held) { return held.mode == LockMode::Read; });
  }
}

std::unique_ptr<storage::InputFile> Snapshot::open(const storage::FileInfo& file) {
  try {
    return state_->warehouse.file_system(file.path)->open(file);
  } catch (const Error&) {
    if (!storage::is_local(file.path)) throw;
    const std::scoped_lock lock(state_->mutex);
    for (int attempt = 0; attempt < kOpenAttempts; ++attempt) {
      if (auto moved = state_->follow(file)) return moved;
      state_->read_moves();
    }
    throw;
  }
}

}  // namespace skep::warehouse
