#include <algorithm>
#include <set>

#include "catalog/foreign_tables.h"
#include "driver/ddl/alter.h"
#include "driver/ddl/constraints.h"
#include "driver/ddl/objects.h"
#include "driver/ddl/table_definition.h"
#include "server/metastore/changes.h"
#include "warehouse/operations.h"

namespace skep::server::metastore {
namespace {

using catalog::Table;
using catalog::TablePtr;
using catalog::TableType;

/// Runs one of the checks that statements use.
void check(Fault fault, const std::function<void()>& body) {
  try {
    body();
  } catch (const Error& error) {
    throw idl::Failure(fault, error.what());
  }
}

void check_columns(const Table& table) {
  std::set<std::string> names;
  for (const Field& column : driver::all_columns(table)) {
    if (column.name.empty()) fail_with(Fault::InvalidObject, "A column needs a name");
    if (names.insert(column.name).second) continue;
    fail_with(Fault::InvalidObject, "Duplicate column name {}", column.name);
  }
}

Table accepted(Connection& connection, const idl::Table& sent) {
  check_catalog(sent.catalog);
  if (sent.temporary) fail_with(Fault::InvalidObject, "A metastore keeps no temporary tables");
  Table table = hive::from_wire(sent);
  check_new_name(table.name);
  check_columns(table);
  qualify(connection, table.storage.location);
  // Hive lets the property decide. Here either mark is enough, so that no files go by mistake.
  if (table.type == TableType::Managed && catalog::is_true(table.parameters, "EXTERNAL")) {
    table.type = TableType::External;
  } else if (table.type == TableType::External) {
    const auto [flag, added] = table.parameters.try_emplace("EXTERNAL", "TRUE");
    if (!added && !equals_ignore_case(flag->second, "true")) table.type = TableType::Managed;
  }
  if (catalog::is_transactional(table)) {
    check(Fault::Meta, [&] { driver::settle_transactional(table, connection.session.settings()); });
  }
  return table;
}

bool holds_files(const Table& table) {
  return table.type != TableType::View && !table.is_partitioned() &&
         catalog::foreign_kind(table).empty();
}

void create_table(Connection& connection, const idl::Table& sent,
                  const idl::EnvironmentContext& context, const idl::Constraints& constraints) {
  Table table = accepted(connection, sent);
  table.id = 0;
  table.create_time = 0;
  if (table.owner.empty()) table.owner = connection.user;
  warehouse::Transaction transaction(connection.warehouse(),
                                     {warehouse::write_lock(table.database, table.name)});
  database_named(connection, table.database);
  if (connection.catalog().find_table(table.database, table.name)) {
    fail_with(Fault::AlreadyExists, "Table {} already exists", table.qualified_name());
  }
  add_constraints(connection, table, constraints);
  if (holds_files(table) && !table.storage.location.empty()) {
    count_files(connection, context, table.storage.location, table.parameters);
  }
  warehouse::create_table(transaction, std::move(table));
  transaction.commit();
}

void check_expected_parameter(const Table& table, const idl::EnvironmentContext& context) {
  const auto key = context.properties.find("expected_parameter_key");
  const auto value = context.properties.find("expected_parameter_value");
  if (key == context.properties.end() || value == context.properties.end()) return;
  const auto actual = table.parameters.find(key->second);
  if (actual != table.parameters.end() && actual->second == value->second) return;
  // Iceberg tells a lost race from other failures by the words up to the key's quote.
  fail("The table has been modified. The parameter value for key '{}' is '{}', and not '{}'",
       key->second, property_or(table.parameters, key->second, "null"), value->second);
}

void check_change(Connection& connection, const Table& old, const Table& changed) {
  if (old.type != TableType::View && !std::ranges::equal(old.partition_keys, changed.partition_keys,
                                                         {}, &Field::name, &Field::name)) {
    fail_with(Fault::InvalidOperation, "The partition keys of {} cannot change",
              old.qualified_name());
  }
  if (catalog::is_transactional(old) != catalog::is_transactional(changed) ||
      catalog::is_fully_transactional(old) != catalog::is_fully_transactional(changed)) {
    fail("Only Skep's ALTER TABLE can change whether and how {} is transactional",
         old.qualified_name());
  }
  if (old.type == TableType::View || !catalog::foreign_kind(changed).empty()) return;
  check(Fault::InvalidOperation, [&] {
    driver::ddl::check_column_changes(connection.session.settings(), old.storage, changed.storage);
  });
}

/// The partitions follow the new columns if asked to, and statistics of the old ones go.
void follow_columns(catalog::Catalog& catalog, const Table& old, const Table& changed,
                    bool cascade) {
  const auto is_stale = [&](const std::string& name) {
    const Field* before = driver::find_column(old.storage.columns, name);
    const Field* after = driver::find_column(changed.storage.columns, name);
    return before && (!after || after->type != before->type);
  };
  if (std::ranges::any_of(old.storage.columns, is_stale, &Field::name)) {
    std::vector<catalog::PartitionValues> parts = catalog.partition_values(changed, {});
    parts.emplace_back();
    for (const catalog::PartitionValues& values : parts) {
      auto statistics = catalog.column_statistics(changed, values);
      if (std::erase_if(statistics, [&](const auto& found) { return is_stale(found.column); })) {
        catalog.set_column_statistics(changed, values, statistics);
      }
    }
  }
  if (!cascade) return;
  for (const catalog::PartitionPtr& stored : catalog.partitions(changed)) {
    catalog::Partition partition = *stored;
    partition.storage.columns = changed.storage.columns;
    partition.storage.foreign_types = changed.storage.foreign_types;
    catalog.alter_partition(changed, partition.values, partition);
  }
}

void alter_table(Connection& connection, const TableName& name, const idl::Table& sent,
                 const idl::EnvironmentContext& context) {
  Table changed = accepted(connection, sent);
  warehouse::Transaction transaction(
      connection.warehouse(),
      {write_lock(name), warehouse::write_lock(changed.database, changed.name)});
  const TablePtr old = table_named(connection, name);
  check_expected_parameter(*old, context);
  check_change(connection, *old, changed);
  if (changed.qualified_name() != old->qualified_name()) {
    database_named(connection, changed.database);
    if (connection.catalog().find_table(changed.database, changed.name)) {
      fail_with(Fault::InvalidOperation, "Table {} already exists", changed.qualified_name());
    }
  }
  changed.id = old->id;
  changed.create_time = old->create_time;
  if (changed.owner.empty()) changed.owner = old->owner;
  if (changed.storage.location.empty()) changed.storage.location = old->storage.location;
  changed.constraints = old->constraints;
  driver::ddl::fit_constraints(connection.session, changed);
  if (property_or(changed.parameters, "transient_lastDdlTime", "0") == "0") {
    driver::mark_defined(changed.parameters);
  }
  if (holds_files(changed)) {
    count_files(connection, context, changed.storage.location, changed.parameters);
  }

  // A client takes an external table's location to outlast a rename.
  if (old->type == TableType::External) {
    transaction.update([changed](catalog::Catalog& catalog) { catalog.alter_table(changed); });
  } else {
    warehouse::alter_table(transaction, *old, changed);
  }
  transaction.update([&, cascade = is_set_in(context, "CASCADE")](catalog::Catalog& catalog) {
    follow_columns(catalog, *old, changed, cascade);
  });
  driver::ddl::update_foreign_keys(transaction, old, &changed);
  transaction.commit();
}

void drop_table(Connection& connection, const TableName& name, bool delete_data,
                const idl::EnvironmentContext& context) {
  warehouse::Transaction transaction(connection.warehouse(), {write_lock(name)});
  const TablePtr table = table_named(connection, name);
  driver::check_no_view_materializes(connection.session, {&table, 1});
  if (delete_data) {
    warehouse::drop_table(transaction, table, is_set_in(context, "ifPurge"));
  } else {
    transaction.update([table](catalog::Catalog& catalog) { catalog.drop_table(*table); });
  }
  driver::ddl::update_foreign_keys(transaction, table, nullptr);
  transaction.commit();
}

template <class Object>
Object emptied(Object object) {
  for (const char* key : {"numFiles", "numRows", "rawDataSize", "totalSize"}) {
    object.parameters[key] = "0";
  }
  driver::mark_defined(object.parameters);
  return object;
}

void truncate_table(Connection& connection, const TableName& name,
                    const std::optional<Names>& partition_names) {
  warehouse::Transaction transaction(connection.warehouse(), {write_lock(name)});
  const TablePtr table = table_named(connection, name);
  catalog::require_native(*table);
  if (catalog::is_transactional(*table)) {
    fail("{} is transactional; use Skep's TRUNCATE TABLE", table->qualified_name());
  }
  if (!catalog::owns_files(*table)) {
    fail("{} does not own its files, so it cannot be truncated", table->qualified_name());
  }
  if (!table->is_partitioned()) {
    warehouse::discard_data(transaction, *table, nullptr);
    transaction.update([table](catalog::Catalog& catalog) {
      catalog.alter_table(emptied(*table));
      catalog.set_column_statistics(*table, {}, {});
    });
  }
  for (const catalog::PartitionPtr& partition :
       partition_names ? partitions_named(connection, *table, *partition_names)
                       : connection.catalog().partitions(*table)) {
    catalog::require_unarchived(*table, *partition);
    warehouse::discard_data(transaction, *table, partition.get());
    transaction.update([table, partition](catalog::Catalog& catalog) {
      catalog.alter_partition(*table, partition->values, emptied(*partition));
      catalog.set_column_statistics(*table, partition->values, {});
    });
  }
  transaction.commit();
}

idl::Constraints constraints_of(const auto& primary_keys, const auto& foreign_keys,
                                const auto& uniques, const auto& not_nulls, const auto& defaults,
                                const auto& checks) {
  idl::Constraints all;
  all.primary_keys = primary_keys;
  all.foreign_keys = foreign_keys;
  all.uniques = uniques;
  all.not_nulls = not_nulls;
  all.defaults = defaults;
  all.checks = checks;
  return all;
}

}  // namespace

void add_table_changing_calls(Routes& routes) {
  routes.add(calls::create_table, [](Connection& connection, const auto& table) {
    create_table(connection, table, {}, {});
  });
  routes.add(calls::create_table_with_environment_context,
             [](Connection& connection, const auto& table, const auto& context) {
               create_table(connection, table, context, {});
             });
  routes.add(calls::create_table_with_constraints,
             [](Connection& connection, const auto& table, const auto&... rows) {
               create_table(connection, table, {}, constraints_of(rows...));
             });
  routes.add(calls::create_table_req, [](Connection& connection, const auto& request) {
    create_table(connection, request.table, request.context,
                 constraints_of(request.primary_keys, request.foreign_keys, request.uniques,
                                request.not_nulls, request.defaults, request.checks));
  });

  routes.add(calls::alter_table,
             [](Connection& connection, auto& database, auto& table, const auto& changed) {
               alter_table(connection, {database, table}, changed, {});
             });
  routes.add(calls::alter_table_with_environment_context,
             [](Connection& connection, auto& database, auto& table, auto& changed, auto& context) {
               alter_table(connection, {database, table}, changed, context);
             });
  routes.add(calls::alter_table_with_cascade,
             [](Connection& connection, auto& database, auto& table, auto& changed, bool cascade) {
               idl::EnvironmentContext context;
               if (cascade) context.properties["CASCADE"] = "true";
               alter_table(connection, {database, table}, changed, context);
             });
  routes.add(calls::alter_table_req, [](Connection& connection, auto& request) {
    if (request.__isset.expected_key && request.__isset.expected_value) {
      request.context.properties["expected_parameter_key"] = request.expected_key;
      request.context.properties["expected_parameter_value"] = request.expected_value;
    }
    alter_table(connection, name_in(request), request.changed, request.context);
    return idl::Empty();
  });

  routes.add(calls::drop_table,
             [](Connection& connection, auto& database, auto& table, bool delete_data) {
               drop_table(connection, {database, table}, delete_data, {});
             });
  routes.add(
      calls::drop_table_with_environment_context,
      [](Connection& connection, auto& database, auto& table, bool delete_data, auto& context) {
        drop_table(connection, {database, table}, delete_data, context);
      });
  routes.add(calls::drop_table_req, [](Connection& connection, const auto& request) {
    drop_table(connection, name_in(request), request.delete_data, request.context);
  });

  routes.add(calls::truncate_table,
             [](Connection& connection, auto& database, auto& table, const auto& partitions) {
               truncate_table(connection, {database, table}, partitions);
             });
  routes.add(calls::truncate_table_req, [](Connection& connection, const auto& request) {
    truncate_table(connection, name_in(request),
                   request.__isset.partitions ? std::optional(request.partitions) : std::nullopt);
    return idl::Empty();
  });
}

}  // namespace skep::server::metastore
