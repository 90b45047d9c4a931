#include "server/admission.h"

#include "server/memory.h"

namespace skep::server {

engine::Turn Admission::enter(const engine::Progress& session) {
  std::unique_lock lock(mutex_);
  if (!plans_.contains(&session)) wait(lock, session);
  ++plans_[&session];
  wake_first();
  lock.unlock();
  return {&session, [this](const engine::Progress* leaving) { leave(leaving); }};
}

void Admission::wait(std::unique_lock<std::mutex>& lock, const engine::Progress& session) {
  const auto place = queue_.emplace(queue_.end(), &session);
  const auto is_behind = [&] { return place != queue_.begin() || plans_.size() >= slots_; };
  if (is_behind()) {
    lock.unlock();
    release_spare_memory();
    lock.lock();
  }
  while (!session.cancelled && is_behind()) {
    place->turn.wait_for(lock, std::chrono::milliseconds(100));  // Cancelling wakes nobody.
  }
  queue_.erase(place);
  if (!session.cancelled) return;
  wake_first();
  engine::throw_cancelled();
}

void Admission::leave(const engine::Progress* session) {
  const std::scoped_lock lock(mutex_);
  if (--plans_[session] == 0) plans_.erase(session);
  wake_first();
}

void Admission::wake_first() {
  if (!queue_.empty() && plans_.size() < slots_) queue_.front().turn.notify_one();
}

bool Admission::is_waiting(const engine::Progress& session) const {
  const std::scoped_lock lock(mutex_);
  return std::ranges::count(queue_, &session, &Waiter::session) > 0;
}

size_t Admission::running() const {
  const std::scoped_lock lock(mutex_);
  return plans_.size();
}

size_t Admission::waiting() const {
  const std::scoped_lock lock(mutex_);
  return queue_.size();
}

}  // namespace skep::server
