#pragma once

// The application's strings: UTF-8 as SQLCHAR, UTF-16 as SQLWCHAR. Inside, all text is UTF-8.

#include <algorithm>
#include <optional>

#include "odbc/handle.h"

namespace skep::odbc {

/// A byte that is not UTF-8 becomes U+FFFD.
void to_utf16(std::string_view text, std::u16string& out);
/// Fails on half a surrogate pair.
std::string from_utf16(const void* units, size_t count);

/// `length` is in characters, or SQL_NTS. None for a null pointer.
std::optional<std::string> read_text(const SQLCHAR* text, SQLLEN length);
std::optional<std::string> read_text(const SQLWCHAR* text, SQLLEN length);

/// What a call counts a buffer and a length in. It matters only for SQLWCHAR.
enum class Unit { Characters, Bytes };

/// Copies as many whole units as fit before a terminator, and returns the bytes copied.
size_t copy_terminated(std::string_view bytes, size_t unit, void* buffer, size_t capacity);

/// Where a call returns a string.
class TextOut {
 public:
  template <class Char, class Length>
  TextOut(Char* buffer, SQLLEN capacity, Length* length, Unit unit = Unit::Characters)
      : buffer_(buffer),
        capacity_(capacity),
        length_(length),
        short_length_(sizeof(Length) == sizeof(SQLSMALLINT)),
        char_size_(sizeof(Char)),
        unit_size_(unit == Unit::Bytes ? 1 : sizeof(Char)) {}

  /// Returns false if the text was cut short.
  bool write(std::string_view text) const;
  /// Warns if it was.
  void write(std::string_view text, Handle& handle) const;

 private:
  void* buffer_;
  SQLLEN capacity_;
  void* length_;
  bool short_length_;
  size_t char_size_;
  size_t unit_size_;
};

void warn_truncated(Handle& handle);

inline std::string_view as_bytes(const std::u16string& text) {
  return {reinterpret_cast<const char*>(text.data()), text.size() * sizeof(char16_t)};
}

}  // namespace skep::odbc
