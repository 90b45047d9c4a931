#include "common/java_text.h"

#include <fmt/format.h>

#include <cctype>
#include <charconv>

#include "common/utf8.h"

namespace skep {

uint32_t java_string_hash(std::string_view text) {
  uint32_t hash = 0;
  for (size_t at = 0; at < text.size();) {
    char32_t code = utf8::decode(text, at);
    if (code > 0xFFFF) {
      hash = hash * 31 + 0xD800 + ((code - 0x10000) >> 10);
      code = 0xDC00 + (code & 0x3FF);
    }
    hash = hash * 31 + code;
  }
  return hash;
}

std::string url_encode(std::string_view text) {
  std::string encoded;
  for (const unsigned char c : text) {
    if (std::isalnum(c) != 0 || c == '-' || c == '_' || c == '.' || c == '*') {
      encoded += static_cast<char>(c);
    } else {
      encoded += c == ' ' ? "+" : fmt::format("%{:02X}", c);
    }
  }
  return encoded;
}

std::string url_decode(std::string_view encoded) {
  std::string text;
  for (size_t i = 0; i < encoded.size(); ++i) {
    unsigned char code = 0;
    if (encoded[i] == '%' && i + 2 < encoded.size() &&
        std::from_chars(&encoded[i + 1], &encoded[i] + 3, code, 16).ptr == &encoded[i] + 3) {
      text += static_cast<char>(code);
      i += 2;
    } else {
      text += encoded[i] == '+' ? ' ' : encoded[i];
    }
  }
  return text;
}

}  // namespace skep
