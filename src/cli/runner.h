#pragma once

#include <string>
#include <string_view>

#include "cli/backend.h"
#include "cli/beeline_style.h"
#include "cli/failure.h"
#include "cli/login.h"
#include "cli/output.h"
#include "sql/script.h"

namespace skep::cli {

/// Thrown by QUIT and EXIT.
struct Quit {};

struct RunnerOptions {
  bool verbose = false;
  std::optional<BeelineStyle> beeline;  // If set, the shell behaves as Beeline.
  /// Opens the session that an address names.
  std::function<std::unique_ptr<Backend>(client::Address)> connect;
};

/// Runs scripts in a session, and prints what they give. A statement that fails throws a Failure.
class Runner {
 public:
  explicit Runner(std::unique_ptr<Backend> backend, RunnerOptions options = {})
      : backend_(std::move(backend)), options_(std::move(options)) {}

  /// `source` names the script in errors. Under hive.cli.errors.ignore, it reports failures and
  /// goes on.
  void run_script(std::string_view script, std::string_view source, size_t first_line = 1);

  /// A local path or a URI.
  void run_file(const std::string& path);
  /// As run_file, with no messages such as the time taken.
  void run_init_file(const std::string& path);
  /// As run_file, for a script that names the path, perhaps with quotes and variables.
  void source_file(std::string_view written_path);

  /// Runs each statement as soon as its line has arrived.
  void run_standard_input();

  void run_statement(const sql::ScriptStatement& statement, std::string_view source);

  /// These keep the shell's own settings. If one fails, no statement runs until one succeeds.
  void connect(client::Address address);
  void reconnect();
  void disconnect();

  Backend& backend() { return *backend_; }
  std::optional<BeelineStyle>& beeline() { return options_.beeline; }
  const std::optional<BeelineStyle>& beeline() const { return options_.beeline; }
  const std::optional<client::Address>& address() const { return address_; }
  /// Whether the latest statement failed, and the script went on.
  bool last_failed() const { return last_failed_; }

 private:
  void run_or_report(const sql::ScriptStatement& statement, std::string_view source);
  void execute(const sql::ScriptStatement& statement, std::string_view source);
  void print_time(double seconds, std::optional<uint64_t> rows);
  bool is_silent();

  std::unique_ptr<Backend> backend_;
  RunnerOptions options_;
  std::optional<client::Address> address_;
  bool in_init_file_ = false;
  bool last_failed_ = false;
  size_t source_depth_ = 0;
  Output output_;
};

/// A script's text, from a local path (a pipe too) or a URI.
std::string read_script(const std::string& path, const Settings& settings);

}  // namespace skep::cli
