#pragma once

#include "formats/format.h"

namespace skep::engine {

/// One column of a whole split, decoded once and kept small. Batch i is its rows from
/// i * kBatchRows. Shared by threads.
class PackedColumn {
 public:
  /// Packs the first `rows` rows.
  static std::shared_ptr<const PackedColumn> pack(std::unique_ptr<ColumnBuffer> values,
                                                  size_t rows);
  virtual ~PackedColumn() = default;

  virtual size_t bytes() const = 0;
  /// False only if no row of the batch lies within the bounds.
  virtual bool may_match(size_t /*batch*/, const formats::ColumnFilter& /*bounds*/) const {
    return true;
  }
  /// Starts to fetch the values of a few rows from memory.
  virtual void prefetch(size_t /*batch*/, formats::Selection /*selection*/) const {}
  /// As BatchReader::read, for a batch of `rows` rows. Strings point into this object.
  virtual void read(size_t batch, size_t rows, formats::Selection selection,
                    ColumnWriter& out) const = 0;
};

enum class Strings : uint8_t { Share, Copy };

/// Copies a run of rows of a column that has no selection.
void copy_rows(const ColumnView& from, size_t first, size_t rows, ColumnWriter& to, size_t to_first,
               Strings strings);

}  // namespace skep::engine
