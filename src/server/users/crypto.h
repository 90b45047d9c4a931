#pragma once

// What passwords need of OpenSSL, which lives in the module `passwords`. Bytes are in hexadecimal.

#include <cstdint>
#include <string>
#include <string_view>

namespace skep::server {

struct ScryptCost {
  uint64_t blocks = 0;      // N
  uint64_t block_size = 0;  // r
  uint64_t rounds = 0;      // p
};

struct Crypto {
  std::string (*random)(size_t bytes);
  std::string (*scrypt)(std::string_view password, std::string_view salt, ScryptCost cost);
  std::string (*hmac)(std::string_view key, std::string_view text);
  /// Takes the same time wherever the two differ.
  bool (*equal)(std::string_view a, std::string_view b);
};

}  // namespace skep::server
