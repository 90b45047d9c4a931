#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "types/column.h"
#include "types/time_zone.h"

namespace skep::server {

/// How a column is sent. FLOAT is a Double, and whatever is not listed is Text.
enum class Encoding : uint8_t { Bool, Int8, Int16, Int32, Int64, Double, Text, Binary };

Encoding encoding_of(const Type& type);

/// Some rows of a result, encoded once, by the thread that computes them, as the elements of
/// Thrift's lists: big-endian numbers, and strings after their length. A fetch only copies bytes.
class RowBlock {
 public:
  struct Column {
    Encoding encoding = Encoding::Text;
    bool is_float = false;
    std::string values;            // A NULL has a value too.
    std::vector<uint32_t> starts;  // For strings: where each row starts, and then the end.
    std::vector<uint8_t> nulls;    // A byte for each row; empty if no row is NULL.

    bool is_null(size_t row) const { return !nulls.empty() && nulls[row]; }
    /// The encoded values of the rows from `begin` to `end`.
    std::string_view encoded(size_t begin, size_t end) const;
    /// As the shell prints a cell that is not NULL; BINARY is its bytes.
    std::string text(size_t row) const;
  };

  RowBlock(const Batch& batch, const TimeZone& zone);

  size_t rows() const { return rows_; }
  const std::vector<Column>& columns() const { return columns_; }
  size_t bytes() const;

  /// For a spill file.
  std::string save() const;
  explicit RowBlock(std::string_view saved);

 private:
  size_t rows_ = 0;
  std::vector<Column> columns_;
};

/// The rows that one fetch gives.
struct Page {
  struct Range {
    std::shared_ptr<const RowBlock> block;
    size_t begin = 0;
    size_t end = 0;
  };

  std::vector<Range> ranges;
  uint64_t first_row = 0;  // Its place in the result.
  size_t rows = 0;
  size_t bytes = 0;   // Roughly.
  bool last = false;  // No rows follow.
};

}  // namespace skep::server
