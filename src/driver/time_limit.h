#pragma once

#include <chrono>

#include "common/error.h"
#include "common/settings.h"

namespace skep::driver {

/// How long a statement may run. Whoever watches the statement cancels it.
class TimeLimit {
 public:
  /// hive.query.timeout.seconds, or `requested` if that is shorter and not zero.
  explicit TimeLimit(const Settings& settings, std::chrono::milliseconds requested = {});

  bool is_set() const { return limit_.count() > 0; }
  bool passed(std::chrono::steady_clock::duration elapsed) const;
  /// What to report for a statement that was cancelled for its time.
  Error error() const;

 private:
  std::chrono::milliseconds limit_;
  std::string_view source_;
};

}  // namespace skep::driver
