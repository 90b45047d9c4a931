#pragma once

#include <chrono>
#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>
#include <thread>

#include "driver/session.h"
#include "wire/metastore/metastore_types.h"

namespace skep::server::metastore {

/// The locks and transactions of the metastore's clients. They are the warehouse's own, so Skep's
/// statements wait for them and list them. They belong to no connection, since clients keep pools
/// of those, and end when hive.txn.timeout passes without a heartbeat. Thread-safe.
class Leases {
 public:
  Leases(driver::Instance& instance, const Settings& settings);
  ~Leases();

  int64_t open_transaction(const std::string& user);
  /// Releases its locks. A commit fails if ABORT TRANSACTIONS came first.
  void end_transaction(int64_t id, bool commit);
  void renew_transaction(int64_t id);
  /// No transaction so far has a higher id.
  int64_t high_water_mark();

  /// Neither waits. A lock that is not granted keeps its place in the queue.
  wire::metastore::LockResponse lock(const wire::metastore::LockRequest& request);
  wire::metastore::LockResponse check_lock(int64_t id);
  void unlock(int64_t id);
  std::vector<wire::metastore::ShownLock> locks();

 private:
  struct Owner;
  struct ClientLock;

  Owner& transaction(int64_t id);
  ClientLock& lock_of(int64_t id);
  void forget(const Owner* owner);
  void expire(const std::stop_token& stop);

  driver::Session session_;
  const std::chrono::milliseconds timeout_;

  std::mutex mutex_;
  std::map<int64_t, std::shared_ptr<Owner>> transactions_;
  std::map<int64_t, std::unique_ptr<ClientLock>> locks_;
  int64_t last_lock_id_;
  std::jthread expirer_;
};

}  // namespace skep::server::metastore
