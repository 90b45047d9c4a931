#pragma once

#include <memory>
#include <vector>

#include "formats/parquet/column_plan.h"
#include "formats/parquet/pages.h"
#include "formats/parquet/runs.h"

namespace skep::formats::parquet_io {

/// Decodes the pages of one column chunk.
class LeafReader {
 public:
  /// The arguments must outlive the reader.
  LeafReader(const storage::InputFile& file, const RowGroup& group, const ColumnPlan& plan);

  /// Fills a whole top-level column, of the plan's decoded type.
  void read_column(ColumnWriter& out, size_t rows, Selection selection);

  /// Decodes rows of a nested leaf, and keeps their levels and values until the next call.
  void load(size_t rows);
  std::span<const uint32_t> repetitions() const { return repetitions_; }
  std::span<const uint32_t> definitions() const { return definitions_; }
  size_t values() const { return loaded_count_; }
  uint32_t max_repetition() const { return leaf_.max_repetition; }
  /// Puts the loaded values into those of the rows from `first` that are `present`; with no flags,
  /// into each in turn.
  void place(ColumnWriter& out, size_t first, std::span<const uint8_t> present);

  void skip(uint64_t rows);

 private:
  void next_page(uint64_t& skip);
  void next_page();
  void read_dictionary(const Page& page);
  size_t read_definitions(size_t first, size_t count);
  size_t read_repetitions(size_t& rows);
  void read_values(size_t count, const Target& target);
  void read_indexes(size_t count, const Target& target);
  void gather(size_t count, const Target& target);
  void read_booleans(size_t count, const Target& target);

  const ColumnPlan& plan_;
  const Leaf& leaf_;
  PageSource pages_;

  Page::Encoding encoding_ = Page::Encoding::Plain;
  size_t page_left_ = 0;  // Levels.
  RunDecoder repetition_runs_;
  RunDecoder definition_runs_;
  RunDecoder value_runs_;
  std::unique_ptr<Transcoder> transcoder_;
  std::string_view plain_;
  size_t boolean_bit_ = 0;

  std::shared_ptr<ColumnBuffer> dictionary_;  // After its entries comes a NULL.
  size_t dictionary_size_ = 0;
  bool dictionary_has_nulls_ = false;

  std::vector<uint32_t> repetitions_;
  std::vector<uint32_t> definitions_;
  std::vector<uint32_t> repetitions_ahead_;  // Decoded from the page, not yet used.
  std::vector<uint32_t> indexes_;
  std::vector<uint8_t> present_;
  std::vector<size_t> rejected_;
  std::unique_ptr<ColumnBuffer> loaded_;
  size_t loaded_count_ = 0;
};

}  // namespace skep::formats::parquet_io
