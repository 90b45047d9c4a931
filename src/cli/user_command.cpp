#include "cli/user_command.h"

#include <unistd.h>

#include <iostream>

#include "common/error.h"
#include "driver/instance.h"
#include "server/users/users.h"

namespace skep::cli {
namespace {

std::string ask(const std::string& prompt) {
  const char* typed = getpass(prompt.c_str());
  if (!typed) fail("Cannot read a password from the terminal");
  return typed;
}

std::string read_password(const std::string& name) {
  std::string password;
  if (isatty(STDIN_FILENO)) {
    password = ask(fmt::format("New password for {}: ", name));
    if (password != ask("Again: ")) fail("The two passwords differ");
  } else if (!std::getline(std::cin, password)) {
    fail("Give the password of {} on standard input", name);
  }
  if (password.ends_with('\r')) password.pop_back();
  return password;
}

}  // namespace

void run_user_command(const std::string& action, const std::string& name) {
  server::Users users(driver::default_home());
  if (action == "list") {
    for (const std::string& user : users.names()) std::cout << user << '\n';
  } else if (name.empty()) {
    fail("Name the user: skep user {} NAME", action);
  } else if (action == "add") {
    users.add(name, read_password(name));
  } else if (action == "password") {
    users.set_password(name, read_password(name));
  } else {
    users.remove(name);
  }
}

}  // namespace skep::cli
