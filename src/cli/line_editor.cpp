#include "cli/line_editor.h"

#include <histedit.h>

#include <algorithm>
#include <clocale>
#include <cstdio>

#include "cli/display.h"
#include "cli/output.h"
#include "common/module.h"
#include "common/utf8.h"

namespace skep::cli {
namespace {

constexpr int kRecalledEntries = 2000;

/// A package brings its own descriptions of terminals.
EditLine* open_editor() {
  constexpr const char* kFolders = "TERMINFO_DIRS";
  const bool is_given = std::getenv(kFolders) != nullptr;
  setenv(kFolders, library_path("terminfo").c_str(), 0);
  EditLine* editor = el_init("skep", stdin, stderr, stderr);
  if (!is_given) unsetenv(kFolders);
  return editor;
}

/// The longest start that all the names share, in whole characters.
std::string common_prefix(const std::vector<std::string>& sorted) {
  const std::string& first = sorted.front();
  size_t size = std::ranges::mismatch(first, sorted.back()).in1 - first.begin();
  while (size > 0 && size < first.size() && utf8::is_continuation(first[size])) --size;
  return first.substr(0, size);
}

std::string in_columns(const std::vector<std::string>& names) {
  constexpr size_t kMaxShown = 200;
  std::vector<std::pair<std::string, size_t>> shown(std::min(names.size(), kMaxShown));
  size_t column_width = 0;
  for (size_t i = 0; i < shown.size(); ++i) {
    shown[i].second = append_visible(shown[i].first, names[i]);
    column_width = std::max(column_width, shown[i].second + 2);
  }
  const size_t per_line = std::max<size_t>(1, terminal_width() / column_width);
  std::string text;
  for (size_t i = 0; i < shown.size(); ++i) {
    text += i % per_line == 0 ? "\n" : std::string(column_width - shown[i - 1].second, ' ');
    text += shown[i].first;
  }
  if (names.size() > shown.size())
    text += fmt::format("\nand {} more", names.size() - shown.size());
  return text;
}

}  // namespace

struct LineEditor::State {
  Completer completer;
  std::unique_ptr<History, decltype(&history_end)> entries{history_init(), history_end};
  std::unique_ptr<EditLine, decltype(&el_end)> editor{open_editor(), el_end};
  std::string prompt;
  bool interrupted = false;

  static State& of(EditLine* editor) {
    void* state = nullptr;
    el_get(editor, EL_CLIENTDATA, &state);
    return *static_cast<State*>(state);
  }

  static char* get_prompt(EditLine* editor) { return of(editor).prompt.data(); }

  template <unsigned char (State::*Action)()>
  void bind(const char* name, std::initializer_list<const char*> keys) {
    unsigned char (*call)(EditLine*, int) = [](EditLine* e, int) { return (of(e).*Action)(); };
    el_set(editor.get(), EL_ADDFN, name, name, call);
    for (const char* key : keys) bind(key, name);
  }

  void bind(const char* key, const char* action) const {
    el_set(editor.get(), EL_BIND, key, action, nullptr);
  }

  unsigned char interrupt() {
    interrupted = true;
    el_push(editor.get(), "\n");  // Ends the read.
    return CC_NORM;
  }

  unsigned char complete() {
    const LineInfo* line = el_line(editor.get());
    const std::string text(line->buffer, line->lastchar);
    const std::string_view before = std::string_view(text).substr(0, line->cursor - line->buffer);
    if (trim(before.substr(before.rfind('\n') + 1)).empty()) {
      el_insertstr(editor.get(), "  ");
      return CC_REFRESH;
    }
    const auto [start, candidates] = completer(text, before.size());
    if (candidates.empty()) return CC_REFRESH_BEEP;
    const std::string_view typed = before.substr(start);
    std::string shared = common_prefix(candidates);
    if (candidates.size() > 1 && shared.size() <= typed.size()) {
      print_message(in_columns(candidates));
      return CC_REDISPLAY;
    }
    el_deletestr(editor.get(), static_cast<int>(utf8::length(typed)));
    el_insertstr(editor.get(), shared.c_str());
    return CC_REFRESH;
  }

  /// Takes pasted text as it is: its tabs do not complete, and its line ends run nothing.
  unsigned char paste() {
    constexpr std::wstring_view kEnd = L"\x1b[201~";
    std::wstring text;
    for (wchar_t c = 0; !text.ends_with(kEnd) && el_wgetc(editor.get(), &c) == 1;) {
      text += c == '\r' ? L'\n' : c;
    }
    if (text.ends_with(kEnd)) text.resize(text.size() - kEnd.size());
    while (text.ends_with('\n')) text.pop_back();
    el_winsertstr(editor.get(), text.c_str());
    return CC_REFRESH;
  }

  /// The arrow keys move among the lines of the text, and past its ends through the history.
  unsigned char up() { return move_vertically(true); }
  unsigned char down() { return move_vertically(false); }

  unsigned char home() { return move_to(line_start(cursor())); }
  unsigned char end() { return move_to(line_end(cursor())); }

  unsigned char move_vertically(bool upwards) const {
    const size_t start = line_start(cursor());
    const size_t stop = line_end(cursor());
    if (upwards ? start == 0 : stop == wide_text().size()) {
      el_push(editor.get(), upwards ? "\x10" : "\x0e");  // Ctrl-P or Ctrl-N.
      return CC_NORM;
    }
    const size_t target = upwards ? line_start(start - 1) : stop + 1;
    return move_to(std::min(target + cursor() - start, line_end(target)));
  }

  // These count in characters.
  std::wstring_view wide_text() const {
    const LineInfoW* line = el_wline(editor.get());
    return {line->buffer, line->lastchar};
  }
  size_t cursor() const { return el_wline(editor.get())->cursor - wide_text().data(); }
  size_t line_start(size_t at) const { return wide_text().substr(0, at).rfind('\n') + 1; }
  size_t line_end(size_t at) const {
    return std::min(wide_text().find('\n', at), wide_text().size());
  }

  unsigned char move_to(size_t place) const {
    el_cursor(editor.get(), static_cast<int>(place) - static_cast<int>(cursor()));
    return CC_CURSOR;
  }
};

LineEditor::LineEditor(Completer completer) {
  std::setlocale(LC_CTYPE, "C.UTF-8");  // Statements are UTF-8, whatever the user's locale.
  state_.reset(new State{std::move(completer)});
  EditLine* editor = state_->editor.get();
  HistEvent event;
  history(state_->entries.get(), &event, H_SETSIZE, kRecalledEntries);
  history(state_->entries.get(), &event, H_SETUNIQUE, 1);
  el_set(editor, EL_CLIENTDATA, state_.get());
  el_set(editor, EL_HIST, history, state_->entries.get());
  el_set(editor, EL_PROMPT, State::get_prompt);
  el_set(editor, EL_EDITOR, "emacs");
  el_set(editor, EL_SIGNAL, 1);
  el_set(editor, EL_SAFEREAD, 1);
  el_set(editor, EL_SETTY, "-d", "-intr", nullptr);  // While editing, Ctrl-C is a key.
  state_->bind<&State::interrupt>("skep-interrupt", {"^C"});
  state_->bind<&State::complete>("skep-complete", {"^I"});
  state_->bind<&State::paste>("skep-paste", {"\\e[200~"});
  state_->bind<&State::up>("skep-up", {"\\e[A", "\\eOA"});
  state_->bind<&State::down>("skep-down", {"\\e[B", "\\eOB"});
  state_->bind<&State::home>("skep-home", {"^A"});
  state_->bind<&State::end>("skep-end", {"^E"});
  state_->bind("^R", "em-inc-search-prev");
  state_->bind("^W", "ed-delete-prev-word");
  state_->bind("\\e[3~", "ed-delete-next-char");
  state_->bind("\\e[1;5C", "em-next-word");
  state_->bind("\\e[1;5D", "ed-prev-word");
  el_source(editor, nullptr);
}

LineEditor::~LineEditor() = default;

LineEditor::Input LineEditor::read(const std::string& prompt) {
  state_->prompt = prompt;
  state_->interrupted = false;
  std::fputs("\x1b[?2004h", stderr);  // Has the terminal mark pasted text.
  int size = 0;
  const char* text = el_gets(state_->editor.get(), &size);
  std::fputs("\x1b[?2004l", stderr);
  if (state_->interrupted) return {Ending::Interrupt};
  if (!text || size <= 0) return {Ending::EndOfInput};
  return {Ending::Enter, text};
}

void LineEditor::remember(const std::string& entry) {
  HistEvent event;
  history(state_->entries.get(), &event, H_ENTER, entry.c_str());
}

}  // namespace skep::cli
