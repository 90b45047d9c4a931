#pragma once

#include "odbc/descriptor.h"
#include "types/text.h"

namespace skep::odbc {

/// Converts a result's values to C types. It keeps the last one, which may be taken in pieces.
class CellWriter {
 public:
  /// Warnings go to `handle`.
  explicit CellWriter(Handle& handle) : handle_(handle) {}

  /// `out` has a canonical C type. `column` describes `cells`.
  void write(const ColumnView& cells, size_t row, const client::Column& column, const Buffer& out);

  bool has_more() const { return has_more_; }
  /// The next piece of the value that `write` was last given, whose cells must still exist.
  void write_more(const Buffer& out);

 private:
  void write_fixed(const ColumnView& cells, size_t row, const client::Column& column,
                   const Buffer& out);
  void write_integer(const ColumnView& cells, size_t row, const Buffer& out);
  void write_numeric(std::string_view text, const client::Column& column, const Buffer& out);
  void write_time(std::string_view text, const Buffer& out);
  std::string_view text_of(const ColumnView& cells, size_t row);
  void warn_of_lost_fraction();

  Handle& handle_;
  std::string_view rest_;
  bool has_more_ = false;
  std::array<char, kMaxPrintedSize> printed_{};
  std::string hex_;
  std::u16string wide_;
};

}  // namespace skep::odbc
