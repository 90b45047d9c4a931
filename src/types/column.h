#pragma once

// Columns as functions and formats see them. The memory layout is the engine's own, so nothing is
// copied at the boundary, yet no code outside `engine` needs the engine's headers.

#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

#include "types/type.h"
#include "types/value.h"

namespace skep {

/// The most rows in a batch. The children of lists may have more.
inline constexpr size_t kBatchRows = 2048;

/// A string in a column: up to 12 bytes in place, else a 4-byte prefix and a pointer.
class alignas(8) Bytes {
 public:
  static constexpr size_t kInlineSize = 12;

  Bytes() = default;
  explicit Bytes(std::string_view text) : size_(static_cast<uint32_t>(text.size())) {
    // Overlapping loads of a fixed size: a memcpy of `size_` bytes would be a call and a stall.
    const auto* data = reinterpret_cast<const uint8_t*>(text.data());
    const auto word = [data](size_t at) {
      uint32_t value = 0;
      std::memcpy(&value, data + at, sizeof value);
      return uint64_t{value};
    };
    const size_t n = size_;
    uint32_t head = 0;
    uint64_t tail = 0;
    if (n >= 4) {
      head = static_cast<uint32_t>(word(0));
      if (n > kInlineSize) {
        tail = reinterpret_cast<uintptr_t>(data);
      } else if (n >= 8) {
        tail = word(4) | (word(n - 4) >> (8 * (12 - n))) << 32;
      } else {
        tail = word(n - 4) >> (8 * (8 - n));
      }
    } else if (n > 0) {
      head = data[0] | data[n / 2] << (8 * (n / 2)) | data[n - 1] << (8 * (n - 1));
    }
    std::memcpy(body_, &head, sizeof head);
    std::memcpy(body_ + sizeof head, &tail, sizeof tail);
  }

  /// A short string's view points into this object.
  std::string_view view() const {
    const char* data = body_;
    if (size_ > kInlineSize) std::memcpy(static_cast<void*>(&data), body_ + 4, sizeof data);
    return {data, size_};
  }

 private:
  uint32_t size_ = 0;
  char body_[kInlineSize] = {};  // Unused bytes must be zero: the engine compares whole words.
};
static_assert(sizeof(Bytes) == 16);

/// The rows of a list's child column that make up one list.
struct ListEntry {
  uint64_t offset = 0;
  uint64_t length = 0;
};

/// A column to read. T is the C++ type of its Storage: bool, int8_t to int64_t, Int128, float,
/// double, std::string_view or ListEntry.
struct ColumnView {
  const Type* type = nullptr;
  const void* data = nullptr;
  const uint64_t* validity = nullptr;   // A bit for each slot, set if not NULL; null if none is.
  const uint32_t* selection = nullptr;  // The slot of each row; null if they are the same.
  bool constant = false;                // Every row is row 0.
  /// A struct's children have its rows; a list's one child has the rows that its entries name.
  std::vector<ColumnView> children;

  size_t slot(size_t row) const { return selection ? selection[row] : row; }

  bool is_null(size_t row) const {
    if (!validity) return false;
    const size_t at = slot(row);
    return ((validity[at / 64] >> (at % 64)) & 1) == 0;
  }

  /// Undefined for a NULL row.
  template <class T>
  T get(size_t row) const {
    return at_slot<T>(slot(row));
  }

  template <class T>
  T at_slot(size_t at) const {
    if constexpr (std::is_same_v<T, std::string_view>) {
      return static_cast<const Bytes*>(data)[at].view();
    } else {
      T value;  // Copied, since 128-bit slots are only 8-byte aligned.
      std::memcpy(&value, static_cast<const char*>(data) + at * sizeof(T), sizeof(T));
      return value;
    }
  }

  Value value(size_t row) const;
};

/// Some rows of several columns.
struct Batch {
  std::span<const ColumnView> columns;
  size_t rows = 0;
};

class ColumnBuffer;

/// A column to fill. Rows start as not NULL and unset, and may be written in any order, once.
class ColumnWriter {
 public:
  virtual ~ColumnWriter() = default;

  const Type& type() const { return *type_; }

  /// T is as for ColumnView::get. A string is copied.
  template <class T>
  void set(size_t row, T value) {
    if constexpr (std::is_same_v<T, std::string_view>) {
      if (value.size() > Bytes::kInlineSize) {
        char* copy = allocate(value.size());
        std::memcpy(copy, value.data(), value.size());
        value = {copy, value.size()};
      }
      set_view(row, value);
    } else {
      std::memcpy(static_cast<char*>(data_) + row * sizeof(T), &value, sizeof(T));
    }
  }

  /// Stores a string without copying it. It must lie in memory from `allocate`, in an argument of
  /// the running function, or in a reader's buffer that lasts until its next batch.
  void set_view(size_t row, std::string_view text) {
    static_cast<Bytes*>(data_)[row] = Bytes(text);
  }

  /// Memory that lives as long as the column's values.
  char* allocate(size_t size) {
    if (size > free_.size()) add_block(size);
    char* memory = free_.data();
    free_ = free_.subspan(size);
    return memory;
  }

  /// The slots, for loops that fill many; Bytes for strings. Stale after a parent's `set_list`.
  template <class T>
  T* slots() {
    return static_cast<T*>(data_);
  }

  /// A NULL struct's children become NULL too.
  void set_null(size_t row);

  /// Makes `row` a list of `length` new rows of child(0), and returns the first of them.
  size_t set_list(size_t row, size_t length);

  /// Adds rows to a list's child, for callers that set the ListEntry slots themselves.
  size_t add_elements(size_t count);

  ColumnWriter& child(size_t index) { return *children_[index]; }

  void set_value(size_t row, const Value& value);

  /// Copies one value, deeply, from a column of the same storage.
  void copy(size_t row, const ColumnView& source, size_t source_row);

  /// Fills a whole top-level column: row i is row `indexes[i]` of the first `size` rows of
  /// `dictionary`. The engine keeps the encoding, and works once for each entry where it can.
  virtual void set_dictionary(const std::shared_ptr<const ColumnBuffer>& dictionary, size_t size,
                              std::span<const uint32_t> indexes);

 protected:
  explicit ColumnWriter(const Type& type) : type_(&type) {}

  /// Returns at least `size` bytes that live as long as the column's values.
  virtual std::span<char> new_block(size_t size) = 0;
  /// Points `validity_` at a mask with every row valid.
  virtual void create_validity() = 0;
  /// Makes room for `count` rows in a list's child, and updates the pointers of all descendants.
  virtual void reserve_elements(size_t count) = 0;

  const Type* type_;
  void* data_ = nullptr;
  uint64_t* validity_ = nullptr;
  std::vector<std::unique_ptr<ColumnWriter>> children_;
  size_t elements_ = 0;   // Rows in use in a list's child.
  std::span<char> free_;  // The rest of the newest block.

 private:
  void add_block(size_t size);

  size_t next_block_size_ = 4096;
};

/// A column that owns its memory, for work outside the engine's vectors.
class ColumnBuffer final : public ColumnWriter {
 public:
  explicit ColumnBuffer(Type type, size_t rows = kBatchRows);
  ColumnBuffer(const ColumnBuffer&) = delete;
  ColumnBuffer& operator=(const ColumnBuffer&) = delete;

  /// Grows to at least `rows` rows, keeping the values.
  void reserve(size_t rows);
  /// Forgets the values, keeping the room for rows.
  void clear();
  /// Valid until the next write.
  ColumnView view() const;

 private:
  std::span<char> new_block(size_t size) override;
  void create_validity() override;
  void reserve_elements(size_t count) override;
  ColumnBuffer& child_buffer(size_t index) const;

  Type owned_type_;
  size_t capacity_ = 0;
  std::vector<char> slots_;
  std::vector<uint64_t> mask_;
  std::vector<std::unique_ptr<char[]>> blocks_;
};

/// Bytes in one slot; 0 for a struct.
size_t slot_size(Storage storage);

/// Calls `body` with a slot's size as a constant.
template <class Body>
void with_slot_size(size_t size, const Body& body) {
  switch (size) {
    case 1:
      return body(std::integral_constant<size_t, 1>{});
    case 2:
      return body(std::integral_constant<size_t, 2>{});
    case 4:
      return body(std::integral_constant<size_t, 4>{});
    case 8:
      return body(std::integral_constant<size_t, 8>{});
    default:
      return body(std::integral_constant<size_t, 16>{});
  }
}

/// Calls `body(std::type_identity<T>{})` with the C++ type of a storage that is not nested.
template <class Body>
decltype(auto) with_storage(Storage storage, Body&& body) {
  switch (storage) {
    case Storage::Bool:
      return body(std::type_identity<bool>{});
    case Storage::Int8:
      return body(std::type_identity<int8_t>{});
    case Storage::Int16:
      return body(std::type_identity<int16_t>{});
    case Storage::Int32:
      return body(std::type_identity<int32_t>{});
    case Storage::Int64:
      return body(std::type_identity<int64_t>{});
    case Storage::Int128:
      return body(std::type_identity<Int128>{});
    case Storage::Float:
      return body(std::type_identity<float>{});
    case Storage::Double:
      return body(std::type_identity<double>{});
    default:
      return body(std::type_identity<std::string_view>{});
  }
}

}  // namespace skep
