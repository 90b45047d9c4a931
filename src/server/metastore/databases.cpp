#include "driver/ddl/constraints.h"
#include "driver/ddl/objects.h"
#include "server/metastore/objects.h"
#include "warehouse/operations.h"

namespace skep::server::metastore {
namespace {

Names get_databases(Connection& connection, const std::string& pattern) {
  return names_like(connection.catalog().database_names(), without_catalog(pattern));
}

idl::Database get_database(Connection& connection, const std::string& name) {
  return hive::to_wire(database_named(connection, name));
}

catalog::Database accepted(Connection& connection, const idl::Database& sent) {
  check_catalog(sent.catalog);
  if (!sent.connector.empty()) unsupported("Databases behind a data connector are not supported");
  catalog::Database database = hive::from_wire(sent);
  qualify(connection, database.location);
  qualify(connection, database.managed_location);
  return database;
}

void create_database(Connection& connection, const idl::Database& sent) {
  catalog::Database database = accepted(connection, sent);
  check_new_name(database.name);
  if (database.owner.empty()) database.owner = connection.user;
  database.create_time = catalog::current_time();
  warehouse::Transaction transaction(connection.warehouse(),
                                     {warehouse::write_lock(database.name)});
  if (connection.catalog().find_database(database.name)) {
    fail_with(Fault::AlreadyExists, "Database {} already exists", database.name);
  }
  warehouse::create_database(transaction, std::move(database));
  transaction.commit();
}

void alter_database(Connection& connection, const std::string& name, const idl::Database& sent) {
  catalog::Database changed = accepted(connection, sent);
  warehouse::Transaction transaction(connection.warehouse(),
                                     {warehouse::write_lock(database_name(name))});
  const catalog::Database old = database_named(connection, name);
  changed.name = old.name;  // Hive renames no database.
  changed.create_time = old.create_time;
  if (changed.location.empty()) changed.location = old.location;
  if (!sent.__isset.managed_location) changed.managed_location = old.managed_location;
  if (!sent.__isset.owner) changed.owner = old.owner;
  if (!sent.__isset.owner_type) changed.owner_type = old.owner_type;
  transaction.update([changed](catalog::Catalog& catalog) { catalog.alter_database(changed); });
  transaction.commit();
}

void drop_database(Connection& connection, const std::string& name, bool delete_data,
                   bool cascade) {
  warehouse::Transaction transaction(connection.warehouse(),
                                     {warehouse::write_lock(database_name(name))});
  const catalog::Database database = database_named(connection, name);
  if (database.name == catalog::kDefaultDatabase) fail("The default database cannot be dropped");
  std::vector<catalog::TablePtr> tables;
  for (const catalog::TableSummary& summary : connection.catalog().tables(database.name)) {
    tables.push_back(table_named(connection, {database.name, summary.name}));
  }
  if (!cascade && (!tables.empty() || !connection.catalog().functions(database.name).empty())) {
    // Spark recognises these words.
    fail_with(Fault::InvalidOperation, "Database {} is not empty. One or more {} exist.",
              database.name, tables.empty() ? "functions" : "tables");
  }
  driver::check_no_view_materializes(connection.session, tables, database.name);
  if (delete_data) {
    warehouse::drop_database(transaction, database);
  } else {
    transaction.update([tables, database](catalog::Catalog& catalog) {
      for (const catalog::TablePtr& table : tables) catalog.drop_table(*table);
      catalog.drop_database(database.name);
    });
  }
  for (const catalog::TablePtr& table : tables) {
    driver::ddl::update_foreign_keys(transaction, table, nullptr);
  }
  transaction.commit();
}

}  // namespace

void add_database_calls(Routes& routes) {
  routes.add(calls::get_catalogs,
             [](Connection&) { return reply_of(&idl::NameList::names, Names{hive::kCatalog}); });
  routes.add(calls::get_catalog, [](Connection& connection, const auto& request) {
    check_catalog(request.name);
    idl::GetCatalogResponse response;
    response.catalog.name = hive::kCatalog;
    response.catalog.location = connection.warehouse().root();
    return response;
  });

  routes.add(calls::get_all_databases,
             [](Connection& connection) { return get_databases(connection, ""); });
  routes.add(calls::get_databases, get_databases);
  routes.add(calls::get_databases_req, [](Connection& connection, const auto& request) {
    check_catalog(request.catalog);
    idl::DatabaseList list;
    for (const std::string& name : get_databases(connection, request.pattern)) {
      const auto found = connection.catalog().find_database(name);
      if (found) list.databases.push_back(hive::to_wire(*found));
    }
    return list;
  });
  routes.add(calls::get_database, get_database);
  routes.add(calls::get_database_req, [](Connection& connection, const auto& request) {
    check_catalog(request.catalog);
    return get_database(connection, request.name);
  });

  routes.add(calls::create_database, create_database);
  routes.add(calls::create_database_req, create_database);
  routes.add(calls::alter_database, alter_database);
  routes.add(calls::alter_database_req, [](Connection& connection, const auto& request) {
    alter_database(connection, request.name, request.database);
  });
  routes.add(calls::drop_database, drop_database);
  routes.add(calls::drop_database_req, [](Connection& connection, const auto& request) {
    check_catalog(request.catalog);
    if (request.if_exists && !connection.catalog().find_database(database_name(request.name))) {
      return;
    }
    drop_database(connection, request.name, request.delete_data, request.cascade);
  });
}

}  // namespace skep::server::metastore
