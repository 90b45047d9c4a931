#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <memory>
#include <string>

#include "server/row_block.h"
#include "server/scratch_file.h"

namespace skep::server {

/// The bytes of all of a server's unfetched rows.
struct ResultBudget {
  uint64_t disk_limit = 0;
  std::atomic<uint64_t> in_memory{0};
  std::atomic<uint64_t> on_disk{0};
};

/// The rows between a query and its client: a few megabytes in memory, and the rest in a file. Not
/// thread-safe.
class ResultBuffer {
 public:
  explicit ResultBuffer(ResultBudget& budget) : budget_(budget) {}
  ResultBuffer(const ResultBuffer&) = delete;
  ResultBuffer& operator=(const ResultBuffer&) = delete;
  ~ResultBuffer();

  /// Whether the next block would go to the file.
  bool full() const;
  bool empty() const { return next_ == entries_.size(); }
  /// `folder` gives the file's folder. Fails if the budget's disk space is used up.
  void add(RowBlock block, const std::function<std::string()>& folder);

  /// Moves on, adding rows to `page` until it has `max_rows` or is as large as a message should be.
  /// Returns false if the rows ran out first.
  bool take(Page& page, size_t max_rows);
  /// Goes back to the first row. Fails once more than a few megabytes have been taken.
  void rewind();

 private:
  struct Entry {
    std::shared_ptr<const RowBlock> block;  // Null while it is in the file.
    size_t bytes = 0;
    uint64_t file_offset = 0;
    size_t file_bytes = 0;
  };

  void spill(Entry& entry, const RowBlock& block, const std::function<std::string()>& folder);
  std::shared_ptr<const RowBlock> load(const Entry& entry) const;
  void finish_entry();
  void drop_first();

  ResultBudget& budget_;
  std::deque<Entry> entries_;
  size_t next_ = 0;                          // The entry to take from,
  size_t next_row_ = 0;                      // the row in it,
  std::shared_ptr<const RowBlock> current_;  // and its rows.
  uint64_t rows_taken_ = 0;
  uint64_t bytes_added_ = 0;
  uint64_t bytes_taken_ = 0;
  std::unique_ptr<ScratchFile> file_;
  uint64_t file_size_ = 0;
};

}  // namespace skep::server
