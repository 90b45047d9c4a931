#include "storage/java_process.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>

#include "common/error.h"
#include "common/strings.h"

namespace skep::storage {
namespace {

constexpr size_t kKeptOutput = 500;
constexpr int kPipeBytes = 256 << 10;
constexpr int kCancellationMilliseconds = 50;

constexpr std::string_view kPreamble = R"(
  java=${JAVA_HOME:+$JAVA_HOME/bin/}java
  if ! command -v "$java" >/dev/null; then
    echo "$java was not found; install a JDK, and set JAVA_HOME or put java on the PATH"
    exit 127
  fi
  hadoop_class_path() {
    hadoop=${HADOOP_HOME:+$HADOOP_HOME/bin/}hadoop
    if command -v "$hadoop" >/dev/null; then
      "$hadoop" classpath
    else
      printf %s "$HADOOP_CLASSPATH"
    fi
  }
)";

int checked(int result) {
  if (result < 0) fail("Cannot start Java: {}", std::strerror(errno));
  return result;
}

/// An open file's number, or -1.
struct Number {
  Number() = default;
  Number(const Number&) = delete;
  Number& operator=(const Number&) = delete;
  ~Number() { close(); }

  void close() {
    if (value >= 0) ::close(std::exchange(value, -1));
  }
  void never_block() const { fcntl(value, F_SETFL, O_NONBLOCK); }

  int value = -1;
};

void append_size(std::string& message, size_t size) {
  const uint32_t encoded = htonl(static_cast<uint32_t>(size));
  message.append(reinterpret_cast<const char*>(&encoded), sizeof encoded);
}

uint32_t size_at(const char* place) {
  uint32_t size = 0;
  std::memcpy(&size, place, sizeof size);
  return ntohl(size);
}

/// Runs the script with `inherited` open under the same numbers.
pid_t spawn(const JavaProcess::Launch& launch, int input, int output,
            const std::vector<int>& inherited) {
  std::vector<std::string> words = {"sh", "-c", fmt::format("{}{}", kPreamble, launch.script),
                                    "skep"};
  words.insert(words.end(), launch.arguments.begin(), launch.arguments.end());
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
  for (const int descriptor : inherited) {
    posix_spawn_file_actions_adddup2(&actions, descriptor, descriptor);  // Clears close-on-exec.
    words.push_back(fmt::format("/dev/fd/{}", descriptor));
  }
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_setsigmask(&attributes, &none);
  // A group of its own is out of Ctrl-C's reach, and takes its children with it when it is killed.
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);

  std::vector<char*> argv(words.size() + 1);
  std::ranges::transform(words, argv.begin(), [](std::string& text) { return text.data(); });
  pid_t process = 0;
  const int error = posix_spawn(&process, "/bin/sh", &actions, &attributes, argv.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  errno = error;
  return checked(error == 0 ? process : -1);
}

}  // namespace

struct JavaProcess::Pipe {
  Pipe() {
    int ends[2];
    checked(pipe2(ends, O_CLOEXEC));
    reading.value = ends[0];
    writing.value = ends[1];
  }

  Number reading;
  Number writing;
};

/// Carries one call at a time. Both ends of `requests` stay open here, so that writing to a process
/// that has died raises no signal.
struct JavaProcess::Channel {
  Pipe requests;
  Pipe replies;
  std::string message;
};

JavaProcess::JavaProcess(const Launch& launch)
    : echo_(launch.echo), lifeline_(std::make_unique<Pipe>()), output_(std::make_unique<Pipe>()) {
  std::vector<int> inherited;
  Number source;
  if (!launch.source.empty()) {
    source.value = checked(memfd_create("source", MFD_CLOEXEC));
    checked(write(source.value, launch.source.data(), launch.source.size()));
    inherited.push_back(source.value);
  }
  while (channels_.size() < launch.channels) {
    Channel& channel = *channels_.emplace_back(std::make_unique<Channel>());
    for (const int theirs : {channel.requests.reading.value, channel.replies.writing.value}) {
      fcntl(theirs, F_SETPIPE_SZ, kPipeBytes);
      inherited.push_back(theirs);
    }
    channel.requests.writing.never_block();
    idle_.push_back(&channel);
  }
  output_->reading.never_block();
  process_ = spawn(launch, lifeline_->reading.value, output_->writing.value, inherited);
  for (const auto& channel : channels_) channel->replies.writing.close();
}

JavaProcess::~JavaProcess() {
  stop();  // Every file that matters has been closed.
  waitpid(process_, nullptr, 0);
}

// The process is reaped only by the destructor, so its id cannot have passed to another.
void JavaProcess::stop() {
  stopped_ = true;
  kill(-process_, SIGKILL);
}

bool JavaProcess::is_alive() const {
  siginfo_t status{};
  return !stopped_ && waitid(P_PID, process_, &status, WEXITED | WNOHANG | WNOWAIT) == 0 &&
         status.si_pid == 0;
}

std::string JavaProcess::last_words() {
  stop();
  siginfo_t status{};
  while (waitid(P_PID, process_, &status, WEXITED | WNOWAIT) != 0 && errno == EINTR) {
  }
  read_output();
  const std::scoped_lock lock(mutex_);
  const std::string_view printed = trim(printed_);
  return fmt::format("{} {}{}{}",
                     status.si_code == CLD_EXITED ? "exited with status" : "was ended by signal",
                     status.si_status, printed.empty() ? "" : ": ", printed);
}

bool JavaProcess::call(std::span<const std::string_view> request, Reply& reply,
                       const std::atomic<bool>* cancelled) {
  const auto give_back = [this](Channel* channel) {
    const std::scoped_lock lock(mutex_);
    idle_.push_back(channel);
    channel_freed_.notify_one();
  };
  const std::unique_ptr<Channel, decltype(give_back)> channel(take_channel(), give_back);
  try {
    if (!stopped_ && send(*channel, request, cancelled) && receive(*channel, reply, cancelled)) {
      return true;
    }
  } catch (...) {
    stop();  // The channel is in the middle of a message.
    throw;
  }
  stop();
  return false;
}

JavaProcess::Channel* JavaProcess::take_channel() {
  std::unique_lock lock(mutex_);
  channel_freed_.wait(lock, [&] { return !idle_.empty(); });
  Channel* channel = idle_.back();
  idle_.pop_back();
  return channel;
}

/// Meanwhile it takes what the process prints, which would otherwise block it.
bool JavaProcess::wait_for(const Channel& channel, bool writing,
                           const std::atomic<bool>* cancelled) {
  const auto start = std::chrono::steady_clock::now();
  while (!stopped_) {
    std::array<pollfd, 3> pipes{{{channel.replies.reading.value, POLLIN, 0},
                                 {output_->reading.value, POLLIN, 0},
                                 {writing ? channel.requests.writing.value : -1, POLLOUT, 0}}};
    poll(pipes.data(), pipes.size(), kCancellationMilliseconds);
    if (pipes[1].revents != 0) read_output();
    if (pipes[0].revents != 0) return !writing;
    if (pipes[2].revents != 0) return true;
    // A call that ends soon is left to end, which saves starting another process.
    const std::chrono::milliseconds grace(kCancellationMilliseconds);
    if (cancelled && *cancelled && std::chrono::steady_clock::now() - start >= grace) break;
  }
  return false;
}

bool JavaProcess::send(Channel& channel, std::span<const std::string_view> request,
                       const std::atomic<bool>* cancelled) {
  channel.message.clear();
  append_size(channel.message, request.size());
  for (const std::string_view field : request) {
    append_size(channel.message, field.size());
    channel.message += field;
  }
  for (std::string_view rest = channel.message;;) {
    const ssize_t count = write(channel.requests.writing.value, rest.data(), rest.size());
    rest.remove_prefix(std::max<ssize_t>(count, 0));
    if (rest.empty()) return true;
    if (!wait_for(channel, true, cancelled)) return false;
  }
}

bool JavaProcess::receive(const Channel& channel, Reply& reply,
                          const std::atomic<bool>* cancelled) {
  std::vector<char>& buffer = reply.buffer;
  size_t size = 0;
  const auto fill = [&](size_t wanted) {
    if (buffer.size() < wanted) buffer.resize(wanted + wanted / 2 + 1024);
    while (size < wanted) {
      if (!wait_for(channel, false, cancelled)) return false;
      const ssize_t count =
          read(channel.replies.reading.value, &buffer[size], buffer.size() - size);
      if (count <= 0) return false;
      size += count;
    }
    return true;
  };
  constexpr size_t kWord = sizeof(uint32_t);
  if (!fill(kWord)) return false;
  const size_t count = size_at(buffer.data());
  size_t end = kWord;
  for (size_t i = 0; i < count; ++i) {
    if (!fill(end + kWord)) return false;
    end += kWord + size_at(&buffer[end]);
  }
  if (!fill(end)) return false;
  reply.fields.clear();
  for (size_t at = kWord; at < end; at += kWord + reply.fields.back().size()) {
    reply.fields.emplace_back(buffer.data() + at + kWord, size_at(&buffer[at]));
  }
  return true;
}

void JavaProcess::read_output() {
  const std::scoped_lock lock(mutex_);
  std::vector<char> text(size_t{64} << 10);  // All that a pipe holds.
  const ssize_t count = read(output_->reading.value, text.data(), text.size());
  if (count <= 0) return;
  if (echo_) std::fwrite(text.data(), 1, count, stderr);
  printed_.append(text.data(), count);
  if (printed_.size() > kKeptOutput) printed_.erase(0, printed_.size() - kKeptOutput);
}

}  // namespace skep::storage
