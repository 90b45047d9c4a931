#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "catalog/catalog.h"
#include "catalog/leases.h"
#include "common/settings.h"

namespace skep::catalog {

class SqlPool;
struct ServerAddress;

/// A metastore on a database server, with what the homes that share it must see of each other: the
/// holders of locks, journals and write ids. A holder lives until it is removed or its lease runs
/// out by the server's clock. All the sessions of a process share one. Thread-safe.
class SqlServer {
 public:
  /// Each live holder's state, by its id.
  using Holders = std::map<std::string, std::string>;

  /// The one that javax.jdo.option.ConnectionURL names. It connects on first use.
  static std::shared_ptr<SqlServer> of(const Settings& settings);
  SqlServer(const ServerAddress& address, size_t connections, std::chrono::milliseconds lease);

  /// Makes the schema ready: call it before the rest.
  std::unique_ptr<Catalog> open_catalog(const Database& default_database);

  Holders holders();
  /// Stores the state that `decide` gives, if any, while no holder can change. Fails if the holder
  /// `has_locks` but has lost its lease.
  void update_holder(const std::string& id, bool has_locks,
                     const std::function<std::optional<std::string>(const Holders&)>& decide);
  void remove_holder(const std::string& id);
  /// Once false, never true again.
  bool is_alive(const std::string& holder);
  /// Fails unless a holder of this process is sure to live for a while yet.
  void confirm(const std::string& holder) { leases_.confirm(holder); }

  std::vector<std::string> journal_ids();
  std::optional<std::string> read_journal(const std::string& id);
  /// Durably makes `records` all that follows `offset`, which is where an earlier write began or
  /// ended. Fails unless `writer` is a live holder.
  void write_journal(const std::string& id, size_t offset, std::string_view records,
                     const std::string& writer);
  void remove_journal(const std::string& id);

  bool has_write_id(const Table& table);
  /// Above `floor`, and above all that were given for the table.
  int64_t next_write_id(const Table& table, int64_t floor);

 private:
  bool renew(const std::string& holder);

  std::shared_ptr<SqlPool> pool_;
  std::chrono::milliseconds lease_;
  Leases leases_;
};

}  // namespace skep::catalog
