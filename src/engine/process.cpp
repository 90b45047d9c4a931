#include "engine/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "common/error.h"

namespace skep::engine {
namespace {

constexpr size_t kKeptErrorBytes = 4000;

std::vector<char*> pointers_to(const std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (const std::string& text : strings) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

std::vector<std::string> split_command(std::string_view command) {
  std::vector<std::string> words;
  bool in_word = false;
  char quote = 0;
  for (const char c : command) {
    if (!quote && c == ' ') {
      in_word = false;
      continue;
    }
    if (!in_word) words.emplace_back();
    in_word = true;
    if (quote ? c == quote : c == '\'' || c == '"') {
      quote = quote ? '\0' : c;
    } else {
      words.back() += c;
    }
  }
  return words;
}

class Process::Descriptor {
 public:
  explicit Descriptor(int descriptor) : number(descriptor) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { close(number); }

  /// The ends to read from and to write to.
  static std::pair<std::shared_ptr<Descriptor>, std::shared_ptr<Descriptor>> pipe() {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) fail("Cannot make a pipe: {}", std::strerror(errno));
    return {std::make_shared<Descriptor>(ends[0]), std::make_shared<Descriptor>(ends[1])};
  }

  /// Less than the buffer only at the end.
  size_t read(std::span<char> buffer) const {
    size_t done = 0;
    while (done < buffer.size()) {
      const ssize_t count = ::read(number, buffer.data() + done, buffer.size() - done);
      if (count == 0 || (count < 0 && errno != EINTR)) break;
      done += std::max<ssize_t>(count, 0);
    }
    return done;
  }

  const int number;
};

class Process::Input final : public storage::OutputFile {
 public:
  explicit Input(Process& process) : process_(process), pipe_(std::move(process.input_)) {}

  const std::string& path() const override { return process_.command_; }
  uint64_t position() const override { return position_; }
  void close() override { pipe_.reset(); }

  void write(std::string_view bytes) override {
    // A closed pipe must be an error number for this thread, not a signal that ends the program.
    sigset_t broken_pipe;
    sigemptyset(&broken_pipe);
    sigaddset(&broken_pipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &broken_pipe, nullptr);

    position_ += bytes.size();
    while (!bytes.empty()) {
      const ssize_t count = ::write(pipe_->number, bytes.data(), bytes.size());
      if (count < 0 && errno != EINTR) break;
      bytes.remove_prefix(std::max<ssize_t>(count, 0));
    }
    process_.unread_ += bytes.size();
  }

 private:
  Process& process_;
  std::shared_ptr<Descriptor> pipe_;
  uint64_t position_ = 0;
};

class Process::Output final : public storage::InputFile {
 public:
  explicit Output(const Process& process) : pipe_(process.output_) {}

  const std::string& path() const override { return name_; }
  uint64_t size() const override { return UINT64_MAX; }
  size_t read(uint64_t /*offset*/, std::span<char> buffer) const override {
    return pipe_->read(buffer);
  }

 private:
  std::string name_ = "the script's output";
  std::shared_ptr<Descriptor> pipe_;
};

Process::Process(const std::string& command, const std::string& folder,
                 const std::vector<std::string>& environment)
    : command_(command) {
  std::vector<std::string> words = split_command(command);
  if (words.empty()) fail("The script's command is empty");
  if (const std::string added = folder + "/" + words[0]; access(added.c_str(), X_OK) == 0) {
    words[0] = added;
  }

  const auto [child_input, our_input] = Descriptor::pipe();
  const auto [our_output, child_output] = Descriptor::pipe();
  const auto [our_errors, child_errors] = Descriptor::pipe();
  input_ = our_input;
  output_ = our_output;

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, child_input->number, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, child_output->number, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, child_errors->number, STDERR_FILENO);
  posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigaddset(&signals, SIGPIPE);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  const auto spawn = [&] {
    return posix_spawnp(&pid_, words[0].c_str(), &actions, &attributes, pointers_to(words).data(),
                        pointers_to(environment).data());
  };
  int error = spawn();
  if (error == ENOEXEC) {  // Java, and so Hive, takes a file with no #! line for a shell script.
    words.insert(words.begin(), {"/bin/sh", "-c", R"(exec "$0" "$@")"});
    error = spawn();
  }
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  if (error != 0) {
    fail("Cannot start the script '{}': {}. Give its full path, or ADD FILE it", command,
         std::strerror(error));
  }

  error_reader_ = std::jthread([this, pipe = our_errors] {
    std::array<char, kKeptErrorBytes> buffer{};
    while (const size_t count = pipe->read(buffer)) {
      errors_.append(buffer.data(), count);
      if (errors_.size() > kKeptErrorBytes) errors_.erase(0, errors_.size() - kKeptErrorBytes);
    }
  });
}

Process::~Process() {
  kill();
  waitpid(pid_, nullptr, 0);
}

std::unique_ptr<storage::OutputFile> Process::input() { return std::make_unique<Input>(*this); }

std::shared_ptr<const storage::InputFile> Process::output() const {
  return std::make_shared<Output>(*this);
}

// The process is reaped only by the destructor, so its id cannot have passed to another.
void Process::kill() { ::kill(-pid_, SIGKILL); }

void Process::wait() {
  siginfo_t status{};
  while (waitid(P_PID, pid_, &status, WEXITED | WNOWAIT) != 0 && errno == EINTR) {
  }
  if (status.si_code == CLD_EXITED && status.si_status == 0) return;
  kill();  // Its children may hold standard error open.
  error_reader_.join();
  const std::string_view errors = trim(errors_);
  fail("The script '{}' {} {}{}{}", command_,
       status.si_code == CLD_EXITED ? "exited with status" : "was ended by signal",
       status.si_status, errors.empty() ? "" : ". Its standard error:\n", errors);
}

}  // namespace skep::engine
