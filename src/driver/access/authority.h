#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "catalog/session_catalog.h"
#include "common/settings.h"
#include "driver/access/rights.h"
#include "warehouse/warehouse.h"

namespace skep::driver::access {

// These two exist without being made. Every user has `public`.
inline constexpr std::string_view kAdminRole = "admin";
inline constexpr std::string_view kPublicRole = "public";
/// What SET ROLE NONE chooses.
inline constexpr std::string_view kNoRole = "none";

/// Who has which role.
class Memberships {
 public:
  Memberships(catalog::Catalog& catalog, const Settings& settings);

  /// With the admin role of those whom the settings give it.
  const std::vector<catalog::RoleGrant>& grants() const { return grants_; }
  /// The roles of a user or of a role, at any depth. `admin` passes on only if `through_admin`.
  std::set<std::string> roles_of(const catalog::Principal& member, bool through_admin) const;

 private:
  std::vector<catalog::RoleGrant> grants_;
  std::multimap<catalog::Principal, std::string> roles_;
};

/// What one user may do while certain roles are on, the admin role aside. It remembers what it has
/// read of the catalog, so make one for each statement.
class Authority {
 public:
  /// `role` is that of SET ROLE; if it is empty, all of the user's roles are on, but `admin`.
  Authority(warehouse::Warehouse& warehouse, std::string user, std::string_view role);

  const std::string& user() const { return user_; }
  const Memberships& memberships() const { return memberships_; }
  /// Those that are on. `public` counts even where it is not among them.
  const std::set<std::string>& roles() const { return roles_; }
  /// Whether the principal is the user, or a role that is on.
  bool acts_as(const catalog::Principal& principal) const;

  /// Without the sight of it that one of its tables gives: see can_see.
  Rights on(const catalog::Database& database);
  Rights on(const catalog::Table& table);

  bool can_see(const catalog::Database& database);
  std::vector<catalog::TableSummary> visible_tables(const catalog::Database& database);

 private:
  Rights granted(const std::string& database, const std::string& table);
  /// What all of a database's tables inherit from it.
  Rights inherited(const catalog::Database& database);
  bool can_see(const std::string& database, const std::string& table);
  /// The databases and tables of which something is granted to the user or its roles.
  const std::set<std::pair<std::string, std::string>>& granted_objects();

  catalog::SessionCatalog& catalog_;
  std::string user_;
  Memberships memberships_;
  std::set<std::string> roles_;
  std::map<std::string, Rights> databases_;
  std::optional<std::set<std::pair<std::string, std::string>>> granted_objects_;
};

}  // namespace skep::driver::access
