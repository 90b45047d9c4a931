#include "cli/check_command.h"

#include <filesystem>

#include "cli/backend.h"
#include "cli/check_report.h"
#include "cli/output.h"
#include "cli/runner.h"
#include "common/scoped_value.h"
#include "driver/check/checker.h"
#include "driver/deep_stack.h"
#include "driver/site_settings.h"
#include "driver/words.h"

namespace skep::cli {
namespace {

namespace fs = std::filesystem;

bool is_script(const fs::path& path) {
  const std::string extension = to_lower(path.extension().string());
  return extension == ".hql" || extension == ".sql" || extension == ".hive" || extension == ".q" ||
         extension == ".ddl";
}

/// A folder's scripts by name. Those that another of them SOURCEs come last.
std::vector<std::string> scripts_in(const std::string& folder) {
  std::vector<std::string> scripts;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file() && is_script(entry.path())) scripts.push_back(entry.path());
  }
  if (scripts.empty()) fail("{} holds no .hql, .sql, .hive, .q or .ddl file", folder);
  std::ranges::sort(scripts);
  std::set<fs::path> sourced;
  for (const std::string& script : scripts) {
    for (const sql::ScriptStatement& statement : sql::split_script(read_script(script, {}))) {
      std::string_view text = statement.text;
      std::error_code no_such_path;
      if (driver::take_word(text, "source")) {
        sourced.insert(fs::canonical(driver::unquote(text), no_such_path));
      }
    }
  }
  std::ranges::stable_partition(
      scripts, [&](const std::string& script) { return !sourced.contains(fs::canonical(script)); });
  return scripts;
}

class ScriptChecker {
 public:
  ScriptChecker(const Options& options, const CheckOptions& check)
      : options_(options),
        checker_(check.isolated ? "" : driver::default_home(),
                 driver::load_settings(options.settings)) {}

  void check_path(const std::string& path) {
    if (!fs::is_directory(path)) return check_script(path);
    for (const std::string& script : scripts_in(path)) {
      if (!seen_.contains(fs::canonical(script))) check_script(script);
    }
  }

  const CheckReport& report() const { return report_; }

 private:
  /// As `skep -f` would run it.
  void check_script(const std::string& path) {
    driver::Session& session = checker_.begin_script();
    backend_ = local_backend(session);
    session.variables().hive = options_.variables;
    for (const auto& [name, value] : options_.settings) session.variables().system[name] = value;
    if (!options_.database.empty()) {
      session.set_database(session.catalog().database(to_lower(options_.database)).name);
    }
    for (const std::string& file : options_.shell.init_files) check_file(file);
    check_file(path);
  }

  /// False once the script has said QUIT.
  bool check_file(const std::string& path) {
    const std::string script = read_script(path, backend_->settings());
    std::error_code not_local;
    const fs::path identity = fs::canonical(path, not_local);
    const std::string name = not_local ? path : identity.string();
    if (std::ranges::count(open_files_, name) > 0) fail("{} sources itself", path);
    std::vector<std::string> open = open_files_;
    open.push_back(name);
    const ScopedValue deeper(open_files_, std::move(open));
    if (seen_.insert(name).second) report_.files.push_back(path);
    if (script.starts_with("\xFF\xFE") || script.starts_with("\xFE\xFF")) {
      const Error error(ErrorKind::User, "the file is in UTF-16; save it as UTF-8");
      report_.statements.push_back({path, 1, {}, locate_failure(error, path, {}, {})});
      return true;
    }
    return std::ranges::all_of(sql::split_script(script), [&](const auto& statement) {
      return check_statement(path, statement);
    });
  }

  bool check_statement(const std::string& path, const sql::ScriptStatement& statement) {
    std::string_view text = statement.text;
    if (equals_ignore_case(text, "quit") || equals_ignore_case(text, "exit")) return false;
    const size_t index = report_.statements.size();
    report_.statements.push_back({path, statement.line});
    const auto keep_findings = [&] {
      report_.statements[index].findings = checker_.take_findings();
    };
    bool goes_on = true;
    try {
      if (statement.kind == sql::StatementKind::Shell) {
        checker_.substitute(text);
        checker_.expect_new_files();
        keep_findings();
        report_.statements[index].findings.unchecked = "shell commands are not run";
      } else if (driver::take_word(text, "source")) {
        const std::string file(driver::unquote(checker_.substitute(text)));
        keep_findings();
        if (file.empty()) fail("SOURCE needs the path of a script");
        goes_on = check_file(file);
      } else {
        checker_.check(text, fmt::format("{}:{}", path, statement.line));
        keep_findings();
      }
    } catch (const std::exception&) {
      if (report_.statements[index].findings.needs.empty()) keep_findings();
      const Error error = backend_->locate(current_error());
      checker_.take_findings();  // Explaining an error looks its variable up again.
      report_.statements[index].failure = locate_failure(error, path, statement, error.offset());
    }
    return goes_on;
  }

  const Options& options_;
  driver::check::Checker checker_;
  std::unique_ptr<Backend> backend_;
  CheckReport report_;
  std::set<fs::path> seen_;
  std::vector<std::string> open_files_;
};

}  // namespace

int check_command(const Options& options, const CheckOptions& check) {
  if (!options.shell.login.url.empty()) unsupported("skep check does not work through -u");
  size_t failures = 0;
  driver::run_on_deep_stack([&] {
    ScriptChecker checker(options, check);
    for (const std::string& path : check.paths) checker.check_path(path);
    const CheckReport& report = checker.report();
    Output output;
    output.buffer() = check.json ? report.json(check.lineage) : report.text(check.lineage);
    output.flush();
    failures = report.failure_count();
  });
  return failures > 0 ? 1 : 0;
}

}  // namespace skep::cli
