// The statements about roles and privileges.

#include "common/error.h"
#include "sql/grammar.h"

namespace skep::sql {

std::optional<AccessStatement> Parser::access_statement() {
  if (accept("GRANT")) return grant(false);
  if (accept("REVOKE")) return grant(true);
  if (accept("CREATE ROLE")) return CreateRole{name()};
  if (accept("DROP ROLE")) return DropRole{name()};
  if (accept("SET ROLE")) return SetRole{peek().is("ALL") ? any_name() : name()};
  if (accept("SET SESSION AUTHORIZATION")) {
    return accept("DEFAULT") ? SetSessionUser{} : SetSessionUser{principal_name()};
  }
  if (accept("SHOW ROLES")) return ShowRoles{};
  if (accept("SHOW CURRENT ROLES")) return ShowRoles{.current = true};
  if (accept("SHOW ROLE GRANT")) return ShowRoleGrants{principal()};
  if (accept("SHOW PRINCIPALS")) return ShowPrincipals{name()};
  if (!accept("SHOW GRANT")) return std::nullopt;
  ShowGrants show;
  if (peek().is_any("USER ROLE GROUP")) show.principal = principal();
  if (accept("ON") && !accept("ALL")) show.object = secured_object();
  return show;
}

AccessStatement Parser::grant(bool revoke) {
  const auto principals = [&] {
    expect(revoke ? "FROM" : "TO");
    return list([&] { return principal(); });
  };
  const bool of_privileges =
      looking_at("GRANT OPTION") ||
      peek().is_any("ALL SELECT INSERT UPDATE DELETE CREATE ALTER DROP LOCK INDEX SHOW_DATABASE");
  if (!of_privileges) {
    GrantRoles roles{.revoke = revoke, .admin_option = revoke && accept("ADMIN OPTION FOR")};
    accept("ROLE");
    roles.roles = names();
    roles.principals = principals();
    if (!revoke) roles.admin_option = accept("WITH ADMIN OPTION");
    return roles;
  }
  GrantPrivileges grant{.revoke = revoke, .grant_option = revoke && accept("GRANT OPTION FOR")};
  grant.privileges = list([&] { return privilege(); });
  expect("ON");
  grant.object = secured_object();
  grant.principals = principals();
  if (!revoke) grant.grant_option = accept("WITH GRANT OPTION");
  return grant;
}

Name Parser::privilege() {
  if (peek().is_any("ALTER DROP LOCK INDEX SHOW_DATABASE")) {
    fail_at(offset(), "{} is not a privilege of SQL-standard authorization; only an owner has it",
            peek().text);
  }
  const size_t start = offset();
  const std::string word = expect_any("ALL SELECT INSERT UPDATE DELETE CREATE");
  if (word == "all") accept("PRIVILEGES");
  if (peek().is("(")) refuse("A privilege on columns, in place of one on a view of them,");
  return {word, start, previous_end()};
}

SecuredObject Parser::secured_object() {
  if (peek().is("DATABASE") || (peek().is("SCHEMA") && at_name(1))) {
    next();
    return {.database = name()};
  }
  if (peek().is_any("URI SERVER") && (peek(1).kind == TokenKind::String || at_name(1))) {
    refuse("A privilege on a URI or a server");
  }
  if (peek().is("TABLE") || (peek().is("VIEW") && at_name(1))) next();
  SecuredObject object{.table = table_name()};
  if (peek().is("PARTITION") || peek().is("(")) refuse("A privilege on a part of a table");
  return object;
}

Owner Parser::principal() {
  if (peek().is("GROUP")) refuse("A group, in place of a role,");
  // Hive wants USER or ROLE; other systems let a user's name stand alone.
  if (peek().is("USER") || (peek().is("ROLE") && at_name(1))) return owner();
  if (accept("PUBLIC")) return {"ROLE", "public"};
  return {"USER", principal_name()};
}

/// Unlike other names, a user's keeps its case.
std::string Parser::principal_name() {
  const Token& token = peek();
  name();
  return token.kind == TokenKind::QuotedName ? token.text
                                             : std::string(source(token.offset, token.end));
}

Owner Parser::owner() {
  const std::string type = to_upper(expect_any("USER ROLE GROUP"));
  return {type, principal_name()};
}

}  // namespace skep::sql
