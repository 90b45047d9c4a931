#include "cli/failure.h"

#include <algorithm>

#include "cli/display.h"
#include "common/utf8.h"

namespace skep::cli {
namespace {

constexpr size_t kContext = 70;  // Characters shown on each side of the caret.

std::string_view last_characters(std::string_view text, size_t count) {
  const size_t all = utf8::length(text);
  return all <= count ? text : text.substr(utf8::prefix(text, all - count).size());
}

size_t append_source(std::string& out, std::string_view text) {
  std::string spaced(text);
  std::ranges::replace(spaced, '\t', ' ');
  return append_visible(out, spaced);
}

std::string excerpt(size_t line, std::string_view before, std::string_view after) {
  const std::string_view left = last_characters(before, kContext);
  const std::string_view right = utf8::prefix(after, kContext);
  const std::string number = fmt::format("{:>5}", line);
  std::string text = left.size() < before.size() ? "..." : "";
  size_t indent = text.size();
  indent += append_source(text, left);
  append_source(text, right);
  if (right.size() < after.size()) text += "...";
  return fmt::format("{} | {}\n{:{}} | {:>{}}", number, text, "", number.size(), '^', indent + 1);
}

}  // namespace

std::string Failure::report() const {
  const bool internal = kind == ErrorKind::Internal;
  return fmt::format("FAILED: {}{}{}{}{}{}", place, place.empty() ? "" : ": ",
                     internal ? "internal error (a fault of Skep's): " : "", message,
                     excerpt.empty() ? "" : "\n", excerpt);
}

Failure locate_failure(const Error& error, std::string_view source,
                       const sql::ScriptStatement& statement, std::optional<size_t> offset) {
  Failure failure{.kind = error.kind(),
                  .message = error.what(),
                  .line = statement.line,
                  .column = statement.column};
  if (!offset) {
    if (!source.empty()) failure.place = fmt::format("{}, line {}", source, statement.line);
    return failure;
  }
  const std::string_view text = statement.text;
  const size_t at = std::min(*offset, text.size());
  const std::string_view head = text.substr(0, at);
  const size_t line_start = head.rfind('\n') + 1;
  const std::string_view before = head.substr(line_start);
  const std::string_view after = text.substr(at, text.find('\n', at) - at);
  const size_t line = statement.line + std::ranges::count(head, '\n');
  const size_t column = (line_start == 0 ? statement.column : 1) + utf8::length(before);
  failure.place =
      fmt::format("{}{}line {}, column {}", source, source.empty() ? "" : ", ", line, column);
  failure.line = line;
  failure.column = column;
  failure.excerpt = excerpt(line, before, after);
  return failure;
}

}  // namespace skep::cli
