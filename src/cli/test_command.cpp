#include "cli/test_command.h"

#include <fcntl.h>
#include <fmt/ranges.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <pugixml.hpp>

#include "cli/display.h"
#include "cli/interrupt.h"
#include "cli/runner.h"
#include "cli/test_file.h"
#include "driver/deep_stack.h"
#include "driver/instance.h"
#include "driver/set_command.h"
#include "storage/temporary_folder.h"

namespace skep::cli {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

/// One file's run. It has a process of its own, so that a crash or a hang fails only that file.
struct TestRun {
  fs::path file;
  fs::path folder;  // Holds its home, its tmp, and the files named below.
  Clock::time_point start;
  double seconds = 0;
  std::string problems;  // Empty if it passed.

  fs::path rows_file() const { return folder / "rows"; }
  fs::path problems_file() const { return folder / "problems"; }
  fs::path place_file() const { return folder / "place"; }  // The line of the running statement.
};

std::vector<TestRun> find_tests(const std::vector<std::string>& paths) {
  std::set<fs::path> files;
  for (const std::string& path : paths) {
    if (!fs::is_directory(path)) {
      files.insert(path);
      continue;
    }
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(path)) {
      if (entry.is_regular_file() && entry.path().extension() == ".test")
        files.insert(entry.path());
    }
  }
  if (files.empty()) fail("found no *.test file in {}", paths.front());
  std::vector<TestRun> runs;
  runs.reserve(files.size());
  for (const fs::path& file : files) runs.push_back({file});
  return runs;
}

std::string read_text(const fs::path& path) {
  return fs::exists(path) ? read_script(path, {}) : "";
}

std::string indented(std::string_view text) {
  return fmt::format("    {}\n", fmt::join(split(text, '\n'), "\n    "));
}

Outcome run_step(Runner& runner, const TestRun& run, const TestStep& step) {
  std::ofstream(run.place_file()) << step.statement.line;
  fs::resize_file(run.rows_file(), 0);
  Outcome outcome;
  try {
    runner.run_statement(step.statement, "");
  } catch (const Failure& failure) {
    if (failure.kind == ErrorKind::Cancelled) throw Quit();
    outcome.error = failure.report();
    outcome.error_message = fmt::format("{}: {}", failure.place, failure.message);
    outcome.internal_error = failure.kind == ErrorKind::Internal;
  }
  outcome.output = read_text(run.rows_file());
  return outcome;
}

/// Runs a file's statements, writing each problem to `problems`.
void run_steps(const Options& options, const TestRun& run, std::ostream& problems) {
  const std::vector<TestStep> steps = parse_test_file(read_text(run.file));
  if (steps.empty()) fail("it has no statements");
  Settings settings;
  settings.set(driver::kSilent.name, "true");
  for (const auto& [name, value] : options.settings) driver::set_checked(settings, name, value);
  std::vector<std::string> warnings;
  driver::Instance instance{run.folder / "home"};
  driver::Session session(instance, std::move(settings), driver::default_user(),
                          [&](const std::string& line) { warnings.push_back(line); });
  Properties& variables = session.variables().hive;
  variables = options.variables;
  variables["dir"] = fs::canonical(run.file).parent_path();
  variables["tmp"] = run.folder / "tmp";
  Runner runner(local_backend(session));
  for (const TestStep& step : steps) {
    Outcome outcome = run_step(runner, run, step);
    outcome.warnings = std::exchange(warnings, {});
    const auto problem = judge(step, outcome);
    if (!problem) continue;
    const std::string& text = step.statement.text;
    problems << fmt::format("{}:{}: {}{}\n{}", run.file.string(), step.statement.line,
                            text.substr(0, text.find('\n')),
                            text.find('\n') == text.npos ? "" : " ...", indented(*problem))
             << std::flush;
    // Later statements may need what this one should have made.
    if (outcome.error && step.errors.empty() && step.rows.empty()) break;
  }
}

[[noreturn]] void run_in_child(const Options& options, const TestOptions& test,
                               const TestRun& run) {
  alarm(test.timeout_seconds);
  setenv("TZ", "UTC", 1);
  std::ofstream problems(run.problems_file());
  dup2(open(run.rows_file().c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600),
       STDOUT_FILENO);
  try {
    driver::run_on_deep_stack([&] { run_steps(options, run, problems); });
  } catch (const Quit&) {
    problems << run.file.string() << ": stopped before its end\n";
  } catch (const std::exception&) {
    problems << run.file.string() << ": " << current_error().what() << '\n';
  }
  problems.close();
  std::exit(0);
}

pid_t start(const Options& options, const TestOptions& test, TestRun& run) {
  fs::create_directories(run.folder / "tmp");
  run.start = Clock::now();
  const pid_t child = fork();
  if (child < 0) fail("cannot start a process: {}", std::strerror(errno));
  if (child == 0) run_in_child(options, test, run);
  return child;
}

void finish(TestRun& run, int status) {
  run.seconds = std::chrono::duration<double>(Clock::now() - run.start).count();
  run.problems = read_text(run.problems_file());
  if (status != 0) {
    const int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    run.problems += fmt::format("{}:{}: {}\n", run.file.string(), read_text(run.place_file()),
                                signal == SIGALRM ? "timed out"
                                : signal != 0     ? strsignal(signal)
                                                  : "the process failed");
  }
  std::error_code ignored;
  fs::remove_all(run.folder, ignored);
}

void write_junit(const std::string& path, const std::vector<TestRun>& runs, size_t failed) {
  pugi::xml_document document;
  pugi::xml_node suite = document.append_child("testsuite");
  suite.append_attribute("name") = "skep";
  suite.append_attribute("tests") = runs.size();
  suite.append_attribute("failures") = failed;
  for (const TestRun& run : runs) {
    pugi::xml_node test = suite.append_child("testcase");
    test.append_attribute("classname") = run.file.parent_path().c_str();
    test.append_attribute("name") = run.file.stem().c_str();
    test.append_attribute("time") = fmt::format("{:.3f}", run.seconds).c_str();
    if (run.problems.empty()) continue;
    std::string text;  // XML cannot hold control characters.
    for (const std::string_view line : split(trim(run.problems), '\n')) {
      append_visible(text, line);
      text += '\n';
    }
    pugi::xml_node failure = test.append_child("failure");
    failure.append_attribute("message") = text.substr(0, text.find('\n')).c_str();
    failure.text() = text.c_str();
  }
  if (!document.save_file(path.c_str())) fail("cannot write {}: {}", path, std::strerror(errno));
}

}  // namespace

int test_command(const Options& options, const TestOptions& test) {
  std::vector<TestRun> runs = find_tests(test.paths);
  const size_t jobs = test.jobs > 0 ? test.jobs : std::max(1U, std::thread::hardware_concurrency());
  const storage::TemporaryFolder root(fs::canonical(fs::temp_directory_path()) / "skep-test-");
  std::map<pid_t, TestRun*> running;
  Output output;
  size_t failed = 0;
  for (size_t next = 0; next < runs.size() || !running.empty();) {
    if (next < runs.size() && running.size() < jobs) {
      TestRun& run = runs[next];
      run.folder = fs::path(root.path()) / std::to_string(next++);
      running[start(options, test, run)] = &run;
      continue;
    }
    std::atomic<bool> cancelled = false;
    const InterruptScope interrupts(cancelled);
    int status = 0;
    const auto child = running.extract(wait(&status));
    if (cancelled) {
      for (const auto& [other, run] : running) kill(other, SIGKILL);
      for (const auto& [other, run] : running) waitpid(other, nullptr, 0);
      throw Failure{ErrorKind::Cancelled, "cancelled"};
    }
    if (!child) continue;
    TestRun& run = *child.mapped();
    finish(run, status);
    failed += !run.problems.empty();
    output.buffer() += fmt::format("{} {} ({:.2f} s)\n{}", run.problems.empty() ? "ok  " : "FAIL",
                                   run.file.string(), run.seconds, run.problems);
    output.flush();
  }
  output.buffer() += fmt::format("{} passed, {} failed\n", runs.size() - failed, failed);
  output.flush();
  if (!test.junit_file.empty()) write_junit(test.junit_file, runs, failed);
  return failed == 0 ? 0 : 1;
}

}  // namespace skep::cli
