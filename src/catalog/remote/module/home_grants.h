#pragma once

#include "catalog/remote/module/changes.h"

namespace skep::catalog::remote {

/// Roles and grants for a Hive metastore's objects. They are kept in the home, in a catalog of
/// their own whose databases and tables are only names and creation times. So a table that another
/// program drops and creates again does not inherit them.
class HomeGrants {
 public:
  /// `metastore` outlives this.
  HomeGrants(Catalog& metastore, std::string path)
      : metastore_(metastore), path_(std::move(path)) {}

  Catalog& store();

  /// Leaves out those on objects that have gone.
  std::vector<Grant> current(std::vector<Grant> grants);
  void put(const Grant& grant);
  /// Follows committed renames and drops.
  void follow(const Changes& changes);

 private:
  bool is_current(const std::string& database, const std::string& table);
  void add_database(const std::string& name);
  void drop_database(const std::string& name);

  Catalog& metastore_;
  std::string path_;
  std::unique_ptr<Catalog> store_;
};

}  // namespace skep::catalog::remote
