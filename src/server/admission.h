#pragma once

#include <condition_variable>
#include <functional>
#include <list>
#include <mutex>

namespace skep::server {

/// Lets a number of queries run at once, in the order in which they came. They share the engine's
/// memory limit, so the number sets how much each can count on.
class Admission {
 public:
  explicit Admission(size_t slots) : slots_(slots) {}

  /// The right to run.
  class Slot {
   public:
    /// Waits its turn. `check` is called now and then, and throws to give up.
    Slot(Admission& admission, const std::function<void()>& check);
    Slot(const Slot&) = delete;
    Slot& operator=(const Slot&) = delete;
    ~Slot();

   private:
    Admission& admission_;
  };

  size_t slots() const { return slots_; }
  size_t running() const;
  size_t waiting() const;

 private:
  void wake_first();

  const size_t slots_;
  mutable std::mutex mutex_;
  size_t running_ = 0;
  std::list<std::condition_variable> queue_;
};

}  // namespace skep::server
