#pragma once

#include "engine/group/group_layout.h"
#include "types/column.h"

namespace skep::engine {

/// One thread's groups, numbered in the order in which they came. Slots lie in the order of their
/// hashes, so the table grows without reading a key, and a part of the hashes is a run of slots.
class GroupTable {
 public:
  /// The top half of a group's hash, and its number.
  struct Entry {
    uint32_t hash = 0;
    uint32_t number = 0;  // From 1.
  };
  static constexpr size_t kMostGroups = size_t{1} << 30;
  static constexpr unsigned kMostPartBits = 8;

  /// Tables with one seed hash alike. The layout and the allocator must outlive the table.
  GroupTable(const GroupLayout& layout, duck::Allocator& allocator, uint64_t seed);
  ~GroupTable();
  GroupTable(const GroupTable&) = delete;
  GroupTable& operator=(const GroupTable&) = delete;

  /// Whoever copies the states must then destroy them. No group may be added afterwards.
  void disown_states() { to_destroy_ = 0; }

  /// The group of each row of `input`, whose first vectors are the keys. Valid until the next call.
  std::span<const GroupRow> find_or_add(duck::DataChunk& input);

  size_t size() const { return size_; }
  /// The memory that it holds, and needs to grow once more.
  size_t bytes() const;

  GroupRow row(uint32_t number) const {
    return blocks_[(number - 1) / kBatchRows] + (number - 1) % kBatchRows * row_bytes_;
  }
  bool same_keys(const std::byte* a, const std::byte* b) const;

  /// Appends the groups whose hashes start with the `bits` bits of `part`.
  void entries_in(size_t part, unsigned bits, std::vector<Entry>& out) const;
  /// The first `bits` bits of each group's hash, by its number less one.
  std::vector<uint8_t> part_of_each(unsigned bits) const;

 private:
  /// Remembers the groups of keys that are all constants or entries of dictionaries.
  struct Memo {
    std::string dictionaries;
    std::vector<GroupRow> rows;  // By the keys' combined index.
  };

  bool find_by_memo(duck::DataChunk& input);
  void find_by_hash(duck::DataChunk& input, const duck::sel_t* picked, size_t count, GroupRow* out);
  void pack_keys(duck::DataChunk& input, const duck::sel_t* picked, size_t count);
  template <size_t Strings, size_t Words>
  void find_packed(size_t count, GroupRow* out);
  template <size_t Strings, size_t Words>
  void probe(size_t count, GroupRow* out);
  GroupRow add(const uint64_t* keys, size_t strings, size_t words);
  void add_block();
  const char* keep(std::string_view text);
  void reserve(size_t groups);

  const GroupLayout& layout_;
  duck::Allocator& allocator_;
  uint64_t seed_;
  size_t row_bytes_;
  size_t to_destroy_ = 0;  // The first groups, whose states own memory.

  duck::AllocatedData slot_memory_;
  Entry* slots_ = nullptr;
  unsigned slot_bits_ = 0;
  size_t size_ = 0;
  std::vector<duck::AllocatedData> block_memory_;
  std::vector<GroupRow> blocks_;  // Of kBatchRows rows.
  std::vector<duck::AllocatedData> string_memory_;
  std::span<char> free_text_;
  size_t string_bytes_ = 0;

  Memo memo_;
  std::vector<uint64_t> packed_;  // The keys of a batch, as rows have them.
  std::array<GroupRow, kBatchRows> found_;
};

}  // namespace skep::engine
