#include "engine/execution.h"

#include <condition_variable>

#include "common/error.h"
#include "engine/lowering.h"
#include "engine/profile.h"

namespace skep::engine {
namespace {

constexpr const char* kStateKey = "skep";

struct ExecutionLink : duck::ClientContextState {
  explicit ExecutionLink(Execution& owner) : execution(owner) {}
  Execution& execution;
};

/// The top of a physical plan: hands every chunk to a Consumer, and returns an empty result.
class ConsumingCollector final : public duck::PhysicalResultCollector {
 public:
  ConsumingCollector(duck::PhysicalPlan& physical_plan, duck::PreparedStatementData& data,
                     Execution& execution, Consumer& consumer)
      : PhysicalResultCollector(physical_plan, data), execution_(execution), consumer_(consumer) {}

  bool ParallelSink() const override { return !consumer_.ordered(); }
  bool SinkOrderDependent() const override { return consumer_.ordered(); }

  duck::unique_ptr<duck::LocalSinkState> GetLocalSinkState(duck::ExecutionContext&) const override {
    return duck::make_uniq<State>();
  }

  duck::SinkResultType Sink(duck::ExecutionContext&, duck::DataChunk& chunk,
                            duck::OperatorSinkInput& input) const override {
    auto& worker = input.local_state.Cast<State>().worker;
    execution_.guard([&] {
      if (!worker) worker = consumer_.new_worker();
      worker->append(chunk);
    });
    return duck::SinkResultType::NEED_MORE_INPUT;
  }

  duck::SinkCombineResultType Combine(duck::ExecutionContext&,
                                      duck::OperatorSinkCombineInput& input) const override {
    if (auto& worker = input.local_state.Cast<State>().worker) {
      execution_.guard([&] { worker->finish(); });
    }
    return duck::SinkCombineResultType::FINISHED;
  }

  duck::unique_ptr<duck::QueryResult> GetResult(duck::GlobalSinkState&) const override {
    return duck::make_uniq<duck::MaterializedQueryResult>(
        statement_type, properties, names,
        duck::make_uniq<duck::ColumnDataCollection>(duck::Allocator::DefaultAllocator(), types),
        duck::ClientProperties());
  }

 private:
  struct State : duck::LocalSinkState {
    std::unique_ptr<Consumer::Worker> worker;
  };

  Execution& execution_;
  Consumer& consumer_;
};

/// Runs tasks until there is a result or an error. DuckDB's own loop would spin while other threads
/// finish, and keep them from a busy machine's cores.
void work_on(duck::PendingQueryResult& query) {
  using namespace std::chrono_literals;
  using Step = duck::PendingExecutionResult;
  auto last_task = std::chrono::steady_clock::now();
  while (true) {
    const Step step = query.ExecuteTask();
    const auto now = std::chrono::steady_clock::now();
    if (step == Step::RESULT_NOT_READY) {
      last_task = now;
    } else if (step != Step::NO_TASKS_AVAILABLE) {
      return;
    } else if (now - last_task < 5ms) {
      std::this_thread::yield();
    } else {
      std::this_thread::sleep_for(100us);
    }
  }
}

}  // namespace

std::vector<Type> output_types(const plan::Plan& plan) {
  std::vector<Type> types;
  types.reserve(plan.output.size());
  for (const plan::Column& column : plan.output) types.push_back(column.type);
  return types;
}

Execution::Execution(duck::DatabaseInstance& database, const RunContext& context)
    : database_(database),
      context_(context),
      connection_(std::make_unique<duck::Connection>(database)) {
  duck::ClientContext& client = *connection_->context;
  client.registered_state->Insert(kStateKey, duck::make_shared_ptr<ExecutionLink>(*this));

  if (context.on_profile) enable_profiling(client);

  // A signal handler can only set a flag, so someone has to pass it on.
  watcher_ = std::jthread([this](const std::stop_token& stop) {
    std::mutex mutex;
    std::condition_variable_any never;
    std::unique_lock lock(mutex);
    while (!stop.stop_requested()) {
      if (context_.progress.cancelled) interrupt();
      never.wait_for(lock, stop, std::chrono::milliseconds(20), [] { return false; });
    }
  });
}

Execution::~Execution() {
  // DuckDB's threads must leave the kept objects before those go.
  watcher_ = {};
  interrupt();
  result_.reset();
  connection_->context->Destroy();  // Its destructor skips this while an exception unwinds.
  connection_.reset();
}

Execution& Execution::of(duck::ClientContext& client) {
  return client.registered_state->Get<ExecutionLink>(kStateKey)->execution;
}

duck::Value Execution::keep(std::any object) {
  objects_.push_back(std::move(object));
  return duck::Value::UBIGINT(objects_.size() - 1);
}

void Execution::start(const plan::Plan& plan) {
  execute(plan, duck::QueryResultOutputType::ALLOW_STREAMING);
}

duck::unique_ptr<duck::DataChunk> Execution::fetch() {
  if (!result_) return nullptr;
  duck::unique_ptr<duck::DataChunk> chunk;
  duck::ErrorData error;
  if (!result_->TryFetch(chunk, error)) raise(error.HasError() ? error : result_->GetErrorObject());
  if (result_->HasError()) raise(result_->GetErrorObject());
  if (!chunk) succeed();
  return chunk;
}

void Execution::run(const plan::Plan& plan, Consumer& consumer) {
  connection_->context->config.get_result_collector =
      [&](duck::ClientContext&, duck::PreparedStatementData& data) -> duck::PhysicalOperator& {
    return data.physical_plan->Make<ConsumingCollector>(data, *this, consumer);
  };
  execute(plan, duck::QueryResultOutputType::FORCE_MATERIALIZED);
  succeed();
}

void Execution::execute(const plan::Plan& plan, duck::QueryResultOutputType output) {
  const auto pending = connection_->PendingQuery(Lowering(*this).statement(plan), output);
  if (pending->HasError()) raise(pending->GetErrorObject());
  work_on(*pending);
  if (pending->HasError()) raise(pending->GetErrorObject());
  result_ = pending->Execute();
  if (result_->HasError()) raise(result_->GetErrorObject());
}

void Execution::succeed() {
  result_.reset();
  if (context_.on_profile) context_.on_profile(last_profile(*connection_->context));
  for (const auto& action : on_success_) action();
}

void Execution::remember(const std::exception_ptr& error) {
  const std::scoped_lock lock(error_mutex_);
  if (!error_) error_ = error;
}

void Execution::raise(const duck::ErrorData& error) {
  if (context_.progress.cancelled || error.Type() == duck::ExceptionType::INTERRUPT) {
    throw_cancelled();
  }
  if (const std::scoped_lock lock(error_mutex_); error_) std::rethrow_exception(error_);

  const std::string& message = error.RawMessage();
  const std::string cause = message.substr(0, message.find('\n'));
  if (message.find("More than one row returned by a subquery") != std::string::npos) {
    fail("A subquery that is used as a value returned more than one row");
  }
  switch (error.Type()) {
    case duck::ExceptionType::OUT_OF_MEMORY:
      fail(
          "The query ran out of memory or spill space: {}. Raise skep.memory.limit or lower "
          "skep.threads",
          cause);
    case duck::ExceptionType::IO:
      fail("Cannot spill to {}: {}", context_.scratch_folder, cause);
    case duck::ExceptionType::NOT_IMPLEMENTED:
      unsupported("This form of query is not supported: {}", cause);
    default:
      internal_error("The engine could not run the plan: {}", cause);
  }
}

}  // namespace skep::engine
