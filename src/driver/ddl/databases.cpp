#include "common/error.h"
#include "driver/ddl/constraints.h"
#include "driver/ddl/objects.h"
#include "driver/ddl/statements.h"
#include "storage/path.h"
#include "warehouse/operations.h"

namespace skep::driver::ddl {
namespace {

/// For CREATE DATABASE and ALTER DATABASE.
template <class Statement>
void apply_clauses(const Settings& settings, const Statement& statement,
                   catalog::Database& database) {
  if (statement.location) database.location = storage::qualify(*statement.location, settings);
  if (statement.managed_location) {
    database.managed_location = storage::qualify(*statement.managed_location, settings);
  }
  if (!database.location.empty() && database.location == database.managed_location) {
    fail("LOCATION and MANAGEDLOCATION must be different folders");
  }
  for (const auto& [key, value] : statement.properties) database.parameters[key] = value;
}

}  // namespace

void run(Session& session, const sql::CreateDatabase& statement) {
  const sql::Name& name = statement.name;
  check_object_name(name.text, name.offset);
  if (name.text.find('.') != std::string::npos) {
    fail_at(name.offset, "A database name cannot hold a dot");
  }
  warehouse::Transaction transaction(session.warehouse(), {warehouse::write_lock(name.text)});
  if (session.catalog().find_database(name.text)) {
    if (statement.if_not_exists) return;
    fail_at(name.offset, "Database {} already exists", name.text);
  }
  catalog::Database database{
      .name = name.text, .comment = statement.comment, .owner = session.user()};
  apply_clauses(session.settings(), statement, database);
  warehouse::create_database(transaction, std::move(database));
  transaction.commit();
}

void run(Session& session, const sql::AlterDatabase& statement) {
  warehouse::Transaction transaction(session.warehouse(),
                                     {warehouse::write_lock(statement.name.text)});
  catalog::Database database = database_named(session, statement.name);
  apply_clauses(session.settings(), statement, database);
  if (statement.owner) {
    database.owner = statement.owner->name;
    database.owner_type = statement.owner->type;
  }
  transaction.update([database](catalog::Catalog& catalog) { catalog.alter_database(database); });
  transaction.commit();
}

void run(Session& session, const sql::DropDatabase& statement) {
  const sql::Name& name = statement.name;
  if (name.text == catalog::kDefaultDatabase) {
    fail_at(name.offset, "The default database cannot be dropped");
  }
  warehouse::Transaction transaction(session.warehouse(), {warehouse::write_lock(name.text)});
  if (statement.if_exists && !session.catalog().find_database(name.text)) return;
  const catalog::Database database = database_named(session, name);
  std::vector<catalog::TablePtr> tables;
  for (const catalog::TableSummary& table : session.catalog().tables(name.text)) {
    if (!statement.cascade) {
      fail_at(name.offset,
              "Database {} is not empty: it holds {}. Add CASCADE to drop its tables too",
              name.text, table.name);
    }
    tables.push_back(session.catalog().table(name.text, table.name));
  }
  if (const auto own = session.catalog().functions(name.text); !own.empty() && !statement.cascade) {
    fail_at(name.offset,
            "Database {} is not empty: it holds the function {}. Add CASCADE to drop it too",
            name.text, own[0].name);
  }
  check_no_view_materializes(session, tables, name.text);
  warehouse::drop_database(transaction, database);
  for (const catalog::TablePtr& table : tables) update_foreign_keys(transaction, table, nullptr);
  transaction.commit();
}

void run(Session& session, const sql::UseDatabase& statement) {
  session.set_database(database_named(session, statement.name).name);
}

}  // namespace skep::driver::ddl
