#include "catalog/session_catalog.h"

#include <algorithm>
#include <utility>

#include "catalog/sql_catalog.h"
#include "common/error.h"

namespace skep::catalog {

SessionCatalog::SessionCatalog(std::function<std::unique_ptr<Catalog>()> open)
    : open_(std::move(open)) {}

Catalog& SessionCatalog::shared() {
  if (!shared_) shared_ = open_();
  return *shared_;
}

bool SessionCatalog::is_temporary(const std::string& database, const std::string& name) {
  return temporary_ && temporary_->find_table(database, name);
}

SessionCatalog::Watcher SessionCatalog::watch(Watcher watcher) {
  return std::exchange(watcher_, std::move(watcher));
}

Catalog& SessionCatalog::owner_of(const Table& table) {
  if (!table.temporary) return shared();
  if (!temporary_) {
    temporary_ = open_memory_catalog();
  }
  return *temporary_;
}

void SessionCatalog::admit(const Table& table) {
  if (!table.temporary) return;
  database(table.database);
  Catalog& owner = owner_of(table);
  if (!owner.find_database(table.database)) owner.create_database({.name = table.database});
}

std::vector<std::string> SessionCatalog::database_names() { return shared().database_names(); }

std::optional<Database> SessionCatalog::find_database(const std::string& name) {
  return shared().find_database(name);
}

void SessionCatalog::create_database(const Database& database) {
  shared().create_database(database);
}

void SessionCatalog::alter_database(const Database& database) { shared().alter_database(database); }

void SessionCatalog::drop_database(const std::string& name) {
  if (temporary_ && temporary_->find_database(name) && name != kDefaultDatabase) {
    temporary_->drop_database(name);
  }
  shared().drop_database(name);
}

std::vector<TableSummary> SessionCatalog::tables(const std::string& database) {
  std::vector<TableSummary> lasting = shared().tables(database);
  if (!temporary_) return lasting;
  std::vector<TableSummary> all;
  std::ranges::set_union(temporary_->tables(database), lasting, std::back_inserter(all), {},
                         &TableSummary::name, &TableSummary::name);
  return all;
}

TablePtr SessionCatalog::find_table(const std::string& database, const std::string& name) {
  if (temporary_) {
    if (TablePtr table = temporary_->find_table(database, name)) return table;
  }
  if (watcher_) watcher_(database, name);
  return shared().find_table(database, name);
}

TablePtr SessionCatalog::create_table(const Table& table) {
  admit(table);
  return owner_of(table).create_table(table);
}

void SessionCatalog::alter_table(const Table& table) {
  admit(table);
  owner_of(table).alter_table(table);
}

void SessionCatalog::drop_table(const Table& table) { owner_of(table).drop_table(table); }

std::vector<PartitionValues> SessionCatalog::partition_values(const Table& table,
                                                              const PartitionFilter& filter) {
  return owner_of(table).partition_values(table, filter);
}

std::vector<PartitionPtr> SessionCatalog::find_partitions(const Table& table,
                                                          std::span<const PartitionValues> values) {
  return owner_of(table).find_partitions(table, values);
}

void SessionCatalog::add_partitions(const Table& table, std::span<const Partition> partitions) {
  owner_of(table).add_partitions(table, partitions);
}

void SessionCatalog::alter_partition(const Table& table, const PartitionValues& values,
                                     const Partition& partition) {
  owner_of(table).alter_partition(table, values, partition);
}

void SessionCatalog::drop_partitions(const Table& table, std::span<const PartitionValues> values) {
  owner_of(table).drop_partitions(table, values);
}

std::vector<ColumnStatistics> SessionCatalog::column_statistics(const Table& table,
                                                                const PartitionValues& values) {
  return owner_of(table).column_statistics(table, values);
}

void SessionCatalog::set_column_statistics(const Table& table, const PartitionValues& values,
                                           std::span<const ColumnStatistics> statistics) {
  owner_of(table).set_column_statistics(table, values, statistics);
}

std::vector<Function> SessionCatalog::functions(const std::string& database) {
  return shared().functions(database);
}

std::optional<Function> SessionCatalog::find_function(const std::string& database,
                                                      const std::string& name) {
  return shared().find_function(database, name);
}

void SessionCatalog::create_function(const Function& function) {
  shared().create_function(function);
}

void SessionCatalog::drop_function(const std::string& database, const std::string& name) {
  shared().drop_function(database, name);
}

std::vector<Role> SessionCatalog::roles() { return shared().roles(); }

void SessionCatalog::create_role(const Role& role) { shared().create_role(role); }

void SessionCatalog::drop_role(const std::string& name) { shared().drop_role(name); }

std::vector<RoleGrant> SessionCatalog::role_grants() { return shared().role_grants(); }

void SessionCatalog::put_role_grant(const RoleGrant& grant) { shared().put_role_grant(grant); }

void SessionCatalog::remove_role_grant(const std::string& role, const Principal& member) {
  shared().remove_role_grant(role, member);
}

std::vector<Grant> SessionCatalog::grants_on(const std::string& database,
                                             const std::string& table) {
  return shared().grants_on(database, table);
}

std::vector<Grant> SessionCatalog::grants_to(const Principal& principal) {
  return shared().grants_to(principal);
}

std::vector<Grant> SessionCatalog::all_grants() { return shared().all_grants(); }

void SessionCatalog::put_grant(const Grant& grant) { shared().put_grant(grant); }

void SessionCatalog::remove_grant(const Grant& grant) { shared().remove_grant(grant); }

std::vector<LocationUse> SessionCatalog::location_uses(const std::string& folder, bool below) {
  std::vector<LocationUse> uses = shared().location_uses(folder, below);
  if (temporary_) {
    for (LocationUse& use : temporary_->location_uses(folder, below)) {
      use.temporary = true;
      uses.push_back(std::move(use));
    }
  }
  return uses;
}

void SessionCatalog::atomically(const std::function<void()>& body) {
  // The metastore commits first, since only its commit can fail.
  if (temporary_) return temporary_->atomically([&] { shared().atomically(body); });
  try {
    shared().atomically(body);
  } catch (...) {
    temporary_.reset();
    throw;
  }
}

std::vector<std::string> SessionCatalog::commit_marks() { return shared().commit_marks(); }

void SessionCatalog::add_commit_mark(const std::string& id) { shared().add_commit_mark(id); }

void SessionCatalog::remove_commit_mark(const std::string& id) { shared().remove_commit_mark(id); }

}  // namespace skep::catalog
