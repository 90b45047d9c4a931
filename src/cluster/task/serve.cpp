// The process's side of the task protocol.

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <filesystem>
#include <thread>

#include "cluster/frames.h"
#include "cluster/task.h"
#include "cluster/task/attempt.h"
#include "common/error.h"
#include "storage/remote/remote.h"

namespace skep::cluster {
namespace {

namespace fs = std::filesystem;

/// Moves a standard stream out of reach of users' code, which gets `replacement` in its place.
int take_stream(int stream, int replacement) {
  constexpr int kPipeBytes = 1 << 20;
  const int taken = fcntl(stream, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  dup2(replacement, stream);
  fcntl(taken, F_SETPIPE_SZ, kPipeBytes);  // Fewer switches between processes, where it is allowed.
  return taken;
}

void remove_folder(const std::string& folder) {
  std::error_code ignored;
  fs::remove_all(folder, ignored);
}

/// Nobody wants the result once the adapter has gone. Cancelling first ends the task's scripts.
void exit_on_hangup(int input, const std::shared_ptr<TaskProcess>& process) {
  std::thread([input, folder = process->folder, running = std::weak_ptr(process)] {
    pollfd hangup{.fd = input, .events = POLLRDHUP};
    while (poll(&hangup, 1, -1) < 0) {
    }
    if (const auto task = running.lock()) task->progress.cancelled = true;
    std::this_thread::sleep_for(std::chrono::seconds(1));
    remove_folder(folder);
    _exit(0);
  }).detach();
}

/// Reads one task's frames and runs it. None at the end of the input.
std::optional<Frame> serve_one(TaskProcess& process, int input, int output) {
  Attempt attempt(process);
  std::optional<Frame> failure;
  const auto guard = [&](const auto& body) {
    try {
      if (!failure) body();
    } catch (const std::exception& error) {
      failure = attempt.failure_for(error);
    }
  };
  // Even after a failure, the adapter reads nothing until it has written everything.
  while (std::optional<Frame> frame = read_frame(input)) {
    if (frame->kind != FrameKind::Go) {
      guard([&] { attempt.receive(std::move(*frame)); });
      continue;
    }
    Frame result{FrameKind::Result};
    guard([&] {
      result.bytes = attempt.run([&](uint32_t partition, std::string_view block) {
        if (!write_frame(output, FrameKind::Block, partition, block)) engine::throw_cancelled();
      });
    });
    return failure ? failure : std::move(result);
  }
  return {};
}

}  // namespace

int serve_tasks(const std::string& scratch_folder) {
  setpgid(0, 0);  // YARN kills a container's group, which would leave no time to end its scripts.
  storage::register_remote_file_systems();
  const storage::Descriptor nothing("/dev/null", O_RDONLY);
  const int input = take_stream(STDIN_FILENO, nothing.get());
  const int output = take_stream(STDOUT_FILENO, STDERR_FILENO);
  const std::string folder = fs::absolute(scratch_folder) / ("skep-task-" + unique_name());

  int status = 0;
  {
    const auto process = std::make_shared<TaskProcess>(folder);
    exit_on_hangup(input, process);
    while (status == 0) {
      const std::optional<Frame> reply = serve_one(*process, input, output);
      if (!reply) break;
      const bool sent = write_frame(output, reply->kind, reply->tag, reply->bytes);
      status = sent && reply->kind == FrameKind::Result ? 0 : 1;
    }
  }
  remove_folder(folder);
  return status;
}

}  // namespace skep::cluster
