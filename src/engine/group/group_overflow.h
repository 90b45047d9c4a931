#pragma once

#include <mutex>

#include "engine/group/group_table.h"

namespace skep::engine {

/// Groups that did not fit in memory, parted by their hashes into blocks that can spill.
class GroupOverflow {
 public:
  using Part = std::unique_ptr<duck::ColumnDataCollection>;

  GroupOverflow(const GroupLayout& layout, duck::BufferManager& buffers)
      : layout_(layout), buffers_(buffers) {}

  /// Copies the groups. All tables must have one seed. Thread-safe.
  void add(const GroupTable& table);
  bool empty() const { return parts_.empty(); }
  /// No group is in two parts, but one part may hold it several times.
  std::vector<Part> take_parts() { return std::exchange(parts_, {}); }

  /// Adds the groups in a chunk of a part to those of `table`.
  void merge(duck::DataChunk& chunk, GroupTable& table) const;

 private:
  const GroupLayout& layout_;
  duck::BufferManager& buffers_;
  std::once_flag started_;
  unsigned bits_ = 0;
  std::vector<Part> parts_;
  std::deque<std::mutex> locks_;
};

}  // namespace skep::engine
