#include "engine/parallel.h"

#include <duckdb/parallel/task_executor.hpp>

namespace skep::engine {
namespace {

class Step final : public duck::BaseExecutorTask {
 public:
  Step(duck::TaskExecutor& owner, std::function<void()> body)
      : BaseExecutorTask(owner), body_(std::move(body)) {}
  void ExecuteTask() override { body_(); }

 private:
  std::function<void()> body_;
};

}  // namespace

void in_parallel(duck::ClientContext& client, size_t count,
                 const std::function<void(size_t)>& body) {
  if (count == 1) return body(0);
  duck::TaskExecutor executor(duck::TaskScheduler::GetScheduler(client));
  for (size_t i = 0; i < count; ++i) {
    executor.ScheduleTask(duck::make_uniq<Step>(executor, [&, i] {
      if (client.IsInterrupted()) throw duck::InterruptException();
      body(i);
    }));
  }
  executor.WorkOnTasks();
}

}  // namespace skep::engine
