#pragma once

#include <map>
#include <set>

#include "catalog/remote/module/client.h"

namespace skep::catalog::remote {

/// What one statement has seen of the service, so that it asks for nothing twice.
class View {
 public:
  explicit View(Client& client) : client_(client) {}

  std::optional<Database> database(const std::string& name);
  TablePtr table(const std::string& database, const std::string& name);
  /// The table with this id as the statement first saw it, which is what its changes start from.
  /// Null if it has not seen it.
  TablePtr first_seen(int64_t id) const;
  std::vector<PartitionPtr> partitions(const Table& table, std::span<const PartitionValues> wanted);
  /// Those that were looked up.
  std::vector<PartitionPtr> known_partitions(const Table& table);

  /// The service cannot search by location. These are the databases that the statement has looked
  /// into, their tables (unless there are very many), and the tables and partitions it has seen.
  std::vector<LocationUse> location_uses(const std::string& folder, bool below);

  /// As HiveMetastore::forget.
  void forget(const std::string& database, const std::string& table);
  void forget_all();

 private:
  using Name = std::pair<std::string, std::string>;

  void add_use(const std::string& location, const Name& name, const std::string& partition = {});
  void survey(const std::string& database);

  Client& client_;
  std::map<std::string, std::optional<Database>> databases_;
  std::map<Name, TablePtr> tables_;
  std::map<int64_t, TablePtr> first_seen_;
  std::map<Name, std::map<PartitionValues, PartitionPtr>> partitions_;

  std::set<std::string> surveyed_;
  bool has_new_uses_ = false;
  std::set<std::tuple<std::string, Name, std::string>> uses_;  // By canonical location.
};

}  // namespace skep::catalog::remote
