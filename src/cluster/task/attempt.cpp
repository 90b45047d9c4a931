#include "cluster/task/attempt.h"

#include <filesystem>
#include <fstream>

#include "cluster/task/plan_archive.h"
#include "cluster/task/shipped_files.h"
#include "common/error.h"
#include "common/secrets.h"
#include "jvm/user_code.h"
#include "plan/trees.h"
#include "storage/path.h"

namespace skep::cluster {
namespace {

/// Shares of skep.cluster.task.memory. The rest is for readers, and for the program itself.
constexpr double kOperatorShare = 0.5;
constexpr double kInputShare = 0.125;
constexpr double kOutputShare = 0.125;
constexpr int64_t kLeastOperatorMemory = int64_t{64} << 20;

int64_t share_of_memory(const Settings& settings, double share) {
  return static_cast<int64_t>(static_cast<double>(settings.bytes(kTaskMemory)) * share);
}

void reset_peak_memory() { std::ofstream("/proc/self/clear_refs") << '5'; }

uint64_t peak_memory() {
  std::ifstream status("/proc/self/status");
  uint64_t kilobytes = 0;
  for (std::string word; status >> word;) {
    if (word == "VmHWM:") status >> kilobytes;
  }
  return kilobytes << 10;
}

}  // namespace

void Attempt::receive(Frame frame) {
  if (frame.kind == FrameKind::Shared && !session_) {
    begin(session_.emplace(decode<SessionSpec>(frame.bytes)));
  } else if (frame.kind == FrameKind::Shared && stage_.empty()) {
    stage_ = std::move(frame.bytes);
  } else if (frame.kind == FrameKind::Shared) {
    shipped_files_.push_back(unpack_file(frame.bytes, process_.folder));
  } else if (frame.kind == FrameKind::Secrets) {
    for (const auto& [name, value] : decode<Properties>(frame.bytes)) settings_.set(name, value);
  } else if (frame.kind == FrameKind::Task) {
    task_ = std::move(frame.bytes);
  } else if (frame.kind == FrameKind::Block && blocks_) {
    blocks_->add(frame.tag, std::move(frame.bytes));
  } else {
    internal_error("A task got a frame of kind {} out of turn", static_cast<int>(frame.kind));
  }
}

void Attempt::begin(const SessionSpec& session) {
  namespace fs = std::filesystem;
  reset_peak_memory();
  paths_.push_back(process_.folder);
  if (fs::create_directories(process_.folder)) {
    fs::permissions(process_.folder, fs::perms::owner_all);
    // Before anything has asked for the process's zone, and before the engine has threads.
    setenv("TZ", session.process_zone.c_str(), 1);
  }
  settings_ = {};
  for (const auto& [name, value] : session.settings) settings_.set(name, value);
  const int64_t operators = share_of_memory(settings_, kOperatorShare);
  settings_.set("skep.memory.limit", std::to_string(std::max(operators, kLeastOperatorMemory)));
  settings_.set("skep.write.buffer.bytes",
                std::to_string(share_of_memory(settings_, 2 * kOutputShare)));
  settings_.set("skep.threads", settings_.text(kTaskThreads));
  blocks_.emplace(process_.folder + "/blocks", share_of_memory(settings_, kInputShare));
}

void Attempt::attach_code() {
  if (session_->code_files > shipped_files_.size()) internal_error("A task lacks a shipped file");
  const std::span files = std::span(shipped_files_).first(session_->code_files);
  std::vector<std::string> identity{session_->code_manifest, encode(settings_.values())};
  identity.insert(identity.end(), files.begin(), files.end());
  if (identity == process_.code_identity) return settings_.attach(process_.code);
  process_.code.reset();
  process_.code =
      jvm::receive(session_->code_manifest, files, settings_, process_.progress.cancelled);
  process_.code_identity = std::move(identity);
}

std::string Attempt::run(const decltype(OutputChannel::send)& send) {
  if (stage_.empty() || task_.empty()) internal_error("A task was started without its plan");
  const auto start = std::chrono::steady_clock::now();
  attach_code();
  TaskResult result;
  std::mutex warning_mutex;
  const engine::RunContext context{
      .functions = {settings_, session_->statement_time, session_->database, session_->user},
      .progress = process_.progress,
      .list_files = [&](auto& table, auto* partition) { return listings_.at({&table, partition}); },
      .open_file =
          [&](const storage::FileInfo& file) {
            return storage::file_system_for(file.path, settings_)->open(file);
          },
      .warn =
          [&](const std::string& warning) {
            const std::scoped_lock lock(warning_mutex);
            result.warnings.push_back(warning);
          },
      .scratch_folder = process_.folder,
      .script_files = {shipped_files_.begin() + session_->code_files, shipped_files_.end()}};

  const auto stage = decode<StageSpec>(stage_, &context.functions);
  const auto task = decode<TaskSpec>(task_);
  const plan::PlanPtr plan = replace_spools(stage.plan, [&](const plan::PlanPtr& spool) {
    const size_t number = dynamic_cast<const InputNumber&>(*spool->as<plan::Spool>()->rows).number;
    const InputSpec& input = stage.inputs.at(number);
    const Share& share = input.common ? *input.common : task.shares.at(number);
    plan::PlanPtr rows = bind_input(spool, input, share);
    if (input.by_bucket && !is_in_buckets(rows, *input.by_bucket, share.buckets, context)) {
      result.misbucketed_table = rows->as<plan::Scan>()->table->qualified_name();
    }
    return rows;
  });
  if (!result.misbucketed_table.empty()) return encode(result);

  if (stage.target) {
    result.files = write(plan, *stage.target, task, context);
  } else {
    if (!stage.output.folder.empty()) paths_.push_back(stage.output.folder);
    const auto memory = static_cast<size_t>(share_of_memory(settings_, kOutputShare) /
                                            std::max<int64_t>(settings_.integer(kTaskThreads), 1));
    result.output =
        run_into_blocks(process_.engine, plan, context, stage.output, {task.number, memory, send});
    for (const size_t column : stage.output.sampled) {
      result.sample_types.push_back(plan->output[column].type);
    }
  }
  result.input_bytes = input_bytes_ + blocks_->bytes();
  result.peak_memory = peak_memory();
  result.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return encode(result);
}

plan::PlanPtr Attempt::bind_input(const plan::PlanPtr& spool, const InputSpec& input,
                                  const Share& share) {
  if (!input.scan) {
    std::vector<Piece> pieces = blocks_->pieces(share.reads);
    for (const Piece& piece : share.pieces) {
      pieces.push_back(piece);
      input_bytes_ += piece.size;
      if (!piece.blocks) paths_.push_back(piece.path);
    }
    return read_pieces(std::move(pieces), spool->output, input.ordered, settings_);
  }

  auto bound = std::make_shared<plan::Plan>(*input.scan);
  auto& scan = std::get<plan::Scan>(bound->node);
  for (const PartitionShare& part : share.partitions) {
    scan.partitions.push_back(part.partition);
    listings_[{scan.table.get(), part.partition.partition.get()}] = part.files;
    for (const storage::FileInfo& file : part.files) paths_.push_back(file.path);
  }
  scan.ranges = share.ranges;
  for (const plan::FileRange& range : share.ranges) input_bytes_ += range.end - range.begin;
  return bound;
}

/// It reads the keys in a pass of their own, since a join would have the scan skip the very rows
/// that are out of place.
bool Attempt::is_in_buckets(const plan::PlanPtr& scan, Routing routing, Interval buckets,
                            engine::RunContext context) {
  std::vector<plan::Column> keys;
  keys.reserve(routing.bucketed.size());
  for (size_t& position : routing.bucketed) {
    keys.push_back(scan->output.at(std::exchange(position, keys.size())));
  }
  std::atomic<bool> in_place = true;
  const auto new_handler = [&]() -> engine::BatchHandler {
    return [&, router = std::make_shared<Router>(routing, types_of(keys))](const Batch& batch) {
      const auto is_own = [&](uint32_t bucket) { return buckets.holds(bucket); };
      if (!std::ranges::all_of(router->route(batch), is_own)) in_place = false;
    };
  };
  context.warn = [](const std::string&) {};  // The task's own pass will.
  process_.engine.run(plan::make_selection(scan, keys), new_handler, context);
  return in_place;
}

std::vector<engine::WrittenFile> Attempt::write(const plan::PlanPtr& plan,
                                                engine::SinkTarget target, const TaskSpec& task,
                                                const engine::RunContext& context) {
  target.folder =
      storage::join(target.folder, fmt::format("attempt-{}-{}", task.number, unique_name()));
  paths_.push_back(target.folder);
  if (task.tasks > 1) target.file_number = task.number;
  return process_.engine.write(plan, target, context);
}

Frame Attempt::failure_for(const std::exception& error) const {
  const auto* known = dynamic_cast<const Error*>(&error);
  const std::string_view message = error.what();
  // Every error of a file system names its path. The disk or the node may be at fault.
  const auto is_named = [&](const std::string& path) {
    return message.find(storage::parse_uri(path).path) != std::string_view::npos;
  };
  FailureKind kind = FailureKind::Transient;
  if (known && known->kind() == ErrorKind::Unsupported) kind = FailureKind::Unsupported;
  if (known && known->kind() == ErrorKind::Internal) kind = FailureKind::Internal;
  if (known && known->kind() == ErrorKind::User && std::ranges::none_of(paths_, is_named)) {
    kind = FailureKind::User;
  }
  std::string text = hide_secrets(message, settings_);
  constexpr std::string_view kLocalAdvice = "Raise skep.memory.limit or lower skep.threads";
  if (const size_t at = text.find(kLocalAdvice); at != std::string::npos) {
    text.replace(at, kLocalAdvice.size(), fmt::format("Raise {}", kTaskMemory.name));
  }
  return {FrameKind::Failure, static_cast<uint32_t>(kind), std::move(text)};
}

}  // namespace skep::cluster
