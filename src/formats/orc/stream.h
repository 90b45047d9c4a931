#pragma once

// The streams of a stripe: decompression, and the run-length encodings on top of it.

#include <array>
#include <cstdint>
#include <memory>
#include <span>

#include "formats/columnar/byte_window.h"
#include "formats/kept_blocks.h"
#include "formats/orc/block_codecs.h"

namespace skep::formats::orc_io {

/// An entry of a row index: the varints that a column's streams take, in turn, to seek.
using Positions = ByteReader;

/// Of the second integer encoding: the kinds of runs, and the bits that each width's code means.
enum class RunKind : uint8_t { ShortRepeat, Direct, Patched, Delta };
inline constexpr std::array<uint8_t, 32> kWidths = {1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11,
                                                    12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22,
                                                    23, 24, 26, 28, 30, 32, 40, 48, 56, 64};

inline constexpr size_t kLongestRun = 512;

/// The decompressed bytes of a stream.
class Stream final : public columnar::ByteWindow {
 public:
  Stream(const storage::InputFile& file, uint64_t offset, uint64_t length, Compression compression,
         KeptBlocks* kept = nullptr);

  void seek(Positions& positions);

 private:
  bool append(size_t missing) override;
  /// Puts a chunk's bytes after those of the buffer, and returns their size.
  size_t inflate(std::string_view chunk, uint64_t position);

  const storage::InputFile& file_;
  uint64_t offset_;
  columnar::FileWindow source_;
  Compression compression_;
  KeptBlocks* kept_;
  uint64_t chunk_position_ = 0;  // Of the newest chunk, in `source_`.
  size_t chunk_size_ = 0;        // Its bytes end the buffer, unless a refill has dropped them.
};

/// Decodes a run at a time into T, which is uint8_t for the byte encoding and int64_t for the two
/// integer encodings.
template <class T>
class RunDecoder {
 public:
  enum class Encoding : uint8_t { Bytes, Version1, Version2 };

  RunDecoder(std::unique_ptr<Stream> stream, Encoding encoding, bool is_signed)
      : stream_(std::move(stream)), encoding_(encoding), signed_(is_signed) {}

  void read(T* out, size_t count);
  void seek(Positions& positions);

 private:
  size_t decode_run(T* out);

  std::unique_ptr<Stream> stream_;
  Encoding encoding_;
  bool signed_;
  std::array<T, kLongestRun> run_;
  size_t run_position_ = 0;
  size_t run_size_ = 0;
};

using ByteDecoder = RunDecoder<uint8_t>;
using IntegerDecoder = RunDecoder<int64_t>;

/// Gives a byte, 0 or 1, for each bit.
class BitDecoder {
 public:
  explicit BitDecoder(std::unique_ptr<Stream> stream)
      : bytes_(std::move(stream), ByteDecoder::Encoding::Bytes, false) {}

  void read(uint8_t* out, size_t count);
  void seek(Positions& positions);

 private:
  ByteDecoder bytes_;
  uint8_t byte_ = 0;
  unsigned bits_left_ = 0;
};

inline int64_t unzigzag(uint64_t value) {
  return static_cast<int64_t>((value >> 1) ^ -(value & 1));
}

}  // namespace skep::formats::orc_io
