#include "cli/runner.h"

#include <unistd.h>

#include <chrono>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "cli/bang_command.h"
#include "cli/interrupt.h"
#include "cli/printer.h"
#include "cli/remote_backend.h"
#include "cli/watcher.h"
#include "common/scoped_value.h"
#include "driver/set_command.h"
#include "driver/words.h"
#include "storage/files.h"
#include "storage/path.h"

namespace skep::cli {
namespace {

const Setting kIgnoreErrors{"hive.cli.errors.ignore", SettingType::Boolean, "false",
                            "Report a statement that fails, and go on with the script."};

constexpr size_t kMaxSourceDepth = 64;

[[noreturn]] void throw_cancelled() { throw Error(ErrorKind::Cancelled, "cancelled"); }

}  // namespace

std::string read_script(const std::string& path, const Settings& settings) {
  if (path.find(":/") != path.npos && !storage::parse_uri(path).scheme.empty()) {
    const std::string uri = storage::qualify_local(path);
    const auto file_system = storage::file_system_for(uri, settings);
    const auto file = file_system->stat(uri);
    if (!file || file->is_directory) fail("cannot read {}: there is no such file", path);
    return storage::read_file(*file_system, *file);
  }
  if (std::filesystem::is_directory(path)) fail("cannot read {}: it is a folder", path);
  std::ifstream file(path, std::ios::binary);
  if (!file) fail("cannot read {}: {}", path, std::strerror(errno));
  return {std::istreambuf_iterator<char>(file), {}};
}

void Runner::run_script(std::string_view script, std::string_view source, size_t first_line) {
  if (script.starts_with("\xFF\xFE") || script.starts_with("\xFE\xFF")) {
    fail("{} is in UTF-16; save it as UTF-8", source.empty() ? "the script" : source);
  }
  while (!script.empty()) {
    const std::string_view whole = std::exchange(script, {});
    for (sql::ScriptStatement& statement : sql::split_script(whole)) {
      statement.line += first_line - 1;
      bool was_cut = false;
      if (takes_whole_line(*this, statement.text)) {
        const size_t end = std::min(whole.find('\n', statement.offset), whole.size());
        std::string_view line = trim(whole.substr(statement.offset, end - statement.offset));
        if (line.ends_with(';')) line = trim(line.substr(0, line.size() - 1));
        was_cut = line != statement.text;
        if (was_cut) {  // At a semicolon, so what follows the line must be split anew.
          statement.text = line;
          script = whole.substr(end);
          first_line = statement.line;
        }
      }
      run_or_report(statement, source);
      if (was_cut) break;
    }
  }
}

void Runner::run_or_report(const sql::ScriptStatement& statement, std::string_view source) {
  try {
    last_failed_ = false;
    run_statement(statement, source);
  } catch (const Failure& failure) {
    const bool goes_on = beeline() ? beeline()->force : backend_->settings().boolean(kIgnoreErrors);
    if (failure.kind == ErrorKind::Cancelled || !goes_on) throw;
    last_failed_ = true;
    print_message(failure.report());
  }
}

void Runner::run_file(const std::string& path) {
  run_script(read_script(path, backend_->settings()), path);
}

void Runner::run_init_file(const std::string& path) {
  const ScopedValue quiet(in_init_file_, true);
  run_file(path);
}

void Runner::run_standard_input() {
  std::string pending;
  size_t line = 1;
  bool ended = false;
  while (!ended) {
    const size_t held = pending.size();
    pending.resize(held + (64 << 10));
    const ssize_t size = read(STDIN_FILENO, pending.data() + held, pending.size() - held);
    if (size < 0) fail("cannot read standard input: {}", std::strerror(errno));
    pending.resize(held + size);
    ended = size == 0;
    if (!ended && !(pending.ends_with('\n') && sql::is_complete(pending))) continue;
    run_script(pending, "standard input", line);
    line += std::ranges::count(pending, '\n');
    pending.clear();
  }
}

void Runner::run_statement(const sql::ScriptStatement& statement, std::string_view source) {
  std::string_view rest = statement.text;
  if (equals_ignore_case(rest, "quit") || equals_ignore_case(rest, "exit")) throw Quit();
  try {
    if (statement.kind == sql::StatementKind::Shell) {
      run_bang_command(*this, rest);
    } else if (driver::take_word(rest, "source")) {
      source_file(rest);
    } else {
      execute(statement, source);
    }
  } catch (const std::exception&) {
    Failure failure = locate_failure(current_error(), source, statement, {});
    if (InterruptScope::signal()) failure.kind = ErrorKind::Cancelled;
    throw std::move(failure);
  }
}

void Runner::execute(const sql::ScriptStatement& statement, std::string_view source) {
  if (options_.verbose) print_message(statement.text);
  const auto start = std::chrono::steady_clock::now();
  std::optional<uint64_t> rows;
  {
    const InterruptScope interrupts(backend_->progress().cancelled);
    const Watcher watcher(*backend_, !is_silent() && isatty(STDERR_FILENO));
    try {
      driver::Result result = backend_->execute(statement.text);
      if (result.rows) rows = print_result(result, backend_->settings(), output_, beeline());
    } catch (const std::exception&) {
      const Error error = backend_->locate(current_error());
      output_.flush();
      if (InterruptScope::signal()) throw_cancelled();
      watcher.check_timeout();
      throw locate_failure(error, source, statement, error.offset());
    }
  }
  if (statement.kind == sql::StatementKind::Sql && !is_silent()) {
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    print_time(taken.count(), rows);
  }
  if (InterruptScope::signal()) {
    throw Error(ErrorKind::Cancelled, "cancelled after the statement had finished");
  }
}

void Runner::print_time(double seconds, std::optional<uint64_t> rows) {
  if (!beeline()) {
    print_message(fmt::format("Time taken: {:.3f} seconds{}", seconds,
                              rows > 0U ? fmt::format(", Fetched: {} row(s)", *rows) : ""));
  } else if (beeline()->show_time) {
    print_message(fmt::format("{} row{} {} ({:.3f} seconds)",
                              rows > 0U ? std::to_string(*rows) : "No", rows == 1U ? "" : "s",
                              rows ? "selected" : "affected", seconds));
  }
}

void Runner::source_file(std::string_view written_path) {
  const std::string path(driver::unquote(backend_->substitute(written_path)));
  if (path.empty()) fail("SOURCE needs the path of a script");
  if (source_depth_ == kMaxSourceDepth) {
    fail("SOURCE is nested {} deep; does {} source itself?", kMaxSourceDepth, path);
  }
  const ScopedValue deeper(source_depth_, source_depth_ + 1);
  run_file(path);
}

void Runner::connect(client::Address address) {
  disconnect();
  if (!options_.connect) unsupported("!connect is not supported here");
  address_ = address;
  for (const auto& [name, value] : backend_->settings().values()) {
    if (is_shell_setting(name)) address.settings.emplace(name, value);
  }
  backend_ = options_.connect(address);
  if (!address.init_file.empty()) run_init_file(address.init_file);
}

void Runner::reconnect() { connect(address_.value_or(client::Address())); }

void Runner::disconnect() { backend_ = closed_backend(backend_->settings()); }

bool Runner::is_silent() {
  return in_init_file_ || (beeline() && beeline()->silent) ||
         backend_->settings().boolean(driver::kSilent);
}

}  // namespace skep::cli
