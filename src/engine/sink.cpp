#include "engine/sink.h"

#include "common/error.h"
#include "engine/distribution.h"
#include "engine/execution.h"
#include "engine/output_files.h"
#include "engine/vectors.h"
#include "formats/acid/row_id.h"
#include "plan/trees.h"
#include "types/hash.h"

namespace skep::engine {
namespace {

using Destination = OutputFiles::Destination;

/// Rows wait in a stage, so that each destination gets runs long enough to encode well.
constexpr size_t kStageCells = size_t{1} << 20;
constexpr size_t kMostStageRows = 32 * kBatchRows;
constexpr size_t kMostStageBytes = size_t{32} << 20;
constexpr size_t kOverflowGroups = 16;

/// Which file a row belongs in. The plan's columns are the table's, the dynamic partition keys,
/// then any keys of DISTRIBUTE BY.
struct Routing {
  Routing(const plan::PlanPtr& rows, const SinkTarget& target, const Settings& settings)
      : plan(rows), data_columns(target.storage.columns.size()), keys(target.dynamic_keys.size()) {
    const catalog::StorageDescriptor& storage = target.storage;
    if (target.events && target.events->kind != formats::acid::Events::Kind::Insert) {
      follow_row_ids();
    } else if (storage.bucket_count > 0 && !storage.bucket_columns.empty()) {
      buckets = storage.bucket_count;
      for (const std::string& name : storage.bucket_columns) {
        hashed.push_back(column_index(storage, name));
      }
      version = bucketing_version(target.table_parameters);
    } else if (storage.sort_columns.empty()) {
      Distribution distribution = distribution_of(rows, settings);
      plan = std::move(distribution.plan);
      buckets = distribution.parts;
      for (size_t i = 0; i < distribution.keys; ++i) hashed.push_back(data_columns + keys + i);
    }
    if (target.file_number && hashed.empty() && !by_row_id) {
      buckets = 1;
      first_bucket = *target.file_number;
    }
    if (!storage.sort_columns.empty() && !target.events) sort_by(storage);
    types = output_types(*plan);
  }

  /// Rows that have ids go to the buckets that these name, in their order.
  void follow_row_ids() {
    by_row_id = true;
    buckets = formats::acid::kBucketLimit;
    data_columns = plan->output.size() - keys;
    const plan::Column& ids = plan->output[data_columns - 1];
    plan = plan::make_over(plan, plan::Sort{.keys = {{plan::make_reference(ids)}}});
  }

  void sort_by(const catalog::StorageDescriptor& storage) {
    plan::Sort sort;
    for (const catalog::SortColumn& key : storage.sort_columns) {
      const plan::Column& column = plan->output[column_index(storage, key.name)];
      // SORTED BY kept Hive's first null order: NULL is the least value.
      sort.keys.push_back(
          {std::make_shared<plan::Expr>(plan::Expr{column.type, plan::ColumnRef{column.id}}),
           !key.ascending, key.ascending});
    }
    plan = std::make_shared<plan::Plan>(plan::Plan{std::move(sort), {plan}, plan->output});
  }

  plan::PlanPtr plan;
  std::vector<Type> types;
  size_t data_columns;
  size_t keys;
  int buckets = 0;
  int first_bucket = 0;
  bool by_row_id = false;
  std::vector<size_t> hashed;
  BucketingVersion version = BucketingVersion::V2;
};

/// Makes a view, and a struct's children with it, show only the given rows of a flat column.
void select_rows(ColumnView& view, const uint32_t* rows) {
  view.selection = rows;
  if (view.type->storage() != Storage::Struct) return;
  for (ColumnView& field : view.children) select_rows(field, rows);
}

/// Rows of destinations beyond the limit of open files. They wait, spillable, for another round.
using Overflow = std::vector<std::unique_ptr<duck::ColumnDataCollection>>;

class Sink final : public Consumer {
 public:
  Sink(duck::DatabaseInstance& instance, const Routing& rules, OutputFiles& output, size_t depth)
      : database(instance), routing(rules), files(output), depth_(depth) {}

  bool ordered() const override { return has_order(*routing.plan); }
  std::unique_ptr<Worker> new_worker() override;

  void postpone(const Destination& destination, duck::DataChunk& rows) {
    size_t group = OutputFiles::index_of(destination);
    for (size_t i = 0; i < depth_; ++i) group /= kOverflowGroups;
    const std::scoped_lock lock(mutex_);
    auto& waiting = overflow_[group % kOverflowGroups];
    if (!waiting) {
      waiting = std::make_unique<duck::ColumnDataCollection>(database.GetBufferManager(),
                                                             rows.GetTypes());
    }
    waiting->Append(rows);
  }

  /// Closes the files, then writes the rows that had to wait.
  void finish(const Progress& progress) {
    files.close_all(database.config.options.maximum_threads);
    for (auto& waiting : overflow_) {
      if (!waiting) continue;
      Sink round(database, routing, files, depth_ + 1);
      const auto worker = round.new_worker();
      for (duck::DataChunk& chunk : waiting->Chunks()) {
        if (progress.cancelled) throw_cancelled();
        worker->append(chunk);
      }
      worker->finish();
      waiting.reset();
      round.finish(progress);
    }
  }

  duck::DatabaseInstance& database;
  const Routing& routing;
  OutputFiles& files;

 private:
  size_t depth_;
  std::mutex mutex_;
  Overflow overflow_{kOverflowGroups};
};

class SinkWorker final : public Consumer::Worker {
 public:
  explicit SinkWorker(Sink& sink)
      : sink_(sink),
        routing_(sink.routing),
        capacity_(std::clamp(kStageCells / routing_.types.size(), kBatchRows, kMostStageRows)) {}

  void append(duck::DataChunk& chunk) override {
    if (streams_) return write_directly(chunk);
    if (stage_.ColumnCount() == 0) {
      stage_.Initialize(duck::Allocator::DefaultAllocator(), chunk.GetTypes(), capacity_);
    }
    route(batch_of(chunk.data.data(), routing_.types, chunk.size(), views_));
    stage_.Append(chunk);
    if (stage_.size() + kBatchRows > capacity_ || staged_bytes_ > kMostStageBytes) {
      flush();
      // With one destination, the stage only keeps a small result in one file.
      streams_ = routing_.keys == 0 && routing_.buckets <= 1;
    }
  }

  void finish() override { flush(); }

 private:
  struct Run {
    Destination* destination = nullptr;
    std::vector<uint32_t> rows;  // Of the stage.
  };

  void write_directly(duck::DataChunk& chunk) {
    const std::span types(routing_.types);
    const Batch batch =
        batch_of(chunk.data.data(), types.first(routing_.data_columns), chunk.size(), views_);
    using IfBusy = OutputFiles::IfBusy;
    sink_.files.write(*runs_[0].destination,
                      routing_.buckets == 0 ? IfBusy::OpenAnother : IfBusy::Wait,
                      [&](const auto& write) { write(batch); });
  }

  void route(const Batch& batch) {
    hashes_.assign(batch.rows, 0);
    for (const size_t column : routing_.hashed) {
      add_to_hashes(batch.columns[column], routing_.version, hashes_);
    }
    for (size_t row = 0; routing_.by_row_id && row < batch.rows; ++row) {
      const auto id = formats::acid::RowId::at(batch.columns[routing_.data_columns - 1], row);
      hashes_[row] = formats::acid::bucket_of_property(id.bucket);
    }
    for (const ColumnView& column : batch.columns) count_bytes(column, batch.rows);

    const auto keys = batch.columns.subspan(routing_.data_columns, routing_.keys);
    std::string key, previous;
    size_t run = 0;
    for (size_t row = 0; row < batch.rows; ++row) {
      const int bucket =
          routing_.first_bucket + bucket_of_hash(hashes_[row], std::max(routing_.buckets, 1));
      key.assign(reinterpret_cast<const char*>(&bucket), sizeof bucket);
      for (const ColumnView& column : keys) {
        const std::string_view value = partition_value(column, row);
        const auto size = static_cast<uint32_t>(value.size());
        key.append(reinterpret_cast<const char*>(&size), sizeof size).append(value);
      }
      if (key != previous) {
        const auto [found, is_new] = run_of_key_.try_emplace(key, runs_.size());
        if (is_new) add_run(keys, row, bucket);
        run = found->second;
        key.swap(previous);
      }
      if (runs_[run].rows.empty()) pending_.push_back(run);
      runs_[run].rows.push_back(static_cast<uint32_t>(stage_.size() + row));
    }
  }

  /// From the first and last rows: enough to notice very long strings.
  void count_bytes(const ColumnView& column, size_t rows) {
    const Storage storage = column.type->storage();
    for (const size_t row : {size_t{0}, rows - 1}) {
      if (column.is_null(row)) continue;
      if (storage == Storage::Bytes) {
        staged_bytes_ += column.get<std::string_view>(row).size() * rows / 2;
      } else if (storage == Storage::List) {
        staged_bytes_ += column.get<ListEntry>(row).length * sizeof(Bytes) * rows;
      }
    }
  }

  static std::string_view partition_value(const ColumnView& column, size_t row) {
    const std::string_view text = column.is_null(row) ? "" : column.get<std::string_view>(row);
    return text.empty() ? catalog::kDefaultPartition : text;
  }

  void add_run(std::span<const ColumnView> keys, size_t row, int bucket) {
    std::vector<std::string> values;
    for (const ColumnView& column : keys) values.emplace_back(partition_value(column, row));
    runs_.push_back({&sink_.files.destination(std::move(values), bucket)});
  }

  void flush() {
    if (stage_.size() == 0) return;
    const std::span types(routing_.types);
    batch_of(stage_.data.data(), types.first(routing_.data_columns), stage_.size(), views_);
    // Files that other threads are writing are left for last.
    std::erase_if(pending_, [&](size_t run) { return deliver(runs_[run], false); });
    for (const size_t run : pending_) deliver(runs_[run], true);
    pending_.clear();
    stage_.Reset();
    stage_.SetCapacity(capacity_);
    staged_bytes_ = 0;
  }

  bool deliver(Run& run, bool insist) {
    const auto each_batch = [&](const auto& body) {
      for (size_t first = 0; first < run.rows.size(); first += kBatchRows) {
        body(run.rows.data() + first, std::min(kBatchRows, run.rows.size() - first));
      }
    };
    if (sink_.files.admit(*run.destination)) {
      using IfBusy = OutputFiles::IfBusy;
      const bool large = routing_.buckets == 0 && run.rows.size() > capacity_ / 2;
      const IfBusy if_busy = !insist ? IfBusy::Skip : large ? IfBusy::OpenAnother : IfBusy::Wait;
      const bool written = sink_.files.write(*run.destination, if_busy, [&](const auto& write) {
        each_batch([&](const uint32_t* rows, size_t count) {
          for (ColumnView& view : views_) select_rows(view, rows);
          write(Batch{views_, count});
        });
      });
      if (!written) return false;
    } else {
      each_batch([&](uint32_t* rows, size_t count) {
        duck::DataChunk part;
        part.InitializeEmpty(stage_.GetTypes());
        part.Slice(stage_, duck::SelectionVector(rows), count);
        sink_.postpone(*run.destination, part);
      });
    }
    run.rows = {};
    return true;
  }

  Sink& sink_;
  const Routing& routing_;
  const size_t capacity_;
  bool streams_ = false;
  duck::DataChunk stage_;
  size_t staged_bytes_ = 0;
  std::unordered_map<std::string, size_t> run_of_key_;
  std::vector<Run> runs_;
  std::vector<size_t> pending_;  // The runs that have rows.
  std::vector<ColumnView> views_;
  std::vector<int32_t> hashes_;
};

std::unique_ptr<Consumer::Worker> Sink::new_worker() { return std::make_unique<SinkWorker>(*this); }

}  // namespace

std::vector<WrittenFile> write_files(duck::DatabaseInstance& database, const plan::PlanPtr& plan,
                                     const SinkTarget& target, const RunContext& context) {
  const Settings& settings = context.functions.settings;
  const Routing routing(plan, target, settings);
  OutputFiles files(target, settings, routing.buckets > 0);
  Sink sink(database, routing, files, 0);
  {
    Execution execution(database, context);
    execution.writes_files = true;
    execution.run(*routing.plan, sink);
  }
  sink.finish(context.progress);
  return files.take_files();
}

}  // namespace skep::engine
