#include "engine/table_scan.h"

#include <duckdb/common/types/vector_cache.hpp>

#include "common/error.h"
#include "engine/scan_filter.h"
#include "engine/split_reader.h"

namespace skep::engine {
namespace {

using Clock = std::chrono::steady_clock;

constexpr size_t kTimedEvery = 8;
/// If at most one row in so many passes, the rows are copied.
constexpr size_t kGatheredShare = 16;
constexpr size_t kFiller = SourceRequest::kFiller;

/// Below this, a second thread costs more than it saves.
constexpr uint64_t kBytesPerThread = uint64_t{512} << 10;

/// The rows that writes or ANALYZE counted, if they counted the same number of bytes.
std::optional<uint64_t> recorded_rows(const plan::Scan& scan, uint64_t bytes) {
  uint64_t rows = 0;
  uint64_t counted_bytes = 0;
  for (const plan::ScanPartition& part : scan.partitions) {
    const Properties& recorded =
        part.partition ? part.partition->parameters : scan.table->parameters;
    const auto add = [&](const char* name, uint64_t& sum) {
      const std::string_view text = property_or(recorded, name);
      uint64_t count = 0;
      const bool parsed = std::from_chars(text.begin(), text.end(), count).ec == std::errc();
      sum += count;
      return parsed;
    };
    if (!add("numRows", rows) || !add("totalSize", counted_bytes)) return {};
  }
  return rows > 0 && counted_bytes == bytes ? std::optional(rows) : std::nullopt;
}

class TableScan final : public Source {
 public:
  TableScan(const plan::Plan& plan, Execution& execution)
      : node(*plan.as<plan::Scan>()),
        context(execution.context()),
        files(node, context, execution.threads()),
        cache(node, files, context, execution.database().config.options.maximum_memory,
              execution.writes_files),
        types_(output_types(plan)) {
    context.progress.bytes_to_read += files.bytes();
    execution.on_success([this] { unparsed_.report(*node.table, context.warn); });
  }

  std::span<const Type> types() const override { return types_; }
  std::string name() const override { return node.table->qualified_name(); }
  bool takes_filters() const override { return true; }
  std::unique_ptr<Pass> start(SourceRequest request) override;
  double sample_selectivity(duck::ClientContext& client, const SourceRequest& request) override;

  uint64_t estimated_rows() override {
    if (node.one_row_per_partition) return node.partitions.size();
    if (!estimate_) estimate_ = recorded_rows(node, files.bytes());
    if (!estimate_) estimate_ = cache.estimate_rows(files);
    if (!estimate_) estimate_ = files.estimate_rows();
    return *estimate_;
  }

  std::optional<uint64_t> distinct_values(size_t column) const override {
    const auto [kind, index] = node.columns[column];
    if (kind != plan::ScanColumn::Kind::Partition) return {};
    if (node.table->partition_keys.size() == 1) return node.partitions.size();
    std::set<Value> values;
    for (const plan::ScanPartition& part : node.partitions) values.insert(part.values[index]);
    return values.size();
  }

  void add_unparsed(const UnparsedFields& fields) {
    const std::scoped_lock lock(mutex_);
    unparsed_.merge(fields);
  }

  const plan::Scan& node;
  const RunContext& context;
  const TableFiles files;
  ScanCache cache;

 private:
  std::vector<Type> types_;
  std::optional<uint64_t> estimate_;
  std::mutex mutex_;
  UnparsedFields unparsed_;
};

/// Hands out the splits, and holds what the threads share.
class ScanPass final : public Source::Pass {
 public:
  ScanPass(TableScan& table, SourceRequest wanted)
      : scan(table),
        request(std::move(wanted)),
        partition_done_(scan.node.one_row_per_partition ? scan.node.partitions.size() : 0) {
    for (const auto& [column, filter] : request.filters) {
      columns.push_back(column);
      bounds.emplace_back(bounds_of(*filter, scan.types()[column])).column = column;
    }
    for (const auto& [column, keys] : request.key_sets) columns.push_back(column);
    columns.insert(columns.end(), request.output.begin(), request.output.end());
    std::erase(columns, kFiller);
    std::ranges::sort(columns);
    columns.erase(std::unique(columns.begin(), columns.end()), columns.end());
    if (const auto& sample = scan.node.sample; sample && sample->unit == plan::Sample::Unit::Rows) {
      sample_rows_ = static_cast<uint64_t>(sample->amount);
    }
  }

  size_t max_threads() const override {
    const size_t splits = scan.files.splits().size();
    if (sample_rows_) return 1;
    return std::clamp<size_t>(std::max(scan.files.bytes() / kBytesPerThread, splits / 16), 1,
                              std::max<size_t>(splits, 1));
  }

  std::unique_ptr<Source::Cursor> new_cursor(duck::ClientContext& client) override;

  /// The position of the next split that may hold wanted rows.
  std::optional<size_t> take_split() {
    const std::span<const Split> splits = scan.files.splits();
    for (size_t position = next_++; position < splits.size(); position = next_++) {
      const Split& split = splits[position];
      if (may_match(*split.file)) return position;
      scan.context.progress.bytes_read += split.end - split.begin;
    }
    return {};
  }

  /// How many of a batch's rows the scan may still return.
  size_t admit(size_t rows, size_t partition) {
    if (sample_rows_) {
      rows = std::min<uint64_t>(rows, *sample_rows_);
      *sample_rows_ -= rows;
    }
    if (rows == 0 || partition_done_.empty()) return rows;
    return partition_done_[partition].exchange(true) ? 0 : 1;
  }

  TableScan& scan;
  const SourceRequest request;
  std::vector<size_t> columns;
  std::vector<formats::ColumnFilter> bounds;

 private:
  bool may_match(const TableFile& file) const {
    const size_t partition = file.partition;
    if (sample_rows_) return *sample_rows_ > 0;
    if (!partition_done_.empty() && partition_done_[partition]) return false;
    for (const auto& [column, keys] : request.key_sets) {
      const auto [kind, index] = scan.node.columns[column];
      if (kind != plan::ScanColumn::Kind::Partition || !keys->seal()) continue;
      const Value& key = scan.node.partitions[partition].values[index];
      if (key.is_null() || !keys->may_hold(key.as_int64())) return false;
    }
    return std::ranges::all_of(bounds, [&](const formats::ColumnFilter& filter) {
      const auto [kind, index] = scan.node.columns[filter.column];
      if (kind == plan::ScanColumn::Kind::FileName)
        return within(filter, Value::of_bytes(file.info.path));
      return kind != plan::ScanColumn::Kind::Partition ||
             within(filter, scan.node.partitions[partition].values[index]);
    });
  }

  std::atomic<size_t> next_ = 0;
  std::vector<std::atomic<bool>> partition_done_;
  std::optional<uint64_t> sample_rows_;
};

class ScanCursor final : public Source::Cursor {
 public:
  ScanCursor(ScanPass& pass, duck::ClientContext& client)
      : pass_(pass), client_(client), slot_of_(pass.scan.types().size()) {
    for (const size_t column : pass.columns) {
      slot_of_[column] = decoded_.size();
      decoded_.emplace_back(duck::Allocator::Get(client), to_duck(pass.scan.types()[column]));
    }
    for (const auto& [column, keys] : pass.request.key_sets) {
      if (keys->seal()) filter_on(column).add(*keys);
    }
    for (const auto& [column, filter] : pass.request.filters) {
      filter_on(column).add(client, *filter);
    }
  }

  /// How many rows a split's first batches have, and how many of them pass.
  std::pair<size_t, size_t> sample(const Split& split, size_t batches) {
    open(split, {});
    std::pair<size_t, size_t> counts;
    for (size_t rows = 0; batches-- > 0 && (rows = reader_->next_batch()) > 0;) {
      counts.first += rows;
      counts.second += filter_batch(rows, reader_->live_rows().count);
    }
    return counts;
  }

  size_t position() const override { return position_; }

  void next(duck::DataChunk& chunk) override {
    for (bool full = false; !full;) {
      if (client_.IsInterrupted()) throw duck::InterruptException();
      if (!reader_) {
        // A chunk's rows must all have one position.
        const std::optional<size_t> position =
            chunk.size() == 0 ? pass_.take_split() : std::nullopt;
        if (!position) return;
        position_ = *position;
      }
      const Split& split = pass_.scan.files.splits()[position_];
      reading_file(split.file->info.path, [&] {
        if (passed_ == 0) advance(split);
        full = passed_ > 0 && deliver(chunk);
      });
      if (!unparsed_.empty()) pass_.scan.add_unparsed(std::exchange(unparsed_, {}));
    }
  }

 private:
  struct Decoded {
    Decoded(duck::Allocator& allocator, const duck::LogicalType& type)
        : memory(allocator, type), vector(memory) {}

    duck::VectorCache memory;
    duck::Vector vector;
    size_t batch = 0;  // The one that it holds.
  };

  ScanFilter& filter_on(size_t column) {
    const auto found = std::ranges::find(filters_, column, &ScanFilter::column);
    return found != filters_.end() ? *found
                                   : filters_.emplace_back(column, pass_.scan.types()[column]);
  }

  void open(const Split& split, std::span<const formats::ColumnFilter> bounds) {
    TableScan& scan = pass_.scan;
    reader_.emplace(
        SplitReader::Request{scan.node, scan.types(), pass_.columns, bounds, scan.cache}, split,
        position_, scan.context, unparsed_);
  }

  void advance(const Split& split) {
    TableScan& scan = pass_.scan;
    // TABLESAMPLE counts rows before they are filtered, so the reader may skip none.
    if (!reader_)
      open(split, std::span(pass_.bounds).first(scan.node.sample ? 0 : pass_.bounds.size()));
    const size_t rows = reader_->next_batch();
    const size_t live = rows > 0 ? reader_->live_rows().count : 0;
    if (const size_t admitted = pass_.admit(live, split.file->partition); admitted > 0) {
      passed_ = filter_batch(rows, admitted);
    } else {
      reader_.reset();
      scan.context.progress.bytes_read += split.end - split.begin;
    }
  }

  duck::Vector& decode(size_t column, size_t count) {
    Decoded& decoded = decoded_[slot_of_[column]];
    if (std::exchange(decoded.batch, batches_) != batches_) {
      decoded.vector.ResetFromCache(decoded.memory);
      reader_->read(column, {count == rows_ ? nullptr : selection_.data(), count}, decoded.vector);
    }
    return decoded.vector;
  }

  /// Of a new batch's `rows`, `count` are live. Returns how many pass, and selects them.
  size_t filter_batch(size_t rows, duck::idx_t count) {
    rows_ = rows;
    selection_.Initialize(nullptr);
    if (const formats::Selection live = reader_->live_rows(); live.rows) {
      selection_.Initialize(count);
      std::copy_n(live.rows, count, selection_.data());
    }
    // Reading the clock costs as much as a cheap filter, so only some batches are timed.
    ++batches_;
    const bool timed = batches_ <= kTimedEvery || batches_ % kTimedEvery == 0;
    const auto now = [&] { return timed ? Clock::now() : Clock::time_point(); };
    if (batches_ % kTimedEvery == 0) std::ranges::stable_sort(filters_, {}, &ScanFilter::cost);
    for (ScanFilter& filter : filters_) {
      if (count == 0 || !filter.is_worthwhile()) continue;
      const auto start = now();
      const size_t before = count;
      filter.apply(decode(filter.column(), count), rows, selection_, count);
      if (timed) filter.record(before, count, now() - start);
    }
    return count;
  }

  /// Puts the rows that passed into `chunk`, if they may join those that it has. True if no more
  /// should. Every operator pays for each chunk, so the few rows of many batches share one.
  bool deliver(duck::DataChunk& chunk) {
    const size_t first = chunk.size();
    const bool gathers = passed_ * kGatheredShare <= rows_ && selection_.IsSet();
    if (!gathers && first > 0) return true;
    const size_t count = std::exchange(passed_, 0);
    for (size_t i = 0; i < chunk.ColumnCount(); ++i) {
      const size_t column = pass_.request.output[i];
      if (column == kFiller) {
        set_filler(chunk.data[i]);
      } else if (gathers) {
        duck::VectorOperations::Copy(decode(column, count), chunk.data[i], selection_, count, 0,
                                     first);
      } else {
        chunk.data[i].Reference(decode(column, count));
      }
    }
    chunk.SetCardinality(first + count);
    if (gathers) return chunk.size() + kBatchRows / kGatheredShare > kBatchRows;
    if (count < rows_ && selection_.IsSet()) chunk.Slice(selection_, count);
    return true;
  }

  ScanPass& pass_;
  duck::ClientContext& client_;
  std::vector<ScanFilter> filters_;
  std::vector<size_t> slot_of_;  // For each column of the scan, its vector in `decoded_`.
  std::deque<Decoded> decoded_;
  size_t rows_ = 0;    // Of the reader's batch.
  size_t passed_ = 0;  // Those in `selection_`, until they are delivered.
  duck::SelectionVector selection_;
  UnparsedFields unparsed_;
  std::optional<SplitReader> reader_;
  size_t position_ = 0;
  size_t batches_ = 0;
};

std::unique_ptr<Source::Pass> TableScan::start(SourceRequest request) {
  return std::make_unique<ScanPass>(*this, std::move(request));
}

double TableScan::sample_selectivity(duck::ClientContext& client, const SourceRequest& request) {
  constexpr size_t kSampledSplits = 3;
  constexpr uint64_t kMostCountedRows = 100'000;
  constexpr uint64_t kMostCountedBytes = uint64_t{16} << 20;
  constexpr double kUnknown = 0.2;
  const std::span<const Split> splits = files.splits();
  const size_t sampled = std::min(kSampledSplits, splits.size());
  ScanPass pass(*this, request);
  ScanCursor cursor(pass, client);
  size_t rows = 0;
  size_t passing = 0;
  bool uneven = false;
  try {
    for (size_t i = 0, at = 0; i < sampled; ++i) {
      // A split of a columnar file may own no row; then the next one is tried.
      at = std::max(at, splits.size() * (4 * i + 1) / (4 * sampled));
      for (const size_t before = rows; rows == before && at < splits.size(); ++at) {
        const auto [read, passed] = cursor.sample(splits[at], 1);
        rows += read;
        passing += passed;
        uneven |= read > 0 && passed == 0;
      }
    }
    // Rows such as a calendar's are in order, and a sample may miss all that pass.
    if (uneven && estimated_rows() <= kMostCountedRows && files.bytes() <= kMostCountedBytes) {
      rows = passing = 0;
      for (const Split& split : splits) {
        const auto [read, passed] = cursor.sample(split, SIZE_MAX);
        rows += read;
        passing += passed;
      }
    }
  } catch (const Error&) {
    return kUnknown;  // The scan itself reports it, if it gets that far.
  }
  return rows == 0 ? kUnknown
                   : (static_cast<double>(passing) + 0.5) / static_cast<double>(rows + 1);
}

std::unique_ptr<Source::Cursor> ScanPass::new_cursor(duck::ClientContext& client) {
  return std::make_unique<ScanCursor>(*this, client);
}

}  // namespace

SourcePtr make_table_scan(const plan::Plan& plan, Execution& execution) {
  return std::make_shared<TableScan>(plan, execution);
}

}  // namespace skep::engine
