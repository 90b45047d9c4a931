#pragma once

// The fields of messages to and from java/bridge. Numbers are little-endian, and bytes and lists
// follow their length. A column is its rows' values in turn. A value is a byte, 0 for NULL, then
// its stored form (see Storage), but that a count of nanoseconds is seconds and then nanoseconds.

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/strings.h"
#include "formats/io/byte_buffer.h"
#include "types/column.h"

namespace skep::jvm {

class FieldWriter {
 public:
  std::string_view view() const { return bytes_.view(); }
  void clear() { bytes_.clear(); }

  template <class T>
  FieldWriter& number(T value) {
    std::memcpy(bytes_.prepare(sizeof value), &value, sizeof value);
    bytes_.commit(sizeof value);
    return *this;
  }
  FieldWriter& count(size_t value) { return number(static_cast<int32_t>(value)); }
  FieldWriter& text(std::string_view value) { return count(value.size()).append(value); }
  FieldWriter& append(std::string_view field) {
    bytes_.append(field);
    return *this;
  }
  FieldWriter& texts(std::span<const std::string> values);
  FieldWriter& properties(const Properties& values);
  FieldWriter& type(const Type& type);
  FieldWriter& value(const Value& value, const Type& type);
  FieldWriter& column(const ColumnView& column, size_t rows);

 private:
  void cell(const ColumnView& column, size_t row);

  formats::ByteBuffer bytes_;
};

/// Fails if the field ends too soon.
class FieldReader {
 public:
  explicit FieldReader(std::string_view field) : rest_(field) {}

  template <class T>
  T number() {
    T value;
    take(sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
    return value;
  }
  bool boolean() { return number<uint8_t>() != 0; }
  size_t count() { return number<uint32_t>(); }
  std::string_view text() { return take(count()); }
  std::vector<std::string> texts();
  Type type();
  /// Sets `rows` rows, from `first_row` on, from the rest of the field. Strings are copied.
  void column(ColumnWriter& out, size_t first_row, size_t rows);

  bool at_end() const { return rest_.empty(); }

 private:
  std::string_view take(size_t size) {
    if (size > rest_.size()) [[unlikely]] {
      refuse();
    }
    const std::string_view bytes = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return bytes;
  }
  [[noreturn]] static void refuse();
  std::vector<Type> types();
  void cell(ColumnWriter& out, size_t row);

  std::string_view rest_;
};

}  // namespace skep::jvm
