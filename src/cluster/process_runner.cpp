#include "cluster/process_runner.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <condition_variable>
#include <filesystem>
#include <map>
#include <thread>

#include "cluster/exchange/output.h"
#include "cluster/frames.h"
#include "common/error.h"
#include "storage/descriptor.h"

namespace skep::cluster {
namespace {

constexpr int kMostAttempts = 4;
constexpr size_t kSlots = 2;  // As good as any for tasks that run in turn, and it makes them two.

/// A `skep task` process, with one socket for both its input and its output.
class TaskProcess {
 public:
  explicit TaskProcess(std::string folder) {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
      storage::fail_system("make a socket for", "skep task");
    }
    socket = ends[0];
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);  // Out of reach of Ctrl-C.
    std::string program = "skep";
    std::string command = "task";
    const std::array<char*, 4> words{program.data(), command.data(), folder.data(), nullptr};
    const int error =
        posix_spawn(&pid_, "/proc/self/exe", &actions, &attributes, words.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    close(ends[1]);
    if (error == 0) return;
    close(socket);
    fail("Cannot start skep task: {}", std::generic_category().message(error));
  }

  TaskProcess(const TaskProcess&) = delete;
  TaskProcess& operator=(const TaskProcess&) = delete;

  ~TaskProcess() {
    close(socket);
    waitpid(pid_, nullptr, 0);
  }

  /// From any thread.
  void stop() const { shutdown(socket, SHUT_RDWR); }

  int socket = -1;

 private:
  pid_t pid_ = 0;
};

/// The blocks of one stage, in a file that has no name.
struct StageBlocks {
  struct Entry {
    uint32_t partition = 0;
    uint32_t task = 0;
    uint64_t offset = 0;
    size_t size = 0;
  };

  explicit StageBlocks(const std::string& path) : file(path, O_RDWR | O_CREAT | O_EXCL) {
    unlink(path.c_str());
  }

  storage::Descriptor file;
  uint64_t size = 0;
  std::vector<Entry> entries;
};

class ProcessRunner final : public Runner {
 public:
  ProcessRunner(std::string folder, bool duplicates)
      : folder_(std::move(folder)), duplicates_(duplicates) {
    std::filesystem::create_directories(folder_);
  }

  size_t slots() override { return kSlots; }
  void release(uint32_t stage) override { stages_.erase(stage); }
  bool alive() override { return true; }

  void run(const Stage& stage, const StageWatcher& watcher) override {
    stages_.try_emplace(stage.id, folder_ + "/blocks-" + unique_name());
    for (uint32_t task = 0; task < stage.tasks.size(); ++task) {
      if (duplicates_) run_task(stage, task, watcher.cancelled);
      watcher.on_result(task, run_task(stage, task, watcher.cancelled));
      watcher.on_progress(task + 1);
    }
  }

 private:
  std::string run_task(const Stage& stage, uint32_t task, const std::atomic<bool>& cancelled) {
    for (int attempts = 1;; ++attempts) {
      if (!process_) process_.emplace(folder_);
      Frame reply = attempt(stage, task, cancelled);
      if (reply.kind == FrameKind::Result && !cancelled) return std::move(reply.bytes);
      process_.reset();
      if (cancelled) engine::throw_cancelled();
      const auto kind = static_cast<FailureKind>(reply.tag);
      if (kind != FailureKind::Transient || attempts == kMostAttempts) {
        throw_task_failure(kind, reply.bytes);
      }
    }
  }

  Frame attempt(const Stage& stage, uint32_t task, const std::atomic<bool>& cancelled) {
    const TaskProcess& process = process_.value();
    const std::jthread watchdog([&](const std::stop_token& stop) {
      std::mutex mutex;
      std::unique_lock lock(mutex);
      std::condition_variable_any never;
      while (!stop.stop_requested() && !cancelled) {
        never.wait_for(lock, stop, std::chrono::milliseconds(20), [] { return false; });
      }
      if (cancelled) process.stop();
    });
    StageBlocks& written = stages_.at(stage.id);
    std::erase_if(written.entries, [&](const auto& entry) { return entry.task == task; });
    try {
      send(stage, stage.tasks[task], process.socket);
      while (std::optional<Frame> frame = read_frame(process.socket)) {
        if (frame->kind != FrameKind::Block) return std::move(*frame);
        written.file.write(frame->bytes);
        written.entries.push_back({frame->tag, task, written.size, frame->bytes.size()});
        written.size += frame->bytes.size();
      }
    } catch (const Error& error) {
      return {FrameKind::Failure, static_cast<uint32_t>(FailureKind::User), error.what()};
    }
    return {FrameKind::Failure, 0, "A task's process ended without a result"};
  }

  /// If the process has gone, reading from it will tell.
  void send(const Stage& stage, const Task& task, int socket) const {
    for (const std::string& bytes : stage.shared) write_frame(socket, FrameKind::Shared, 0, bytes);
    if (!stage.secrets.empty()) write_frame(socket, FrameKind::Secrets, 0, stage.secrets);
    write_frame(socket, FrameKind::Task, 0, task.description);
    std::string block;
    for (uint32_t i = 0; i < task.reads.size(); ++i) {
      const Read& read = task.reads[i];
      const StageBlocks& source = stages_.at(read.stage);
      // Backwards, since a cluster keeps no order either.
      for (const StageBlocks::Entry& entry : std::views::reverse(source.entries)) {
        if (!read.partitions.holds(entry.partition) || !read.tasks.holds(entry.task)) continue;
        block.resize(entry.size);
        const auto offset = static_cast<off_t>(entry.offset);
        if (pread(source.file.get(), block.data(), entry.size, offset) != std::ssize(block)) {
          storage::fail_system("read", source.file.path());
        }
        write_frame(socket, FrameKind::Block, i, block);
      }
    }
    write_frame(socket, FrameKind::Go, 0, {});
  }

  std::string folder_;
  bool duplicates_;
  std::optional<TaskProcess> process_;
  std::map<uint32_t, StageBlocks> stages_;
};

}  // namespace

std::unique_ptr<Runner> make_process_runner(std::string_view cluster,
                                            const std::string& scratch_folder) {
  if (cluster != "processes" && cluster != "processes-twice") return nullptr;
  return std::make_unique<ProcessRunner>(scratch_folder, cluster != "processes");
}

}  // namespace skep::cluster
