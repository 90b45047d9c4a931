#pragma once

#include <atomic>
#include <chrono>
#include <thread>

#include "cli/backend.h"
#include "driver/time_limit.h"

namespace skep::cli {

/// Watches a running statement: draws its progress on the terminal once it has run for a while,
/// cancels it at hive.query.timeout.seconds, and passes a cancellation on to a server. Starts no
/// thread if there is none of these to do.
class Watcher {
 public:
  Watcher(Backend& backend, bool draw);

  /// Fails, naming the limit, if the statement was cancelled for its time.
  void check_timeout() const;

 private:
  void watch(const std::stop_token& stop);

  Backend& backend_;
  bool draw_;
  driver::TimeLimit limit_;
  std::atomic<bool> timed_out_{false};
  std::jthread thread_;
};

}  // namespace skep::cli
