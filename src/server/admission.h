#pragma once

#include <condition_variable>
#include <list>
#include <map>
#include <mutex>

#include "engine/engine.h"
#include "engine/resources.h"

namespace skep::server {

/// Lets a number of sessions run plans at once, in the order in which they came. They share the
/// engine's memory limit, so the number sets how much each can count on. A slot is held only while
/// a plan runs: never during a wait for a table's lock, which another in the queue may hold.
class Admission {
 public:
  explicit Admission(size_t slots) : slots_(slots) {}

  /// Waits, unless this session has a slot already. Throws if its statement is cancelled.
  engine::Turn enter(const engine::Progress& session);
  bool is_waiting(const engine::Progress& session) const;

  size_t slots() const { return slots_; }
  size_t running() const;
  size_t waiting() const;

 private:
  struct Waiter {
    const engine::Progress* session = nullptr;
    std::condition_variable turn;
  };

  void wait(std::unique_lock<std::mutex>& lock, const engine::Progress& session);
  void leave(const engine::Progress* session);
  void wake_first();

  const size_t slots_;
  mutable std::mutex mutex_;
  std::map<const engine::Progress*, size_t> plans_;  // Of each session that has a slot.
  std::list<Waiter> queue_;
};

}  // namespace skep::server
