#include "driver/time_limit.h"

namespace skep::driver {
namespace {

const Setting kTimeout{"hive.query.timeout.seconds", SettingType::Duration, "0s",
                       "Cancel a statement that runs longer than this. 0 is no limit."};

}  // namespace

TimeLimit::TimeLimit(const Settings& settings, std::chrono::milliseconds requested)
    : limit_(settings.milliseconds(kTimeout)), source_(kTimeout.name) {
  if (requested.count() > 0 && (!is_set() || requested < limit_)) {
    limit_ = requested;
    source_ = "the client's time-out";
  }
}

bool TimeLimit::passed(std::chrono::steady_clock::duration elapsed) const {
  return is_set() && std::chrono::floor<std::chrono::milliseconds>(elapsed) >= limit_;
}

Error TimeLimit::error() const {
  return {ErrorKind::User, fmt::format("the statement ran longer than {} s ({})",
                                       std::chrono::duration<double>(limit_).count(), source_)};
}

}  // namespace skep::driver
