#include "driver/access/authority.h"

#include "driver/session.h"

namespace skep::driver::access {
namespace {

const Setting kAdminUsers{"hive.users.in.admin.role", SettingType::Text, "",
                          "Users of the server who may SET ROLE ADMIN without a grant of it, with "
                          "commas between."};

catalog::Principal role_named(std::string_view name) { return {"ROLE", std::string(name)}; }

/// ALTER ... SET OWNER keeps the case of a role's name.
catalog::Principal owner_of(const auto& object) {
  if (object.owner_type == "ROLE") return role_named(to_lower(object.owner));
  return {object.owner_type, object.owner};
}

}  // namespace

Memberships::Memberships(catalog::Catalog& catalog, const Settings& settings)
    : grants_(catalog.role_grants()) {
  std::vector<std::string_view> admins = split(settings.text(kAdminUsers), ',');
  admins.push_back(kAdminUser);
  for (const std::string_view name : admins) {
    const catalog::Principal user{.name = std::string(trim(name))};
    const auto is_same = [&](const catalog::RoleGrant& grant) {
      return grant.role == kAdminRole && grant.member == user;
    };
    if (user.name.empty() || std::ranges::any_of(grants_, is_same)) continue;
    grants_.push_back({std::string(kAdminRole), user, true, role_named(kAdminRole)});
  }
  for (const catalog::RoleGrant& grant : grants_) roles_.emplace(grant.member, grant.role);
}

std::set<std::string> Memberships::roles_of(const catalog::Principal& member,
                                            bool through_admin) const {
  std::set<std::string> roles;
  std::vector<catalog::Principal> open{member};
  if (member.type == "USER") open.push_back(role_named(*roles.emplace(kPublicRole).first));
  while (!open.empty()) {
    const auto [begin, end] = roles_.equal_range(open.back());
    open.pop_back();
    for (const auto& [holder, role] : std::ranges::subrange(begin, end)) {
      if (role == kAdminRole && !through_admin) continue;
      if (roles.insert(role).second) open.push_back(role_named(role));
    }
  }
  return roles;
}

Authority::Authority(warehouse::Warehouse& warehouse, std::string user, std::string_view role)
    : catalog_(warehouse.session_catalog()),
      user_(std::move(user)),
      memberships_(warehouse.catalog(), warehouse.settings()) {
  const catalog::Principal self{.name = user_};
  if (role.empty()) {
    roles_ = memberships_.roles_of(self, false);
  } else if (memberships_.roles_of(self, true)
                 .contains(std::string(role))) {  // Else revoked since.
    roles_ = memberships_.roles_of(role_named(role), false);
    roles_.emplace(role);
  }
}

bool Authority::acts_as(const catalog::Principal& principal) const {
  if (principal.type == "USER") return principal.name == user_;
  return principal.type == "ROLE" &&
         (principal.name == kPublicRole || roles_.contains(principal.name));
}

Rights Authority::granted(const std::string& database, const std::string& table) {
  Rights rights = 0;
  for (const catalog::Grant& grant : catalog_.grants_on(database, table)) {
    if (!acts_as(grant.principal)) continue;
    for (const Privilege& privilege : kPrivileges) {
      // A metastore of Hive's may hold ALL.
      if (grant.privilege != privilege.name && grant.privilege != "ALL") continue;
      rights |= privilege.right | kSee | kLasting;
      if (grant.grant_option) rights |= grant_option(privilege.right);
    }
  }
  return rights;
}

Rights Authority::on(const catalog::Database& database) {
  if (const auto known = databases_.find(database.name); known != databases_.end()) {
    return known->second;
  }
  const catalog::Principal owner = owner_of(database);
  Rights rights = granted(database.name, "");
  if (owner == role_named(kPublicRole)) {
    rights |= kCreate | kSee | kLasting;  // All may use `default`, but not one another's tables.
  } else if (acts_as(owner)) {
    rights = kEveryRight;
  }
  if (database.name == catalog::kDefaultDatabase) rights |= kSee;  // Sessions start in it.
  return databases_[database.name] = rights;
}

Rights Authority::inherited(const catalog::Database& database) {
  const Rights rights = on(database);
  return rights & (kSelect | kInsert | kUpdate | kDelete) ? rights : 0;
}

Rights Authority::on(const catalog::Table& table) {
  if (table.temporary) return kEveryRight & ~kLasting;
  if (acts_as(owner_of(table))) return kEveryRight;
  const std::optional<catalog::Database> database = catalog_.find_database(table.database);
  return granted(table.database, table.name) | (database ? inherited(*database) : 0);
}

const std::set<std::pair<std::string, std::string>>& Authority::granted_objects() {
  if (granted_objects_) return *granted_objects_;
  std::set<catalog::Principal> principals{{.name = user_}, role_named(kPublicRole)};
  for (const std::string& role : roles_) principals.insert(role_named(role));
  std::set<std::pair<std::string, std::string>> objects;
  for (const catalog::Principal& principal : principals) {
    for (const catalog::Grant& grant : catalog_.grants_to(principal)) {
      objects.emplace(grant.database, grant.table);
    }
  }
  return granted_objects_.emplace(std::move(objects));
}

bool Authority::can_see(const std::string& database, const std::string& table) {
  if (catalog_.is_temporary(database, table) || granted_objects().contains({database, table})) {
    return true;
  }
  // Through the session's catalog, the table would join the snapshot of a running query.
  const catalog::TablePtr found = catalog_.shared().find_table(database, table);
  return found && acts_as(owner_of(*found));
}

std::vector<catalog::TableSummary> Authority::visible_tables(const catalog::Database& database) {
  std::vector<catalog::TableSummary> tables = catalog_.tables(database.name);
  if (inherited(database) != 0) return tables;
  std::erase_if(tables, [&](const auto& table) { return !can_see(database.name, table.name); });
  return tables;
}

bool Authority::can_see(const catalog::Database& database) {
  if (on(database) != 0) return true;
  const auto granted = granted_objects().lower_bound({database.name, ""});
  if (granted != granted_objects().end() && granted->first == database.name) return true;
  return std::ranges::any_of(catalog_.tables(database.name),
                             [&](const auto& table) { return can_see(database.name, table.name); });
}

}  // namespace skep::driver::access
