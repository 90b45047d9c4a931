#pragma once

// A block is some rows on their way between stages: a header, then an Arrow record batch.

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "cluster/exchange/arrow_ipc.h"
#include "formats/io/byte_buffer.h"
#include "types/column.h"

namespace skep::cluster {

/// A cluster may deliver blocks in any order. Sorting by this restores the order of their rows.
struct BlockPlace {
  uint32_t partition = 0;
  uint32_t task = 0;
  uint32_t sequence = 0;

  auto operator<=>(const BlockPlace&) const = default;
};

struct BlockHeader {
  BlockPlace place;
  uint32_t rows = 0;
  uint64_t size = 0;  // Of the whole block.

  /// From the start of `bytes`.
  static BlockHeader of(std::string_view bytes);
};

class BlockBuilder {
 public:
  explicit BlockBuilder(std::span<const Type> types);

  void append(std::span<const ColumnView> columns, std::span<const uint32_t> rows);
  size_t rows() const { return rows_; }
  /// Before compression.
  size_t bytes() const { return bytes_; }

  /// Gives the block, and starts an empty one.
  std::string take(BlockPlace place);

 private:
  class Column {
   public:
    explicit Column(const Type& type);
    /// Returns the bytes that it added.
    size_t append(const ColumnView& source, std::span<const uint32_t> rows);
    ArrowColumn view() const;
    void clear();

   private:
    void append_validity(const ColumnView& source, std::span<const uint32_t> rows);
    template <class T>
    size_t append_numbers(const ColumnView& source, std::span<const uint32_t> rows);
    size_t append_strings(const ColumnView& source, std::span<const uint32_t> rows);
    size_t append_lists(const ColumnView& source, std::span<const uint32_t> rows);
    void add_offset(size_t end);

    Storage storage_;
    size_t rows_ = 0;
    size_t nulls_ = 0;
    std::vector<uint8_t> validity_;  // Empty until there is a NULL.
    std::vector<int32_t> offsets_{0};
    formats::ByteBuffer data_;
    std::vector<Column> children_;
  };

  std::vector<Column> columns_;
  size_t rows_ = 0;
  size_t bytes_ = 0;
};

/// A block's rows, decompressed. The block must outlive it.
class DecodedBlock {
 public:
  DecodedBlock(std::string_view block, std::span<const Type> types);

  size_t rows() const { return rows_; }
  /// Sets the rows of `out` from 0 on. Its strings point into this.
  void read(size_t column, size_t first, size_t count, ColumnWriter& out) const;

 private:
  size_t rows_;
  std::vector<ArrowColumn> columns_;
  std::shared_ptr<void> buffers_;
};

}  // namespace skep::cluster
