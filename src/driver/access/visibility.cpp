#include "driver/access/visibility.h"

namespace skep::driver::access {

bool is_admin(Session& session) {
  return session.access() != Access::Checked || session.user() == kAdminUser;
}

std::vector<std::string> visible_databases(Session& session) {
  return session.catalog().database_names();
}

std::vector<catalog::TableSummary> visible_tables(Session& session, const std::string& database) {
  return session.catalog().tables(database);
}

bool can_see(Session&, const catalog::Table&) { return true; }

}  // namespace skep::driver::access
