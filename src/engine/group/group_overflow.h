#pragma once

#include <mutex>

#include "engine/group/group_table.h"

namespace skep::engine {

/// Groups whose hashes start alike, in blocks that can spill. One may be there several times.
class GroupPart {
 public:
  GroupPart(const GroupLayout& layout, duck::BufferManager& buffers);
  ~GroupPart();
  GroupPart(const GroupPart&) = delete;
  GroupPart& operator=(const GroupPart&) = delete;

  /// Takes over the rows' states. Thread-safe.
  void append(std::span<const GroupRow> rows);
  /// Moves some more groups into `table`. False if none is left.
  bool move_into(GroupTable& table);

 private:
  /// Reads keys into `chunk_`, and states into rows that last until the next call.
  std::span<const GroupRow> read();

  const GroupLayout& layout_;
  std::mutex mutex_;
  duck::ColumnDataCollection groups_;  // The keys, then the states as a BLOB.
  std::optional<duck::ColumnDataScanState> scan_;
  duck::DataChunk chunk_;
  std::vector<std::byte> memory_;
  std::vector<GroupRow> rows_;
};

/// Groups that did not fit in memory.
class GroupOverflow {
 public:
  using Part = std::unique_ptr<GroupPart>;

  GroupOverflow(const GroupLayout& layout, duck::BufferManager& buffers)
      : layout_(layout), buffers_(buffers) {}

  /// All tables must have one seed. Thread-safe.
  void add(std::unique_ptr<GroupTable> table);
  bool empty() const { return parts_.empty(); }
  /// No group is in two of them.
  std::vector<Part> take_parts() { return std::exchange(parts_, {}); }

 private:
  const GroupLayout& layout_;
  duck::BufferManager& buffers_;
  std::once_flag started_;
  unsigned bits_ = 0;
  std::vector<Part> parts_;
};

}  // namespace skep::engine
