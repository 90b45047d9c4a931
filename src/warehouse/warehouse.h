#pragma once

#include <atomic>
#include <memory>
#include <string>

#include "catalog/catalog.h"
#include "common/settings.h"
#include "storage/file_system.h"

namespace skep::catalog {
class SessionCatalog;
}

namespace skep::warehouse {

class LockTable;
class Metastore;
class Snapshot;

/// One session's handle on a home: its metastore, files, locks and trash. Any number of them, in
/// any number of processes, may share a home. Queries read through a Snapshot; all changes go
/// through a Transaction. For one thread at a time.
class Warehouse {
 public:
  /// Touches nothing on disk until first use. `home` is a local folder. `settings` and `cancelled`
  /// outlive this; setting `cancelled` ends any wait for a lock.
  Warehouse(const std::string& home, const Settings& settings, const std::atomic<bool>& cancelled);
  /// Drops the session's temporary tables and its locks.
  ~Warehouse();

  /// The metastore, under the session's temporary tables, which hide others of their names.
  catalog::Catalog& catalog();

  /// Whether that is a Hive metastore service, where a search of all tables is slow.
  bool uses_hive_metastore() const;

  /// hive.metastore.warehouse.dir, qualified; by default a folder in the home.
  std::string root() const;
  /// Where a new database or table goes if its statement names no location.
  std::string default_location(const catalog::Database& database) const;
  std::string default_location(const catalog::Table& table);
  /// A local folder (a plain path) of this session's, removed when it ends or dies.
  std::string scratch_folder();

  std::shared_ptr<storage::FileSystem> file_system(std::string_view path) const;
  const Settings& settings() const { return settings_; }
  /// Throws if the statement was cancelled.
  void check_cancelled() const;

  /// The snapshot that a statement is being analyzed in, if there is one.
  Snapshot*& open_snapshot() { return open_snapshot_; }

  /// For `skep check`, in a throw-away home: from now on every folder looks empty, and commits
  /// change only the metastore.
  void rehearse();
  bool is_rehearsal() const;

  // For the rest of this layer.
  const std::string& home() const { return home_; }      // Qualified.
  std::string home_folder(std::string_view name) const;  // A plain path.
  catalog::SessionCatalog& session_catalog();
  Metastore& metastore();
  LockTable& locks();

 private:
  std::string home_;
  const Settings& settings_;
  const std::atomic<bool>& cancelled_;
  Snapshot* open_snapshot_ = nullptr;
  struct State;
  std::unique_ptr<State> state_;
};

extern const Setting kWarehouseDir;

}  // namespace skep::warehouse
