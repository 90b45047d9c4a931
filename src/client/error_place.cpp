#include "client/error_place.h"

#include <regex>

#include "common/strings.h"
#include "common/utf8.h"

namespace skep::client {
namespace {

/// Lines count from 1, and characters from 0.
std::optional<size_t> offset_of(std::string_view text, size_t line, size_t character) {
  size_t start = 0;
  for (; line > 1; --line) {
    start = text.find('\n', start);
    if (start++ == text.npos) return std::nullopt;
  }
  const std::string_view rest = text.substr(start, text.find('\n', start) - start);
  if (line == 0 || character > utf8::length(rest)) return std::nullopt;
  return start + utf8::prefix(rest, character).size();
}

}  // namespace

Error with_place(const Error& error, std::string_view statement) {
  // The parts are bounded because the library's matcher recurses for each character.
  static const std::regex kAnnouncement(R"(^(Error while \w{1,20} statement: )?(FAILED: )?)"
                                        R"(((Parse|Semantic)Exception:? )?(\[Error \d{1,9}\]: )?)");
  static const std::regex kHivePlace(R"(^[Ll]ine (\d{1,9}):(\d{1,9}):? )");
  static const std::regex kSparkPlace(R"([ (]line (\d{1,9}),? pos (\d{1,9}))");
  std::string message = error.what();
  std::smatch match;
  if (std::regex_search(message, match, kAnnouncement)) message = match.suffix();
  std::optional<size_t> offset;
  if (std::regex_search(message, match, kHivePlace) ||
      std::regex_search(message, match, kSparkPlace)) {
    offset = offset_of(statement, std::stoul(match[1]), std::stoul(match[2]));
    if (offset && match.position() == 0) message = match.suffix();
  }
  return {error.kind(), std::string(trim(message)), offset};
}

}  // namespace skep::client
