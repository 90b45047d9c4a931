#pragma once

#include "engine/cache/column_cache.h"
#include "engine/table_files.h"
#include "engine/unparsed_fields.h"
#include "engine/vectors.h"
#include "formats/acid/row_tracker.h"

namespace skep::engine {

/// One split as a Scan sees it: the file's columns in the table's types, with the partition and
/// virtual columns beside them. Columns are positions in the scan's output.
class SplitReader {
 public:
  struct Request {
    const plan::Scan& scan;
    std::span<const Type> types;
    std::span<const size_t> columns;                 // Those that may be read.
    std::span<const formats::ColumnFilter> filters;  // On the scan's columns.
    ScanCache& cache;
  };

  SplitReader(const Request& request, const Split& split, size_t position,
              const RunContext& context, UnparsedFields& unparsed);

  /// The rows of the next batch that holds any live ones; 0 at the end.
  size_t next_batch();
  /// Those of the batch that were not deleted.
  formats::Selection live_rows() const { return live_; }

  /// Fills the selected rows of an empty vector.
  void read(size_t column, formats::Selection selection, duck::Vector& vector);

 private:
  /// For a column that was stored under another type.
  struct Conversion {
    Type stored;
    std::unique_ptr<functions::ScalarKernel> cast;
  };

  struct Column {
    std::optional<duck::Vector> constant;
    std::optional<Conversion> conversion;
    DictionaryCache dictionary;
  };

  const plan::Scan& scan_;
  std::span<const Type> types_;
  std::unique_ptr<formats::BatchReader> reader_;
  std::vector<Column> columns_;
  std::optional<formats::acid::RowTracker> tracker_;
  size_t rows_ = 0;
  formats::Selection live_;
};

}  // namespace skep::engine
