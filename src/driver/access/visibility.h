#pragma once

// What a session may know of. Whatever lists the catalog for a user goes through these.

#include <string>
#include <vector>

#include "driver/session.h"

namespace skep::driver::access {

/// Whether nothing is barred to the session now: it is not checked, or its admin role is on.
bool is_admin(Session& session);

/// A user sees a table that it owns or has any privilege on, and a database that it owns, has any
/// privilege on, or sees a table of.
std::vector<std::string> visible_databases(Session& session);
/// Empty for a database that is hidden.
std::vector<catalog::TableSummary> visible_tables(Session& session, const std::string& database);
bool can_see(Session& session, const catalog::Table& table);

}  // namespace skep::driver::access
