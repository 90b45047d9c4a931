#include "server/admission.h"

namespace skep::server {

Admission::Slot::Slot(Admission& admission, const std::function<void()>& check)
    : admission_(admission) {
  std::unique_lock lock(admission.mutex_);
  const auto place = admission.queue_.emplace(admission.queue_.end());
  const auto is_turn = [&] {
    return place == admission.queue_.begin() && admission.running_ < admission.slots_;
  };
  std::exception_ptr gave_up;
  while (!gave_up && !place->wait_for(lock, std::chrono::milliseconds(100), is_turn)) {
    lock.unlock();
    try {
      check();
    } catch (...) {
      gave_up = std::current_exception();
    }
    lock.lock();
  }
  admission.queue_.erase(place);
  if (!gave_up) ++admission.running_;
  admission.wake_first();
  if (gave_up) std::rethrow_exception(gave_up);
}

Admission::Slot::~Slot() {
  const std::scoped_lock lock(admission_.mutex_);
  --admission_.running_;
  admission_.wake_first();
}

void Admission::wake_first() {
  if (!queue_.empty() && running_ < slots_) queue_.front().notify_one();
}

size_t Admission::running() const {
  const std::scoped_lock lock(mutex_);
  return running_;
}

size_t Admission::waiting() const {
  const std::scoped_lock lock(mutex_);
  return queue_.size();
}

}  // namespace skep::server
