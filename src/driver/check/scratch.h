#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "driver/instance.h"
#include "driver/session.h"
#include "storage/temporary_folder.h"

namespace skep::driver::check {

/// A throw-away home whose metastore starts as a copy of the real one. Tables and partitions are
/// copied when a statement first wants them, since a metastore may hold millions.
class Scratch {
 public:
  /// An empty `real_home` starts it empty.
  Scratch(const std::string& real_home, Settings settings);
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  /// A session that changes no files. It must end before the next is opened, and before this.
  std::unique_ptr<Session> open_session(Session::WarningHandler on_warning);

  bool copies_hive_metastore() const;

  /// Brings in the names of a database's tables, and the partitions of a table.
  void copy_names(Session& session, const std::string& database);
  void copy_partitions(Session& session, const catalog::Table& table);

  /// The tables that were looked up, as "database.table", and the classes that their real
  /// definitions name. The caller empties both.
  std::set<std::string> looked_up;
  std::vector<std::string> classes;

 private:
  catalog::Catalog& real();
  void copy_databases(catalog::Catalog& copy);
  void copy_table(Session& session, const std::string& database, const std::string& name);
  void make_native(catalog::StorageDescriptor& storage);

  storage::TemporaryFolder folder_;  // First, so that it outlasts what is open in it.
  Settings settings_;
  std::atomic<bool> never_cancelled_ = false;
  std::optional<warehouse::Warehouse> real_;
  std::optional<Instance> instance_;

  bool has_databases_ = false;
  std::set<std::string> unlisted_databases_;
  std::set<std::pair<std::string, std::string>> names_only_;
  std::map<int64_t, catalog::TablePtr> without_partitions_;  // The real table, by its copy's id.
};

/// A session of the copy must not have such a setting.
bool chooses_metastore(std::string_view setting);

/// Puts a built-in class in the place of a user's, and adds the user's to `classes`.
void replace_class(std::string& name, std::string_view built_in, std::vector<std::string>& classes);

}  // namespace skep::driver::check
