#pragma once

// The syntax of statements about roles and privileges. A principal is written as an Owner is.

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "sql/ast_ddl.h"

namespace skep::sql {

/// What follows ON: a table or a view or, with no `table`, `database`.
struct SecuredObject {
  std::optional<TableName> table;
  Name database;
};

struct CreateRole {
  Name name;
};

struct DropRole {
  Name name;
};

/// SET ROLE name. The names `all` and `none` are keywords.
struct SetRole {
  Name name;
};

/// SET SESSION AUTHORIZATION user; none for DEFAULT.
struct SetSessionUser {
  std::optional<std::string> user;
};

/// GRANT or REVOKE of roles. REVOKE with `admin_option` takes only the option away.
struct GrantRoles {
  bool revoke = false;
  std::vector<Name> roles;
  std::vector<Owner> principals;
  bool admin_option = false;
};

/// GRANT or REVOKE of privileges. REVOKE with `grant_option` takes only the option away.
struct GrantPrivileges {
  bool revoke = false;
  std::vector<Name> privileges;  // select, insert, update, delete, create or all
  SecuredObject object;
  std::vector<Owner> principals;
  bool grant_option = false;
};

/// SHOW GRANT [principal] [ON object]. ON ALL has no object.
struct ShowGrants {
  std::optional<Owner> principal;
  std::optional<SecuredObject> object;
};

/// SHOW [CURRENT] ROLES
struct ShowRoles {
  bool current = false;
};

/// SHOW ROLE GRANT principal
struct ShowRoleGrants {
  Owner principal;
};

struct ShowPrincipals {
  Name role;
};

/// The statements that driver/access runs.
using AccessStatement =
    std::variant<CreateRole, DropRole, SetRole, SetSessionUser, GrantRoles, GrantPrivileges,
                 ShowGrants, ShowRoles, ShowRoleGrants, ShowPrincipals>;

}  // namespace skep::sql
