#include "cli/run_command.h"

#include <unistd.h>

#include <filesystem>

#include "cli/interrupt.h"
#include "cli/printer.h"
#include "cli/remote_backend.h"
#include "cli/runner.h"
#include "cli/terminal.h"
#include "driver/deep_stack.h"
#include "driver/instance.h"
#include "driver/set_command.h"
#include "driver/site_settings.h"

namespace skep::cli {
namespace {

std::vector<std::string> default_init_files() {
  std::vector<std::string> files;
  for (const auto& [variable, name] : {std::pair{"HIVE_HOME", "/bin/.hiverc"},
                                       {"HIVE_CONF_DIR", "/.hiverc"},
                                       {"HOME", "/.hiverc"}}) {
    const auto folder = driver::environment_variable(variable);
    std::error_code unreadable;
    if (folder && std::filesystem::exists(*folder + name, unreadable))
      files.push_back(*folder + name);
  }
  return files;
}

class LocalSession {
 public:
  LocalSession(const Properties& settings, const Properties& variables, const std::string& database)
      : session_(instance_, driver::load_settings(settings), driver::default_user(),
                 [](const std::string& line) { print_message("WARNING: " + line); }) {
    session_.variables().hive = variables;
    // In Hive, --hiveconf also sets Java's system properties.
    for (const auto& [name, value] : settings) session_.variables().system[name] = value;
    if (!database.empty() && database != session_.database()) {
      session_.set_database(session_.catalog().database(to_lower(database)).name);
    }
  }

  driver::Session& session() { return session_; }

 private:
  driver::Instance instance_{driver::default_home()};
  driver::Session session_;
};

/// Adds what the command line says to what a URL says.
client::Address with_options(client::Address address, const Options& options) {
  for (const auto& [name, value] : options.settings) address.settings.emplace(name, value);
  for (const auto& [name, value] : options.variables) address.variables.emplace(name, value);
  if (!options.database.empty()) address.database = options.database;
  return address;
}

client::Address first_address(const ShellOptions& shell) {
  Login login = shell.login;
  if (login.url.empty() && shell.beeline) login.url = site_url(shell.site_url_name).value_or("");
  return login.url.empty() ? client::Address() : address_of(login);
}

int run_scripts(const Options& options) {
  const ShellOptions& shell = options.shell;
  std::optional<LocalSession> local;
  const auto connect = [&](client::Address address) {
    address = with_options(std::move(address), options);
    if (!address.host.empty()) return remote_backend(std::move(address));
    local.emplace(address.settings, address.variables, address.database);
    return local_backend(local->session());
  };
  Runner runner(closed_backend({}), {shell.verbose, shell.beeline, connect});
  runner.connect(first_address(shell));

  // A .hiverc is for the local warehouse; a server runs its own.
  const bool reads_hiverc = shell.init_files.empty() && local && !shell.beeline;
  for (const std::string& file : reads_hiverc ? default_init_files() : shell.init_files) {
    runner.run_init_file(file);
  }
  if (!shell.statements.empty()) {
    for (const std::string& statements : shell.statements) runner.run_script(statements, "");
  } else if (shell.file) {
    runner.run_file(*shell.file);
  } else if (isatty(STDIN_FILENO)) {
    run_terminal(runner);
    return 0;
  } else {
    runner.run_standard_input();
  }
  return shell.beeline && runner.last_failed() ? failure_status(options) : 0;
}

/// Prints the new table's columns, so that the user sees what was made of the file.
void run_import(driver::Session& session, const driver::ImportRequest& request) {
  const InterruptScope interrupts(session.progress().cancelled);
  const std::string table = driver::import_file(session, request);
  if (session.settings().boolean(driver::kSilent)) return;
  Output output;
  {
    driver::Result columns = session.execute("DESCRIBE " + table);
    print_result(columns, session.settings(), output);
  }
  const driver::Result count = session.execute("SELECT count(*) FROM " + table);
  print_message(fmt::format("Imported {} row(s) into {}",
                            count.rows->next()->columns[0].get<int64_t>(0), request.table));
}

}  // namespace

int run_shell(const Options& options) {
  int status = 0;
  driver::run_on_deep_stack([&] { status = run_scripts(options); });
  return status;
}

int import_command(const Options& options, const driver::ImportRequest& request) {
  driver::run_on_deep_stack([&] {
    run_import(LocalSession(options.settings, options.variables, options.database).session(),
               request);
  });
  return 0;
}

int failure_status(const Options& options) {
  return options.shell.beeline && options.shell.statements.empty() ? 2 : 1;
}

}  // namespace skep::cli
