#include "cluster/exchange/output.h"

#include <mutex>
#include <numeric>
#include <random>

#include "cluster/exchange/block.h"
#include "storage/path.h"

namespace skep::cluster {
namespace {

/// Before compression. A block is made and read within a core's cache.
constexpr size_t kBlockBytes = size_t{512} << 10;
/// A longer string is cut, which gives as good a bound.
constexpr size_t kMostSampledBytes = 256;

/// What the threads share.
class Output {
 public:
  Output(const OutputSpec& output, const OutputChannel& path, const Settings& settings)
      : spec(output), channel(path), settings_(settings) {
    if (spec.shuffle) summary_.partition_bytes.resize(spec.shuffle->partitions);
    keeps_ = !spec.shuffle || spec.most_held_bytes > 0;
  }

  void send(BlockBuilder& rows, uint32_t partition) {
    const size_t bytes = rows.bytes();
    const std::string block = rows.take({partition, channel.task, sequence_++});
    const std::scoped_lock lock(mutex_);
    summary_.partition_bytes[partition] += bytes;
    channel.send(partition, block);
  }

  /// Whether the rows are still wanted in their order.
  bool keeps() const { return keeps_; }

  void keep(BlockBuilder& rows) {
    const size_t bytes = rows.bytes();
    const std::string block = rows.take({});
    const std::scoped_lock lock(mutex_);
    if (!keeps_) return;
    kept_bytes_ += bytes;
    held_ += block;
    if (!file_ && held_.size() <= spec.most_held_bytes) return;
    if (spec.shuffle) {
      keeps_ = false;
    } else {
      if (!file_) {
        const std::string path = storage::join(spec.folder, unique_name());
        file_ = storage::file_system_for(path, settings_)->create(path);
      }
      file_->write(held_);
    }
    held_ = {};
  }

  /// Samples are evenly spaced, and thinned out whenever they become too many.
  void count(const Batch& batch) {
    const std::scoped_lock lock(mutex_);
    auto& samples = summary_.samples;
    while (spec.samples > 0 && samples.size() * stride_ < summary_.rows + batch.rows) {
      const size_t row = samples.size() * stride_ - summary_.rows;
      auto& sample = samples.emplace_back();
      for (const size_t column : spec.sampled)
        sample.push_back(sampled(batch.columns[column], row));
      if (samples.size() < 2 * spec.samples) continue;
      for (size_t i = 1; i < spec.samples; ++i) samples[i] = std::move(samples[2 * i]);
      samples.resize(spec.samples);
      stride_ *= 2;
    }
    summary_.rows += batch.rows;
  }

  OutputSummary finish() {
    const auto& sizes = summary_.partition_bytes;
    summary_.bytes = spec.shuffle ? std::reduce(sizes.begin(), sizes.end()) : kept_bytes_;
    if (file_) {
      summary_.piece = {.path = file_->path(), .size = file_->position(), .rows = summary_.rows};
      file_->close();
    } else if (keeps_) {
      summary_.piece = {.size = held_.size(), .rows = summary_.rows};
      summary_.piece->blocks = std::make_shared<std::string>(std::move(held_));
    }
    return std::move(summary_);
  }

  const OutputSpec& spec;
  const OutputChannel& channel;

 private:
  static Value sampled(const ColumnView& column, size_t row) {
    if (column.is_null(row) || column.type->storage() != Storage::Bytes) return column.value(row);
    return Value::of_bytes(
        std::string(column.get<std::string_view>(row).substr(0, kMostSampledBytes)));
  }

  const Settings& settings_;
  std::atomic<uint32_t> sequence_ = 0;
  std::atomic<bool> keeps_;
  std::mutex mutex_;
  OutputSummary summary_;
  uint64_t stride_ = 1;
  uint64_t kept_bytes_ = 0;
  std::string held_;
  std::unique_ptr<storage::OutputFile> file_;
};

/// One thread's rows.
class Writer {
 public:
  Writer(Output& output, std::span<const Type> types)
      : output_(output), types_(types), in_order_(types), all_rows_(kBatchRows) {
    std::iota(all_rows_.begin(), all_rows_.end(), 0);
    if (!output.spec.shuffle) return;
    router_.emplace(*output.spec.shuffle, types);
    partitions_.resize(output.spec.shuffle->partitions);
    // Buffers keep their room, and grow by doubling.
    block_bytes_ = std::min(kBlockBytes, output.channel.memory / partitions_.size() / 2);
  }

  void add(const Batch& batch) {
    output_.count(batch);
    if (output_.keeps()) {
      in_order_.append(batch.columns, std::span(all_rows_).first(batch.rows));
      if (in_order_.bytes() >= kBlockBytes) output_.keep(in_order_);
    }
    if (!router_) return;

    const std::span<const uint32_t> targets = router_->route(batch);
    for (uint32_t row = 0; row < targets.size(); ++row) {
      std::vector<uint32_t>& rows = partitions_[targets[row]].rows;
      if (rows.empty()) touched_.push_back(targets[row]);
      rows.push_back(row);
    }
    for (const uint32_t target : touched_) {
      auto& [rows, block] = partitions_[target];
      if (!block) block = std::make_unique<BlockBuilder>(types_);
      block->append(batch.columns, rows);
      rows.clear();
      if (block->bytes() >= block_bytes_) output_.send(*block, target);
    }
    touched_.clear();
  }

  void finish() {
    if (output_.keeps() && in_order_.rows() > 0) output_.keep(in_order_);
    for (uint32_t i = 0; i < partitions_.size(); ++i) {
      const auto& block = partitions_[i].block;
      if (block && block->rows() > 0) output_.send(*block, i);
    }
  }

 private:
  struct Partition {
    std::vector<uint32_t> rows;  // Of the current batch.
    std::unique_ptr<BlockBuilder> block;
  };

  Output& output_;
  std::span<const Type> types_;
  BlockBuilder in_order_;
  std::vector<uint32_t> all_rows_;
  std::optional<Router> router_;
  std::vector<Partition> partitions_;
  std::vector<uint32_t> touched_;
  size_t block_bytes_ = 0;
};

}  // namespace

OutputSummary run_into_blocks(engine::Engine& engine, const plan::PlanPtr& plan,
                              const engine::RunContext& context, const OutputSpec& spec,
                              const OutputChannel& channel) {
  const std::vector<Type> types = types_of(plan->output);
  Output output(spec, channel, context.functions.settings);
  std::mutex mutex;
  std::deque<Writer> writers;
  const auto new_handler = [&]() -> engine::BatchHandler {
    const std::scoped_lock lock(mutex);
    return std::bind_front(&Writer::add, &writers.emplace_back(output, types));
  };
  engine.run(plan, new_handler, context);
  for (Writer& writer : writers) writer.finish();
  return output.finish();
}

std::string unique_name() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}{:08x}", random(), random(), random());
}

}  // namespace skep::cluster
