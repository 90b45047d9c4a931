#pragma once

// Decoded columns that one statement leaves for the next, in a shell, a script or a server.

#include <mutex>

#include "engine/table_files.h"

namespace skep::engine {

/// The scans of one statement that read the same files.
struct SiblingScans;

/// One scan's use of the process's cache. A split is kept once a second statement wants columns
/// that an earlier one read to their end, so a query that runs once pays nothing. It is kept at
/// once if several scans of one statement are about to read it. Writes are seldom repeated, so they
/// keep no columnar file, which is read about as fast as it is packed.
class ScanCache {
 public:
  ScanCache(const plan::Scan& scan, const TableFiles& files, const RunContext& context,
            uint64_t memory_limit, bool feeds_write);
  ScanCache(const ScanCache&) = delete;
  ScanCache& operator=(const ScanCache&) = delete;

  /// As Format::open, but it opens `request.file` itself, and only if it needs to. The reader has
  /// no block offsets. Thread-safe.
  std::unique_ptr<formats::BatchReader> open(const TableFile& file, formats::ReadRequest request);

  /// From the first splits, if the cache has them.
  std::optional<uint64_t> estimate_rows(const TableFiles& files);

 private:
  /// Empty if the file may not be kept.
  std::string key_of(const TableFile& file, uint64_t begin, uint64_t end);

  const plan::Scan& scan_;
  const RunContext& context_;
  uint64_t capacity_ = 0;  // 0 if this scan passes the cache by.
  bool eager_ = false;
  bool feeds_write_;
  std::shared_ptr<SiblingScans> siblings_;
  std::mutex mutex_;
  std::map<const FileSchema*, std::string> readings_;
};

}  // namespace skep::engine
