#include "cluster/exchange/block.h"

#include "common/error.h"
#include "common/module.h"
#include "formats/io/binary.h"

namespace skep::cluster {
namespace {

const ArrowIpc& arrow_ipc() {
  static const auto& module = module_entry<const ArrowIpc>("arrow_ipc", kArrowIpcSymbol);
  return module;
}

template <class T>
std::string_view bytes_of(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

ArrowColumn shape_of(const Type& type) {
  ArrowColumn column{type.storage()};
  for (const Field& child : type.children()) column.children.push_back(shape_of(child.type));
  return column;
}

/// Sets `count` rows of `out`, from row `at` on.
void copy_rows(const ArrowColumn& column, size_t first, size_t count, ColumnWriter& out,
               size_t at) {
  if (count == 0) return;
  const auto offset = [&](size_t row) -> size_t {
    return formats::load<int32_t>(&column.offsets[(first + row) * sizeof(int32_t)]);
  };
  if (column.storage == Storage::Struct) {
    for (size_t i = 0; i < column.children.size(); ++i) {
      copy_rows(column.children[i], first, count, out.child(i), at);
    }
  } else if (column.storage == Storage::List) {
    const size_t elements = offset(count) - offset(0);
    const size_t start = out.add_elements(elements);
    copy_rows(column.children[0], offset(0), elements, out.child(0), start);
    for (size_t row = 0; row < count; ++row) {
      out.set(at + row, ListEntry{start + offset(row) - offset(0), offset(row + 1) - offset(row)});
    }
  } else if (column.storage == Storage::Bytes) {
    for (size_t row = 0; row < count; ++row) {
      out.set_view(at + row, {column.data.data() + offset(row), offset(row + 1) - offset(row)});
    }
  } else {
    const size_t width = slot_size(column.storage);
    std::memcpy(out.slots<char>() + at * width, &column.data[first * width], count * width);
  }
  for (size_t row = 0; column.nulls > 0 && row < count; ++row) {
    const size_t bit = first + row;
    if ((column.validity[bit / 8] >> (bit % 8) & 1) == 0) out.set_null(at + row);
  }
}

}  // namespace

BlockHeader BlockHeader::of(std::string_view bytes) {
  const auto header =
      bytes.size() >= sizeof(BlockHeader) ? formats::load<BlockHeader>(bytes) : BlockHeader();
  if (header.size < sizeof header) internal_error("A block of rows has no header");
  return header;
}

BlockBuilder::Column::Column(const Type& type) : storage_(type.storage()) {
  for (const Field& child : type.children()) children_.emplace_back(child.type);
}

size_t BlockBuilder::Column::append(const ColumnView& source, std::span<const uint32_t> rows) {
  append_validity(source, rows);
  rows_ += rows.size();
  if (storage_ == Storage::List) return append_lists(source, rows);
  if (storage_ == Storage::Struct) {
    size_t added = 0;
    for (size_t i = 0; i < children_.size(); ++i) {
      added += children_[i].append(source.children[i], rows);
    }
    return added;
  }
  return with_storage(storage_, [&]<class T>(std::type_identity<T>) {
    if constexpr (std::is_same_v<T, std::string_view>) {
      return append_strings(source, rows);
    } else {
      return append_numbers<T>(source, rows);
    }
  });
}

void BlockBuilder::Column::append_validity(const ColumnView& source,
                                           std::span<const uint32_t> rows) {
  if (!source.validity && nulls_ == 0) return;
  validity_.resize((rows_ + rows.size() + 7) / 8, 0xFF);
  for (size_t i = 0; source.validity && i < rows.size(); ++i) {
    if (!source.is_null(rows[i])) continue;
    validity_[(rows_ + i) / 8] &= ~(1U << ((rows_ + i) % 8));
    ++nulls_;
  }
}

template <class T>
size_t BlockBuilder::Column::append_numbers(const ColumnView& source,
                                            std::span<const uint32_t> rows) {
  const size_t size = rows.size() * sizeof(T);
  char* out = data_.prepare(size);
  for (const uint32_t row : rows) {
    const T value = source.is_null(row) ? T{} : source.get<T>(row);
    std::memcpy(out, &value, sizeof value);
    out += sizeof value;
  }
  data_.commit(size);
  return size;
}

size_t BlockBuilder::Column::append_strings(const ColumnView& source,
                                            std::span<const uint32_t> rows) {
  const size_t before = data_.size();
  for (const uint32_t row : rows) {
    if (!source.is_null(row)) data_.append(source.get<std::string_view>(row));
    add_offset(data_.size());
  }
  return data_.size() - before + rows.size() * sizeof(int32_t);
}

size_t BlockBuilder::Column::append_lists(const ColumnView& source,
                                          std::span<const uint32_t> rows) {
  std::vector<uint32_t> elements;
  for (const uint32_t row : rows) {
    const ListEntry list = source.is_null(row) ? ListEntry() : source.get<ListEntry>(row);
    for (size_t i = 0; i < list.length; ++i) elements.push_back(list.offset + i);
    add_offset(children_[0].rows_ + elements.size());
  }
  return children_[0].append(source.children[0], elements) + rows.size() * sizeof(int32_t);
}

void BlockBuilder::Column::add_offset(size_t end) {
  if (end > INT32_MAX) [[unlikely]] {
    fail("A column holds over 2 GB in {} rows, which is too much to send between tasks",
         offsets_.size());
  }
  offsets_.push_back(static_cast<int32_t>(end));
}

ArrowColumn BlockBuilder::Column::view() const {
  ArrowColumn column{storage_,           rows_,       nulls_, bytes_of(validity_),
                     bytes_of(offsets_), data_.view()};
  for (const Column& child : children_) column.children.push_back(child.view());
  return column;
}

void BlockBuilder::Column::clear() {
  rows_ = nulls_ = 0;
  validity_.clear();
  offsets_.resize(1);
  data_.clear();
  for (Column& child : children_) child.clear();
}

BlockBuilder::BlockBuilder(std::span<const Type> types) {
  for (const Type& type : types) columns_.emplace_back(type);
}

void BlockBuilder::append(std::span<const ColumnView> columns, std::span<const uint32_t> rows) {
  for (size_t i = 0; i < columns_.size(); ++i) bytes_ += columns_[i].append(columns[i], rows);
  if (columns_.empty()) bytes_ += rows.size();  // Bare rows still are work for their reader.
  rows_ += rows.size();
}

std::string BlockBuilder::take(BlockPlace place) {
  std::vector<ArrowColumn> views;
  views.reserve(columns_.size());
  for (const Column& column : columns_) views.push_back(column.view());
  std::string block(sizeof(BlockHeader), '\0');
  arrow_ipc().write(views, rows_, block);
  const BlockHeader header{place, static_cast<uint32_t>(rows_), block.size()};
  std::memcpy(block.data(), &header, sizeof header);

  for (Column& column : columns_) column.clear();
  rows_ = bytes_ = 0;
  return block;
}

DecodedBlock::DecodedBlock(std::string_view block, std::span<const Type> types)
    : rows_(BlockHeader::of(block).rows) {
  for (const Type& type : types) columns_.push_back(shape_of(type));
  const ArrowIpc& ipc = arrow_ipc();
  try {
    buffers_ = ipc.read(block.substr(sizeof(BlockHeader)), columns_);
  } catch (const std::runtime_error& error) {
    internal_error("A block of rows is corrupt: {}", error.what());
  }
  if (!columns_.empty() && columns_[0].rows != rows_) {
    internal_error("A block holds {} rows, not {}", columns_[0].rows, rows_);
  }
}

void DecodedBlock::read(size_t column, size_t first, size_t count, ColumnWriter& out) const {
  copy_rows(columns_[column], first, count, out, 0);
}

}  // namespace skep::cluster
