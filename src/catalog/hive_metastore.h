#pragma once

// A Hive metastore service (2.3 to 4) as a catalog.

#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "catalog/backend.h"
#include "catalog/catalog.h"

namespace skep::catalog {

/// On a database (no `table`), a table or a partition. Shared ones go together.
struct HiveLock {
  bool exclusive = false;
  std::string database;
  std::string table;
  std::string partition;
};

struct HiveLockOwner {
  int64_t id = 0;
  HiveLock lock;
  bool granted = false;
  std::string agent;
  std::string user;
  std::string host;
};

/// The write ids of one table that a reader may see.
struct WriteIdList {
  int64_t highest = 0;
  std::set<int64_t> open;
  std::set<int64_t> aborted;
};

/// A read-only transaction. While it lives, Hive's cleaner leaves the files that it can see.
class HiveReadTransaction {
 public:
  virtual ~HiveReadTransaction() = default;

  /// Refuses the table by name if the service is too old to have write ids.
  virtual WriteIdList write_ids(const Table& table) = 0;
  /// Whether a transaction had committed when this one began.
  virtual bool sees(int64_t transaction) const = 0;
};

/// The service has no transaction that spans calls. So `atomically` only gathers changes. It then
/// writes them down in the home, with the commit mark, and makes the calls; if the service refuses
/// one, those before it are taken back. The service is never asked to delete or move files.
class HiveMetastore : public Catalog {
 public:
  /// Carries through, or takes back, a commit that was cut short. Afterwards commit_marks() tells
  /// which.
  virtual void finish_commit(const std::string& mark) = 0;

  /// What is looked up is remembered while any result of this lives.
  virtual std::shared_ptr<void> remember() = 0;
  /// A table or, with an empty name, all of a database.
  virtual void forget(const std::string& database, const std::string& table) = 0;

  struct LockState {
    int64_t id = 0;
    bool granted = false;
  };
  /// Joins the queue for all of them at once. The request is kept alive until `unlock`.
  virtual LockState lock(std::span<const HiveLock> locks, const std::string& agent) = 0;
  virtual bool is_granted(int64_t id) = 0;
  /// Fails if the lock may have lapsed.
  virtual void confirm_lock(int64_t id) = 0;
  virtual void unlock(int64_t id) = 0;
  /// Of the held and awaited locks in a database.
  virtual std::vector<HiveLockOwner> lock_owners(const std::string& database) = 0;

  virtual std::unique_ptr<HiveReadTransaction> begin_read() = 0;
};

/// `folder` is local, and this metastore's alone; it keeps commits, roles and grants.
std::unique_ptr<HiveMetastore> open_hive_metastore(const Settings& settings,
                                                   const std::string& folder);

/// Fails for a transactional table, which only Hive may write in its metastore.
void require_no_hive_transactions(const Table& table);

// For the module `hive_metastore`.

struct HiveService {
  std::vector<Host> hosts;
  std::string user;
  bool framed = false;
  bool tls = false;
  std::string trusted_certificates;
  std::chrono::milliseconds timeout{};
  std::chrono::milliseconds lease{};
};

/// What it exports as `skep_open`.
using HiveMetastoreOpener = std::unique_ptr<HiveMetastore> (*)(const HiveService&,
                                                               const std::string& folder);

}  // namespace skep::catalog
