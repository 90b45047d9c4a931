#include "driver/access/visibility.h"

#include "driver/access/guard.h"

namespace skep::driver::access {
namespace {

/// A server calls these between statements too, when what the Guard knows may be out of date.
Guard& fresh_guard(Session& session) {
  session.guard().refresh();
  return session.guard();
}

}  // namespace

bool is_admin(Session& session) { return fresh_guard(session).is_admin(); }

std::vector<std::string> visible_databases(Session& session) {
  std::vector<std::string> names = session.catalog().database_names();
  if (is_admin(session)) return names;
  std::erase_if(names, [&](const std::string& name) {
    const std::optional<catalog::Database> database = session.catalog().find_database(name);
    return !database || !session.guard().authority().can_see(*database);
  });
  return names;
}

std::vector<catalog::TableSummary> visible_tables(Session& session, const std::string& database) {
  if (is_admin(session)) return session.catalog().tables(database);
  const std::optional<catalog::Database> found = session.catalog().find_database(database);
  if (!found) return {};
  return session.guard().authority().visible_tables(*found);
}

bool can_see(Session& session, const catalog::Table& table) {
  return is_admin(session) || session.guard().authority().on(table) != 0;
}

}  // namespace skep::driver::access
