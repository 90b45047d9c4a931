#pragma once

#include <span>
#include <string>
#include <vector>

#include "formats/parquet/schema.h"
#include "formats/parquet/thrift_writer.h"

namespace skep::formats::parquet_io {

/// A leaf of the schema that is being written.
struct LeafColumn {
  Leaf leaf;
  std::vector<std::string> path;
  bool has_bloom_filter = false;
};

/// Appends numbers of `width` bits as repeated and bit-packed runs.
template <class T>
void encode_runs(std::span<const T> numbers, unsigned width, ByteBuffer& out);

struct WrittenChunk {
  ThriftStruct metadata;  // Up to and with the statistics.
  int64_t uncompressed_bytes = 0;
  std::string bloom_filter;  // Empty if it has none.
};

/// Frames and compresses the pages of a column chunk, and holds them until the row group ends.
class PageWriter {
 public:
  /// The arguments must outlive it.
  PageWriter(const LeafColumn& column, const WriteOptions& options)
      : column_(column), options_(options) {}

  /// Adds the levels of whole rows to the page in the making.
  void add_levels(std::span<const uint16_t> repetitions, std::span<const uint16_t> definitions,
                  size_t values);
  size_t levels_in_page() const { return definitions_.size(); }
  /// `values` are plain, or else indexes into the dictionary.
  void finish_page(std::string_view values, bool are_indexes);
  bool has_pages() const { return levels_ > 0; }
  void set_dictionary(std::string_view values, size_t count);

  /// Appends the chunk to `out`, whose first byte is at `offset` in the file, and starts another.
  /// Bounds are plain, or none.
  WrittenChunk finish_chunk(ByteBuffer& out, uint64_t offset, const std::optional<std::string>& min,
                            const std::optional<std::string>& max);

  size_t stored_bytes() const { return stored_bytes_; }
  size_t memory() const {
    return stored_bytes_ + 2 * (repetitions_.capacity() + definitions_.capacity());
  }

 private:
  std::string frame(PageType type, const ThriftStruct& details, std::string_view uncompressed_part,
                    std::string_view body);

  const LeafColumn& column_;
  const WriteOptions& options_;
  std::vector<uint16_t> repetitions_;
  std::vector<uint16_t> definitions_;
  size_t page_nulls_ = 0;

  std::string dictionary_;
  std::vector<std::string> pages_;
  std::vector<int> encodings_;
  uint64_t levels_ = 0;
  uint64_t nulls_ = 0;
  uint64_t uncompressed_bytes_ = 0;
  size_t stored_bytes_ = 0;
};

}  // namespace skep::formats::parquet_io
