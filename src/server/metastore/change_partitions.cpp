#include <algorithm>
#include <set>

#include "driver/ddl/objects.h"
#include "server/metastore/changes.h"
#include "warehouse/operations.h"

namespace skep::server::metastore {
namespace {

using catalog::Partition;
using catalog::PartitionPtr;
using catalog::PartitionValues;
using catalog::TablePtr;
using Context = idl::EnvironmentContext;
using Partitions = std::vector<idl::Partition>;

void check_values(const catalog::Table& table, const PartitionValues& values) {
  if (values.empty() || values.size() != table.partition_keys.size() ||
      std::ranges::any_of(values, &std::string::empty)) {
    fail("A partition of {} needs a value for each of its {} keys", table.qualified_name(),
         table.partition_keys.size());
  }
}

/// What the client leaves out is the table's.
Partition accepted(Connection& connection, const catalog::Table& table,
                   const idl::Partition& sent) {
  const TableName owner = name_in(sent);
  if (owner.database != table.database || owner.table != table.name) {
    fail("A partition of {}.{} was given for {}", owner.database, owner.table,
         table.qualified_name());
  }
  check_values(table, sent.values);
  Partition partition = hive::from_wire(sent);
  catalog::StorageDescriptor& storage = partition.storage;
  qualify(connection, storage.location);
  if (storage.input_format.empty() && storage.serde.empty()) {
    std::string location = std::move(storage.location);
    storage = table.storage;
    storage.location = std::move(location);
  } else if (storage.columns.empty()) {
    storage.columns = table.storage.columns;
    storage.foreign_types = table.storage.foreign_types;
  }
  return partition;
}

/// Returns those that were added, if `need_result`.
Partitions add_partitions(Connection& connection, const TableName& name, const Partitions& sent,
                          bool if_not_exists, bool need_result) {
  warehouse::Transaction transaction(connection.warehouse(),
                                     {{warehouse::LockMode::Append, name.database, name.table}});
  const TablePtr table = table_named(connection, name);
  std::vector<PartitionValues> values;
  values.reserve(sent.size());
  for (const idl::Partition& partition : sent) {
    check_values(*table, partition.values);
    values.push_back(partition.values);
  }
  transaction.begin_commit();  // So that no other append adds one of them meanwhile.
  const std::vector<PartitionPtr> present = connection.catalog().find_partitions(*table, values);

  std::vector<Partition> added;
  Partitions result;
  std::set<PartitionValues> seen;
  for (size_t i = 0; i < sent.size(); ++i) {
    if (present[i] && if_not_exists) continue;
    if (present[i] || !seen.insert(values[i]).second) {
      fail_with(present[i] ? Fault::AlreadyExists : Fault::Meta, "Partition {} of {} {}",
                catalog::partition_name(*table, values[i]), table->qualified_name(),
                present[i] ? "already exists" : "is given twice");
    }
    Partition& partition = added.emplace_back(accepted(connection, *table, sent[i]));
    if (partition.storage.location.empty()) {
      partition.storage.location = warehouse::new_partition(*table, values[i]).storage.location;
    }
    partition.create_time = catalog::current_time();
    driver::mark_defined(partition.parameters);
    if (need_result) result.push_back(hive::to_wire(*table, partition));
  }
  warehouse::add_partitions(transaction, table, std::move(added));
  transaction.commit();
  return result;
}

idl::Partition add_partition(Connection& connection, const idl::Partition& sent) {
  return add_partitions(connection, name_in(sent), {sent}, false, true).at(0);
}

int32_t add_all(Connection& connection, const Partitions& sent) {
  if (!sent.empty()) add_partitions(connection, name_in(sent[0]), sent, false, false);
  return static_cast<int32_t>(sent.size());
}

Partitions partitions_in(const std::vector<idl::PartitionSpec>& specs) {
  Partitions all;
  for (const idl::PartitionSpec& spec : specs) {
    all.insert(all.end(), spec.whole.partitions.begin(), spec.whole.partitions.end());
    for (const idl::BarePartition& bare : spec.shared.partitions) {
      idl::Partition& partition = all.emplace_back();
      partition.catalog = spec.catalog;
      partition.database = spec.database;
      partition.table = spec.table;
      partition.values = bare.values;
      partition.last_access_time = bare.last_access_time;
      partition.parameters = bare.parameters;
      partition.storage = spec.shared.storage;
      partition.storage.location =
          bare.__isset.relative_path ? spec.shared.storage.location + bare.relative_path : "";
    }
  }
  return all;
}

idl::Partition append_partition(Connection& connection, const TableName& name, Names values) {
  idl::Partition partition;
  partition.database = name.database;
  partition.table = name.table;
  partition.values = std::move(values);
  return add_partition(connection, partition);
}

Names values_named(Connection& connection, const TableName& table, const std::string& name) {
  return required_values_in(*table_named(connection, table), name);
}

/// A request's partitions may leave their columns to it.
template <class Request>
void share_columns(Request& request) {
  if (!request.__isset.columns) return;
  for (idl::Partition& partition : request.partitions) partition.storage.columns = request.columns;
}

void alter_partitions(Connection& connection, const TableName& name, const Partitions& sent,
                      const Context& context) {
  warehouse::Transaction transaction(connection.warehouse(), {write_lock(name)});
  const TablePtr table = table_named(connection, name);
  for (const idl::Partition& one : sent) {
    Partition changed = accepted(connection, *table, one);
    const PartitionPtr old = partition_of(connection, *table, changed.values);
    changed.create_time = old->create_time;
    if (changed.storage.location.empty()) changed.storage.location = old->storage.location;
    if (property_or(changed.parameters, "transient_lastDdlTime", "0") == "0") {
      driver::mark_defined(changed.parameters);
    }
    count_files(connection, context, changed.storage.location, changed.parameters);
    transaction.update([table, changed = std::move(changed)](catalog::Catalog& catalog) {
      catalog.alter_partition(*table, changed.values, changed);
    });
  }
  transaction.commit();
}

void rename_partition(Connection& connection, const TableName& name, const Names& values,
                      const idl::Partition& sent) {
  warehouse::Transaction transaction(connection.warehouse(), {write_lock(name)});
  const TablePtr table = table_named(connection, name);
  const PartitionPtr old = partition_of(connection, *table, values);
  Partition changed = accepted(connection, *table, sent);
  if (connection.catalog().find_partition(*table, changed.values)) {
    fail_with(Fault::InvalidOperation, "Partition {} of {} already exists",
              catalog::partition_name(*table, changed.values), table->qualified_name());
  }
  changed.values = old->values;
  changed.create_time = old->create_time;
  changed.storage.location = old->storage.location;
  warehouse::rename_partition(transaction, table, changed, sent.values);
  transaction.commit();
}

Partitions exchange_partitions(Connection& connection, const idl::Parameters& spec,
                               const std::string& from_database, const std::string& from_table,
                               const std::string& to_database, const std::string& to_table) {
  const TableName source_name(from_database, from_table);
  const TableName target_name(to_database, to_table);
  warehouse::Transaction transaction(connection.warehouse(),
                                     {write_lock(source_name), write_lock(target_name)});
  const TablePtr source = table_named(connection, source_name);
  const TablePtr target = table_named(connection, target_name);
  if (catalog::is_transactional(*source) || catalog::is_transactional(*target)) {
    fail("Transactional tables cannot exchange partitions");
  }
  if (source->partition_keys.size() != target->partition_keys.size() ||
      !std::ranges::equal(
          driver::all_columns(*source), driver::all_columns(*target),
          [](const Field& a, const Field& b) { return a.name == b.name && a.type == b.type; })) {
    fail("{} and {} have different columns", source->qualified_name(), target->qualified_name());
  }
  Names leading;
  for (const Field& key : source->partition_keys) {
    const auto value = spec.find(key.name);
    if (value == spec.end()) break;
    leading.push_back(value->second);
  }
  if (leading.empty() || leading.size() != spec.size()) {
    fail("Name the leading partition keys of {}", source->qualified_name());
  }
  const catalog::PartitionFilter filter = leading_filter(*source, leading);
  const std::vector<PartitionPtr> moved = connection.catalog().partitions(*source, filter);
  if (moved.empty()) fail("{} has no such partition", source->qualified_name());
  warehouse::exchange_partitions(transaction, source, target, moved);
  transaction.commit();
  return partitions_to_wire(*target, connection.catalog().partitions(*target, filter));
}

using Chooser = std::function<std::vector<PartitionPtr>(const catalog::Table&)>;

Partitions drop_partitions(Connection& connection, const TableName& name, bool delete_data,
                           const Context& context, const Chooser& choose) {
  warehouse::Transaction transaction(connection.warehouse(), {write_lock(name)});
  const TablePtr table = table_named(connection, name);
  const std::vector<PartitionPtr> dropped = choose(*table);
  if (delete_data) {
    warehouse::drop_partitions(transaction, table, dropped, is_set_in(context, "ifPurge"));
  } else {
    std::vector<PartitionValues> values;
    values.reserve(dropped.size());
    for (const PartitionPtr& partition : dropped) values.push_back(partition->values);
    transaction.update(
        [table, values](catalog::Catalog& catalog) { catalog.drop_partitions(*table, values); });
  }
  transaction.commit();
  return partitions_to_wire(*table, dropped);
}

bool drop_partition(Connection& connection, const TableName& name, const Names& values,
                    bool delete_data, const Context& context) {
  drop_partitions(connection, name, delete_data, context, [&](const catalog::Table& table) {
    return std::vector{partition_of(connection, table, values)};
  });
  return true;
}

idl::PartitionList drop_chosen(Connection& connection, const idl::DropPartitionsRequest& request) {
  if (request.choice.__isset.expressions) {
    unsupported("Partitions cannot be dropped by a serialized Java expression; give their names");
  }
  const Names& names = request.choice.names;
  Partitions dropped = drop_partitions(
      connection, name_in(request), request.delete_data, request.context, [&](const auto& table) {
        std::vector<PartitionPtr> found = partitions_named(connection, table, names);
        if (!request.if_exists && found.size() < std::set(names.begin(), names.end()).size()) {
          fail_with(Fault::NoSuchObject, "Some of the partitions to drop are not in {}",
                    table.qualified_name());
        }
        return found;
      });
  if (!request.need_result) dropped.clear();
  return reply_of(&idl::PartitionList::partitions, std::move(dropped));
}

void add_adding_calls(Routes& routes) {
  routes.add(calls::add_partition, add_partition);
  routes.add(calls::add_partition_with_environment_context, add_partition);
  routes.add(calls::add_partitions, add_all);
  routes.add(calls::add_partitions_pspec, [](Connection& connection, const auto& specs) {
    return add_all(connection, partitions_in(specs));
  });
  routes.add(calls::add_partitions_req, [](Connection& connection, auto& request) {
    share_columns(request);
    return reply_of(&idl::PartitionList::partitions,
                    add_partitions(connection, name_in(request), request.partitions,
                                   request.if_not_exists, request.need_result));
  });
  for (const auto* call :
       {&calls::append_partition, &calls::append_partition_with_environment_context}) {
    routes.add(*call, [](Connection& connection, auto& database, auto& table, auto& values) {
      return append_partition(connection, {database, table}, values);
    });
  }
  for (const auto* call : {&calls::append_partition_by_name,
                           &calls::append_partition_by_name_with_environment_context}) {
    routes.add(*call, [](Connection& connection, auto& database, auto& table, auto& name) {
      const TableName owner(database, table);
      return append_partition(connection, owner, values_named(connection, owner, name));
    });
  }
  routes.add(calls::append_partition_req, [](Connection& connection, const auto& request) {
    const TableName owner = name_in(request);
    return append_partition(
        connection, owner,
        request.name.empty() ? request.values : values_named(connection, owner, request.name));
  });
}

void add_altering_calls(Routes& routes) {
  routes.add(calls::alter_partition,
             [](Connection& connection, auto& database, auto& table, auto& changed) {
               alter_partitions(connection, {database, table}, {changed}, {});
             });
  routes.add(calls::alter_partition_with_environment_context,
             [](Connection& connection, auto& database, auto& table, auto& changed, auto& context) {
               alter_partitions(connection, {database, table}, {changed}, context);
             });
  routes.add(calls::alter_partitions,
             [](Connection& connection, auto& database, auto& table, auto& changed) {
               alter_partitions(connection, {database, table}, changed, {});
             });
  routes.add(calls::alter_partitions_with_environment_context,
             [](Connection& connection, auto& database, auto& table, auto& changed, auto& context) {
               alter_partitions(connection, {database, table}, changed, context);
             });
  routes.add(calls::alter_partitions_req, [](Connection& connection, auto& request) {
    share_columns(request);
    alter_partitions(connection, name_in(request), request.partitions, request.context);
    return idl::Empty();
  });
  routes.add(calls::rename_partition,
             [](Connection& connection, auto& database, auto& table, auto& values, auto& changed) {
               rename_partition(connection, {database, table}, values, changed);
             });
  routes.add(calls::rename_partition_req, [](Connection& connection, const auto& request) {
    rename_partition(connection, name_in(request), request.values, request.changed);
    return idl::Empty();
  });
  routes.add(calls::exchange_partitions, exchange_partitions);
  routes.add(calls::exchange_partition, [](Connection& connection, const auto&... arguments) {
    return exchange_partitions(connection, arguments...).at(0);
  });
}

void add_dropping_calls(Routes& routes) {
  routes.add(calls::drop_partition, [](Connection& connection, auto& database, auto& table,
                                       auto& values, bool delete_data) {
    return drop_partition(connection, {database, table}, values, delete_data, {});
  });
  routes.add(calls::drop_partition_with_environment_context,
             [](Connection& connection, auto& database, auto& table, const auto&... rest) {
               return drop_partition(connection, {database, table}, rest...);
             });
  routes.add(calls::drop_partition_by_name,
             [](Connection& connection, auto& database, auto& table, auto& name, bool delete_data) {
               const TableName owner(database, table);
               return drop_partition(connection, owner, values_named(connection, owner, name),
                                     delete_data, {});
             });
  routes.add(calls::drop_partition_by_name_with_environment_context,
             [](Connection& connection, auto& database, auto& table, auto& name, auto&... rest) {
               const TableName owner(database, table);
               return drop_partition(connection, owner, values_named(connection, owner, name),
                                     rest...);
             });
  routes.add(calls::drop_partition_req, [](Connection& connection, const auto& request) {
    const TableName owner = name_in(request);
    return drop_partition(
        connection, owner,
        request.name.empty() ? request.values : values_named(connection, owner, request.name),
        request.delete_data, request.context);
  });
  routes.add(calls::drop_partitions_req, drop_chosen);
}

}  // namespace

void add_partition_changing_calls(Routes& routes) {
  add_adding_calls(routes);
  add_altering_calls(routes);
  add_dropping_calls(routes);
}

}  // namespace skep::server::metastore
