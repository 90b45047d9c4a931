#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <string_view>

#include "formats/io/binary.h"
#include "types/column.h"

namespace skep::formats {

/// For each count from 0 to 8, the mask of that many low bytes.
inline constexpr auto kLowBytes = [] {
  std::array<uint64_t, 9> masks{};
  for (size_t count = 1; count < masks.size(); ++count) masks[count] = masks[count - 1] << 8 | 0xFF;
  return masks;
}();

/// As Bytes(text), with no branch on the size. 12 bytes must be readable where the text starts.
inline Bytes padded_bytes(std::string_view text) {
  struct Masks {
    uint64_t head;
    uint64_t in_place;
    uint64_t pointer;
  };
  static constexpr auto kMasks = [] {
    std::array<Masks, Bytes::kInlineSize + 2> masks{};
    for (size_t size = 0; size <= Bytes::kInlineSize; ++size) {
      masks[size] = {kLowBytes[std::min<size_t>(size, 4)],
                     kLowBytes[std::max<size_t>(size, 4) - 4]};
    }
    masks.back() = {kLowBytes[4], 0, kLowBytes[8]};
    return masks;
  }();
  const Masks& masks = kMasks[std::min(text.size(), kMasks.size() - 1)];
  return std::bit_cast<Bytes>(
      std::array<uint64_t, 2>{text.size() | (load<uint64_t>(text) & masks.head) << 32,
                              (load<uint64_t>(text.data() + 4) & masks.in_place) |
                                  (std::bit_cast<uint64_t>(text.data()) & masks.pointer)});
}

}  // namespace skep::formats
