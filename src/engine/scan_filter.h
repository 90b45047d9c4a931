#pragma once

#include "engine/duckdb.h"
#include "engine/key_set.h"
#include "formats/format.h"

namespace skep::engine {

/// The bounds that a filter implies, for skipping blocks and partitions. May be wider than it.
formats::ColumnFilter bounds_of(const duck::TableFilter& filter, const Type& type);
bool within(const formats::ColumnFilter& bounds, const Value& value);

/// One thread's use of the filter on one column. It learns how much the filter costs and saves.
class ScanFilter {
 public:
  ScanFilter(size_t column, const Type& type);

  /// Key sets come first: they make the bounds that joins add redundant.
  void add(const KeySet& keys);
  void add(duck::ClientContext& client, const duck::TableFilter& filter, bool optional = false);

  size_t column() const { return column_; }

  /// False once all that is left is optional and drops too few rows to pay.
  bool is_worthwhile() const;

  /// Keeps those of the `count` rows in `selection` that pass, out of the vector's `rows`. The
  /// selection lasts until the next call.
  void apply(duck::Vector& vector, size_t rows, duck::SelectionVector& selection,
             duck::idx_t& count);

  void record(size_t rows_in, size_t rows_out, std::chrono::nanoseconds time);
  /// The time spent for each row dropped. Filters should run from the least to the greatest.
  double cost() const { return nanoseconds_ / (dropped_ + 1); }

 private:
  /// Inclusive bounds on an integer.
  struct Range {
    Int128 least;
    Int128 most;
  };

  /// One conjunct.
  struct Part {
    const duck::TableFilter* filter = nullptr;
    duck::unique_ptr<duck::TableFilterState> state;
    bool optional = false;
    const KeySet* keys = nullptr;  // In place of a filter, as is `range`.
    std::optional<Range> range;
    size_t rows_in = 0;
    size_t rows_out = 0;
    /// The verdict on each entry of the dictionary that was seen last.
    std::string dictionary;
    std::vector<uint8_t> passes;

    bool is_worthwhile() const;
  };

  static void select(Part& part, duck::Vector& vector, size_t rows,
                     duck::SelectionVector& selection, duck::idx_t& count);
  bool add_to_range(const duck::TableFilter& filter, bool optional);
  /// These write to `kept_`, and return how many rows they did.
  size_t select_range(Range range, const ColumnView& values, formats::Selection rows);
  size_t select_by_dictionary(Part& part, duck::Vector& vector, formats::Selection rows);

  size_t column_;
  const Type* type_;
  std::vector<Part> parts_;
  std::vector<uint32_t> kept_;
  double nanoseconds_ = 0;
  double dropped_ = 0;
};

}  // namespace skep::engine
