#include "catalog/leases.h"

#include <ctime>
#include <vector>

#include "common/error.h"

namespace skep::catalog {
namespace {

/// Unlike the steady clock, this runs on while the machine sleeps.
std::chrono::nanoseconds now() {
  timespec time{};
  ::clock_gettime(CLOCK_BOOTTIME, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

}  // namespace

Leases::Leases(std::chrono::milliseconds duration, Renew renew)
    : duration_(duration),
      renew_(std::move(renew)),
      thread_([this](const std::stop_token& stop) { keep_renewing(stop); }) {}

void Leases::start(const std::function<std::string()>& grant) {
  const auto asked = now();
  const std::string id = grant();
  const std::scoped_lock lock(mutex_);
  renewed_[id] = asked;
}

void Leases::end(const std::string& id) {
  const std::scoped_lock lock(mutex_);
  renewed_.erase(id);
}

bool Leases::has(const std::string& id) {
  const std::scoped_lock lock(mutex_);
  return renewed_.contains(id);
}

void Leases::confirm(const std::string& id) {
  {
    const std::scoped_lock lock(mutex_);
    const auto lease = renewed_.find(id);
    if (lease == renewed_.end()) fail_lapsed();
    if (now() - lease->second < duration_ / 2) return;
  }
  if (!renew(id)) fail_lapsed();
}

void Leases::fail_lapsed() {
  fail(
      "This session was out of touch with the metastore for so long that it lost its locks; try "
      "again");
}

bool Leases::renew(const std::string& id) {
  const auto asked = now();
  const bool is_held = renew_(id);
  const std::scoped_lock lock(mutex_);
  if (!is_held) {
    renewed_.erase(id);
  } else if (const auto lease = renewed_.find(id); lease != renewed_.end()) {
    lease->second = asked;
  }
  return is_held;
}

void Leases::keep_renewing(const std::stop_token& stop) {
  constexpr int kLooksPerLease = 12;
  std::condition_variable_any timer;
  std::unique_lock lock(mutex_);
  while (!timer.wait_for(lock, stop, duration_ / kLooksPerLease,
                         [&] { return stop.stop_requested(); })) {
    std::vector<std::string> due;
    for (const auto& [id, renewed] : renewed_) {
      if (now() - renewed > duration_ / 3) due.push_back(id);
    }
    lock.unlock();
    for (const std::string& id : due) {
      try {
        renew(id);
      } catch (const Error&) {
        break;  // The server is away; the next round tries again.
      }
    }
    lock.lock();
  }
}

}  // namespace skep::catalog
