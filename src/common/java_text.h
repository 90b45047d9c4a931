#pragma once

// Functions of Java's library on which file formats and addresses rely.

#include <cstdint>
#include <string>
#include <string_view>

namespace skep {

/// String.hashCode: over the UTF-16 units of a text in UTF-8.
uint32_t java_string_hash(std::string_view text);

/// URLEncoder and URLDecoder: a space is `+`, and other bytes are %XX. A `%` that starts no escape
/// is read as itself.
std::string url_encode(std::string_view text);
std::string url_decode(std::string_view encoded);

}  // namespace skep
