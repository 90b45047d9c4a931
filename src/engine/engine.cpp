#include "engine/engine.h"

#include "common/error.h"
#include "engine/database.h"
#include "engine/distribution.h"
#include "engine/execution.h"
#include "engine/shared_plan.h"
#include "engine/sink.h"
#include "engine/spool.h"
#include "engine/vectors.h"

namespace skep::engine {
namespace {

class QueryStream final : public RowStream {
 public:
  QueryStream(Turn turn, duck::DatabaseInstance& database, SharedPlan shared)
      : turn_(std::move(turn)),
        shared_(std::move(shared)),
        types_(output_types(*shared_.plan)),
        execution_(database, shared_.context) {
    execution_.start(*shared_.plan);
  }

  std::optional<Batch> next() override {
    chunk_ = execution_.fetch();
    if (!chunk_) return {};
    return batch_of(chunk_->data.data(), types_, chunk_->size(), views_);
  }

 private:
  Turn turn_;
  SharedPlan shared_;
  std::vector<Type> types_;
  Execution execution_;
  duck::unique_ptr<duck::DataChunk> chunk_;
  std::vector<ColumnView> views_;
};

/// Literal rows need no operator, and so no DuckDB.
class ValuesStream final : public RowStream {
 public:
  explicit ValuesStream(plan::PlanPtr plan) : plan_(std::move(plan)) {}

  std::optional<Batch> next() override {
    const auto& all = plan_->as<plan::Values>()->rows;
    const size_t rows = std::min(kBatchRows, all.size() - done_);
    if (rows == 0) return {};
    columns_.clear();
    views_.clear();
    for (size_t i = 0; i < plan_->output.size(); ++i) {
      ColumnBuffer& column = columns_.emplace_back(plan_->output[i].type, rows);
      for (size_t row = 0; row < rows; ++row) column.set_value(row, all[done_ + row][i]);
      views_.push_back(column.view());
    }
    done_ += rows;
    return Batch{views_, rows};
  }

 private:
  plan::PlanPtr plan_;
  size_t done_ = 0;
  std::deque<ColumnBuffer> columns_;
  std::vector<ColumnView> views_;
};

/// Keeps rows in blocks that DuckDB spills as it does its own.
class Spooler final : public Consumer {
 public:
  Spooler(duck::DatabaseInstance& database, const plan::Plan& plan)
      : buffers_(database.GetBufferManager()),
        types_(to_duck(output_types(plan))),
        ordered_(has_order(plan)) {
    if (types_.empty()) types_.emplace_back(duck::LogicalType::BOOLEAN);
    rows_ = new_collection();
  }

  bool ordered() const override { return ordered_; }
  std::unique_ptr<Worker> new_worker() override { return std::make_unique<Part>(*this); }
  std::unique_ptr<duck::ColumnDataCollection> take() { return std::move(rows_); }

 private:
  class Part final : public Worker {
   public:
    explicit Part(Spooler& owner) : owner_(owner), rows_(owner.new_collection()) {}
    void append(duck::DataChunk& chunk) override { rows_->Append(chunk); }
    void finish() override {
      const std::scoped_lock lock(owner_.mutex_);
      owner_.rows_->Combine(*rows_);
    }

   private:
    Spooler& owner_;
    std::unique_ptr<duck::ColumnDataCollection> rows_;
  };

  std::unique_ptr<duck::ColumnDataCollection> new_collection() {
    return std::make_unique<duck::ColumnDataCollection>(buffers_, types_);
  }

  duck::BufferManager& buffers_;
  duck::vector<duck::LogicalType> types_;
  bool ordered_;
  std::mutex mutex_;
  std::unique_ptr<duck::ColumnDataCollection> rows_;
};

class Forwarder final : public Consumer {
 public:
  Forwarder(const plan::Plan& plan, const std::function<BatchHandler()>& new_handler)
      : types_(output_types(plan)), ordered_(has_order(plan)), new_handler_(new_handler) {}

  bool ordered() const override { return ordered_; }
  std::unique_ptr<Worker> new_worker() override {
    return std::make_unique<Part>(types_, new_handler_());
  }

 private:
  class Part final : public Worker {
   public:
    Part(std::span<const Type> types, BatchHandler handler)
        : types_(types), handler_(std::move(handler)) {}
    void append(duck::DataChunk& chunk) override {
      handler_(batch_of(chunk.data.data(), types_, chunk.size(), views_));
    }

   private:
    std::span<const Type> types_;
    BatchHandler handler_;
    std::vector<ColumnView> views_;
  };

  std::vector<Type> types_;
  bool ordered_;
  const std::function<BatchHandler()>& new_handler_;
};

}  // namespace

void throw_cancelled() { throw Error(ErrorKind::Cancelled, "The statement was cancelled"); }

Engine::Engine() : database_(std::make_unique<Database>()) {}
Engine::~Engine() = default;

void Engine::warm_up() { database_->warm_up(); }

std::unique_ptr<RowStream> Engine::query(const plan::PlanPtr& plan, const RunContext& context) {
  if (plan->as<plan::Values>()) return std::make_unique<ValuesStream>(plan);
  const Turn turn = take_turn(context.progress);
  return std::make_unique<QueryStream>(turn, database_->instance(context),
                                       SharedPlan(*this, plan, context));
}

void Engine::run(const plan::PlanPtr& plan, const std::function<BatchHandler()>& new_handler,
                 const RunContext& context) {
  const Turn turn = take_turn(context.progress);
  const SharedPlan shared(*this, plan, context);
  Forwarder forwarder(*shared.plan, new_handler);
  Execution(database_->instance(context), shared.context).run(*shared.plan, forwarder);
}

std::vector<WrittenFile> Engine::write(const plan::PlanPtr& plan, const SinkTarget& target,
                                       const RunContext& context) {
  const Turn turn = take_turn(context.progress);
  const SharedPlan shared(*this, plan, context);
  return write_files(database_->instance(context), shared.plan, target, shared.context);
}

plan::PlanPtr Engine::spool(const plan::PlanPtr& plan, const RunContext& context) {
  const Turn turn = take_turn(context.progress);
  duck::DatabaseInstance& database = database_->instance(context);
  Spooler spooler(database, *plan);
  const SharedPlan shared(*this, plan, context);
  Execution(database, shared.context).run(*shared.plan, spooler);

  auto rows = std::make_shared<CollectedRows>();
  rows->collection = spooler.take();
  plan::Spool node{std::move(rows)};
  for (size_t i = 0; i < plan->output.size(); ++i) node.columns.push_back(i);
  return std::make_shared<plan::Plan>(plan::Plan{.node = std::move(node), .output = plan->output});
}

}  // namespace skep::engine
