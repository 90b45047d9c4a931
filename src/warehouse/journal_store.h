#pragma once

// Where journals are kept: in the home or, so that any home can settle them, on the database server
// that the homes share.

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace skep::warehouse {

class Holder;
class Warehouse;

class JournalFile {
 public:
  virtual ~JournalFile() = default;

  /// Nothing if it is gone.
  virtual std::optional<std::string> read() = 0;
  virtual void append(std::string_view records) = 0;
  /// What was appended now outlives the process; after `sync`, the machine.
  virtual void flush() = 0;
  virtual void sync() = 0;
  /// Durably, to a size that it had at a flush.
  virtual void truncate(size_t size) = 0;
  virtual void remove() = 0;

  /// Takes the sole right to settle it. False if that is another's, and not `wait`.
  virtual bool claim(bool wait) = 0;
  /// Fails if another process may have taken the journal over. Thread-safe.
  virtual void confirm() = 0;

  /// Of a file in the home, its path and when it was last written or confirmed (nanoseconds from
  /// 1970).
  virtual std::string name() const = 0;
  virtual int64_t last_active() const { return 0; }
};

std::vector<std::string> journal_ids(Warehouse& warehouse);
/// `holder` outlives the result.
std::unique_ptr<JournalFile> create_journal_file(Warehouse& warehouse, const Holder& holder);
/// Null, or one that reads as nothing, if it is gone.
std::unique_ptr<JournalFile> open_journal_file(Warehouse& warehouse, const std::string& id);

}  // namespace skep::warehouse
