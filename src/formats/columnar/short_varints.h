#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace skep::formats::columnar {

/// Decodes the first `count` varints of padded `bytes` to the start of `out`, and returns their
/// size. None if one of them has more than eight bytes, or if there are too few.
std::optional<size_t> read_short_varints(std::string_view bytes, size_t count,
                                         std::vector<uint64_t>& out);

}  // namespace skep::formats::columnar
