#pragma once

#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "cli/beeline_style.h"
#include "cli/login.h"
#include "common/strings.h"

namespace skep::cli {

/// The shell runs -e, -f or standard input.
struct ShellOptions {
  std::vector<std::string> statements;
  std::optional<std::string> file;
  std::vector<std::string> init_files;
  bool verbose = false;
  Login login;  // With no URL, the session is in this process.
  std::optional<BeelineStyle> beeline;
  std::string site_url_name;
};

struct Options {
  /// Does the work, and returns the exit status. If empty, the shell runs.
  std::function<int(const Options&)> subcommand;
  std::string hive_service;  // Which of Hive's programs Skep was called as, if any.
  ShellOptions shell;
  std::string database;
  Properties settings;
  Properties variables;
};

/// Reads the options of the program that argv[0] names: skep, hive, hiveserver2 or beeline. Gives
/// the exit status instead, if it has printed help, the version or a usage error. Blanks passwords
/// in `argv`, so that `ps` does not go on showing them.
std::variant<Options, int> parse_options(int argc, char** argv);

}  // namespace skep::cli
