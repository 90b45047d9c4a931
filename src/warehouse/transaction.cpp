#include "warehouse/transaction.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "catalog/hive_metastore.h"
#include "catalog/session_catalog.h"
#include "common/error.h"
#include "storage/path.h"
#include "warehouse/commit_flag.h"
#include "warehouse/journal.h"
#include "warehouse/lock_table.h"
#include "warehouse/metastore.h"
#include "warehouse/trash.h"

namespace skep::warehouse {
namespace {

// More paths than this are locked through their ancestors.
constexpr size_t kMaxPathLocks = 32;

struct Discard {
  std::string owner;
  bool purge = false;
};

struct DroppedTable {
  catalog::TablePtr table;
  std::vector<catalog::PartitionPtr> partitions;
};

template <class Paths>
bool has_ancestor_in(std::string path, const Paths& paths) {
  while (path != storage::parent(path)) {
    path = storage::parent(path);
    if (paths.contains(path)) return true;
  }
  return false;
}

/// A few paths that hold all of these. The deepest give way to their parents first.
std::set<std::string> covering_paths(std::set<std::string> paths) {
  const auto depth = [](const std::string& path) {
    return std::ranges::count(storage::parse_uri(path).path, '/');
  };
  while (true) {
    std::erase_if(paths, [&](const std::string& path) { return has_ancestor_in(path, paths); });
    if (paths.size() <= kMaxPathLocks) return paths;
    const auto deepest = std::ranges::max(paths | std::views::transform(depth));
    std::set<std::string> wider;
    for (const std::string& path : paths)
      wider.insert(depth(path) == deepest ? storage::parent(path) : path);
    if (wider == paths) return paths;
    paths = std::move(wider);
  }
}

}  // namespace

struct Transaction::State {
  explicit State(Warehouse& owner)
      : warehouse(owner), memory(owner.metastore().remember()), holder(owner.locks()) {}

  Warehouse& warehouse;
  std::shared_ptr<void> memory;
  Holder holder;
  std::optional<Journal> journal;
  std::vector<Lock> published;
  std::set<std::string> readers;  // Of what is published.
  bool committing = false;
  bool in_doubt = false;  // The catalog was asked to commit.

  std::set<std::string> touched;
  int staging_count = 0;
  std::map<std::string, Discard> discards;
  std::map<std::string, DroppedTable> dropped;
  std::vector<std::string> folders;
  std::vector<Move> moves;
  bool moves_lasting_files = false;
  std::vector<std::string> leftovers;
  std::set<std::string> maybe_empty;
  std::vector<std::function<void(catalog::Catalog&)>> updates;

  Journal& open_journal() {
    if (!journal) journal.emplace(warehouse, holder);
    return *journal;
  }

  std::string staging_name() {
    return fmt::format(".skep-staging-{}-{}", holder.id(), staging_count++);
  }

  bool is_staged(const std::string& path) const {
    return path.find(fmt::format("/.skep-staging-{}-", holder.id())) != std::string::npos;
  }

  /// Adds `path` and its missing ancestors to the step.
  void plan_folder(const std::string& path, std::set<std::string>& seen, Step& step) const {
    if (!seen.insert(path).second || path == storage::parent(path)) return;
    if (const auto present = warehouse.file_system(path)->stat(path)) {
      if (!present->is_directory) fail("Cannot use {} as a folder: it is a file", path);
      return;
    }
    plan_folder(storage::parent(path), seen, step);
    step.folders.push_back(path);
  }

  void run_step(const std::vector<std::string>& wanted_folders, std::vector<Move> wanted_moves) {
    Step step{.moves = std::move(wanted_moves)};
    std::set<std::string> seen;
    for (const Move& move : step.moves) {
      if (!seen.insert(move.to).second) fail("The statement would write {} twice", move.to);
      if (storage::is_within(move.to, move.from)) fail("Cannot move {} into itself", move.from);
    }
    for_each_move(step.moves, [&](const Move& move) {
      if (warehouse.file_system(move.to)->stat(move.to)) {
        fail("Cannot move {} to {}: it exists", move.from, move.to);
      }
    });
    for (const std::string& folder : wanted_folders) plan_folder(folder, seen, step);
    for (const Move& move : step.moves) plan_folder(storage::parent(move.to), seen, step);
    if (!step.folders.empty() || !step.moves.empty()) journal->run(std::move(step));
  }

  /// The moves that take discarded files away, and that describe them in the trash.
  std::vector<Move> plan_discards() {
    const bool has_trash = trash_retention(warehouse.settings()) > 0;
    std::vector<std::string> purged;
    std::map<std::string, std::vector<std::string>> trashed;
    for (const auto& [path, discard] : discards) {
      if (has_ancestor_in(path, discards)) continue;
      (discard.purge || !has_trash ? purged : trashed[discard.owner]).push_back(path);
    }
    if (has_trash) {
      for (const auto& [owner, table] : dropped) trashed.try_emplace(owner);
    }

    TrashEntry unlisted{.name = ".purge-" + holder.id()};
    place_in_trash(warehouse, purged, unlisted);
    for (const Move& folder : unlisted.folders) journal->add_purge(folder.to);
    std::vector<Move> planned = std::move(unlisted.moves);

    for (const auto& [owner, paths] : trashed) {
      TrashEntry entry =
          new_trash_entry(warehouse, fmt::format("{}-{}", holder.id(), staging_count), owner);
      place_in_trash(warehouse, paths, entry);
      if (const auto found = dropped.find(owner); found != dropped.end()) {
        entry.table = found->second.table;
        entry.partitions = found->second.partitions;
      }
      const std::string path = trash_entry_path(warehouse, entry.name);
      const std::string staged = storage::join(storage::parent(path), staging_name());
      journal->stage_note(staged, trash_entry_content(entry));
      std::ranges::move(entry.moves, std::back_inserter(planned));
      planned.push_back({staged, path});
    }
    return planned;
  }

  /// Keeps the journal for readers of these tables, and for readers of files that an earlier
  /// commit, such as a rename, brought here.
  void keep_for_readers() {
    for (const std::string& id : journal_ids(warehouse)) {
      const auto earlier = Journal::open(warehouse, id);
      if (!earlier || earlier->readers().empty() || id == holder.id()) continue;
      if (std::ranges::any_of(earlier->moves(), [&](const Move& move) {
            const Lock target = path_lock(LockMode::Pin, move.to);
            return overlap({&target, 1}, published);
          })) {
        readers.insert(earlier->readers().begin(), earlier->readers().end());
      }
    }
    for (const std::string& reader : readers) journal->add_reader(reader);
  }

  /// The marks of journals that are gone. The next sync of a new journal makes that durable.
  std::vector<std::string> spent_marks() const {
    std::vector<std::string> marks = warehouse.catalog().commit_marks();
    const std::vector<std::string> ids = journal_ids(warehouse);
    const std::set<std::string> journals(ids.begin(), ids.end());
    std::erase_if(marks, [&](const std::string& mark) { return journals.contains(mark); });
    return marks;
  }

  /// In a Hive metastore, the tables that it has locked by name. One that is yet to get the name
  /// has its default location.
  std::vector<catalog::Table> hive_tables() const {
    std::vector<catalog::Table> tables;
    catalog::HiveMetastore* hive = warehouse.metastore().hive();
    for (const Lock& lock : published) {
      if (!hive || lock.table.empty()) continue;
      if (const catalog::TablePtr stored = hive->find_table(lock.database, lock.table)) {
        tables.push_back(*stored);
      } else if (hive->find_database(lock.database)) {
        catalog::Table& table = tables.emplace_back(0, lock.database, lock.table);
        table.storage.location = warehouse.default_location(table);
      }
    }
    return tables;
  }

  void change_files() {
    open_journal().add_locks(published);
    if (!discards.empty() || !moves.empty()) {
      for (const catalog::Table& table : hive_tables()) {
        const bool is_dropped = discards.contains(table.storage.location);
        if (!is_dropped) catalog::require_no_hive_transactions(table);
        raise_commit_flag(warehouse, *journal, table.storage.location);
      }
    }
    if (!discards.empty() || moves_lasting_files) keep_for_readers();
    for (const std::string& path : leftovers) journal->add_purge(path);
    run_step({}, plan_discards());
    run_step(folders, std::move(moves));
  }

  void tidy() {
    if (journal) journal->remove_staging();
    for (const std::string& folder : maybe_empty | std::views::reverse) {
      remove_empty_folder(warehouse, folder);
    }
    holder.release([](const Lock&) { return true; });  // Nobody need wait for deletions.
    if (journal) journal->finish();
    remove_expired_trash(warehouse);
  }
};

Transaction::Transaction(Warehouse& warehouse, std::vector<Lock> locks)
    : state_(std::make_unique<State>(warehouse)) {
  std::erase_if(locks, [&](const Lock& lock) {
    return warehouse.session_catalog().is_temporary(lock.database, lock.table);
  });
  state_->holder.acquire(locks);
  recover(warehouse, locks);
}

Transaction::~Transaction() {
  // If this fails, the journal stays, and whoever needs these files next tries again.
  if (!state_->journal) return;
  try_to([&] {
    if (state_->in_doubt) state_->journal->resolve_commit();
    state_->journal->settle({});
  });
}

Warehouse& Transaction::warehouse() const { return state_->warehouse; }

std::string Transaction::staging_folder(const std::string& destination) {
  const auto file_system = warehouse().file_system(destination);
  const auto present = file_system->stat(destination);
  if (present && !present->is_directory) fail("Cannot write into {}: it is a file", destination);
  std::string path =
      storage::join(present ? destination : storage::parent(destination), state_->staging_name());
  state_->open_journal().add_staging(path);
  // The commit syncs only the folders that it makes itself.
  std::set<std::string> seen;
  Step ancestors;
  state_->plan_folder(storage::parent(path), seen, ancestors);
  file_system->make_folders(path);
  for (const std::string& made : ancestors.folders) file_system->sync_folder(storage::parent(made));
  state_->touched.insert(destination);
  return path;
}

void Transaction::make_folder(const std::string& path) { state_->folders.push_back(path); }

void Transaction::move(const std::string& from, const std::string& to) {
  state_->moves.push_back({from, to});
  state_->touched.insert(to);
  if (state_->is_staged(from)) return;
  state_->touched.insert(from);
  state_->moves_lasting_files = true;
}

void Transaction::discard(const std::string& path, const std::string& owner, bool purge) {
  state_->discards.try_emplace(path, owner, purge);
  state_->touched.insert(path);
}

void Transaction::remove_afterwards(const std::string& path) { state_->leftovers.push_back(path); }

void Transaction::remove_if_empty(const std::string& path) { state_->maybe_empty.insert(path); }

void Transaction::remember_dropped(catalog::TablePtr table,
                                   std::vector<catalog::PartitionPtr> partitions) {
  const std::string owner = table->qualified_name();
  state_->dropped[owner] = {std::move(table), std::move(partitions)};
}

void Transaction::update(std::function<void(catalog::Catalog&)> change) {
  state_->updates.push_back(std::move(change));
}

void Transaction::begin_commit(const std::vector<std::string>& paths) {
  if (std::exchange(state_->committing, true)) return;
  std::vector<Lock>& locks = state_->published;
  for (const Lock& lock : state_->holder.held()) {
    if (!lock.database.empty()) locks.push_back({LockMode::Publish, lock.database, lock.table});
  }
  state_->touched.insert(paths.begin(), paths.end());
  for (const std::string& path : covering_paths(std::move(state_->touched))) {
    locks.push_back(path_lock(LockMode::Publish, path));
  }

  for (HolderState& other : state_->holder.acquire(locks)) {
    std::erase_if(other.held, [](const Lock& lock) { return lock.mode != LockMode::Pin; });
    if (overlap(other.held, locks)) state_->readers.insert(other.id);
  }
  recover(warehouse(), locks);
  for (const catalog::Table& table : state_->hive_tables()) {
    require_no_commit_flag(warehouse(), table.storage.location);
  }
}

void Transaction::commit() {
  State& state = *state_;
  if (warehouse().is_rehearsal()) {
    return warehouse().catalog().atomically([&] {
      for (const auto& change : state.updates) change(warehouse().catalog());
    });
  }
  begin_commit();
  warehouse().check_cancelled();
  std::vector<std::string> spent_marks;
  // A Hive metastore can be left with half of a change, so there every commit has a journal.
  const bool needs_journal = warehouse().uses_hive_metastore() && !state.published.empty();
  if (needs_journal || !state.discards.empty() || !state.dropped.empty() ||
      !state.folders.empty() || !state.moves.empty()) {
    spent_marks = state.spent_marks();
    state.change_files();
    if (needs_journal && !state.journal->has_steps()) state.journal->run({});
  }

  catalog::Catalog& catalog = warehouse().catalog();
  // The commit has its locks; a look-up must not wait for more.
  const auto watcher = warehouse().session_catalog().watch({});
  const std::shared_ptr<void> restore_watcher(
      nullptr, [&](void*) { warehouse().session_catalog().watch(watcher); });
  catalog.atomically([&] {
    for (const auto& change : state.updates) change(catalog);
    state.holder.confirm();
    if (!state.journal || !state.journal->has_steps()) return;
    catalog.add_commit_mark(state.holder.id());
    for (const std::string& mark : spent_marks) catalog.remove_commit_mark(mark);
    state.in_doubt = true;
  });

  try_to([&] { state.tidy(); });
  state.journal.reset();
}

}  // namespace skep::warehouse
