#include "engine/cache/packed_column.h"

#include <boost/unordered/unordered_flat_map.hpp>

namespace skep::engine {
namespace {

using formats::Selection;

/// Calls `body` for the selected rows or, where a plain loop is faster, for all of them.
template <class Body>
void for_rows(size_t rows, Selection selection, Body body) {
  if (selection.rows && selection.count * 6 < rows) {
    for (size_t i = 0; i < selection.count; ++i) body(selection.rows[i]);
  } else {
    for (size_t row = 0; row < rows; ++row) body(row);
  }
}

/// The NULL rows of each batch.
class Nulls {
 public:
  Nulls(const ColumnView& values, size_t rows) {
    for (size_t row = 0; values.validity && row < rows; ++row) {
      if (row % kBatchRows == 0) batches_.emplace_back();
      if (values.is_null(row)) batches_.back().push_back(row % kBatchRows);
    }
  }

  size_t bytes() const {
    size_t total = 0;
    for (const auto& rows : batches_) total += rows.capacity() * sizeof(uint16_t);
    return total;
  }
  bool any_in(size_t batch) const { return !batches_.empty() && !batches_[batch].empty(); }
  void mark(size_t batch, ColumnWriter& out) const {
    if (batches_.empty()) return;
    for (const uint16_t row : batches_[batch]) out.set_null(row);
  }

 private:
  std::vector<std::vector<uint16_t>> batches_;
};

/// Each batch holds its values' distances from its least, in as few bytes as they need.
template <class T>
class PackedIntegers final : public PackedColumn {
 public:
  PackedIntegers(const ColumnView& values, size_t rows) : nulls_(values, rows) {
    for (size_t first = 0; first < rows; first += kBatchRows) {
      add_batch(values, first, std::min(kBatchRows, rows - first));
    }
  }

  size_t bytes() const override { return bytes_ + nulls_.bytes(); }

  bool may_match(size_t batch, const formats::ColumnFilter& bounds) const override {
    if (bounds.nulls_match && nulls_.any_in(batch)) return true;
    const Block& block = blocks_[batch];
    return (!bounds.min || block.max >= bounds.min->as_int128()) &&
           (!bounds.max || block.min <= bounds.max->as_int128());
  }

  void prefetch(size_t batch, Selection selection) const override {
    if (batch + 2 < blocks_.size()) __builtin_prefetch(&blocks_[batch + 2].distances);
    std::visit(
        [&](const auto& stored) {
          for (size_t i = 0; i < selection.count; ++i) __builtin_prefetch(&stored[selection[i]]);
        },
        blocks_[batch].distances);
  }

  void read(size_t batch, size_t rows, Selection selection, ColumnWriter& out) const override {
    const Block& block = blocks_[batch];
    const auto base = static_cast<Unsigned>(block.min);
    char* __restrict slots = out.slots<char>();
    std::visit(
        [&](const auto& stored) {
          const auto* __restrict distances = stored.data();
          for_rows(rows, selection, [=](size_t row) {
            const auto value = static_cast<Unsigned>(base + distances[row]);
            std::memcpy(slots + row * sizeof value, &value, sizeof value);
          });
        },
        block.distances);
    nulls_.mark(batch, out);
  }

 private:
  using Unsigned =
      std::conditional_t<sizeof(T) == 16, UInt128,
                         std::make_unsigned_t<std::conditional_t<sizeof(T) == 16, int, T>>>;

  struct Block {
    T min{};
    T max{};
    std::variant<std::vector<uint8_t>, std::vector<uint16_t>, std::vector<uint32_t>,
                 std::vector<uint64_t>, std::vector<UInt128>>
        distances;
  };

  void add_batch(const ColumnView& values, size_t first, size_t rows) {
    Block& block = blocks_.emplace_back();
    bool any = false;
    for (size_t row = first; row < first + rows; ++row) {
      if (values.is_null(row)) continue;
      const T value = values.at_slot<T>(row);
      block.min = any ? std::min(block.min, value) : value;
      block.max = any ? std::max(block.max, value) : value;
      any = true;
    }
    const auto distance = [&](T value) -> Unsigned {
      return static_cast<Unsigned>(value) - static_cast<Unsigned>(block.min);
    };
    const auto store_as = [&]<class Stored>(Stored largest) {
      if (distance(block.max) > largest) return false;
      auto& stored = block.distances.template emplace<std::vector<Stored>>(rows);
      for (size_t row = 0; row < rows; ++row) {
        stored[row] = static_cast<Stored>(distance(values.at_slot<T>(first + row)));
      }
      bytes_ += sizeof block + rows * sizeof(Stored);
      return true;
    };
    store_as(uint8_t{UINT8_MAX}) || store_as(uint16_t{UINT16_MAX}) ||
        store_as(uint32_t{UINT32_MAX}) || store_as(uint64_t{UINT64_MAX}) || store_as(~UInt128{0});
  }

  Nulls nulls_;
  std::vector<Block> blocks_;
  size_t bytes_ = 0;
};

size_t bytes_of(const ColumnView& values, size_t rows) {
  const Storage storage = values.type->storage();
  size_t total = rows * slot_size(storage);
  size_t elements = storage == Storage::List ? 0 : rows;
  for (size_t row = 0; row < rows; ++row) {
    if (values.is_null(row)) continue;
    if (storage == Storage::List) elements += values.get<ListEntry>(row).length;
    if (storage == Storage::Bytes) {
      const size_t size = values.get<std::string_view>(row).size();
      total += size > Bytes::kInlineSize ? size : 0;
    }
  }
  for (const ColumnView& child : values.children) total += bytes_of(child, elements);
  return total;
}

/// The values as they came.
class PlainColumn final : public PackedColumn {
 public:
  PlainColumn(std::unique_ptr<ColumnBuffer> values, size_t rows)
      : values_(std::move(values)),
        view_(values_->view()),
        nulls_(view_, rows),
        bytes_(bytes_of(view_, rows) * 3 / 2) {}  // A buffer grows by doubling.

  size_t bytes() const override { return bytes_; }

  void read(size_t batch, size_t rows, Selection selection, ColumnWriter& out) const override {
    const size_t first = batch * kBatchRows;
    if (view_.type->is_nested()) {
      if (selection.count * 6 >= rows) return copy_rows(view_, first, rows, out, 0, Strings::Share);
      for (size_t i = 0; i < selection.count; ++i) {
        out.copy(selection[i], view_, first + selection[i]);
      }
      return;
    }
    if (view_.type->storage() == Storage::Bytes) {
      const Bytes* from = static_cast<const Bytes*>(view_.data) + first;
      for_rows(rows, selection,
               [from, to = out.slots<Bytes>()](size_t row) { to[row] = from[row]; });
    } else {
      const size_t size = slot_size(view_.type->storage());
      std::memcpy(out.slots<char>(), static_cast<const char*>(view_.data) + first * size,
                  rows * size);
    }
    nulls_.mark(batch, out);
  }

 private:
  std::unique_ptr<ColumnBuffer> values_;
  ColumnView view_;
  Nulls nulls_;
  size_t bytes_;
};

/// Strings of which few differ. The engine then filters and groups each of them only once.
class CodedStrings final : public PackedColumn {
 public:
  /// Null if too many differ.
  static std::shared_ptr<const PackedColumn> try_pack(const ColumnView& values, size_t rows) {
    const size_t most = std::min<size_t>(rows / 8, 1 << 14);
    auto column = std::make_shared<CodedStrings>();
    const auto entries = std::make_shared<ColumnBuffer>(*values.type, 16);
    boost::unordered_flat_map<std::optional<std::string_view>, uint16_t,
                              boost::hash<std::optional<std::string_view>>>
        codes;
    column->codes_.reserve(rows);
    for (size_t row = 0; row < rows; ++row) {
      std::optional<std::string_view> text;
      if (!values.is_null(row)) text = values.get<std::string_view>(row);
      const auto [entry, added] = codes.try_emplace(text, codes.size());
      if (added) {
        if (codes.size() > most) return nullptr;
        entries->reserve(codes.size());
        entries->copy(entry->second, values, row);
      }
      column->codes_.push_back(entry->second);
    }
    column->entries_ = entries;
    column->size_ = codes.size();
    column->bytes_ = rows * sizeof(uint16_t) + 2 * bytes_of(entries->view(), codes.size());
    return column;
  }

  size_t bytes() const override { return bytes_; }

  void read(size_t batch, size_t rows, Selection selection, ColumnWriter& out) const override {
    std::array<uint32_t, kBatchRows> indexes{};
    for_rows(rows, selection,
             [&, codes = &codes_[batch * kBatchRows]](size_t row) { indexes[row] = codes[row]; });
    out.set_dictionary(entries_, size_, std::span(indexes).first(rows));
  }

 private:
  std::shared_ptr<const ColumnBuffer> entries_;
  size_t size_ = 0;
  std::vector<uint16_t> codes_;
  size_t bytes_ = 0;
};

void copy_lists(const ColumnView& from, size_t first, size_t rows, ColumnWriter& to,
                size_t to_first, Strings strings) {
  // Lists that follow each other are copied as one run of elements.
  size_t begin = 0;
  size_t end = 0;
  size_t start = to.add_elements(0);
  const auto copy_run = [&] {
    if (end == begin) return;
    to.add_elements(end - begin);
    copy_rows(from.children[0], begin, end - begin, to.child(0), start, strings);
    start += end - begin;
  };
  for (size_t row = 0; row < rows; ++row) {
    const auto list = from.is_null(first + row) ? ListEntry{} : from.get<ListEntry>(first + row);
    if (list.length > 0 && list.offset != end) {
      copy_run();
      begin = end = list.offset;
    }
    to.set(to_first + row, ListEntry{start + end - begin, list.length});
    end += list.length;
  }
  copy_run();
}

}  // namespace

void copy_rows(const ColumnView& from, size_t first, size_t rows, ColumnWriter& to, size_t to_first,
               Strings strings) {
  const Storage storage = from.type->storage();
  if (storage == Storage::List) {
    copy_lists(from, first, rows, to, to_first, strings);
  } else if (storage == Storage::Struct) {
    for (size_t i = 0; i < from.children.size(); ++i) {
      copy_rows(from.children[i], first, rows, to.child(i), to_first, strings);
    }
  } else {
    const size_t size = slot_size(storage);
    std::memcpy(to.slots<char>() + to_first * size,
                static_cast<const char*>(from.data) + first * size, rows * size);
  }
  for (size_t row = 0; storage == Storage::Bytes && strings == Strings::Copy && row < rows; ++row) {
    if (from.is_null(first + row)) continue;
    const auto text = from.get<std::string_view>(first + row);
    if (text.size() > Bytes::kInlineSize) to.set(to_first + row, text);
  }
  for (size_t row = 0; from.validity && row < rows; ++row) {
    if (from.is_null(first + row)) to.set_null(to_first + row);
  }
}

std::shared_ptr<const PackedColumn> PackedColumn::pack(std::unique_ptr<ColumnBuffer> values,
                                                       size_t rows) {
  const ColumnView view = values->view();
  switch (view.type->storage()) {
    case Storage::Int16:
      return std::make_shared<PackedIntegers<int16_t>>(view, rows);
    case Storage::Int32:
      return std::make_shared<PackedIntegers<int32_t>>(view, rows);
    case Storage::Int64:
      return std::make_shared<PackedIntegers<int64_t>>(view, rows);
    case Storage::Int128:
      return std::make_shared<PackedIntegers<Int128>>(view, rows);
    case Storage::Bytes:
      if (auto coded = CodedStrings::try_pack(view, rows)) return coded;
      [[fallthrough]];
    default:
      return std::make_shared<PlainColumn>(std::move(values), rows);
  }
}

}  // namespace skep::engine
