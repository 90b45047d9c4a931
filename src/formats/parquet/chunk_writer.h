#pragma once

#include <memory>

#include "formats/parquet/page_writer.h"

namespace skep::formats::parquet_io {

/// Encodes one leaf's part of each row group.
class ChunkWriter {
 public:
  virtual ~ChunkWriter() = default;

  /// Appends the chunk to `out`, whose first byte is at `offset` in the file, and starts another.
  virtual WrittenChunk finish(ByteBuffer& out, uint64_t offset) = 0;
  /// About what `finish` would append.
  virtual size_t size() const = 0;
  virtual size_t memory() const = 0;
};

/// Key is std::string_view for Bytes, Int128 for the bits of an INT96 and for a decimal of more
/// than 18 digits, and int64_t for the rest: a floating-point number as its bits.
template <class Key>
class TypedChunkWriter : public ChunkWriter {
 public:
  /// The arguments must outlive the writer.
  static std::unique_ptr<ChunkWriter> make(const LeafColumn& column, const WriteOptions& options);

  /// Adds whole rows.
  virtual void add(std::span<const uint16_t> repetitions, std::span<const uint16_t> definitions,
                   std::span<const Key> values) = 0;
};

}  // namespace skep::formats::parquet_io
