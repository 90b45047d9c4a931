#pragma once

#include <optional>
#include <string>

#include "client/address.h"

namespace skep::cli {

/// How the command line or `!connect` names a server and a user.
struct Login {
  std::string url;
  std::optional<std::string> user;
  std::optional<std::string> password;
  std::string password_file;
  bool ask_password = false;
  std::string authentication;  // As a URL's `auth`.
};

/// The URL's address, with the user and password unless the URL has both.
client::Address address_of(const Login& login);

/// The URL that $HIVE_CONF_DIR/beeline-site.xml has by that name or, given none, as its default.
std::optional<std::string> site_url(const std::string& name);

bool can_prompt();
/// Asks on the terminal for the user, if there is none, and for the password, which is not shown.
void prompt_for_login(client::Address& address);

}  // namespace skep::cli
