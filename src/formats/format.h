#pragma once

// A format turns a split of a file into columns, and columns into a file. Splits, threads,
// partition columns, type changes and row filters belong to the engine's scan; partitions, buckets
// and file names to its sink.

#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "catalog/model.h"
#include "common/settings.h"
#include "storage/file_system.h"
#include "types/column.h"

namespace skep::formats {

/// A hint that rows outside these bounds will be dropped, so that a reader may skip blocks by their
/// statistics. Values have the column's declared type.
struct ColumnFilter {
  size_t column = 0;
  std::optional<Value> min;  // Inclusive, as is `max`.
  std::optional<Value> max;
  std::optional<std::vector<Value>> values;  // If given, only these can match.
  bool nulls_match = false;
};

/// Told of each non-empty field that became NULL because it did not parse.
using UnparsedFieldHandler = std::function<void(size_t column, std::string_view text)>;

class KeptBlocks;

struct ReadRequest {
  std::shared_ptr<const storage::InputFile> file;
  /// The split. Splits that tile a file read each of its rows exactly once, in order.
  uint64_t begin = 0;
  uint64_t end = std::numeric_limits<uint64_t>::max();
  std::vector<size_t> columns;  // The declared columns that may be read, ascending.
  std::vector<ColumnFilter> filters;
  UnparsedFieldHandler on_unparsed;   // May be empty.
  KeptBlocks* kept_blocks = nullptr;  // If other scans will read the file too.
};

/// The rows of a batch that are still wanted.
struct Selection {
  const uint32_t* rows = nullptr;  // Ascending; null for all rows from 0 to `count`.
  size_t count = 0;

  size_t operator[](size_t index) const { return rows ? rows[index] : index; }
};

/// Reads one split on one thread. The scan adds the file's name to any Error.
class BatchReader {
 public:
  virtual ~BatchReader() = default;

  /// The type that `read` produces for a requested column, where the file's own differs from the
  /// declared one. It has the declared shape, with other leaves. The scan converts it.
  virtual std::optional<Type> stored_type(size_t /*column*/) const { return {}; }

  /// Moves to the next batch and returns its rows, at most kBatchRows; 0 at the end.
  virtual size_t next_batch() = 0;

  /// Decodes a requested column of the batch: row r goes to row r of `out`. Rows outside
  /// `selection` may be left unset. A column that the file lacks is NULL. Called at most once for
  /// each column of a batch, in any order, and for some not at all.
  virtual void read(size_t column, Selection selection, ColumnWriter& out) = 0;

  /// BLOCK__OFFSET__INSIDE__FILE of a row of the batch.
  virtual int64_t block_offset(size_t row) const = 0;
};

/// Writes one file. Calls may come from different threads, one at a time.
class FileWriter {
 public:
  virtual ~FileWriter() = default;
  /// The batch has the declared columns.
  virtual void write(const Batch& batch) = 0;
  /// Bytes held in memory, and the size of the file so far.
  virtual size_t buffered_bytes() const = 0;
  virtual uint64_t written_bytes() const = 0;
  /// Writes the rest and closes the file.
  virtual void close() = 0;
};

/// Row counts and bounds to plan with. They may be wrong; results never depend on them.
struct FileEstimate {
  uint64_t rows = 0;
};

/// A SerDe with its input and output formats, set up for one list of columns. Thread-safe.
class Format {
 public:
  virtual ~Format() = default;

  /// Whether files carry their own columns. A partition is then read with the table's columns
  /// rather than with those that it was written with.
  virtual bool describes_itself() const { return false; }
  /// Whether values are stored by column and by type, so that decoding them is cheap.
  virtual bool is_columnar() const { return false; }

  virtual bool can_split(const storage::FileInfo& file) const = 0;
  /// Cheap: reads a footer or a small sample.
  virtual FileEstimate estimate(const storage::InputFile& file) const = 0;
  virtual std::unique_ptr<BatchReader> open(ReadRequest request) const = 0;

  /// What the file looks like ("an ORC file"), if it plainly is not of this format.
  virtual std::optional<std::string> mismatch(const storage::InputFile& file) const = 0;

  /// What the names of new files end with, such as ".gz".
  virtual std::string file_extension() const { return {}; }
  virtual std::unique_ptr<FileWriter> create(std::unique_ptr<storage::OutputFile> file) const = 0;
};

/// Fails, by name, for a class or property that Skep does not implement. `settings` is copied from.
std::shared_ptr<const Format> make_format(const catalog::StorageDescriptor& storage,
                                          const Properties& table_parameters,
                                          const Settings& settings);

}  // namespace skep::formats
