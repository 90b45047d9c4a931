#pragma once

// The text form of values that LazySimpleSerDe, MultiDelimitSerDe and ColumnarSerDe share.

#include <array>
#include <optional>
#include <string>

#include "common/utf8.h"
#include "formats/records.h"
#include "formats/table_spec.h"
#include "types/date_pattern.h"
#include "types/text.h"

namespace skep::formats {

class LazyText final : public CellSerDe {
 public:
  /// Fails on a column that is nested deeper than there are separators.
  explicit LazyText(const TableSpec& table);

  char field_separator() const { return separators_[0]; }
  std::optional<char> escape() const { return escape_; }
  /// A cell that decodes to NULL.
  Cell null_cell() const { return null_text_.view(); }

  void decode(const Cell* cells, Selection selection, ColumnWriter& out, const ReadRequest& request,
              size_t column) const override;
  void encode(const ColumnView& column, size_t row, ByteBuffer& out) const override {
    encode_value(column, row, 1, out);
  }

 private:
  class Decoder;

  // `level` is the index of the separator between a nested value's parts.
  void check_depth(const Field& column, const Type& type, size_t level) const;
  void encode_value(const ColumnView& column, size_t row, size_t level, ByteBuffer& out) const;
  void encode_nested(const ColumnView& column, size_t row, size_t level, ByteBuffer& out) const;
  void encode_text(std::string_view text, ByteBuffer& out) const;

  std::string separators_;
  ByteBuffer null_text_;
  bool null_has_digits_;  // So that it may read as a number or a date.
  std::optional<char> escape_;
  std::array<bool, 256> needs_escape_{};
  bool extended_booleans_;
  bool base64_binary_;
  TimeZone zone_;
  TimestampFormats timestamps_;
};

/// The spaces that a CHAR has in a file but not in a column; none for another type.
inline size_t char_padding(std::string_view text, const Type& type) {
  if (!type.is(TypeKind::Char)) return 0;
  return type.length() - std::min<size_t>(type.length(), utf8::length(text));
}

}  // namespace skep::formats
