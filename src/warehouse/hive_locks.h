#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "catalog/hive_metastore.h"
#include "warehouse/lock.h"

namespace skep::warehouse {

class Warehouse;

/// A session's locks in a Hive metastore, which stand behind those of its home. As in Hive, a query
/// holds its tables shared, and a commit holds them alone. Writers of all homes take turns under
/// names of their own, so that they hold up no reader before they commit.
class HiveLocks {
 public:
  /// Null unless the session uses a Hive metastore, and skep.metastore.locks is on.
  static std::unique_ptr<HiveLocks> of(Warehouse& warehouse);
  HiveLocks(Warehouse& warehouse, catalog::HiveMetastore& hive)
      : warehouse_(warehouse), hive_(hive) {}

  /// Is told who is in the way between looks, and returns whether to wait on.
  using Wait = std::function<bool(const std::string& blocker)>;
  /// Returns false, holding no more than before, if `wait` gave up.
  bool acquire(const std::string& holder, std::span<const Lock> locks, const Wait& wait);
  /// All of a holder's. Those that the service cannot be told of lapse.
  void release(const std::string& holder);
  /// Fails if any may have lapsed. Thread-safe.
  void confirm(const std::string& holder) const;

 private:
  struct Request {
    std::string holder;
    int64_t id = 0;
    std::vector<catalog::HiveLock> locks;
  };

  void release_if(const std::function<bool(const Request&)>& which);
  void make_way(std::vector<catalog::HiveLock>& wanted);
  std::vector<catalog::HiveLockOwner> blockers(const Request& request) const;
  bool is_overtaken(const Request& request) const;
  std::string look_at_blockers(const Request& request);

  Warehouse& warehouse_;
  catalog::HiveMetastore& hive_;
  std::vector<Request> requests_;
};

}  // namespace skep::warehouse
