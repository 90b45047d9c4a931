#pragma once

// A transaction writes down each change to files before it makes it. Its commit is the catalog
// transaction that stores its mark: a journal without a mark is undone, one with a mark is tidied.

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "warehouse/journal_store.h"
#include "warehouse/lock.h"

namespace skep::warehouse {

class Warehouse;

struct Move {
  std::string from;
  std::string to;
};

/// Changes whose targets were all free when the step began, so that undoing them needs no record of
/// how far they got, even where a move is a copy and a delete.
struct Step {
  std::vector<std::string> folders;  // To be made; parents first.
  std::vector<Move> moves;
};

class Journal {
 public:
  /// Starts the journal of a live holder.
  Journal(Warehouse& warehouse, const Holder& holder);
  /// Nothing if it is gone.
  static std::optional<Journal> open(Warehouse& warehouse, const std::string& id);

  /// What others must not touch while the steps are half done.
  void add_locks(std::span<const Lock> locks);
  /// A path to remove, whatever the outcome.
  void add_staging(const std::string& path);
  /// Writes a local file for a step to move into place, and stages it. It is synced with the
  /// journal.
  void stage_note(const std::string& path, std::string_view content);
  /// A path to remove after a commit, once the readers have finished.
  void add_purge(const std::string& path);
  /// A holder that may read what the steps move; the journal stays, to guide it, until it ends.
  void add_reader(const std::string& holder);

  void sync();

  /// Records the step durably, then carries it out durably.
  void run(Step step);

  bool has_steps() const { return !steps_.empty(); }
  std::vector<Move> moves() const;
  const std::vector<std::string>& readers() const { return readers_; }

  /// Puts the files back. Can be repeated after a failure or a crash, as can `finish`.
  void undo();
  /// After a commit or `undo`: removes what is left over, and the journal.
  void finish();
  void remove_staging();

  /// Makes the catalog's word on the commit final. One that failed or was cut short may be whole in
  /// a database's log until a later write takes its place, or half made in a Hive metastore.
  void resolve_commit();

  /// Deals with a journal whose holder has ended. Fails if files that `wanted` covers stay half
  /// changed.
  void settle(std::span<const Lock> wanted);

 private:
  Journal(Warehouse& warehouse, std::string id, std::unique_ptr<JournalFile> file);
  /// False if it is gone.
  bool load();
  void append(const std::string& records);
  void add_path(std::string_view kind, const std::string& path, std::vector<std::string>& paths);
  bool is_committed() const;
  bool has_live_readers() const;
  void require_within_reach(const Step& step) const;
  void require_no_later_writes() const;

  Warehouse* warehouse_;
  std::string id_;
  std::unique_ptr<JournalFile> file_;
  bool is_inherited_ = false;  // From a holder that has ended.
  size_t size_ = 0;
  std::string home_id_;  // These two only where homes share their journals.
  std::string home_;
  std::vector<Lock> locks_;
  std::vector<std::string> staging_;
  std::vector<std::string> unsynced_notes_;
  std::vector<std::string> purges_;
  std::vector<std::string> readers_;
  std::vector<std::pair<size_t, Step>> steps_;  // Each with its offset in the file.
};

/// Settles the journals of holders that have ended. Call it after taking `wanted`, and before
/// looking at the files that they cover.
void recover(Warehouse& warehouse, std::span<const Lock> wanted);

/// The moves of a step are independent, so remote ones go side by side.
void for_each_move(std::span<const Move> moves, const std::function<void(const Move&)>& body);

/// Runs work whose failure is not the statement's, since a later statement repeats it.
void try_to(const std::function<void()>& work);

/// Does nothing to a folder that holds anything.
void remove_empty_folder(Warehouse& warehouse, const std::string& path);

}  // namespace skep::warehouse
