#pragma once

// Rows that Skep feeds to DuckDB, through one table function.

#include "engine/duckdb.h"
#include "types/type.h"

namespace skep::engine {

/// The table function's two names. Its argument is the handle (Execution::keep) of a SourcePtr.
inline constexpr const char* kFilteringSource = "skep_scan";
inline constexpr const char* kPlainSource = "skep_rows";

/// The key under which a profile has Source::name.
inline constexpr const char* kSourceLabel = "Source";

/// DuckDB has no relation without columns, so one that needs none gets this.
inline constexpr const char* kFillerColumn = "filler";

inline void set_filler(duck::Vector& column) { column.Reference(duck::Value(column.GetType())); }

class KeySet;
using KeySets = std::vector<std::pair<size_t, std::shared_ptr<KeySet>>>;

/// What DuckDB wants of a source. Columns are positions in Source::types.
struct SourceRequest {
  static constexpr size_t kFiller = static_cast<size_t>(-1);

  std::vector<size_t> output;  // The column for each vector of a chunk, or kFiller.
  /// Rows that fail a filter must be dropped. These include filters that joins found at run time.
  std::vector<std::pair<size_t, const duck::TableFilter*>> filters;
  KeySets key_sets;  // Rows whose key is not in its column's set may be dropped.
};

class Source {
 public:
  /// One thread's reader.
  class Cursor {
   public:
    virtual ~Cursor() = default;
    /// Fills `chunk`, which stays empty only at the end.
    virtual void next(duck::DataChunk& chunk) = 0;
    /// The place of the last chunk's piece of work in the source's order.
    virtual size_t position() const { return 0; }
  };

  /// One reading of the source.
  class Pass {
   public:
    virtual ~Pass() = default;
    virtual size_t max_threads() const = 0;
    virtual std::unique_ptr<Cursor> new_cursor(duck::ClientContext& client) = 0;
  };

  virtual ~Source() = default;
  virtual std::span<const Type> types() const = 0;
  virtual std::string name() const = 0;
  virtual bool takes_filters() const = 0;
  /// Where it is unknown, a large guess keeps the rows streaming through a join, not held by it.
  virtual uint64_t estimated_rows() { return 10'000'000; }
  /// How many values of a column differ, if that is known without reading it.
  virtual std::optional<uint64_t> distinct_values(size_t /*column*/) const { return {}; }
  /// The share of some rows that pass the request's filters.
  virtual double sample_selectivity(duck::ClientContext& /*client*/,
                                    const SourceRequest& /*request*/) {
    return 1;
  }
  virtual std::unique_ptr<Pass> start(SourceRequest request) = 0;
};
using SourcePtr = std::shared_ptr<Source>;

void register_source(duck::ExtensionLoader& loader);

/// A source in DuckDB's plan.
struct BoundSource {
  SourcePtr source;
  KeySets key_sets;
};

/// Null unless `op` reads a Source.
BoundSource* bound_source_of(duck::LogicalOperator& op);

/// The position in Source::types of a column of the table function, or SourceRequest::kFiller.
size_t source_column(duck::column_t column);

}  // namespace skep::engine
