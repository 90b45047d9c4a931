#pragma once

#include <memory>
#include <optional>
#include <string>

#include "catalog/backend.h"
#include "catalog/session_catalog.h"

namespace skep::catalog {
class HiveMetastore;
class SqlServer;
}  // namespace skep::catalog

namespace skep::warehouse {

class Warehouse;

/// A session's way to the metastore that its settings name, opened on first use.
class Metastore {
 public:
  explicit Metastore(Warehouse& warehouse);

  catalog::SessionCatalog& catalog() { return catalog_; }
  /// Null unless the metastore is of that kind. Thread-safe after the first call of either.
  catalog::SqlServer* server();
  catalog::HiveMetastore* hive();

  /// Fails if the settings have come to name another metastore than the one in use.
  void check_settings() const;

  /// While the result lives, a Hive metastore is asked for nothing twice.
  std::shared_ptr<void> remember();

  /// Where the home keeps the journals of commits to this metastore; a plain path.
  std::string journal_folder();
  /// Tells this home from all others, even from its copies on other machines.
  const std::string& home_id();

 private:
  void choose();
  std::unique_ptr<catalog::Catalog> open();
  std::string hive_folder(const catalog::Backend& backend) const;

  Warehouse& warehouse_;
  std::optional<catalog::Backend> backend_;
  std::shared_ptr<catalog::SqlServer> server_;
  catalog::HiveMetastore* hive_ = nullptr;  // In `catalog_`.
  catalog::SessionCatalog catalog_;
  std::string home_id_;
};

}  // namespace skep::warehouse
