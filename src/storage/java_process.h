#pragma once

#include <sys/types.h>

#include <atomic>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace skep::storage {

/// A Java child process that answers calls, several at once. It is reached over pipes, so no other
/// process can use it and nothing that it prints is taken for a reply. Its standard input ends when
/// this process does. A message is a count of fields, each a length and its bytes, with big-endian
/// numbers of 32 bits. Thread-safe.
class JavaProcess {
 public:
  struct Launch {
    /// A shell script that ends with `exec "$java"`. It may call `hadoop_class_path`, which prints
    /// that of the installed Hadoop, if any. It gets `arguments`, then a file that holds `source`
    /// unless that is empty, then each channel's pipes: requests, then replies.
    std::string_view script;
    std::vector<std::string> arguments;
    std::string_view source;
    size_t channels = 1;
    bool echo = false;  // Copy what it prints to standard error.
  };

  struct Reply {
    std::vector<std::string_view> fields;
    std::vector<char> buffer;  // What they lie in; kept for the next call.
  };

  explicit JavaProcess(const Launch& launch);
  ~JavaProcess();

  /// False if the process has stopped. A call that is waiting when `cancelled` is set stops it.
  bool call(std::span<const std::string_view> request, Reply& reply,
            const std::atomic<bool>* cancelled = nullptr);

  bool is_alive() const;
  void stop();
  /// Stops it, and says how it ended: "exited with status 1", then the last that it printed.
  std::string last_words();

 private:
  struct Pipe;
  struct Channel;

  Channel* take_channel();
  bool wait_for(const Channel& channel, bool writing, const std::atomic<bool>* cancelled);
  bool send(Channel& channel, std::span<const std::string_view> request,
            const std::atomic<bool>* cancelled);
  bool receive(const Channel& channel, Reply& reply, const std::atomic<bool>* cancelled);
  void read_output();

  const bool echo_;
  const std::unique_ptr<Pipe> lifeline_;
  const std::unique_ptr<Pipe> output_;
  std::vector<std::unique_ptr<Channel>> channels_;
  pid_t process_ = 0;
  std::atomic<bool> stopped_ = false;
  std::mutex mutex_;
  std::condition_variable channel_freed_;
  std::vector<Channel*> idle_;
  std::string printed_;  // The end of its output.
};

}  // namespace skep::storage
