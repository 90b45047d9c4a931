#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace skep::formats::orc_io {

enum class CodecKind : uint8_t { None, Zlib, Snappy, Lzo, Lz4, Zstd };
inline constexpr std::string_view kCodecNames[] = {"none", "zlib", "snappy", "lzo", "lz4", "zstd"};

struct Compression {
  CodecKind codec = CodecKind::None;
  uint64_t block_size = 0;
  bool favour_size = false;  // Only for writing.

  bool enabled() const { return codec != CodecKind::None; }
};

/// The size of the result; none if `input` is corrupt or `output` too small.
std::optional<size_t> decompress(CodecKind codec, std::string_view input, std::span<char> output);

/// The same for LZO, from the module.
extern "C" size_t skep_decompress_lzo(std::string_view input, std::span<char> output);

/// Valid until the thread's next call. Empty if it would be no smaller than `input`.
std::string_view compress(const Compression& compression, std::string_view input);

}  // namespace skep::formats::orc_io
