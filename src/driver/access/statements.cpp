#include "driver/access/statements.h"

#include "common/error.h"
#include "driver/access/guard.h"
#include "driver/ddl/objects.h"

namespace skep::driver::access {
namespace {

using catalog::Principal;

Value text(std::string value) { return Value::of_bytes(std::move(value)); }
Value milliseconds(int64_t seconds) { return Value::of_integer(Int128{seconds} * 1000); }

Principal self(const Session& session) { return {.name = session.user()}; }

// ---------------------------------------------------------------------------------------- Roles

bool is_built_in(std::string_view role) { return role == kAdminRole || role == kPublicRole; }

std::vector<std::string> role_names(Session& session) {
  std::set<std::string> names{std::string(kAdminRole), std::string(kPublicRole)};
  for (const catalog::Role& role : session.catalog().roles()) names.insert(role.name);
  return {names.begin(), names.end()};
}

void check_role_exists(Session& session, const std::string& name) {
  const std::vector<std::string> names = role_names(session);
  if (std::ranges::binary_search(names, name)) return;
  fail("There is no role {}{}", name, session.guard().is_admin() ? suggest(name, names) : "");
}

Principal principal_of(const sql::Owner& written) {
  return {written.type, written.type == "ROLE" ? to_lower(written.name) : written.name};
}

/// A user need not exist yet.
Principal existing_principal(Session& session, const sql::Owner& written) {
  Principal principal = principal_of(written);
  if (principal.type == "ROLE") check_role_exists(session, principal.name);
  return principal;
}

std::string describe(const Principal& principal) {
  return fmt::format("{} {}", to_lower(principal.type), principal.name);
}

bool has_role(Session& session, const std::string& role) {
  return session.guard().authority().memberships().roles_of(self(session), true).contains(role);
}

/// Others' grants are for admins to see.
void require_own(Session& session, const Principal& principal) {
  if (principal == self(session)) return;
  if (principal.type == "ROLE" && has_role(session, principal.name)) return;
  session.guard().require_admin("showing the grants of " + describe(principal));
}

void require_admin_option(Session& session, const sql::Name& role) {
  locate_errors(role.offset, [&] {
    const Authority& authority = session.guard().authority();
    if (!authority.roles().contains(role.text) ||
        std::ranges::none_of(authority.memberships().grants(), [&](const auto& grant) {
          return grant.role == role.text && grant.admin_option && authority.acts_as(grant.member);
        })) {
      session.guard().require_admin(
          fmt::format("managing the role {} without its ADMIN OPTION", role.text));
    }
    check_role_exists(session, role.text);
  });
}

Result execute(Session& session, const sql::CreateRole& statement) {
  const sql::Name& name = statement.name;
  check_object_name(name.text, name.offset);
  if (name.text == "all" || name.text == "default" || name.text == kNoRole) {
    fail_at(name.offset, "A role cannot be named {}", name.text);
  }
  catalog::Catalog& catalog = session.catalog();
  catalog.atomically([&] {
    if (std::ranges::count(role_names(session), name.text) > 0) {
      fail_at(name.offset, "Role {} already exists", name.text);
    }
    catalog.create_role({name.text, session.user(), catalog::current_time()});
  });
  return {};
}

Result execute(Session& session, const sql::DropRole& statement) {
  const sql::Name& name = statement.name;
  if (is_built_in(name.text)) fail_at(name.offset, "The role {} cannot be dropped", name.text);
  catalog::Catalog& catalog = session.catalog();
  catalog.atomically([&] {
    locate_errors(name.offset, [&] { check_role_exists(session, name.text); });
    catalog.drop_role(name.text);
  });
  return {};
}

Result execute(Session& session, const sql::SetRole& statement) {
  const sql::Name& name = statement.name;
  if (name.text != "all" && name.text != kNoRole) {
    if (session.access() != Access::Checked) {
      locate_errors(name.offset, [&] { check_role_exists(session, name.text); });
    } else if (!has_role(session, name.text)) {
      fail_at(name.offset, "Permission denied: user {} does not have the role {}", session.user(),
              name.text);
    }
  }
  session.guard().set_role(name.text == "all" ? "" : name.text);
  return {};
}

Result execute(Session& session, const sql::SetSessionUser& statement) {
  const auto identity = session.guard().true_identity();
  if (!identity) fail("Permission denied: a user who has signed in cannot act as another");
  if (statement.user) {
    session.act_as(*statement.user, Access::Checked);
  } else {
    session.act_as(identity->first, identity->second);
  }
  session.guard().set_role("");
  return {};
}

void grant_role(Session& session, const sql::GrantRoles& statement, const std::string& role,
                const Principal& member) {
  catalog::Catalog& catalog = session.catalog();
  const std::vector<catalog::RoleGrant> stored = catalog.role_grants();
  const auto old = std::ranges::find_if(
      stored, [&](const auto& grant) { return grant.role == role && grant.member == member; });
  if (statement.revoke) {
    if (old == stored.end()) fail("The role {} was not granted to {}", role, describe(member));
    if (!statement.admin_option) return catalog.remove_role_grant(role, member);
  } else if (old != stored.end() && (old->admin_option || !statement.admin_option)) {
    return;
  } else if (member.type == "ROLE") {
    const Memberships memberships(catalog, session.settings());
    if (member.name == role || memberships.roles_of({"ROLE", role}, true).contains(member.name)) {
      fail("To grant {} to {} would make a cycle of roles", role, member.name);
    }
    if (member.name == kPublicRole) fail("Roles cannot be granted to public; grant it privileges");
  }
  catalog::RoleGrant grant =
      old != stored.end()
          ? *old
          : catalog::RoleGrant{role, member, false, self(session), catalog::current_time()};
  grant.admin_option = statement.admin_option && !statement.revoke;
  catalog.put_role_grant(grant);
}

Result execute(Session& session, const sql::GrantRoles& statement) {
  session.catalog().atomically([&] {
    for (const sql::Name& role : statement.roles) {
      if (role.text == kPublicRole) fail_at(role.offset, "Every user has the role public, always");
      require_admin_option(session, role);
      for (const sql::Owner& member : statement.principals) {
        grant_role(session, statement, role.text, existing_principal(session, member));
      }
    }
  });
  return {};
}

Result execute(Session& session, const sql::ShowRoles& statement) {
  if (!statement.current) return lines_result("role", role_names(session));
  Guard& guard = session.guard();
  std::set<std::string> roles = guard.authority().roles();
  if (guard.is_admin()) roles.emplace(kAdminRole);
  return lines_result("role", {roles.begin(), roles.end()});
}

Result execute(Session& session, const sql::ShowRoleGrants& statement) {
  require_own(session, principal_of(statement.principal));
  const Principal member = existing_principal(session, statement.principal);
  std::vector<catalog::RoleGrant> grants = session.guard().authority().memberships().grants();
  std::erase_if(grants, [&](const auto& grant) { return grant.member != member; });
  if (member.type == "USER") grants.push_back({std::string(kPublicRole)});
  std::ranges::sort(grants, {}, &catalog::RoleGrant::role);
  std::vector<std::vector<Value>> rows;
  rows.reserve(grants.size());
  for (const catalog::RoleGrant& grant : grants) {
    rows.push_back({text(grant.role), Value::of_bool(grant.admin_option), milliseconds(grant.time),
                    text(grant.grantor.name)});
  }
  return values_result({{"role", TypeKind::String},
                        {"grant_option", TypeKind::Boolean},
                        {"grant_time", TypeKind::BigInt},
                        {"grantor", TypeKind::String}},
                       std::move(rows));
}

Result execute(Session& session, const sql::ShowPrincipals& statement) {
  require_admin_option(session, statement.role);
  std::vector<catalog::RoleGrant> grants = session.guard().authority().memberships().grants();
  std::erase_if(grants, [&](const auto& grant) { return grant.role != statement.role.text; });
  std::ranges::sort(grants, {}, [](const auto& grant) { return grant.member.name; });
  std::vector<std::vector<Value>> rows;
  rows.reserve(grants.size());
  for (const catalog::RoleGrant& grant : grants) {
    rows.push_back({text(grant.member.name), text(grant.member.type),
                    Value::of_bool(grant.admin_option), text(grant.grantor.name),
                    text(grant.grantor.type), milliseconds(grant.time)});
  }
  return values_result({{"principal_name", TypeKind::String},
                        {"principal_type", TypeKind::String},
                        {"grant_option", TypeKind::Boolean},
                        {"grantor", TypeKind::String},
                        {"grantor_type", TypeKind::String},
                        {"grant_time", TypeKind::BigInt}},
                       std::move(rows));
}

// ----------------------------------------------------------------------------------- Privileges

/// A database, or a table of it.
struct Secured {
  catalog::Database database;
  catalog::TablePtr table;

  Secured(Session& session, const sql::SecuredObject& object) {
    if (!object.table) {
      database = database_named(session, object.database);
      return;
    }
    table = table_named(session, *object.table);
    database.name = table->database;
    if (table->temporary) fail_at(object.table->offset, "{} is temporary", name());
  }

  std::string name() const { return table ? table->qualified_name() : "database " + database.name; }
  std::string table_name() const { return table ? table->name : ""; }
  std::vector<catalog::Grant> grants(Session& session) const {
    return session.catalog().grants_on(database.name, table_name());
  }
  void require(Guard& guard, Rights needs) const {
    table ? guard.require(*table, needs) : guard.require(database, needs);
  }
  bool is_owned(Guard& guard) const {
    return guard.is_admin() ||
           (table ? guard.authority().on(*table) : guard.authority().on(database)) & kOwn;
  }
};

std::vector<Privilege> privileges_named(const sql::Name& name, const Secured& object) {
  std::vector<Privilege> privileges;
  for (const Privilege& privilege : kPrivileges) {
    if (privilege.right == kCreate && object.table) continue;
    if (name.text == "all" || equals_ignore_case(name.text, privilege.name)) {
      privileges.push_back(privilege);
    }
  }
  if (privileges.empty()) fail_at(name.offset, "CREATE is a privilege on a database");
  return privileges;
}

/// Whether there was a grant of it.
bool change_privilege(Session& session, const sql::GrantPrivileges& statement,
                      const Secured& object, const Privilege& privilege, const Principal& holder) {
  Guard& guard = session.guard();
  const std::vector<catalog::Grant> stored = object.grants(session);
  const auto old = std::ranges::find_if(stored, [&](const catalog::Grant& grant) {
    return grant.principal == holder && grant.privilege == privilege.name;
  });
  const bool found = old != stored.end();
  catalog::Grant grant = found ? *old : catalog::Grant{object.database.name,
                                                       object.table_name(),
                                                       holder,
                                                       std::string(privilege.name),
                                                       false,
                                                       self(session),
                                                       catalog::current_time()};
  if (!statement.revoke) {
    object.require(guard, grant_option(privilege.right));
    grant.grant_option |= statement.grant_option;
    session.catalog().put_grant(grant);
    return found;
  }
  if (!object.is_owned(guard) && (!found || grant.grantor != self(session))) return false;
  grant.grant_option = false;
  if (found && statement.grant_option) session.catalog().put_grant(grant);
  if (found && !statement.grant_option) session.catalog().remove_grant(grant);
  return found;
}

Result execute(Session& session, const sql::GrantPrivileges& statement) {
  const Secured object(session, statement.object);
  session.catalog().atomically([&] {
    for (const sql::Owner& principal : statement.principals) {
      const Principal holder = existing_principal(session, principal);
      for (const sql::Name& name : statement.privileges) {
        bool found = false;
        for (const Privilege& privilege : privileges_named(name, object)) {
          found |= change_privilege(session, statement, object, privilege, holder);
        }
        if (found || !statement.revoke) continue;
        if (object.is_owned(session.guard())) {
          fail_at(name.offset, "There is no grant of {} on {} to {}", to_upper(name.text),
                  object.name(), describe(holder));
        }
        fail_at(name.offset, "Permission denied: user {} made no grant of {} on {} to {}",
                session.user(), to_upper(name.text), object.name(), describe(holder));
      }
    }
  });
  return {};
}

Result execute(Session& session, const sql::ShowGrants& statement) {
  Guard& guard = session.guard();
  std::optional<Secured> object;
  if (statement.object) object.emplace(session, *statement.object);
  const bool sees_all = object ? object->is_owned(guard) : guard.is_admin();
  std::optional<Principal> holder;
  if (statement.principal) {
    if (!sees_all) require_own(session, principal_of(*statement.principal));
    holder = existing_principal(session, *statement.principal);
  }
  std::vector<catalog::Grant> grants = object   ? object->grants(session)
                                       : holder ? session.catalog().grants_to(*holder)
                                                : session.catalog().all_grants();
  std::erase_if(grants, [&](const catalog::Grant& grant) {
    if (holder) return grant.principal != *holder;
    return !sees_all && !guard.authority().acts_as(grant.principal);
  });
  std::ranges::sort(grants, {}, [](const catalog::Grant& grant) {
    return std::tie(grant.database, grant.table, grant.principal.name, grant.privilege);
  });
  std::vector<std::vector<Value>> rows;
  rows.reserve(grants.size());
  for (const catalog::Grant& grant : grants) {
    rows.push_back({text(grant.database), text(grant.table), text(""), text(""),
                    text(grant.principal.name), text(grant.principal.type), text(grant.privilege),
                    Value::of_bool(grant.grant_option), milliseconds(grant.time),
                    text(grant.grantor.name)});
  }
  std::vector<Field> columns;
  for (const std::string_view name :
       split("database table partition column principal_name principal_type privilege", ' ')) {
    columns.push_back({std::string(name), TypeKind::String});
  }
  columns.insert(columns.end(), {{"grant_option", TypeKind::Boolean},
                                 {"grant_time", TypeKind::BigInt},
                                 {"grantor", TypeKind::String}});
  return values_result(std::move(columns), std::move(rows));
}

}  // namespace

Result run(Session& session, const sql::AccessStatement& statement) {
  return std::visit([&](const auto& node) { return execute(session, node); }, statement);
}

}  // namespace skep::driver::access
