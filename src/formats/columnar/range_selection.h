#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace skep::formats::columnar {

/// Room that `rows` needs beyond one number for each value.
inline constexpr size_t kSelectionSlack = 16;

/// Writes the positions of the values from `least` to `most` to `rows`, and returns their count.
size_t select_range(std::span<const int32_t> values, int32_t least, int32_t most, uint32_t* rows);
size_t select_range(std::span<const int64_t> values, int64_t least, int64_t most, uint32_t* rows);

}  // namespace skep::formats::columnar
