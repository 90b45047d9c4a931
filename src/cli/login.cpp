#include "cli/login.h"

#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <fstream>
#include <pugixml.hpp>

#include "common/error.h"
#include "driver/variables.h"

namespace skep::cli {
namespace {

constexpr const char* kTerminal = "/dev/tty";

std::string read_password_file(const std::string& path) {
  std::ifstream file(path);
  if (!file) fail("cannot read the password file {}: {}", path, std::strerror(errno));
  std::string line;
  std::getline(file, line);
  return std::string(trim(line));
}

}  // namespace

client::Address address_of(const Login& login) {
  client::Address address = client::parse_url(login.url);
  if (!login.authentication.empty()) client::set_parameter(address, "auth", login.authentication);
  if (address.user && address.password) return address;
  if (login.user) address.user = login.user;
  if (login.password) address.password = login.password;
  if (!login.password_file.empty()) address.password = read_password_file(login.password_file);
  if (login.ask_password && !address.password && !address.host.empty()) {
    if (!std::ifstream(kTerminal)) fail("there is no terminal to ask for a password; use -w FILE");
    prompt_for_login(address);
  }
  return address;
}

std::optional<std::string> site_url(const std::string& name) {
  const auto folder = driver::environment_variable("HIVE_CONF_DIR");
  const std::string file = folder.value_or("$HIVE_CONF_DIR") + "/beeline-site.xml";
  pugi::xml_document site;
  if (folder && std::filesystem::exists(file)) {
    if (const auto parsed = site.load_file(file.c_str()); !parsed) {
      fail("cannot read {}: {} (at byte {})", file, parsed.description(), parsed.offset);
    }
  }
  const auto value_of = [&](const std::string& key) -> std::string {
    for (const pugi::xml_node property : site.document_element().children("property")) {
      if (trim(property.child_value("name")) == "beeline.hs2.jdbc.url." + key) {
        return std::string(trim(property.child_value("value")));
      }
    }
    return "";
  };
  const std::string chosen = name.empty() ? value_of("default") : name;
  if (chosen.empty()) return std::nullopt;
  std::string url = value_of(chosen);
  if (url.empty()) fail("{} has no beeline.hs2.jdbc.url.{}", file, chosen);
  return url;
}

bool can_prompt() { return isatty(STDIN_FILENO) && isatty(STDERR_FILENO); }

void prompt_for_login(client::Address& address) {
  if (!address.user) {
    std::ofstream(kTerminal) << "User for " << address.endpoint() << ": ";
    std::ifstream terminal(kTerminal);
    std::getline(terminal, address.user.emplace());
  }
  const char* typed =
      getpass(fmt::format("Password for {} at {}: ", *address.user, address.endpoint()).c_str());
  if (!typed) fail("cannot read a password from the terminal: {}", std::strerror(errno));
  address.password = typed;
}

}  // namespace skep::cli
