#include "cli/bang_command.h"

#include <algorithm>

#include "cli/interrupt.h"
#include "cli/shell_command.h"
#include "driver/words.h"

namespace skep::cli {
namespace {

void run_program(Runner& runner, std::string_view command) {
  const InterruptScope interrupts(runner.backend().progress().cancelled);
  run_shell_command(runner.backend().substitute(command));
  if (InterruptScope::signal()) engine::throw_cancelled();
}

void close_connection(Runner& runner, std::string_view) { runner.disconnect(); }

void open_connection(Runner& runner, std::string_view arguments) {
  const std::vector<std::string> words = driver::split_words(arguments);
  runner.disconnect();
  if (words.empty()) fail("!connect needs a URL, and may have a user and a password");
  Login login{.url = words[0]};
  if (words.size() > 1) login.user = words[1];
  if (words.size() > 2) login.password = words[2];
  runner.connect(address_of(login));
}

void set_option(Runner& runner, std::string_view arguments) {
  const std::vector<std::string> words = driver::split_words(arguments);
  if (words.size() != 2) fail("!set needs an option's name and its value");
  set_beeline_option(*runner.beeline(), words[0], words[1]);
}

void run_sql(Runner& runner, std::string_view text) { runner.run_script(text, ""); }

void describe(Runner& runner, std::string_view table) {
  run_sql(runner, fmt::format("DESCRIBE {}", table));
}

void print_help(Runner&, std::string_view);

struct Command {
  std::string_view names;
  std::string_view help;
  void (*run)(Runner&, std::string_view arguments);
};

constexpr Command kCommands[] = {
    {"connect open", "URL [USER [PASSWORD]]: open a session", open_connection},
    {"reconnect", "open a new session on the same server",
     [](Runner& runner, std::string_view) { runner.reconnect(); }},
    {"close closeall", "close the session", close_connection},
    {"quit q exit done", "end the program", [](Runner&, std::string_view) { throw Quit(); }},
    {"run", "FILE: run a script",
     [](Runner& runner, std::string_view file) { runner.source_file(file); }},
    {"sh", "PROGRAM ARGUMENTS: run a program", run_program},
    {"sql", "STATEMENT: run a statement", run_sql},
    {"set", "OPTION VALUE: change one of the --options", set_option},
    {"outputformat", "FORMAT: how to print rows",
     [](Runner& runner, std::string_view format) {
       set_beeline_option(*runner.beeline(), "outputformat", format);
     }},
    {"nullemptystring", "true|false: print nothing for NULL",
     [](Runner& runner, std::string_view value) {
       set_beeline_option(*runner.beeline(), "nullemptystring", value);
     }},
    {"tables table", "SHOW TABLES",
     [](Runner& runner, std::string_view) { run_sql(runner, "SHOW TABLES"); }},
    {"describe columns", "TABLE: DESCRIBE it", describe},
    {"verbose brief rehash", "accepted, with no effect", [](Runner&, std::string_view) {}},
    {"help ?", "print this list", print_help},
};

void print_help(Runner&, std::string_view) {
  for (const Command& command : kCommands) {
    print_message(fmt::format("!{:16}{}", split(command.names, ' ')[0], command.help));
  }
}

/// Removes the `!` and the word after it, and returns that word.
std::string take_name(std::string_view& line) {
  line = trim(line.substr(1));
  const std::string_view name = line.substr(0, line.find_first_of(" \t"));
  line = trim(line.substr(name.size()));
  return to_lower(name);
}

}  // namespace

bool is_connect_command(std::string_view line) {
  if (!line.starts_with('!')) return false;
  take_name(line);
  return line.substr(line.starts_with('"') || line.starts_with('\'')).starts_with("jdbc:");
}

bool takes_whole_line(const Runner& runner, std::string_view text) {
  return text.starts_with('!') && (runner.beeline() || is_connect_command(text));
}

void run_bang_command(Runner& runner, std::string_view line) {
  std::string_view arguments = line;
  const std::string name = take_name(arguments);
  // Beeline takes the start of a command's name.
  if (is_connect_command(line) && std::string_view("connect").starts_with(name)) {
    return open_connection(runner, arguments);
  }
  if (!runner.beeline()) return run_program(runner, line.substr(1));
  for (const Command& command : kCommands) {
    if (std::ranges::count(split(command.names, ' '), name) > 0) {
      return command.run(runner, arguments);
    }
  }
  unsupported("the command !{} is not supported; !help lists those that are", name);
}

}  // namespace skep::cli
