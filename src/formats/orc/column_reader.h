#pragma once

// Decodes the columns of one stripe straight into the engine's vectors.

#include <memory>
#include <vector>

#include "formats/orc/column_plan.h"
#include "formats/orc/stripe.h"

namespace skep::formats::orc_io {

/// How the caller of `read` uses the rows.
enum class Use : uint8_t {
  WholeColumn,  // They are all of a top-level column, and are done with before the next call.
  Once,         // They are done with before the next call.
  Repeated,     // They must outlast later calls.
};

class ColumnReader {
 public:
  virtual ~ColumnReader() = default;

  /// Fills `count` rows from `first`. `parent` has a 0 for each row in which an enclosing struct or
  /// union has no value for this column, and may be null.
  virtual void read(ColumnWriter& out, size_t first, size_t count, const uint8_t* parent,
                    Use use) = 0;
  /// Moves to the first row of a row group.
  virtual void seek(size_t group) = 0;
};

/// `plan` and `stripe` must outlive the reader.
std::unique_ptr<ColumnReader> make_column_reader(const ColumnPlan& plan, const Stripe& stripe);

/// Decodes the values of a primitive column that are not NULL.
class ValueDecoder {
 public:
  virtual ~ValueDecoder() = default;

  /// Fills `count` slots from `first`, and lists the values that the type cannot hold.
  virtual void decode(ColumnWriter& out, size_t first, size_t count, Use use,
                      std::vector<size_t>& rejected) = 0;
  /// Fills a whole column as a dictionary instead, if the stripe has one. `present` may be null.
  virtual bool decode_dictionary(ColumnWriter& /*out*/, size_t /*rows*/, const uint8_t* /*present*/,
                                 size_t /*values*/) {
    return false;
  }
  virtual void seek(Positions& positions) = 0;
};

std::unique_ptr<ValueDecoder> make_value_decoder(const Node& source, const Type& type,
                                                 const Stripe& stripe);

}  // namespace skep::formats::orc_io
