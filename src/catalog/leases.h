#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <thread>

namespace skep::catalog {

/// Keeps alive what a server would let lapse, such as locks. Thread-safe.
class Leases {
 public:
  /// Extends a lease, and returns false if it has lapsed. It may throw an Error.
  using Renew = std::function<bool(const std::string& id)>;

  /// Each lease is renewed three times in `duration`.
  Leases(std::chrono::milliseconds duration, Renew renew);

  /// Runs `grant`, which starts a lease or extends one, and gives its id.
  void start(const std::function<std::string()>& grant);
  void end(const std::string& id);
  /// Whether it is being renewed.
  bool has(const std::string& id);
  /// Fails unless the lease has at least half its time left. Rarely asks the server.
  void confirm(const std::string& id);

  [[noreturn]] static void fail_lapsed();

 private:
  bool renew(const std::string& id);
  void keep_renewing(const std::stop_token& stop);

  std::chrono::milliseconds duration_;
  Renew renew_;
  std::mutex mutex_;
  std::map<std::string, std::chrono::nanoseconds> renewed_;
  std::jthread thread_;
};

}  // namespace skep::catalog
