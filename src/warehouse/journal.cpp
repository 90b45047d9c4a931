#include "warehouse/journal.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "catalog/hive_metastore.h"
#include "catalog/session_catalog.h"
#include "common/error.h"
#include "storage/concurrently.h"
#include "storage/descriptor.h"
#include "storage/files.h"
#include "storage/layout.h"
#include "storage/path.h"
#include "warehouse/lock_table.h"
#include "warehouse/metastore.h"
#include "warehouse/records.h"
#include "warehouse/warehouse.h"

namespace skep::warehouse {
namespace {

// How far the clock of a remote store may be ahead, with the time of a copy that was under way.
constexpr std::chrono::nanoseconds kRemoteClockSlack = std::chrono::minutes(2);
// Syncs wait for the disk, not for a core, and a file system serves those that overlap together.
constexpr size_t kSyncThreads = 16;

bool is_staged(const std::string& path, std::span<const std::string> staging) {
  return std::ranges::any_of(staging,
                             [&](auto& folder) { return storage::is_within(path, folder); });
}

/// Undoes a move that was not begun, was cut short, or was done. Where a file has both names, the
/// old one is whole.
void move_back(storage::FileSystem& file_system, const Move& move) {
  const auto moved = file_system.stat(move.to);
  if (!moved) return;
  const auto original = file_system.stat(move.from);
  if (!original) {
    file_system.make_folders(storage::parent(move.from));
    return file_system.rename(move.to, move.from);
  }
  const bool is_copied_link = storage::canonical(move.from) == storage::canonical(move.to);
  if (moved->is_directory && !is_copied_link) {
    for (const storage::FileInfo& entry : file_system.list(move.to)) {
      move_back(file_system, {storage::rebase(entry.path, move.to, move.from), entry.path});
    }
    file_system.sync_folder(move.from);
  }
  file_system.remove(move.to);
}

/// The folders whose entries the step changes. Staging folders need not survive a crash.
std::set<std::string> changed_folders(const Step& step, std::span<const std::string> staging) {
  std::set<std::string> folders;
  for (const std::string& folder : step.folders) folders.insert(storage::parent(folder));
  for (const Move& move : step.moves) {
    folders.insert(storage::parent(move.to));
    if (!is_staged(move.from, staging)) folders.insert(storage::parent(move.from));
  }
  return folders;
}

void sync_existing(Warehouse& warehouse, const std::set<std::string>& wanted) {
  const std::vector<std::string> folders(wanted.begin(), wanted.end());
  storage::for_each_on_threads(kSyncThreads, folders.size(), [&](size_t i) {
    const auto file_system = warehouse.file_system(folders[i]);
    if (file_system->stat(folders[i])) file_system->sync_folder(folders[i]);
  });
}

}  // namespace

Journal::Journal(Warehouse& warehouse, const Holder& holder)
    : Journal(warehouse, holder.id(), create_journal_file(warehouse, holder)) {
  if (!warehouse.metastore().server()) return;
  std::string record;
  append_record(record, {"home", warehouse.metastore().home_id(), warehouse.home()});
  append(record);
}

Journal::Journal(Warehouse& warehouse, std::string id, std::unique_ptr<JournalFile> file)
    : warehouse_(&warehouse), id_(std::move(id)), file_(std::move(file)) {}

std::optional<Journal> Journal::open(Warehouse& warehouse, const std::string& id) {
  auto file = open_journal_file(warehouse, id);
  if (!file) return {};
  Journal journal(warehouse, id, std::move(file));
  journal.is_inherited_ = true;
  if (!journal.load()) return {};
  return journal;
}

bool Journal::load() {
  const std::optional<std::string> text = file_->read();
  if (!text) return false;
  locks_.clear();
  staging_.clear();
  purges_.clear();
  readers_.clear();
  steps_.clear();
  size_ = 0;
  Step step;
  for (const Record& record : parse_records(*text)) {
    const std::string& kind = record[0];
    if (kind == "folder") {
      step.folders.push_back(record[1]);
      continue;
    }
    if (kind == "move") {
      step.moves.push_back({record[1], record[2]});
      continue;
    }
    if (kind == "step") steps_.emplace_back(size_, std::exchange(step, {}));
    if (kind == "lock") locks_.push_back({LockMode::Publish, record[1], record[2], record[3]});
    if (kind == "staging") staging_.push_back(record[1]);
    if (kind == "purge") purges_.push_back(record[1]);
    if (kind == "reader") readers_.push_back(record[1]);
    if (kind == "home") std::tie(home_id_, home_) = std::tie(record[1], record[2]);
    size_ = record.end;
  }
  return true;
}

void Journal::append(const std::string& records) {
  file_->append(records);
  size_ += records.size();
}

void Journal::add_locks(std::span<const Lock> locks) {
  std::string records;
  for (const Lock& lock : locks) {
    append_record(records, {"lock", lock.database, lock.table, lock.partition});
    locks_.push_back(lock);
  }
  append(records);
}

void Journal::add_path(std::string_view kind, const std::string& path,
                       std::vector<std::string>& paths) {
  std::string record;
  append_record(record, {kind, path});
  append(record);
  paths.push_back(path);
}

void Journal::add_staging(const std::string& path) {
  add_path("staging", path, staging_);
  file_->flush();
}

void Journal::stage_note(const std::string& path, std::string_view content) {
  add_staging(path);
  storage::local_file_system()->make_folders(storage::parent(path));
  const std::string& note = unsynced_notes_.emplace_back(storage::local_path(path));
  storage::Descriptor(note, O_WRONLY | O_CREAT | O_EXCL).write(content);
}

void Journal::add_purge(const std::string& path) { add_path("purge", path, purges_); }

void Journal::add_reader(const std::string& holder) { add_path("reader", holder, readers_); }

void Journal::sync() {
  const std::vector<std::string> notes = std::exchange(unsynced_notes_, {});
  storage::for_each_on_threads(kSyncThreads, 1 + notes.size(), [&](size_t i) {
    if (i == 0) return file_->sync();
    storage::Descriptor(notes[i - 1], O_RDONLY).sync();
  });
}

void Journal::run(Step planned) {
  file_->flush();
  std::string records;
  for (const std::string& folder : planned.folders) append_record(records, {"folder", folder});
  for (const Move& move : planned.moves) append_record(records, {"move", move.from, move.to});
  append_record(records, {"step"});
  const Step& step = steps_.emplace_back(size_, std::move(planned)).second;
  append(records);
  sync();

  for (const std::string& folder : step.folders)
    warehouse_->file_system(folder)->make_folders(folder);
  for_each_move(step.moves, [&](const Move& move) {
    warehouse_->check_cancelled();
    file_->confirm();
    warehouse_->file_system(move.from)->rename(move.from, move.to);
  });
  sync_existing(*warehouse_, changed_folders(step, staging_));
}

std::vector<Move> Journal::moves() const {
  std::vector<Move> all;
  for (const auto& [offset, step] : steps_) std::ranges::copy(step.moves, std::back_inserter(all));
  return all;
}

void Journal::undo() {
  while (!steps_.empty()) {
    const auto& [offset, step] = steps_.back();
    require_within_reach(step);
    for_each_move(step.moves, [&](const Move& move) {
      file_->confirm();
      move_back(*warehouse_->file_system(move.to), move);
    });
    for (const std::string& folder : step.folders | std::views::reverse) {
      remove_empty_folder(*warehouse_, folder);
    }
    sync_existing(*warehouse_, changed_folders(step, staging_));
    // Undoing the step before this one fills this one's targets again.
    file_->truncate(offset);
    steps_.pop_back();
  }
  readers_.clear();
  purges_.clear();
}

void Journal::remove_staging() {
  for (const std::string& path : staging_) warehouse_->file_system(path)->remove(path);
  staging_.clear();
}

void Journal::finish() {
  remove_staging();
  if (has_live_readers()) return;
  for (const std::string& path : purges_) warehouse_->file_system(path)->remove(path);
  file_->remove();
}

bool Journal::has_live_readers() const {
  return std::ranges::any_of(
      readers_, [&](const std::string& id) { return warehouse_->locks().is_alive(id); });
}

/// The local paths in another home's journal may be those of another machine's disk.
void Journal::require_within_reach(const Step& step) const {
  if (home_id_.empty() || home_id_ == warehouse_->metastore().home_id()) return;
  for (const Move& move : step.moves) {
    const auto is_unseen = [&](const std::string& path) {
      return storage::is_local(path) && !storage::local_file_system()->stat(path);
    };
    const std::string trash = storage::join(home_, "trash");
    const bool is_note = storage::parent(move.from) == trash || storage::parent(move.to) == trash;
    if (is_unseen(move.from) && is_unseen(move.to) &&
        !(is_note && is_staged(move.from, staging_))) {
      fail("This machine does not see {}; run any statement from the home {} on {}", move.from,
           storage::local_path(home_), home_id_.substr(home_id_.find('@') + 1));
    }
  }
}

/// Other engines may have written a Hive metastore's table since the process died. Undoing would
/// then take their files for ours, or mix old rows in with theirs.
void Journal::require_no_later_writes() const {
  std::set<std::string> places;
  for (const Move& move : moves()) {
    if (storage::is_within(move.to, storage::join(warehouse_->home(), "trash")) &&
        is_staged(move.from, staging_)) {
      continue;
    }
    places.insert(move.to);
    if (is_staged(move.from, staging_)) continue;
    const auto moved = warehouse_->file_system(move.to)->stat(move.to);
    places.insert(moved && !moved->is_directory ? storage::parent(move.from) : move.from);
  }
  const int64_t died = file_->last_active();
  for (const std::string& place : places) {
    const int64_t limit = died + (storage::is_local(place) ? 0 : kRemoteClockSlack.count());
    for (const auto& file : storage::list_data_files(*warehouse_->file_system(place), place)) {
      if (file.modified <= limit) continue;
      fail(
          "Another program has written {} since. The file {} lists what was moved where; put that "
          "right by hand, then remove it",
          file.path, file_->name());
    }
  }
}

bool Journal::is_committed() const {
  return std::ranges::binary_search(warehouse_->session_catalog().shared().commit_marks(), id_);
}

void Journal::resolve_commit() {
  if (auto* hive = warehouse_->metastore().hive()) return hive->finish_commit(id_);
  catalog::Catalog& catalog = warehouse_->session_catalog().shared();
  const std::string mark = "undone-" + id_;
  catalog.atomically([&] {
    catalog.remove_commit_mark(mark);
    catalog.add_commit_mark(mark);
  });
}

void Journal::settle(std::span<const Lock> wanted) {
  bool in_the_way = has_steps() && overlap(wanted, locks_);
  try {
    bool committed = has_steps() && is_committed();
    in_the_way = in_the_way && !committed;
    if (committed && has_live_readers()) return remove_staging();
    // Another process may have settled some or all of it, and its mark may be gone with it.
    if (!file_->claim(in_the_way) || !load()) return;
    if (!committed && has_steps()) {
      Metastore& metastore = warehouse_->metastore();
      if (metastore.server() || metastore.hive()) {
        resolve_commit();
        committed = is_committed();
      } else {
        try_to([&] { resolve_commit(); });  // On a full disk this fails, and undoing frees space.
      }
      if (!committed && is_inherited_ && metastore.hive()) require_no_later_writes();
    }
    if (!committed) undo();
    in_the_way = false;
    finish();
  } catch (const Error& error) {
    if (!in_the_way) return;  // The next statement tries again.
    fail("An interrupted change to {} could not be undone yet. {}", describe(locks_.front()),
         error.what());
  }
}

void recover(Warehouse& warehouse, std::span<const Lock> wanted) {
  for (const std::string& id : journal_ids(warehouse)) {
    if (warehouse.locks().is_alive(id)) continue;
    if (auto journal = Journal::open(warehouse, id)) journal->settle(wanted);
  }
}

void for_each_move(std::span<const Move> moves, const std::function<void(const Move&)>& body) {
  if (moves.empty()) return;
  storage::for_each_concurrently(moves[0].to, moves.size(), [&](size_t i) { body(moves[i]); });
}

void try_to(const std::function<void()>& work) {
  try {
    work();
  } catch (const Error&) {
    return;
  }
}

void remove_empty_folder(Warehouse& warehouse, const std::string& path) {
  if (storage::is_local(path)) {
    // Unlike a listing and a removal, this cannot take a file that arrives meanwhile.
    ::rmdir(storage::local_path(path).c_str());
    return;
  }
  const auto file_system = warehouse.file_system(path);
  const auto folder = file_system->stat(path);
  if (folder && folder->is_directory && file_system->list(path).empty()) file_system->remove(path);
}

}  // namespace skep::warehouse
