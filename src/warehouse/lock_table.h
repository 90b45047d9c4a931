#pragma once

// Locks between all the sessions of a home. Each holder keeps a file that lists its locks, and an
// flock on that file, so the operating system itself ends the locks of a process that dies. With a
// metastore on a database server the lists are kept there, where other homes see them, under
// leases.

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "storage/descriptor.h"
#include "warehouse/lock.h"

namespace skep::warehouse {

class HiveLocks;
class Warehouse;

/// What a live holder has written down.
struct HolderState {
  std::string id;
  std::string session;
  int64_t process = 0;
  int64_t since = 0;  // When it last asked for locks, in nanoseconds from 1970.
  std::string host;   // Only where homes share their locks.
  std::vector<Lock> held;
  std::vector<Lock> awaited;
};

bool overlap(const Lock& a, const Lock& b);
bool overlap(std::span<const Lock> a, std::span<const Lock> b);

/// "db.table", "db.table (k=v)", "database db", or a path.
std::string describe(const Lock& lock);

class LockTable;

/// Holds locks until it is destroyed. Its id, which is never used again, names its journal.
class Holder {
 public:
  explicit Holder(LockTable& table);
  ~Holder();

  const std::string& id() const { return state_.id; }
  const std::vector<Lock>& held() const { return state_.held; }

  /// Waits its turn for all of `locks` at once; a session never waits for itself. Fails on a
  /// deadlock, a time-out or a cancellation. Returns the live holders as they were at the grant.
  std::vector<HolderState> acquire(std::vector<Lock> locks);
  /// Asks without waiting. After false it keeps its place in the queue, for the next call with the
  /// same locks.
  bool try_acquire(std::vector<Lock> locks);
  void release(const std::function<bool(const Lock&)>& which);
  /// Fails if a shared metastore may have let its locks lapse. Thread-safe.
  void confirm() const;

 private:
  class Wait;

  void wait_for_grant(Wait& wait, std::vector<HolderState>& holders);
  void grant();
  /// Shows `decide` the live holders, which cannot change meanwhile, and then writes this one down
  /// if it says so.
  void update(const std::function<bool(std::vector<HolderState>)>& decide);
  void store();
  void write_file() const;

  LockTable& table_;
  HolderState state_;
  storage::Descriptor file_;
  bool is_shared_ = false;  // The server may know of it.
  bool has_stored_locks_ = false;
};

/// Who takes locks. As in Hive, a metastore call waits for no lock that a client of the metastore
/// holds: the client may be making that very call, on another connection.
enum class Party { Statements, MetastoreClient, MetastoreCalls };

/// One session's view of the locks of a home.
class LockTable {
 public:
  explicit LockTable(Warehouse& warehouse);
  ~LockTable();

  /// For the holders that are made from now on.
  void act_for(Party party);

  std::vector<HolderState> holders();
  bool is_alive(const std::string& holder) const;
  /// Without asking the metastore: false for the holders of other homes.
  bool is_alive_here(const std::string& holder) const;
  /// Null unless the session takes locks in a Hive metastore.
  HiveLocks* hive_locks();
  /// Lives as long as the session. It has the locks of LOCK statements.
  Holder& session_holder();

 private:
  friend class Holder;

  /// Holders' files are made, read and written only while the result lives.
  storage::Descriptor exclude_others() const;
  storage::Descriptor create_file(const std::string& holder) const;
  std::vector<HolderState> read_holders() const;
  /// Takes this home's dead off the server, so that nobody waits for their leases.
  void remove_dead_holders() const;

  Warehouse& warehouse_;
  std::string folder_;
  std::string session_;
  std::optional<std::unique_ptr<HiveLocks>> hive_locks_;
  std::unique_ptr<Holder> session_holder_;
};

}  // namespace skep::warehouse
