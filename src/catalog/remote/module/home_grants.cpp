#include "catalog/remote/module/home_grants.h"

#include <filesystem>

#include "catalog/sql_catalog.h"

namespace skep::catalog::remote {
namespace {

// A stand-in's own creation time cannot be 0, as that of a database is before Hive 4.
constexpr char kCreated[] = "created";

template <class Object>
Properties stamp_of(const Object& object) {
  return {{kCreated, fmt::to_string(object.create_time)}};
}

template <class StandIn, class Object>
bool stands_for(const StandIn& stand_in, const Object& object) {
  return stand_in && object && stand_in->parameters == stamp_of(*object);
}

}  // namespace

Catalog& HomeGrants::store() {
  if (!store_) store_ = open_sqlite_catalog(path_, {.name = std::string(kDefaultDatabase)});
  return *store_;
}

bool HomeGrants::is_current(const std::string& database, const std::string& table) {
  if (table.empty()) {
    return stands_for(store().find_database(database), metastore_.find_database(database));
  }
  return stands_for(store().find_table(database, table), metastore_.find_table(database, table));
}

std::vector<Grant> HomeGrants::current(std::vector<Grant> grants) {
  std::map<std::pair<std::string, std::string>, bool> known;
  std::erase_if(grants, [&](const Grant& grant) {
    const auto [object, added] = known.try_emplace({grant.database, grant.table});
    if (added) object->second = is_current(grant.database, grant.table);
    return !object->second;
  });
  return grants;
}

void HomeGrants::put(const Grant& grant) {
  store().atomically([&] {
    add_database(grant.database);
    if (!grant.table.empty() && !is_current(grant.database, grant.table)) {
      const TablePtr table = metastore_.table(grant.database, grant.table);
      if (const TablePtr old = store().find_table(grant.database, grant.table)) {
        store().drop_table(*old);
      }
      store().create_table(
          {.database = table->database, .name = table->name, .parameters = stamp_of(*table)});
    }
    store().put_grant(grant);
  });
}

void HomeGrants::follow(const Changes& changes) {
  if (!store_ && !std::filesystem::exists(path_)) return;
  for (const auto& [id, change] : changes.tables) {
    const auto& [before, after] = static_cast<const Change<TablePtr>&>(change);
    if (!before || (after && after->qualified_name() == before->qualified_name())) continue;
    store().atomically([&] {
      const TablePtr stand_in = store().find_table(before->database, before->name);
      if (!stand_in) return;
      if (!after) return store().drop_table(*stand_in);
      add_database(after->database);
      if (const TablePtr old = store().find_table(after->database, after->name)) {
        store().drop_table(*old);
      }
      Table renamed = *stand_in;
      renamed.database = after->database;
      renamed.name = after->name;
      store().alter_table(renamed);
    });
  }
  for (const auto& [name, change] : changes.databases) {
    if (!change.after) drop_database(name);
  }
}

void HomeGrants::add_database(const std::string& name) {
  if (is_current(name, "")) return;
  const Database database = metastore_.database(name);
  drop_database(name);
  store().create_database({.name = name, .parameters = stamp_of(database)});
}

void HomeGrants::drop_database(const std::string& name) {
  store().atomically([&] {
    if (!store().find_database(name)) return;
    for (const TableSummary& table : store().tables(name)) {
      store().drop_table(*store().table(name, table.name));
    }
    store().drop_database(name);
  });
}

}  // namespace skep::catalog::remote
