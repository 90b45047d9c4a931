#pragma once

#include "cluster/frames.h"
#include "cluster/task/messages.h"
#include "cluster/task/received_blocks.h"

namespace skep::jvm {
class UserCode;
}

namespace skep::cluster {

/// What lasts from one task to the next.
struct TaskProcess {
  std::string folder;  // Local, and its own.
  engine::Progress progress;
  Settings settings;  // Those of the latest task.
  /// All that `code` was made from. While that stays the same, so does its JVM.
  std::vector<std::string> code_identity;
  std::shared_ptr<jvm::UserCode> code;
  engine::Engine engine;
};

/// One run of one task.
class Attempt {
 public:
  explicit Attempt(TaskProcess& process) : process_(process), settings_(process.settings) {}

  /// Takes each frame before Go.
  void receive(Frame frame);
  /// Returns the bytes of the Result frame.
  std::string run(const decltype(OutputChannel::send)& send);
  /// The Failure frame for what either of them threw.
  Frame failure_for(const std::exception& error) const;

 private:
  void begin(const SessionSpec& session);
  void attach_code();
  plan::PlanPtr bind_input(const plan::PlanPtr& spool, const InputSpec& input, const Share& share);
  bool is_in_buckets(const plan::PlanPtr& scan, Routing routing, Interval buckets,
                     engine::RunContext context);
  std::vector<engine::WrittenFile> write(const plan::PlanPtr& plan, engine::SinkTarget target,
                                         const TaskSpec& task, const engine::RunContext& context);

  TaskProcess& process_;
  Settings& settings_;
  std::optional<SessionSpec> session_;
  std::string stage_;
  std::string task_;
  std::vector<std::string> shipped_files_;
  std::optional<ReceivedBlocks> blocks_;
  using Listed = std::pair<const catalog::Table*, const catalog::Partition*>;
  std::map<Listed, std::vector<storage::FileInfo>> listings_;
  uint64_t input_bytes_ = 0;
  std::vector<std::string> paths_;  // That it reads or writes, and so may find out of order.
};

}  // namespace skep::cluster
