#pragma once

// Hashing for tables in memory. What is stored uses Hive's hash codes.

#include <cstdint>

#include "types/type.h"

namespace skep {

inline constexpr uint64_t kGoldenRatio = 0x9E37'79B9'7F4A'7C15;

/// Spreads each bit of one or two words over the result.
inline uint64_t mix(uint64_t a, uint64_t b = 0) {
  const UInt128 product = UInt128{a} * (b ^ kGoldenRatio);
  return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
}

}  // namespace skep
