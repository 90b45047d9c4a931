#include "cli/terminal.h"

#include <csignal>

#include "cli/bang_command.h"
#include "cli/history_file.h"
#include "cli/interrupt.h"
#include "cli/line_editor.h"
#include "common/utf8.h"

namespace skep::cli {
namespace {

const Setting kPrompt{"hive.cli.prompt", SettingType::Text, "hive",
                      "The prompt on a terminal. It may hold variables."};
const Setting kPrintDatabase{"hive.cli.print.current.db", SettingType::Boolean, "false",
                             "Show the current database in the prompt."};

class Terminal {
 public:
  explicit Terminal(Runner& runner)
      : runner_(runner), editor_(std::bind_front(&Terminal::complete_line, this)) {
    for (const std::string& entry : read_history()) editor_.remember(entry);
  }

  void run() {
    while (true) {
      const LineEditor::Input input = editor_.read(prompt());
      if (input.ending == LineEditor::Ending::EndOfInput) break;
      if (input.ending == LineEditor::Ending::Interrupt) pending_.clear();
      pending_ += input.text;
      const bool quitting =
          equals_ignore_case(trim(pending_), "quit") || equals_ignore_case(trim(pending_), "exit");
      if (quitting) return;
      if (takes_whole_line(runner_, trim(pending_)) || sql::is_complete(pending_)) {
        run_entry(std::exchange(pending_, {}));
      }
    }
    print_message(pending_.empty() ? ""
                                   : "\nThe last statement had no semicolon, and was not run.");
  }

 private:
  std::string prompt() {
    Backend& backend = runner_.backend();
    const std::optional<BeelineStyle>& beeline = runner_.beeline();
    std::string text(backend.settings().text(kPrompt));
    try {
      text = backend.substitute(text);
    } catch (const Error& error) {
      print_message(error.what());
    }
    if (const auto& address = runner_.address(); beeline && address) {
      text = fmt::format("0: {}{}", client::kUrlPrefix,
                         address->host.empty() ? "" : address->endpoint());
    }
    if (beeline ? beeline->show_database : backend.settings().boolean(kPrintDatabase)) {
      text += fmt::format(" ({})", backend.database());
    }
    return (pending_.empty() ? text : std::string(utf8::length(text), ' ')) + "> ";
  }

  /// Earlier lines of the statement count too.
  Completion complete_line(std::string_view line, size_t cursor) {
    try {
      Completion completion =
          complete(runner_.backend(), pending_ + std::string(line), pending_.size() + cursor);
      completion.start -= pending_.size();
      return completion;
    } catch (const Error&) {
      return {};  // The next statement will report what is wrong with the metastore.
    }
  }

  void run_entry(const std::string& text) {
    const std::string entry(trim(text));
    if (entry.empty()) return;
    if (!holds_login(entry)) editor_.remember(entry);
    if (keep_history_ && !append_history(entry)) {
      keep_history_ = false;
      print_message("WARNING: cannot write ~/.hivehistory; this history will not be kept");
    }
    try {
      runner_.run_script(text, "");
    } catch (const Failure& failure) {
      if (InterruptScope::signal() != 0 && InterruptScope::signal() != SIGINT) throw;
      print_message(failure.report());
      InterruptScope::forget();
    }
  }

  Runner& runner_;
  LineEditor editor_;
  std::string pending_;  // The lines so far of a statement that has not ended.
  bool keep_history_ = true;
};

}  // namespace

void run_terminal(Runner& runner) {
  std::signal(SIGINT, [](int) {});  // A Ctrl-C that comes just after a statement ends nothing.
  Terminal(runner).run();
}

}  // namespace skep::cli
