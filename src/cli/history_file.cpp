#include "cli/history_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "common/secrets.h"
#include "driver/variables.h"
#include "sql/script.h"

namespace skep::cli {
namespace {

std::string history_path() {
  return driver::environment_variable("HOME").value_or(".") + "/.hivehistory";
}

bool sets_secret(const sql::ScriptStatement& statement) {
  return statement.kind == sql::StatementKind::Command &&
         is_secret(statement.text.substr(0, statement.text.find('=')));
}

}  // namespace

std::vector<std::string> read_history() {
  constexpr std::streamoff kTailSize = 256 << 10;
  constexpr size_t kMaxEntryLines = 200;  // An unclosed quote must not swallow all that follows.
  std::ifstream file(history_path(), std::ios::ate);
  const std::streamoff skipped = std::max<std::streamoff>(0, file.tellg() - kTailSize);
  std::string line;
  file.seekg(skipped);
  if (skipped > 0) std::getline(file, line);

  std::vector<std::string> entries;
  std::string entry;
  size_t lines = 0;
  while (std::getline(file, line)) {
    entry += line + '\n';
    if (++lines < kMaxEntryLines && !sql::is_complete(entry)) continue;
    if (!trim(entry).empty()) entries.emplace_back(trim(entry));
    entry.clear();
    lines = 0;
  }
  return entries;
}

bool holds_login(std::string_view entry) {
  const std::string text = to_lower(entry);
  return text.find("jdbc:") != text.npos || text.find("!conn") != text.npos;
}

bool append_history(std::string_view entry) {
  if (holds_login(entry) || std::ranges::any_of(sql::split_script(entry), sets_secret)) return true;
  const int file = open(history_path().c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
  if (file < 0) return false;
  const std::string line = hide_secrets(entry) + "\n";  // One write: other terminals append too.
  const bool written = write(file, line.data(), line.size()) == std::ssize(line);
  close(file);
  return written;
}

}  // namespace skep::cli
