#include "odbc/text.h"

#include "common/utf8.h"

namespace skep::odbc {
namespace {

constexpr char32_t kHighSurrogate = 0xD800;
constexpr char32_t kLowSurrogate = 0xDC00;
constexpr char32_t kSurrogateMask = 0xFC00;
constexpr char32_t kSupplementary = 0x10000;

template <class Char>
size_t length_of(const Char* text, SQLLEN length) {
  if (length >= 0) return length;
  if (length != SQL_NTS) fail_with("HY090", "a string's length is negative");
  size_t count = 0;
  while (load<Char>(text + count) != 0) ++count;
  return count;
}

}  // namespace

void to_utf16(std::string_view text, std::u16string& out) {
  out.resize(text.size());
  if (utf8::is_ascii(text)) {
    std::ranges::copy(text, out.begin());
    return;
  }
  size_t size = 0;
  for (size_t at = 0; at < text.size();) {
    const char32_t code = utf8::decode(text, at);
    if (code < kSupplementary) {
      out[size++] = static_cast<char16_t>(code);
    } else {
      out[size++] = static_cast<char16_t>(kHighSurrogate + ((code - kSupplementary) >> 10));
      out[size++] = static_cast<char16_t>(kLowSurrogate + (code & 0x3FF));
    }
  }
  out.resize(size);
}

std::string from_utf16(const void* units, size_t count) {
  const auto unit = [&](size_t i) -> char32_t {
    return i < count ? load<char16_t>(static_cast<const char*>(units) + i * sizeof(char16_t)) : 0;
  };
  std::string text;
  for (size_t i = 0; i < count; ++i) {
    char32_t code = unit(i);
    const char32_t half = code & kSurrogateMask;
    if (half == kHighSurrogate && (unit(i + 1) & kSurrogateMask) == kLowSurrogate) {
      code = kSupplementary + ((code & 0x3FF) << 10) + (unit(++i) & 0x3FF);
    } else if (half == kHighSurrogate || half == kLowSurrogate) {
      fail_with("22018", "the text is not valid UTF-16: unit {} is half of a surrogate pair",
                i + 1);
    }
    utf8::append(text, code);
  }
  return text;
}

std::optional<std::string> read_text(const SQLCHAR* text, SQLLEN length) {
  if (!text) return std::nullopt;
  return std::string(reinterpret_cast<const char*>(text), length_of(text, length));
}

std::optional<std::string> read_text(const SQLWCHAR* text, SQLLEN length) {
  if (!text) return std::nullopt;
  return from_utf16(text, length_of(text, length));
}

size_t copy_terminated(std::string_view bytes, size_t unit, void* buffer, size_t capacity) {
  if (!buffer || capacity < unit) return 0;
  const size_t room = unit == sizeof(SQLWCHAR) ? capacity & ~size_t{1} : capacity;
  auto* out = static_cast<char*>(buffer);
  const size_t size = bytes.copy(out, room - unit);
  if (unit > 0) out[size] = out[size + unit - 1] = 0;
  return size;
}

bool TextOut::write(std::string_view text) const {
  std::u16string wide;
  if (char_size_ > 1) {
    to_utf16(text, wide);
    text = as_bytes(wide);
  }
  const size_t length = text.size() / unit_size_;
  if (short_length_) {
    put<SQLSMALLINT>(length_, std::min<size_t>(length, std::numeric_limits<SQLSMALLINT>::max()));
  } else {
    put<SQLINTEGER>(length_, length);
  }
  const size_t capacity = std::max<SQLLEN>(capacity_, 0) * unit_size_;
  return copy_terminated(text, char_size_, buffer_, capacity) == text.size() || !buffer_;
}

void TextOut::write(std::string_view text, Handle& handle) const {
  if (!write(text)) warn_truncated(handle);
}

void warn_truncated(Handle& handle) { handle.warn("01004", "the value is longer than the buffer"); }

}  // namespace skep::odbc
