#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <thread>

#include "server/operation.h"

namespace skep::server {

/// A driver::Session with a thread of its own, which runs operations in order. Several may be open:
/// when one is submitted, the unfetched rows of the one before it are set aside. Thread-safe.
class ClientSession {
 public:
  ClientSession(Core& core, std::string user, std::string client);
  /// Waits for the thread.
  ~ClientSession();

  /// Unique, and not a secret.
  const std::string& id() const { return id_; }
  const std::string& user() const { return user_; }

  /// Fails if the session is closed or has too many open operations, or the server is stopping.
  std::shared_ptr<Operation> submit(Request request);
  /// Runs `body` in its turn and waits for it. What it throws is thrown here as an Error.
  void call(const std::function<void(driver::Session&)>& body);

  /// An open operation, by its id; null if it has been closed or has been idle for too long.
  std::shared_ptr<Operation> find(const std::string& operation);
  /// Cancels it if need be, and frees its rows.
  void close(const Operation& operation);

  /// Puts off the idle time-out, as the calls above do.
  void touch();
  /// Cancels everything, and returns at once. Temporary tables go when the thread ends.
  void close();
  bool closed() const;

 private:
  friend class Core;

  struct Activity {
    bool ended = false;  // It is closed, and its thread is done.
    bool busy = false;   // A statement is unfinished, or its client was fetching a moment ago.
    size_t operations = 0;
  };

  /// Enforces time limits.
  Activity tick(Clock::time_point now);
  void work();
  std::shared_ptr<Operation> next();
  void check_password();

  Core& core_;
  const std::string id_;
  const std::string user_;
  const std::string client_;
  const std::string credential_version_;

  mutable std::mutex mutex_;
  std::condition_variable submitted_;
  std::map<std::string, std::shared_ptr<Operation>> open_;
  std::deque<std::shared_ptr<Operation>> queue_;
  std::atomic<bool> has_queue_{false};
  std::shared_ptr<Operation> running_;
  Clock::time_point used_ = Clock::now();
  Clock::time_point password_checked_ = used_;
  bool closed_ = false;
  std::atomic<bool> ended_{false};
  std::unique_ptr<driver::Session> session_;  // For the thread only.
  std::jthread thread_;
};

}  // namespace skep::server
