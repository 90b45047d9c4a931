#include "catalog/remote/module/view.h"

#include "catalog/remote/module/fetch.h"
#include "storage/path.h"

namespace skep::catalog::remote {
namespace {

// Reading a table costs the service a millisecond or two.
constexpr size_t kMaxSurveyedTables = 1000;

}  // namespace

std::optional<Database> View::database(const std::string& name) {
  if (!databases_.contains(name)) {
    databases_.emplace(name, fetch_database(client_, name));
    has_new_uses_ = true;
  }
  return databases_.at(name);
}

TablePtr View::table(const std::string& database, const std::string& name) {
  const Name key(database, name);
  if (const auto known = tables_.find(key); known != tables_.end()) return known->second;
  TablePtr found;
  if (auto table = fetch_table(client_, database, name)) {
    const TablePtr earlier = first_seen(table->id);
    table->constraints = earlier ? earlier->constraints : fetch_constraints(client_, *table);
    found = std::make_shared<Table>(std::move(*table));
    first_seen_.emplace(found->id, found);
  }
  has_new_uses_ = true;
  return tables_[key] = found;
}

TablePtr View::first_seen(int64_t id) const {
  const auto found = first_seen_.find(id);
  return found == first_seen_.end() ? nullptr : found->second;
}

std::vector<PartitionPtr> View::partitions(const Table& table,
                                           std::span<const PartitionValues> wanted) {
  auto& known = partitions_[{table.database, table.name}];
  std::vector<PartitionValues> missing;
  for (const PartitionValues& values : wanted) {
    if (!known.contains(values)) missing.push_back(values);
  }
  for (auto& [values, partition] : fetch_partitions(client_, table, missing)) {
    known[values] = std::make_shared<Partition>(std::move(partition));
    has_new_uses_ = true;
  }
  std::vector<PartitionPtr> found;
  for (const PartitionValues& values : wanted) found.push_back(known[values]);
  return found;
}

std::vector<PartitionPtr> View::known_partitions(const Table& table) {
  std::vector<PartitionPtr> found;
  for (const auto& [values, partition] : partitions_[{table.database, table.name}]) {
    if (partition) found.push_back(partition);
  }
  return found;
}

std::vector<LocationUse> View::location_uses(const std::string& folder, bool below) {
  if (has_new_uses_) {
    for (const auto& [name, table] : tables_) {
      survey(name.first);
      if (!table) continue;
      add_use(table->storage.location, name);
      for (const PartitionPtr& partition : known_partitions(*table)) {
        add_use(partition->storage.location, name, partition_name(*table, partition->values));
      }
    }
    for (const auto& [name, database] : databases_) {
      if (!database) continue;
      add_use(database->location, {name, ""});
      survey(name);
    }
    has_new_uses_ = false;
  }
  std::vector<LocationUse> found;
  for (auto use = uses_.lower_bound({folder, {}, {}}); use != uses_.end(); ++use) {
    const auto& [location, name, partition] = *use;
    if (below ? !location.starts_with(folder) : location != folder) break;
    if (storage::is_within(location, folder)) {
      found.push_back({location, name.first, name.second, partition});
    }
  }
  return found;
}

void View::add_use(const std::string& location, const Name& name, const std::string& partition) {
  if (!location.empty()) uses_.emplace(storage::canonical(location), name, partition);
}

void View::survey(const std::string& database) {
  if (!surveyed_.insert(database).second) return;
  idl::Names names = client_.find(calls::get_all_tables, database).value_or(idl::Names());
  if (names.size() > kMaxSurveyedTables) return;
  std::erase_if(names, [&](const std::string& name) { return tables_.contains({database, name}); });
  for (const Table& table : fetch_tables(client_, database, names)) {
    add_use(table.storage.location, {database, table.name});
  }
}

void View::forget(const std::string& database, const std::string& table) {
  const auto is_covered = [&](const auto& entry) {
    return entry.first.first == database && (table.empty() || entry.first.second == table);
  };
  std::erase_if(tables_, is_covered);
  std::erase_if(partitions_, is_covered);
  if (table.empty()) databases_.erase(database);
}

void View::forget_all() {
  databases_.clear();
  tables_.clear();
  first_seen_.clear();
  partitions_.clear();
  surveyed_.clear();
  uses_.clear();
}

}  // namespace skep::catalog::remote
