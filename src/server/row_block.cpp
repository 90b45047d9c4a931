#include "server/row_block.h"

#include <bit>

#include "common/error.h"
#include "common/utf8.h"
#include "formats/io/binary.h"
#include "types/text.h"

namespace skep::server {
namespace {

constexpr size_t kLengthSize = sizeof(uint32_t);
constexpr size_t kMostColumnBytes = size_t{1} << 30;

size_t width_of(Encoding encoding) {
  constexpr size_t kWidths[] = {1, 1, 2, 4, 8, 8, 0, 0};
  return kWidths[static_cast<size_t>(encoding)];
}

template <class T>
void store_big_endian(char* out, T value) {
  static_assert(std::endian::native == std::endian::little);
  if constexpr (sizeof(T) > 1) value = formats::reverse_bytes(value);
  std::memcpy(out, &value, sizeof value);
}

int64_t load_big_endian(std::string_view bytes) {
  uint64_t value = static_cast<uint8_t>(bytes[0]) >= 0x80 ? ~uint64_t{0} : 0;
  for (const char byte : bytes) value = value << 8 | static_cast<uint8_t>(byte);
  return static_cast<int64_t>(value);
}

/// Hive sends the double that has the float's digits: 0.1, not 0.10000000149.
double widen(float value) {
  char text[kMaxPrintedSize];
  double wide = value;
  std::from_chars(text, std::to_chars(text, std::end(text), value).ptr, wide);
  return wide;
}

template <class T, class Convert = std::identity>
void encode_numbers(RowBlock::Column& column, const ColumnView& view, size_t rows,
                    Convert convert = {}) {
  constexpr size_t kWidth = sizeof(convert(T{}));
  column.values.resize(rows * kWidth);
  char* const out = column.values.data();
  for (size_t row = 0; row < rows; ++row) {
    if (!view.is_null(row)) store_big_endian(out + row * kWidth, convert(view.get<T>(row)));
  }
}

/// `cell` gives a row's bytes, valid until its next call.
template <class Cell>
void encode_strings(RowBlock::Column& column, const ColumnView& view, size_t rows, Cell cell) {
  std::string& values = column.values;
  column.starts.resize(rows + 1);
  size_t size = 0;
  for (size_t row = 0; row < rows; ++row) {
    const std::string_view bytes = view.is_null(row) ? "" : cell(row);
    const size_t end = size + kLengthSize + bytes.size();
    if (end > values.size()) [[unlikely]] {
      if (end > kMostColumnBytes) fail("{} rows of one column of the result exceed 1 GB", row + 1);
      values.resize(std::max(2 * end, rows * 16));
    }
    store_big_endian(&values[size], static_cast<uint32_t>(bytes.size()));
    std::memcpy(&values[size + kLengthSize], bytes.data(), bytes.size());
    column.starts[row + 1] = static_cast<uint32_t>(size = end);
  }
  values.resize(size);
  values.shrink_to_fit();
}

void encode_text(RowBlock::Column& column, const ColumnView& view, size_t rows,
                 const TimeZone& zone) {
  // Clients decode strictly, and Hive too sends what Java made of the bytes.
  std::string repaired;
  const auto as_utf8 = [&](std::string_view text) -> std::string_view {
    if (utf8::is_ascii(text) || utf8::is_valid(text)) return text;
    repaired.clear();
    utf8::append_repaired(repaired, text);
    return repaired;
  };
  const Type& type = *view.type;
  if (type.is(TypeKind::String) || type.is(TypeKind::Varchar)) {
    encode_strings(column, view, rows,
                   [&](size_t row) { return as_utf8(view.get<std::string_view>(row)); });
  } else if (type.is_nested() || type.is(TypeKind::Char)) {
    std::string text;
    encode_strings(column, view, rows, [&](size_t row) {
      text.clear();
      append_text(text, view, row, zone);
      return as_utf8(text);
    });
  } else {
    char text[kMaxPrintedSize];
    encode_strings(column, view, rows, [&](size_t row) {
      return std::string_view(text, print_cell(text, view, row, zone));
    });
  }
}

RowBlock::Column encode(const ColumnView& view, size_t rows, const TimeZone& zone) {
  RowBlock::Column column{encoding_of(*view.type), view.type->is(TypeKind::Float)};
  if (view.validity) {
    column.nulls.resize(rows);
    for (size_t row = 0; row < rows; ++row) column.nulls[row] = view.is_null(row);
  }
  if (column.encoding == Encoding::Text) {
    encode_text(column, view, rows, zone);
    return column;
  }
  with_storage(view.type->storage(), [&]<class T>(std::type_identity<T>) {
    if constexpr (std::is_same_v<T, std::string_view>) {
      encode_strings(column, view, rows, [&](size_t row) { return view.get<T>(row); });
    } else if constexpr (std::is_same_v<T, float>) {
      encode_numbers<float>(column, view, rows, widen);
    } else if constexpr (!std::is_same_v<T, Int128>) {
      encode_numbers<T>(column, view, rows);
    }
  });
  return column;
}

template <class T>
void put(std::string& out, const T& value) {
  out.append(reinterpret_cast<const char*>(&value), sizeof value);
}

template <class Items>
void put_all(std::string& out, const Items& items) {
  put(out, items.size());
  out.append(reinterpret_cast<const char*>(items.data()), std::span(items).size_bytes());
}

void take_bytes(std::string_view& in, void* out, size_t size) {
  in.copy(static_cast<char*>(out), size);
  in.remove_prefix(size);
}

template <class T>
T take(std::string_view& in) {
  T value{};
  take_bytes(in, &value, sizeof value);
  return value;
}

template <class Items>
void take_all(std::string_view& in, Items& items) {
  items.resize(take<size_t>(in));
  take_bytes(in, items.data(), std::span(items).size_bytes());
}

}  // namespace

Encoding encoding_of(const Type& type) {
  switch (type.kind()) {
    case TypeKind::Boolean:
      return Encoding::Bool;
    case TypeKind::TinyInt:
      return Encoding::Int8;
    case TypeKind::SmallInt:
      return Encoding::Int16;
    case TypeKind::Int:
      return Encoding::Int32;
    case TypeKind::BigInt:
      return Encoding::Int64;
    case TypeKind::Float:
    case TypeKind::Double:
      return Encoding::Double;
    case TypeKind::Binary:
      return Encoding::Binary;
    default:
      return Encoding::Text;
  }
}

std::string_view RowBlock::Column::encoded(size_t begin, size_t end) const {
  const std::string_view all = values;
  const size_t width = width_of(encoding);
  return width ? all.substr(begin * width, (end - begin) * width)
               : all.substr(starts[begin], starts[end] - starts[begin]);
}

std::string RowBlock::Column::text(size_t row) const {
  const std::string_view bytes = encoded(row, row + 1);
  if (encoding >= Encoding::Text) return std::string(bytes.substr(kLengthSize));
  const int64_t bits = load_big_endian(bytes);
  if (encoding == Encoding::Bool) return bits ? "true" : "false";
  if (encoding != Encoding::Double) return std::to_string(bits);
  char text[kMaxPrintedSize];
  const auto value = std::bit_cast<double>(bits);
  return {text,
          is_float ? print_float(text, static_cast<float>(value)) : print_double(text, value)};
}

RowBlock::RowBlock(const Batch& batch, const TimeZone& zone) : rows_(batch.rows) {
  columns_.reserve(batch.columns.size());
  for (const ColumnView& view : batch.columns) columns_.push_back(encode(view, rows_, zone));
}

size_t RowBlock::bytes() const {
  size_t total = sizeof *this;
  for (const Column& column : columns_) {
    total += sizeof column + column.values.size() + std::span(column.starts).size_bytes() +
             column.nulls.size();
  }
  return total;
}

std::string RowBlock::save() const {
  std::string out;
  out.reserve(bytes());
  put(out, rows_);
  for (const Column& column : columns_) {
    put(out, column.encoding);
    put(out, column.is_float);
    put_all(out, column.values);
    put_all(out, column.starts);
    put_all(out, column.nulls);
  }
  return out;
}

RowBlock::RowBlock(std::string_view saved) : rows_(take<size_t>(saved)) {
  while (!saved.empty()) {
    Column& column = columns_.emplace_back();
    column.encoding = take<Encoding>(saved);
    column.is_float = take<bool>(saved);
    take_all(saved, column.values);
    take_all(saved, column.starts);
    take_all(saved, column.nulls);
  }
}

}  // namespace skep::server
