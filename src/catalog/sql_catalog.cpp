#include "catalog/sql_catalog.h"

#include "catalog/sql/partition_store.h"
#include "catalog/sql/schema.h"
#include "common/error.h"
#include "storage/path.h"

namespace skep::catalog {
namespace {

using Row = SqlConnection::Row;

Principal principal_at(const Row& row, int column) {
  return {std::string(row.bytes(column)), std::string(row.bytes(column + 1))};
}

class SqlCatalog final : public Catalog {
 public:
  SqlCatalog(std::shared_ptr<SqlPool> pool, const Database& default_database)
      : sql_(std::move(pool)), partitions_(sql_) {
    prepare_schema(sql_, [&] { create_database(default_database); });
  }

  std::vector<std::string> database_names() override {
    return sql_.column("SELECT name FROM skep_databases ORDER BY name", {});
  }

  std::optional<Database> find_database(const std::string& name) override {
    return sql_.document<Database>("SELECT document FROM skep_databases WHERE name = ?", {name});
  }

  void create_database(const Database& database) override {
    atomically([&] {
      if (find_database(database.name)) fail("Database {} already exists", database.name);
      Database stored = database;
      stored.create_time = or_now(stored.create_time);
      sql_.execute("INSERT INTO skep_databases VALUES (?, ?, ?)",
                   {sql_.name(stored.name), sql_.place(stored.location), encode(stored)});
    });
  }

  void alter_database(const Database& changed) override {
    atomically([&] {
      database(changed.name);
      sql_.execute("UPDATE skep_databases SET place = ?, document = ? WHERE name = ?",
                   {sql_.place(changed.location), encode(changed), changed.name});
    });
  }

  void drop_database(const std::string& name) override {
    atomically([&] {
      database(name);
      if (const auto held = tables(name); !held.empty()) {
        fail("Database {} is not empty: it holds {}", name, held.front().name);
      }
      sql_.execute("DELETE FROM skep_functions WHERE database_name = ?", {name});
      sql_.execute("DELETE FROM skep_grants WHERE database_name = ?", {name});
      sql_.execute("DELETE FROM skep_databases WHERE name = ?", {name});
    });
  }

  std::vector<TableSummary> tables(const std::string& database) override {
    std::vector<TableSummary> found;
    sql_.execute(
        "SELECT name, kind FROM skep_tables WHERE database_name = ? ORDER BY name", {database},
        [&](const Row& row) {
          found.push_back({std::string(row.bytes(0)), static_cast<TableType>(row.integer(1))});
        });
    return found;
  }

  TablePtr find_table(const std::string& database, const std::string& name) override {
    auto found = sql_.document<Table>(
        "SELECT document FROM skep_tables WHERE database_name = ? AND name = ?", {database, name});
    return found ? std::make_shared<Table>(std::move(*found)) : nullptr;
  }

  TablePtr create_table(const Table& table) override {
    const auto stored = std::make_shared<Table>(table);
    stored->create_time = or_now(stored->create_time);
    atomically([&] {
      stored->id = sql_.next_id();
      insert_table(*stored);
    });
    return stored;
  }

  void alter_table(const Table& table) override {
    atomically([&] {
      const auto [database_name, name] = require(table);
      sql_.execute("DELETE FROM skep_tables WHERE id = ?", {table.id});
      insert_table(table);
      if (database_name == table.database && name == table.name) return;
      sql_.execute(
          "UPDATE skep_grants SET database_name = ?, table_name = ?"
          " WHERE database_name = ? AND table_name = ?",
          {table.database, table.name, database_name, name});
    });
  }

  void drop_table(const Table& table) override {
    atomically([&] {
      const auto [database_name, name] = require(table);
      sql_.execute("DELETE FROM skep_statistics WHERE table_id = ?", {table.id});
      partitions_.remove_all(table);
      sql_.execute("DELETE FROM skep_grants WHERE database_name = ? AND table_name = ?",
                   {database_name, name});
      sql_.execute("DELETE FROM skep_tables WHERE id = ?", {table.id});
    });
  }

  std::vector<PartitionValues> partition_values(const Table& table,
                                                const PartitionFilter& filter) override {
    return partitions_.values(table, filter);
  }

  std::vector<PartitionPtr> find_partitions(const Table& table,
                                            std::span<const PartitionValues> wanted) override {
    return partitions_.find(table, wanted);
  }

  void add_partitions(const Table& table, std::span<const Partition> partitions) override {
    atomically([&] {
      require(table);
      partitions_.add(table, partitions);
    });
  }

  void alter_partition(const Table& table, const PartitionValues& values,
                       const Partition& partition) override {
    atomically([&] {
      if (values == partition.values) return partitions_.replace(table, partition);
      partitions_.remove(table, values);
      partitions_.add(table, {&partition, 1});
      sql_.execute(
          "UPDATE skep_statistics SET partition_name = ? WHERE table_id = ? AND partition_name = ?",
          {partition_name(table, partition.values), table.id, partition_name(table, values)});
    });
  }

  void drop_partitions(const Table& table, std::span<const PartitionValues> dropped) override {
    atomically([&] {
      for (const PartitionValues& values : dropped) {
        partitions_.remove(table, values);
        set_column_statistics(table, values, {});
      }
    });
  }

  std::vector<ColumnStatistics> column_statistics(const Table& table,
                                                  const PartitionValues& values) override {
    return sql_
        .document<std::vector<ColumnStatistics>>(
            "SELECT document FROM skep_statistics WHERE table_id = ? AND partition_name = ?",
            {table.id, partition_name(table, values)})
        .value_or(std::vector<ColumnStatistics>());
  }

  void set_column_statistics(const Table& table, const PartitionValues& values,
                             std::span<const ColumnStatistics> statistics) override {
    atomically([&] {
      const std::string name = partition_name(table, values);
      sql_.execute("DELETE FROM skep_statistics WHERE table_id = ? AND partition_name = ?",
                   {table.id, name});
      if (statistics.empty()) return;
      sql_.execute("INSERT INTO skep_statistics VALUES (?, ?, ?)",
                   {table.id, name, encode(std::vector(statistics.begin(), statistics.end()))});
    });
  }

  std::vector<Function> functions(const std::string& database) override {
    std::vector<Function> found;
    sql_.execute("SELECT document FROM skep_functions WHERE database_name = ? ORDER BY name",
                 {database},
                 [&](const Row& row) { found.push_back(decode<Function>(row.bytes(0))); });
    return found;
  }

  std::optional<Function> find_function(const std::string& database,
                                        const std::string& name) override {
    return sql_.document<Function>(
        "SELECT document FROM skep_functions WHERE database_name = ? AND name = ?",
        {database, name});
  }

  void create_function(const Function& function) override {
    atomically([&] {
      database(function.database);
      if (find_function(function.database, function.name)) {
        fail("Function {}.{} already exists", function.database, function.name);
      }
      Function stored = function;
      stored.create_time = or_now(stored.create_time);
      sql_.execute("INSERT INTO skep_functions VALUES (?, ?, ?)",
                   {stored.database, sql_.name(stored.name), encode(stored)});
    });
  }

  void drop_function(const std::string& database, const std::string& name) override {
    atomically([&] {
      if (!find_function(database, name)) fail("Function {}.{} does not exist", database, name);
      sql_.execute("DELETE FROM skep_functions WHERE database_name = ? AND name = ?",
                   {database, name});
    });
  }

  std::vector<Role> roles() override {
    std::vector<Role> found;
    sql_.execute("SELECT * FROM skep_roles ORDER BY name", {}, [&](const Row& row) {
      found.push_back({std::string(row.bytes(0)), std::string(row.bytes(1)), row.integer(2)});
    });
    return found;
  }

  void create_role(const Role& role) override {
    atomically([&] {
      if (has_role(role.name)) fail("Role {} already exists", role.name);
      sql_.execute("INSERT INTO skep_roles VALUES (?, ?, ?)",
                   {sql_.name(role.name), role.owner, or_now(role.create_time)});
    });
  }

  void drop_role(const std::string& name) override {
    atomically([&] {
      if (!has_role(name)) fail("Role {} does not exist", name);
      sql_.execute("DELETE FROM skep_grants WHERE principal_type = ? AND principal_name = ?",
                   {"ROLE", name});
      sql_.execute(
          "DELETE FROM skep_role_grants WHERE role_name = ? OR member_type = ? AND member_name = ?",
          {name, "ROLE", name});
      sql_.execute("DELETE FROM skep_roles WHERE name = ?", {name});
    });
  }

  std::vector<RoleGrant> role_grants() override {
    std::vector<RoleGrant> found;
    sql_.execute("SELECT * FROM skep_role_grants ORDER BY 1, 2, 3", {}, [&](const Row& row) {
      found.push_back({std::string(row.bytes(0)), principal_at(row, 1), row.integer(3) != 0,
                       principal_at(row, 4), row.integer(6)});
    });
    return found;
  }

  void put_role_grant(const RoleGrant& grant) override {
    atomically([&] {
      remove_role_grant(grant.role, grant.member);
      sql_.execute("INSERT INTO skep_role_grants VALUES (?, ?, ?, ?, ?, ?, ?)",
                   {sql_.name(grant.role), grant.member.type, sql_.name(grant.member.name),
                    int64_t{grant.admin_option}, grant.grantor.type, grant.grantor.name,
                    or_now(grant.time)});
    });
  }

  void remove_role_grant(const std::string& role, const Principal& member) override {
    atomically([&] {
      sql_.execute(
          "DELETE FROM skep_role_grants WHERE role_name = ? AND member_type = ?"
          " AND member_name = ?",
          {role, member.type, member.name});
    });
  }

  std::vector<Grant> grants_on(const std::string& database, const std::string& table) override {
    return grants("WHERE database_name = ? AND table_name = ?", {database, table});
  }

  std::vector<Grant> grants_to(const Principal& principal) override {
    return grants("WHERE principal_type = ? AND principal_name = ?",
                  {principal.type, principal.name});
  }

  std::vector<Grant> all_grants() override { return grants("", {}); }

  void put_grant(const Grant& grant) override {
    atomically([&] {
      database(grant.database);
      if (!grant.table.empty()) table(grant.database, grant.table);
      remove_grant(grant);
      sql_.execute("INSERT INTO skep_grants VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                   {grant.database, grant.table, grant.principal.type,
                    sql_.name(grant.principal.name), grant.privilege, int64_t{grant.grant_option},
                    grant.grantor.type, grant.grantor.name, or_now(grant.time)});
    });
  }

  void remove_grant(const Grant& grant) override {
    atomically([&] {
      sql_.execute(
          "DELETE FROM skep_grants WHERE database_name = ? AND table_name = ?"
          " AND principal_type = ? AND principal_name = ? AND privilege = ?",
          {grant.database, grant.table, grant.principal.type, grant.principal.name,
           grant.privilege});
    });
  }

  std::vector<LocationUse> location_uses(const std::string& folder, bool below) override {
    std::vector<LocationUse> uses;
    const auto search = [&](const std::string& first, const std::string& end) {
      for (const char* source :
           {"place, name, '', '' FROM skep_databases p WHERE",
            "place, database_name, name, '' FROM skep_tables p WHERE",
            "p.place, database_name, t.name, p.name FROM skep_partitions p, skep_tables t"
            " WHERE t.id = table_id AND"}) {
        sql_.execute(fmt::format("SELECT {} p.place >= ? AND p.place < ?", source), {first, end},
                     [&](const Row& row) {
                       uses.push_back({std::string(row.bytes(0)), std::string(row.bytes(1)),
                                       std::string(row.bytes(2)), std::string(row.bytes(3))});
                     });
      }
    };
    search(folder, folder + '\0');
    if (below) {
      const std::string prefix = storage::join(folder, "");
      search(prefix + '\0', prefix_end(prefix));
    }
    return uses;
  }

  void atomically(const std::function<void()>& body) override { sql_.write(body); }

  std::vector<std::string> commit_marks() override {
    return sql_.column("SELECT id FROM skep_commits ORDER BY id", {});
  }

  void add_commit_mark(const std::string& id) override {
    atomically([&] { sql_.execute("INSERT INTO skep_commits VALUES (?)", {id}); });
  }

  void remove_commit_mark(const std::string& id) override {
    atomically([&] { sql_.execute("DELETE FROM skep_commits WHERE id = ?", {id}); });
  }

 private:
  std::vector<Grant> grants(std::string_view condition, SqlArguments arguments) {
    std::vector<Grant> found;
    sql_.execute(fmt::format("SELECT * FROM skep_grants {} ORDER BY 1, 2, 3, 4, 5", condition),
                 arguments, [&](const Row& row) {
                   found.push_back({std::string(row.bytes(0)), std::string(row.bytes(1)),
                                    principal_at(row, 2), std::string(row.bytes(4)),
                                    row.integer(5) != 0, principal_at(row, 6), row.integer(8)});
                 });
    return found;
  }

  bool has_role(const std::string& name) {
    return sql_.has_row("SELECT 1 FROM skep_roles WHERE name = ?", {name});
  }

  /// The database and the name under which it is stored.
  std::pair<std::string, std::string> require(const Table& table) {
    std::optional<std::pair<std::string, std::string>> stored;
    sql_.execute("SELECT database_name, name FROM skep_tables WHERE id = ?", {table.id},
                 [&](const Row& row) { stored.emplace(row.bytes(0), row.bytes(1)); });
    if (!stored) fail("Table not found {}: it was dropped", table.qualified_name());
    return *stored;
  }

  bool has_table(const std::string& database, const std::string& name) {
    return sql_.has_row("SELECT 1 FROM skep_tables WHERE database_name = ? AND name = ?",
                        {database, name});
  }

  void insert_table(const Table& table) {
    database(table.database);
    if (has_table(table.database, table.name)) {
      fail("Table {} already exists", table.qualified_name());
    }
    const std::string encoded = encode(table);
    decode<Table>(encoded);  // A table that cannot be read back could not even be dropped.
    sql_.execute("INSERT INTO skep_tables VALUES (?, ?, ?, ?, ?, ?)",
                 {table.id, table.database, sql_.name(table.name), static_cast<int64_t>(table.type),
                  sql_.place(table.storage.location), encoded});
  }

  SqlSession sql_;
  PartitionStore partitions_;
};

}  // namespace

std::unique_ptr<Catalog> open_sql_catalog(std::shared_ptr<SqlPool> pool,
                                          const Database& default_database) {
  return std::make_unique<SqlCatalog>(std::move(pool), default_database);
}

std::unique_ptr<Catalog> open_sqlite_catalog(const std::string& path,
                                             const Database& default_database) {
  return open_sql_catalog(std::make_shared<SqlPool>([path] { return open_sqlite(path); }, 1),
                          default_database);
}

std::unique_ptr<Catalog> open_memory_catalog() {
  return open_sqlite_catalog(":memory:", {.name = std::string(kDefaultDatabase)});
}

}  // namespace skep::catalog
