#include "formats/parquet/leaf_reader.h"

#include <algorithm>
#include <bit>

#include "common/error.h"
#include "formats/columnar/leaves.h"
#include "formats/io/binary.h"

namespace skep::formats::parquet_io {
namespace {

// Picking values one by one pays if few are wanted.
Picks picks_among(Selection selection, size_t first, size_t count) {
  if (!selection.rows) return {};
  const uint32_t* end = selection.rows + selection.count;
  const uint32_t* from = std::lower_bound(selection.rows, end, first);
  const uint32_t* to = std::lower_bound(from, end, first + count);
  if (static_cast<size_t>(to - from) > count / 4) return {};
  return {false, {from, to}};
}

}  // namespace

LeafReader::LeafReader(const storage::InputFile& file, const RowGroup& group,
                       const ColumnPlan& plan)
    : plan_(plan), leaf_(plan.source->leaf), pages_(file, group, leaf_) {}

void LeafReader::next_page() {
  uint64_t none = 0;
  next_page(none);
}

void LeafReader::next_page(uint64_t& skip) {
  Page page = pages_.next(skip);
  if (page.encoding == Page::Encoding::Dictionary) {
    read_dictionary(page);
    return next_page(skip);
  }
  encoding_ = page.encoding;
  page_left_ = page.count;
  repetition_runs_ = {page.repetitions,
                      static_cast<unsigned>(std::bit_width(leaf_.max_repetition))};
  definition_runs_ = {page.definitions,
                      static_cast<unsigned>(std::bit_width(leaf_.max_definition))};
  plain_ = page.values;
  transcoder_ = std::move(page.transcoder);
  boolean_bit_ = 0;
  value_runs_ = {};
  if (page.values.empty()) return;  // All are NULL.
  if (encoding_ == Page::Encoding::Indexes) {
    if (!dictionary_) fail("{}: a page refers to a dictionary that is missing", kCorrupt);
    value_runs_ = {page.values.substr(1), static_cast<uint8_t>(page.values[0])};
  } else if (encoding_ == Page::Encoding::BooleanRuns) {
    ByteReader bytes(page.values);
    value_runs_ = {bytes.take(bytes.little_endian<uint32_t>()), 1};
  }
}

void LeafReader::read_dictionary(const Page& page) {
  if (dictionary_ || leaf_.physical == Physical::Boolean || page.count > page.values.size()) {
    fail("{}: a dictionary is malformed or out of place", kCorrupt);
  }
  dictionary_size_ = page.count;
  dictionary_ = std::make_shared<ColumnBuffer>(plan_.decoded, page.count + 1);
  std::string_view bytes = page.values;
  std::vector<size_t> rejected;
  plan_.decoder->decode(bytes, page.count, {*dictionary_, 0, {}, true, rejected});
  dictionary_has_nulls_ = !rejected.empty();
  for (const size_t entry : rejected) dictionary_->set_null(entry);
  dictionary_->set_null(page.count);
}

// Returns how many of the levels have a value.
size_t LeafReader::read_definitions(size_t first, size_t count) {
  const uint32_t max = leaf_.max_definition;
  definitions_.resize(first + count, max);
  if (max == 0 || (count > 0 && definition_runs_.skip_run_of(max, count))) {
    std::fill_n(definitions_.begin() + static_cast<ptrdiff_t>(first), count, max);
    return count;
  }
  definition_runs_.read(definitions_.data(), first, count);
  uint32_t values = 0;
  for (const uint32_t level : std::span(definitions_).subspan(first)) values += level == max;
  return values;
}

void LeafReader::read_indexes(size_t count, const Target& target) {
  const size_t end = target.first + count;
  if (indexes_.size() < end) indexes_.resize(end);
  value_runs_.read(indexes_.data(), target.first, count, target.picks);
  const auto last = static_cast<uint32_t>(dictionary_size_ - 1);
  uint32_t outside = 0;  // The top bit is set by an index that is too large.
  const auto check = [&](uint32_t index) { outside |= index | (last - index); };
  if (target.picks.all) {
    for (const uint32_t index : std::span(indexes_).subspan(target.first, count)) check(index);
  } else {
    for (const uint32_t row : target.picks.rows) check(indexes_[row]);
  }
  if (outside >> 31) fail("{}: a value's number is not in its dictionary", kCorrupt);
}

void LeafReader::gather(size_t count, const Target& target) {
  const size_t size = slot_size(plan_.decoded.storage());
  const char* entries = dictionary_->slots<char>();
  char* slots = target.column.slots<char>();
  if (target.picks.all) {
    columnar::gather_slots(entries, size, std::span(indexes_).subspan(target.first, count),
                           slots + target.first * size);
  } else {
    columnar::gather_picked_slots(entries, size, indexes_.data(), target.picks.rows, slots);
  }
  if (!dictionary_has_nulls_) return;
  const ColumnView view = dictionary_->view();
  for (size_t i = 0; i < (target.picks.all ? count : target.picks.rows.size()); ++i) {
    const size_t row = target.picks.all ? target.first + i : target.picks.rows[i];
    if (view.is_null(indexes_[row])) target.rejected.push_back(row);
  }
}

void LeafReader::read_booleans(size_t count, const Target& target) {
  const bool wanted = target.picks.all || !target.picks.rows.empty();
  uint8_t* slots = target.column.slots<uint8_t>() + target.first;
  if (encoding_ == Page::Encoding::BooleanRuns) {
    indexes_.resize(count);
    value_runs_.read(indexes_.data(), 0, count);
    for (size_t i = 0; wanted && i < count; ++i) slots[i] = indexes_[i] & 1;
    return;
  }
  if (boolean_bit_ + count > plain_.size() * 8) fail("{}: a page has too few values", kCorrupt);
  for (size_t i = 0, bit = boolean_bit_; wanted && i < count; ++i, ++bit) {
    slots[i] = (plain_[bit / 8] >> (bit % 8)) & 1;
  }
  boolean_bit_ += count;
}

void LeafReader::read_values(size_t count, const Target& target) {
  if (count == 0) return;
  if (encoding_ == Page::Encoding::Indexes) {
    read_indexes(count, target);
    gather(count, target);
  } else if (encoding_ == Page::Encoding::Other) {
    std::string_view bytes = transcoder_->next(count);
    plan_.decoder->decode(bytes, count, target);
  } else if (leaf_.physical == Physical::Boolean) {
    read_booleans(count, target);
  } else {
    plan_.decoder->decode(plain_, count, target);
  }
}

void LeafReader::read_column(ColumnWriter& out, size_t rows, Selection selection) {
  // Strings stay as indexes into the dictionary for as long as the pages have them.
  bool as_indexes = plan_.decoded.storage() == Storage::Bytes;
  size_t values = 0;
  definitions_.clear();
  rejected_.clear();
  for (size_t row = 0; row < rows;) {
    if (page_left_ == 0) next_page();
    const size_t count = std::min(page_left_, rows - row);
    size_t present = count;
    if (leaf_.max_definition > 0 && !definition_runs_.skip_run_of(leaf_.max_definition, count)) {
      present = read_definitions(row, count);
    }
    // Values are picked by row, so only while they lie at their rows.
    const bool at_rows = values == row && present == count;
    const Target target{out, values, at_rows ? picks_among(selection, row, count) : Picks{},
                        row + count < rows, rejected_};
    if (as_indexes && encoding_ != Page::Encoding::Indexes) {
      as_indexes = false;
      if (values > 0) gather(values, {out, 0, {}, false, rejected_});
    }
    if (!as_indexes) {
      read_values(present, target);
    } else if (present > 0) {
      // Rows that are not picked keep an earlier index, which is as valid.
      read_indexes(present, target);
    }
    page_left_ -= count;
    row += count;
    values += present;
  }

  if (values < rows) {
    definitions_.resize(rows, leaf_.max_definition);
    present_.resize(rows);
    std::ranges::transform(definitions_, present_.begin(),
                           [max = leaf_.max_definition](uint32_t level) { return level == max; });
  }
  if (as_indexes && values > 0) {
    return columnar::set_spread_dictionary(out, dictionary_, dictionary_size_, indexes_, values,
                                           present_.data(), rows);
  }
  if (values < rows) columnar::spread_values(out, 0, present_, values);
  columnar::reject_values(out, 0, values < rows ? present_.data() : nullptr, rejected_);
}

// Appends the page's next levels, up to the start of a row too many. `rows` is how many may yet
// start. Returns the levels added.
size_t LeafReader::read_repetitions(size_t& rows) {
  if (leaf_.max_repetition == 0) {
    const size_t count = std::min(page_left_, rows);
    repetitions_.resize(repetitions_.size() + count, 0);
    rows -= count;
    return count;
  }
  if (repetitions_ahead_.empty()) {
    repetitions_ahead_.resize(std::min(page_left_, kBatchRows));
    repetition_runs_.read(repetitions_ahead_.data(), 0, repetitions_ahead_.size());
  }
  auto end = repetitions_ahead_.begin();
  // A stretch of no more levels than rows that may start cannot hold a row too many.
  for (size_t step = 0; (step = std::min<size_t>(rows, repetitions_ahead_.end() - end)) >= 16;) {
    const auto next = end + static_cast<ptrdiff_t>(step);
    rows -= std::count(end, next, 0U);
    end = next;
  }
  for (; end != repetitions_ahead_.end() && (*end != 0 || rows > 0); ++end) rows -= *end == 0;
  const size_t count = end - repetitions_ahead_.begin();
  repetitions_.insert(repetitions_.end(), repetitions_ahead_.begin(), end);
  repetitions_ahead_.erase(repetitions_ahead_.begin(), end);
  return count;
}

void LeafReader::load(size_t rows) {
  if (!loaded_) loaded_ = std::make_unique<ColumnBuffer>(plan_.decoded);
  loaded_->clear();
  loaded_count_ = 0;
  repetitions_.clear();
  definitions_.clear();
  rejected_.clear();
  // A row may go on in the next page, so the last one ends only where another starts.
  while (rows > 0 || (leaf_.max_repetition > 0 && (page_left_ > 0 || pages_.has_more()))) {
    if (page_left_ == 0) next_page();
    const size_t count = read_repetitions(rows);
    if (count == 0) break;
    const size_t present = read_definitions(definitions_.size(), count);
    loaded_->reserve(loaded_count_ + present);
    read_values(present, {*loaded_, loaded_count_, {}, true, rejected_});
    loaded_count_ += present;
    page_left_ -= count;
  }
}

void LeafReader::place(ColumnWriter& out, size_t first, std::span<const uint8_t> present) {
  if (!present.empty() && static_cast<size_t>(std::ranges::count(present, 1)) != loaded_count_) {
    fail("{}: a column's levels disagree", kCorrupt);
  }
  const size_t size = slot_size(plan_.decoded.storage());
  std::copy_n(loaded_->slots<char>(), loaded_count_ * size, out.slots<char>() + first * size);
  columnar::spread_values(out, first, present, loaded_count_);
  columnar::reject_values(out, first, present.empty() ? nullptr : present.data(), rejected_);
}

void LeafReader::skip(uint64_t rows) {
  if (leaf_.max_repetition > 0) {
    for (; rows > 0; rows -= std::min<uint64_t>(rows, kBatchRows)) {
      load(std::min<uint64_t>(rows, kBatchRows));
    }
    return;
  }
  if (rows >= page_left_) {
    rows -= page_left_;
    next_page(rows);
  }
  ColumnBuffer nowhere(plan_.decoded, 0);
  while (rows > 0) {
    const size_t count = std::min<uint64_t>(rows, kBatchRows);
    size_t present = count;
    if (leaf_.max_definition > 0 && !definition_runs_.skip_run_of(leaf_.max_definition, count)) {
      present = read_definitions(0, count);
    }
    read_values(present, {nowhere, 0, Picks::none(), false, rejected_});
    page_left_ -= count;
    rows -= count;
  }
}

}  // namespace skep::formats::parquet_io
