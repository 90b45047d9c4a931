#pragma once

#include "catalog/leases.h"
#include "catalog/remote/module/client.h"

namespace skep::catalog::remote {

/// The locks and transactions of a process in one service, kept alive by heartbeats. The functions
/// are those of HiveMetastore. Thread-safe.
class Transactions {
 public:
  explicit Transactions(const HiveService& service);

  Client& client() { return client_; }

  HiveMetastore::LockState lock(std::span<const HiveLock> locks, const std::string& agent);
  bool is_granted(int64_t id);
  void confirm_lock(int64_t id);
  void unlock(int64_t id);
  std::vector<HiveLockOwner> lock_owners(const std::string& database);

  /// The result must not outlive this.
  std::unique_ptr<HiveReadTransaction> begin_read();

 private:
  bool heartbeat(const std::string& lease);

  Client client_;
  Leases leases_;
};

}  // namespace skep::catalog::remote
