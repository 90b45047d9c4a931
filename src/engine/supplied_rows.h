#pragma once

#include <memory>

#include "plan/spooled_rows.h"
#include "types/column.h"

namespace skep::engine {

/// Rows that the engine's caller keeps in pieces, for a Spool to read. Thread-safe.
class SuppliedRows : public plan::SpooledRows {
 public:
  class Reader {
   public:
    virtual ~Reader() = default;
    /// Moves to the next batch and returns its rows, at most kBatchRows; 0 at the end.
    virtual size_t next_batch() = 0;
    /// Strings may point into the reader.
    virtual void read(size_t column, ColumnWriter& out) = 0;
  };

  virtual uint64_t rows() const = 0;
  virtual size_t pieces() const = 0;
  /// Whether one thread must read the pieces, in turn.
  virtual bool ordered() const = 0;
  virtual std::unique_ptr<Reader> open(size_t piece) const = 0;
};

}  // namespace skep::engine
