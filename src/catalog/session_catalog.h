#pragma once

#include <functional>
#include <memory>

#include "catalog/catalog.h"

namespace skep::catalog {

/// A metastore as one session sees it: under temporary tables, which live in memory and hide
/// others of their names. The metastore is opened on first use.
class SessionCatalog final : public Catalog {
 public:
  using Watcher = std::function<void(const std::string& database, const std::string& table)>;

  explicit SessionCatalog(std::function<std::unique_ptr<Catalog>()> open);

  /// The metastore itself.
  Catalog& shared();
  bool is_temporary(const std::string& database, const std::string& name);
  /// Sets who is told before each look-up of a table that is not temporary, and returns who was.
  Watcher watch(Watcher watcher);

  std::vector<std::string> database_names() override;
  std::optional<Database> find_database(const std::string& name) override;
  void create_database(const Database& database) override;
  void alter_database(const Database& database) override;
  void drop_database(const std::string& name) override;

  std::vector<TableSummary> tables(const std::string& database) override;
  TablePtr find_table(const std::string& database, const std::string& name) override;
  TablePtr create_table(const Table& table) override;
  void alter_table(const Table& table) override;
  void drop_table(const Table& table) override;

  std::vector<PartitionValues> partition_values(const Table& table,
                                                const PartitionFilter& filter) override;
  std::vector<PartitionPtr> find_partitions(const Table& table,
                                            std::span<const PartitionValues> values) override;
  void add_partitions(const Table& table, std::span<const Partition> partitions) override;
  void alter_partition(const Table& table, const PartitionValues& values,
                       const Partition& partition) override;
  void drop_partitions(const Table& table, std::span<const PartitionValues> values) override;

  std::vector<ColumnStatistics> column_statistics(const Table& table,
                                                  const PartitionValues& values) override;
  void set_column_statistics(const Table& table, const PartitionValues& values,
                             std::span<const ColumnStatistics> statistics) override;

  std::vector<Function> functions(const std::string& database) override;
  std::optional<Function> find_function(const std::string& database,
                                        const std::string& name) override;
  void create_function(const Function& function) override;
  void drop_function(const std::string& database, const std::string& name) override;

  std::vector<Role> roles() override;
  void create_role(const Role& role) override;
  void drop_role(const std::string& name) override;
  std::vector<RoleGrant> role_grants() override;
  void put_role_grant(const RoleGrant& grant) override;
  void remove_role_grant(const std::string& role, const Principal& member) override;

  std::vector<Grant> grants_on(const std::string& database, const std::string& table) override;
  std::vector<Grant> grants_to(const Principal& principal) override;
  std::vector<Grant> all_grants() override;
  void put_grant(const Grant& grant) override;
  void remove_grant(const Grant& grant) override;

  std::vector<LocationUse> location_uses(const std::string& folder, bool below) override;
  void atomically(const std::function<void()>& body) override;

  std::vector<std::string> commit_marks() override;
  void add_commit_mark(const std::string& id) override;
  void remove_commit_mark(const std::string& id) override;

 private:
  Catalog& owner_of(const Table& table);
  /// Makes the place of a temporary table ready.
  void admit(const Table& table);

  std::function<std::unique_ptr<Catalog>()> open_;
  std::unique_ptr<Catalog> shared_;
  std::unique_ptr<Catalog> temporary_;  // Null until there is a temporary table.
  Watcher watcher_;
};

}  // namespace skep::catalog
