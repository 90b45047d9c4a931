#include <algorithm>
#include <ranges>

#include "catalog/partition_names.h"
#include "catalog/remote/module/changes.h"
#include "catalog/remote/module/commit_log.h"
#include "catalog/remote/module/fetch.h"
#include "catalog/remote/module/home_grants.h"
#include "catalog/remote/module/transactions.h"
#include "catalog/remote/module/view.h"
#include "catalog/shared_instance.h"
#include "common/identity.h"

namespace skep::catalog::remote {
namespace {

std::shared_ptr<Transactions> transactions_for(const HiveService& service) {
  std::string key = fmt::format("{:?} {} {} {:?}", service.user, service.framed, service.tls,
                                service.trusted_certificates);
  for (const Host& host : service.hosts) key += fmt::format(" {}:{}", host.name, host.port);
  return shared_instance<Transactions>(key, service);
}

/// Hive keeps a record of what a materialized view was built from, which Skep cannot.
void require_changeable(const Table& table) {
  require_no_hive_transactions(table);
  if (table.type != TableType::MaterializedView) return;
  unsupported(
      "{} is a materialized view in a Hive metastore ({}); only Hive can create or change it",
      table.qualified_name(), kMetastoreUris.name);
}

/// Reads see the service under the changes that the open transaction has gathered.
class RemoteCatalog final : public HiveMetastore {
 public:
  RemoteCatalog(const HiveService& service, const std::string& folder)
      : transactions_(transactions_for(service)),
        client_(transactions_->client()),
        log_(client_, folder + "/commits"),
        grants_(*this, folder + "/grants.db") {}

  std::vector<std::string> database_names() override {
    std::set<std::string> names;
    for (const std::string& name : client_.ask(calls::get_all_databases)) {
      names.insert(to_lower(name));
    }
    for (const auto& [name, change] : changes_.databases) {
      names.erase(name);
      if (change.after) names.insert(name);
    }
    return {names.begin(), names.end()};
  }

  std::optional<Database> find_database(const std::string& name) override {
    const auto changed = changes_.databases.find(name);
    return changed != changes_.databases.end() ? changed->second.after : view()->database(name);
  }

  void create_database(const Database& database) override {
    atomically([&] {
      if (find_database(database.name)) fail("Database {} already exists", database.name);
      changes_.databases[database.name].after = database;
    });
  }

  void alter_database(const Database& changed) override {
    atomically([&] { change_of_database(changed.name).after = changed; });
  }

  void drop_database(const std::string& name) override {
    atomically([&] {
      if (const auto held = tables(name); !held.empty()) {
        fail("Database {} is not empty: it holds {}", name, held.front().name);
      }
      for (const Function& function : functions(name)) drop_function(name, function.name);
      change_of_database(name).after.reset();
    });
  }

  std::vector<TableSummary> tables(const std::string& database) override {
    std::vector<TableSummary> found = fetch_table_summaries(client_, database);
    for (const auto& [id, change] : changes_.tables) {
      if (!change.before || change.before->database != database) continue;
      std::erase_if(found, [&](const auto& table) { return table.name == change.before->name; });
    }
    for (const auto& [id, change] : changes_.tables) {
      if (!change.after || change.after->database != database) continue;
      found.push_back({change.after->name, change.after->type});
    }
    std::ranges::sort(found, {}, &TableSummary::name);
    return found;
  }

  TablePtr find_table(const std::string& database, const std::string& name) override {
    const auto is_it = [&](const TablePtr& table) {
      return table && table->database == database && table->name == name;
    };
    bool is_gone = false;
    for (const auto& [id, change] : changes_.tables) {
      if (is_it(change.after)) return change.after;
      is_gone |= is_it(change.before);
    }
    return is_gone ? nullptr : view()->table(database, name);
  }

  TablePtr create_table(const Table& table) override {
    require_changeable(table);
    const auto stored = std::make_shared<Table>(table);
    stored->create_time = or_now(table.create_time);
    atomically([&] {
      require_free_name(table);
      stored->id = --last_new_id_;  // The service gives the real one.
      changes_.tables[stored->id].after = stored;
    });
    return stored;
  }

  void alter_table(const Table& table) override {
    require_changeable(table);
    atomically([&] {
      TableChange& change = changeable(table);
      if (change.after->qualified_name() != table.qualified_name()) {
        require_free_name(table);
        carry_statistics(change);
      }
      change.after = std::make_shared<Table>(table);
    });
  }

  void drop_table(const Table& table) override {
    atomically([&] {
      TableChange& change = change_of(table);
      for (const PartitionPtr& partition : view()->known_partitions(table)) {
        change.partitions.try_emplace(partition->values, partition);
      }
      change.after = nullptr;
    });
  }

  std::vector<PartitionValues> partition_values(const Table& table,
                                                const PartitionFilter& filter) override {
    if (!table.is_partitioned()) return {};
    const auto& changed = changed_partitions(table);
    std::vector<PartitionValues> all;
    if (const Table* stored = stored_as(table))
      all = fetch_partition_values(client_, *stored, filter);
    std::erase_if(all, [&](const PartitionValues& values) { return changed.contains(values); });
    for (const auto& [values, change] : changed) {
      if (change.after) all.push_back(values);
    }
    std::map<std::string, PartitionValues> by_name;
    for (PartitionValues& values : all) {
      if (!passes(filter, values)) continue;
      std::string name = partition_name(table, values);
      by_name.emplace(std::move(name), std::move(values));
    }
    const auto sorted = by_name | std::views::values;
    return {sorted.begin(), sorted.end()};
  }

  std::vector<PartitionPtr> find_partitions(const Table& table,
                                            std::span<const PartitionValues> wanted) override {
    const Table* stored = stored_as(table);
    std::vector<PartitionPtr> found =
        stored ? view()->partitions(*stored, wanted) : std::vector<PartitionPtr>(wanted.size());
    const auto& changed = changed_partitions(table);
    for (size_t i = 0; i < wanted.size(); ++i) {
      const auto change = changed.find(wanted[i]);
      if (change != changed.end()) found[i] = change->second.after;
    }
    return found;
  }

  void add_partitions(const Table& table, std::span<const Partition> partitions) override {
    // The service refuses one that exists.
    atomically([&] {
      TableChange& change = changeable(table);
      for (const Partition& partition : partitions) {
        PartitionPtr& after = change.partitions[partition.values].after;
        if (after) {
          fail("Partition {} of {} already exists", partition_name(table, partition.values),
               table.qualified_name());
        }
        after = std::make_shared<Partition>(partition);
      }
    });
  }

  void alter_partition(const Table& table, const PartitionValues& values,
                       const Partition& partition) override {
    atomically([&] {
      // The service's own rename would move the folder.
      if (values != partition.values) {
        set_column_statistics(table, partition.values, column_statistics(table, values));
      }
      drop_partitions(table, {&values, 1});
      add_partitions(table, {&partition, 1});
    });
  }

  void drop_partitions(const Table& table, std::span<const PartitionValues> dropped) override {
    atomically([&] {
      TableChange& change = changeable(table);
      const std::vector<PartitionPtr> found = find_partitions(table, dropped);
      for (size_t i = 0; i < dropped.size(); ++i) {
        if (!found[i]) {
          fail("Partition not found: {} of {}", partition_name(table, dropped[i]),
               table.qualified_name());
        }
        change.partitions.try_emplace(dropped[i], found[i]).first->second.after = nullptr;
      }
    });
  }

  std::vector<ColumnStatistics> column_statistics(const Table& table,
                                                  const PartitionValues& values) override {
    if (const auto change = changes_.tables.find(table.id);
        change != changes_.tables.end() && change->second.statistics.contains(values)) {
      return change->second.statistics.at(values);
    }
    const Table* stored = stored_as(table);
    if (!stored) return {};
    const std::string name = partition_name(table, values);
    return fetch_statistics(client_, *stored, {name})[name];
  }

  void set_column_statistics(const Table& table, const PartitionValues& values,
                             std::span<const ColumnStatistics> statistics) override {
    atomically(
        [&] { changeable(table).statistics[values].assign(statistics.begin(), statistics.end()); });
  }

  std::vector<Function> functions(const std::string& database) override {
    std::set<std::string> names;
    for (const std::string& name :
         client_.find(calls::get_functions, database, "*").value_or(idl::Names())) {
      names.insert(to_lower(name));
    }
    for (const auto& [name, change] : changes_.functions) names.insert(name.second);
    std::vector<Function> found;
    for (const std::string& name : names) {
      if (auto function = find_function(database, name)) found.push_back(std::move(*function));
    }
    return found;
  }

  std::optional<Function> find_function(const std::string& database,
                                        const std::string& name) override {
    const auto changed = changes_.functions.find({database, name});
    if (changed != changes_.functions.end()) return changed->second.after;
    return fetch_function(client_, database, name);
  }

  void create_function(const Function& function) override {
    atomically([&] {
      database(function.database);
      if (find_function(function.database, function.name)) {
        fail("Function {}.{} already exists", function.database, function.name);
      }
      auto& stored = changes_.functions[{function.database, function.name}].after;
      stored.emplace(function).create_time = or_now(function.create_time);
    });
  }

  void drop_function(const std::string& database, const std::string& name) override {
    atomically([&] {
      const auto function = find_function(database, name);
      if (!function) fail("Function {}.{} does not exist", database, name);
      changes_.functions.try_emplace({database, name}, function).first->second.after.reset();
    });
  }

  std::vector<Role> roles() override { return grants_.store().roles(); }
  void create_role(const Role& role) override { grants_.store().create_role(role); }
  void drop_role(const std::string& name) override { grants_.store().drop_role(name); }
  std::vector<RoleGrant> role_grants() override { return grants_.store().role_grants(); }
  void put_role_grant(const RoleGrant& grant) override { grants_.store().put_role_grant(grant); }
  void remove_role_grant(const std::string& role, const Principal& member) override {
    grants_.store().remove_role_grant(role, member);
  }

  std::vector<Grant> grants_on(const std::string& database, const std::string& table) override {
    return grants_.current(grants_.store().grants_on(database, table));
  }
  std::vector<Grant> grants_to(const Principal& principal) override {
    return grants_.current(grants_.store().grants_to(principal));
  }
  std::vector<Grant> all_grants() override { return grants_.current(grants_.store().all_grants()); }
  void put_grant(const Grant& grant) override { grants_.put(grant); }
  void remove_grant(const Grant& grant) override { grants_.store().remove_grant(grant); }

  std::vector<LocationUse> location_uses(const std::string& folder, bool below) override {
    return view()->location_uses(folder, below);
  }

  void atomically(const std::function<void()>& body) override {
    if (is_gathering_) return body();
    const std::shared_ptr<View> seen = view();
    Changes changes;
    {
      const std::shared_ptr<void> stop_gathering(nullptr, [&](void*) {
        is_gathering_ = false;
        changes = std::exchange(changes_, {});
      });
      is_gathering_ = true;
      body();
    }
    const std::vector<Step> steps = plan_steps(changes);
    if (steps.empty() && changes.mark.empty()) return;
    seen->forget_all();
    const std::string mark = changes.mark.empty() ? unique_id() : changes.mark;
    log_.commit(mark, steps);
    if (changes.mark.empty()) log_.remove_mark(mark);
    grants_.follow(changes);
  }

  std::vector<std::string> commit_marks() override { return log_.marks(); }
  void add_commit_mark(const std::string& id) override {
    atomically([&] { changes_.mark = id; });
  }
  void remove_commit_mark(const std::string& id) override { log_.remove_mark(id); }

  void finish_commit(const std::string& mark) override {
    view()->forget_all();
    log_.finish(mark);
  }

  std::shared_ptr<void> remember() override { return view(); }
  void forget(const std::string& database, const std::string& table) override {
    view()->forget(database, table);
  }

  LockState lock(std::span<const HiveLock> locks, const std::string& agent) override {
    return transactions_->lock(locks, agent);
  }
  bool is_granted(int64_t id) override { return transactions_->is_granted(id); }
  void confirm_lock(int64_t id) override { transactions_->confirm_lock(id); }
  void unlock(int64_t id) override { transactions_->unlock(id); }
  std::vector<HiveLockOwner> lock_owners(const std::string& database) override {
    return transactions_->lock_owners(database);
  }
  std::unique_ptr<HiveReadTransaction> begin_read() override { return transactions_->begin_read(); }

 private:
  std::shared_ptr<View> view() {
    std::shared_ptr<View> current = view_.lock();
    if (!current) view_ = current = std::make_shared<View>(client_);
    return current;
  }

  /// What the service calls the table; null if it is yet to be created.
  const Table* stored_as(const Table& table) const {
    const auto change = changes_.tables.find(table.id);
    if (change != changes_.tables.end()) return change->second.before.get();
    return table.id > 0 ? &table : nullptr;
  }

  const std::map<PartitionValues, Change<PartitionPtr>>& changed_partitions(const Table& table) {
    static const TableChange kUnchanged;
    const auto change = changes_.tables.find(table.id);
    return (change != changes_.tables.end() ? change->second : kUnchanged).partitions;
  }

  Change<std::optional<Database>>& change_of_database(const std::string& name) {
    return changes_.databases.try_emplace(name, database(name)).first->second;
  }

  TableChange& change_of(const Table& table) {
    if (!changes_.tables.contains(table.id)) {
      if (!view()->first_seen(table.id)) view()->table(table.database, table.name);
      if (const TablePtr before = view()->first_seen(table.id)) {
        changes_.tables[table.id] = {{before, before}};
      }
    }
    const auto change = changes_.tables.find(table.id);
    if (change == changes_.tables.end() || !change->second.after) {
      fail("Table not found {}: it was dropped", table.qualified_name());
    }
    return change->second;
  }

  TableChange& changeable(const Table& table) {
    TableChange& change = change_of(table);
    require_changeable(*change.after);
    return change;
  }

  /// The service files a partition's statistics under its table's name, and does not always follow
  /// a rename. So they are taken out before it, and put back afterwards.
  void carry_statistics(TableChange& change) {
    if (!change.before || !change.before->is_partitioned()) return;
    const Table& table = *change.before;
    const std::vector<PartitionValues> all = fetch_partition_values(client_, table, {});
    in_batches(std::span(all), [&](std::span<const PartitionValues> batch) {
      std::vector<std::string> names;
      for (const PartitionValues& values : batch) names.push_back(partition_name(table, values));
      for (auto& [name, columns] : fetch_statistics(client_, table, names)) {
        change.statistics.try_emplace(partition_values_of(name), std::move(columns));
      }
    });
  }

  void require_free_name(const Table& table) {
    database(table.database);
    if (find_table(table.database, table.name)) {
      fail("Table {} already exists", table.qualified_name());
    }
  }

  std::shared_ptr<Transactions> transactions_;
  Client& client_;
  CommitLog log_;
  HomeGrants grants_;
  std::weak_ptr<View> view_;
  Changes changes_;
  bool is_gathering_ = false;
  int64_t last_new_id_ = 0;
};

}  // namespace

extern "C" const HiveMetastoreOpener skep_open =
    [](const HiveService& service, const std::string& folder) -> std::unique_ptr<HiveMetastore> {
  return std::make_unique<RemoteCatalog>(service, folder);
};

}  // namespace skep::catalog::remote
