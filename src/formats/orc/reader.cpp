#include <algorithm>

#include "formats/columnar/pruning.h"
#include "formats/columnar/support.h"
#include "formats/orc/column_reader.h"
#include "formats/orc/footer.h"
#include "formats/orc/statistics.h"

namespace skep::formats::orc_io {
namespace {

bool is_proleptic(const Footer& footer, const ReadOptions& options) {
  return footer.calendar == Calendar::Unknown ? options.proleptic_by_default
                                              : footer.calendar == Calendar::Proleptic;
}

// A split owns row groups, not stripes, so that a file of few stripes still keeps every core busy.
class SplitReader final : public BatchReader {
 public:
  SplitReader(ReadRequest request, std::vector<Field> columns, const ReadOptions& options)
      : request_(std::move(request)),
        declared_(std::move(columns)),
        footer_(*request_.file),
        proleptic_(is_proleptic(footer_, options)),
        plans_(plan_columns(footer_.root, declared_, request_.columns, options)),
        statistics_(footer_, request_.filters, declared_, plans_, proleptic_) {
    if (options.events) check_event_version();
    if (!statistics_.file_may_match()) next_stripe_ = footer_.stripes.size();
  }

  std::optional<Type> stored_type(size_t column) const override {
    if (plans_[column].stored == declared_[column].type) return {};
    return plans_[column].stored;
  }

  size_t next_batch() override {
    while (!rows_.next()) {
      if (next_stripe_ == footer_.stripes.size()) return 0;
      start_stripe();
    }
    return rows_.size();
  }

  void read(size_t column, Selection /*selection*/, ColumnWriter& out) override {
    Column& state = columns_[column];
    if (!state.reader) state.reader = make_column_reader(plans_[column], *stripe_);
    if (state.row != rows_.first()) catch_up(state, plans_[column]);
    state.reader->read(out, 0, rows_.size(), nullptr, Use::WholeColumn);
    state.row += rows_.size();
  }

  int64_t block_offset(size_t row) const override {
    return static_cast<int64_t>(stripe_first_row_ + rows_.first() + row);
  }

 private:
  struct Column {
    std::unique_ptr<ColumnReader> reader;
    uint64_t row = 0;  // The next one that `reader` gives.
    std::unique_ptr<ColumnBuffer> skipped;
  };

  // Hive 2 put updates and deletes among the inserts, and counted each kind.
  void check_event_version() const {
    if (!footer_.user_metadata("hive.acid.version") &&
        !footer_.user_metadata("hive.acid.stats").value_or(",0,0").ends_with(",0,0")) {
      unsupported("Hive 2's updates and deletes are not supported; run a major compaction in Hive");
    }
  }

  void start_stripe() {
    columns_.clear();
    const uint64_t index = next_stripe_++;
    const StripePlace& stripe = footer_.stripes[index];
    const uint64_t rows = stripe.rows;
    stripe_first_row_ = next_first_row_;
    next_first_row_ += rows;
    if (rows == 0) return;

    // Every row group takes some of the index, which bounds a corrupt count.
    const uint64_t stride = footer_.index_stride;
    const bool indexed =
        stride > 0 && stripe.index_length > 0 && rows / stride < request_.file->size();
    group_rows_ = indexed ? stride : rows;
    const uint64_t group_count = (rows - 1) / group_rows_ + 1;
    std::vector<uint64_t> groups;
    for (uint64_t i = 0; i < group_count; ++i) {
      if (columnar::split_owns(request_, stripe.offset,
                               stripe.index_length + stripe.data_length + stripe.footer_length, i,
                               group_count)) {
        groups.push_back(i);
      }
    }
    if (groups.empty()) return;

    stripe_.emplace(request_, footer_, index, proleptic_);
    if (indexed) statistics_.prune(*stripe_, groups);
    columns_.resize(declared_.size());
    for (const uint64_t group : groups) {
      rows_.add({group * group_rows_, std::min(rows, (group + 1) * group_rows_)});
    }
  }

  // Moves a column past the batches for which it was not read.
  void catch_up(Column& state, const ColumnPlan& plan) {
    const uint64_t group = rows_.first() / group_rows_;
    if (plan.source && group * group_rows_ > state.row) {
      state.reader->seek(group);
      state.row = group * group_rows_;
    }
    while (plan.source && state.row < rows_.first()) {
      if (!state.skipped) state.skipped = std::make_unique<ColumnBuffer>(plan.stored);
      const size_t count = std::min<uint64_t>(kBatchRows, rows_.first() - state.row);
      state.skipped->clear();
      state.reader->read(*state.skipped, 0, count, nullptr, Use::Once);
      state.row += count;
    }
    state.row = rows_.first();
  }

  ReadRequest request_;
  std::vector<Field> declared_;
  const Footer footer_;
  bool proleptic_;
  std::vector<ColumnPlan> plans_;
  StatisticsFilter statistics_;

  uint64_t next_stripe_ = 0;
  uint64_t next_first_row_ = 0;

  uint64_t stripe_first_row_ = 0;
  uint64_t group_rows_ = 0;
  std::optional<Stripe> stripe_;
  std::vector<Column> columns_;
  columnar::RowCursor rows_;
};

}  // namespace

std::unique_ptr<BatchReader> open_reader(ReadRequest request, const std::vector<Field>& columns,
                                         const ReadOptions& options) {
  return std::make_unique<SplitReader>(std::move(request), columns, options);
}

}  // namespace skep::formats::orc_io
