#pragma once

// Some of Hive's functions count Java's UTF-16 units, in which a character past U+FFFF is two.

#include <algorithm>
#include <string_view>

#include "common/utf8.h"

namespace skep::functions::utf16 {

/// What Java writes for one half of such a character.
inline constexpr char kHalf = '?';

inline bool starts_pair(char byte) { return (static_cast<uint8_t>(byte) & 0xF8) == 0xF0; }

inline size_t length(std::string_view text) {
  const size_t characters = utf8::length(text);
  if (characters == text.size()) return characters;
  return characters + std::ranges::count_if(text, starts_pair);
}

struct Prefix {
  size_t size() const { return whole.size() + (has_half ? 1 : 0); }
  char* write(char* at) const {
    at = std::ranges::copy(whole, at).out;
    if (has_half) *at++ = kHalf;
    return at;
  }

  std::string_view whole;
  bool has_half = false;  // The cut falls inside the character after `whole`.
};

/// The first `count` units, or all of them if there are fewer.
inline Prefix prefix(std::string_view text, size_t count) {
  if (count >= text.size() || utf8::is_ascii(text.substr(0, count + 1))) {
    return {text.substr(0, count)};
  }
  for (size_t at = 0; at < text.size(); ++at) {
    if (utf8::is_continuation(text[at])) continue;
    const size_t units = starts_pair(text[at]) ? 2 : 1;
    if (count < units) return {text.substr(0, at), count > 0};
    count -= units;
  }
  return {text};
}

}  // namespace skep::functions::utf16
