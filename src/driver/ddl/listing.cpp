#include "driver/ddl/listing.h"

#include "common/utf8.h"

namespace skep::driver::ddl {

const Setting kShellListings{"skep.listings.for.shell", SettingType::Boolean, "true",
                             "Pad the cells of SHOW and DESCRIBE, and put headings among their "
                             "rows. In a server it is false at first, as in HiveServer2."};

bool is_for_shell(Session& session) { return session.settings().boolean(kShellListings); }

Result headed_result(Session& session, const std::vector<std::string>& columns, TextRow headings,
                     std::vector<TextRow> rows) {
  if (is_for_shell(session)) rows.insert(rows.begin(), std::move(headings));
  return text_result(columns, std::move(rows));
}

std::string cell(Session& session, std::string_view text) {
  return is_for_shell(session) ? padded(text) : std::string(text);
}

std::function<bool(std::string)> like_matcher(Session& session, std::string pattern) {
  const Value constant = Value::of_bytes(std::move(pattern));
  const functions::Argument arguments[] = {{TypeKind::String}, {TypeKind::String, constant}};
  return [constant, like = functions::bind_scalar("like", arguments, session.function_context())](
             std::string text) {
    const Value values[] = {Value::of_bytes(std::move(text)), constant};
    return functions::evaluate(like, values).as_bool();
  };
}

std::vector<std::string> names_like(Session& session, std::vector<std::string> names,
                                    const std::optional<std::string>& pattern) {
  if (!pattern) return names;
  const auto matches = like_matcher(session, to_lower(*pattern));
  std::erase_if(names, [&](const std::string& name) { return !matches(to_lower(name)); });
  return names;
}

std::string padded(std::string_view text) {
  constexpr size_t kWidth = 20;
  return std::string(text).append(kWidth - std::min(kWidth, utf8::length(text)), ' ');
}

Result text_lines(const std::string& column, std::string_view text) {
  if (text.ends_with('\n')) text.remove_suffix(1);
  const std::vector<std::string_view> lines = split(text, '\n');
  return lines_result(column, {lines.begin(), lines.end()});
}

std::string map_text(const Properties& properties) {
  std::string text;
  for (const auto& [key, value] : properties) {
    text += fmt::format("{}{}={}", text.empty() ? "" : ", ", key, value);
  }
  return "{" + text + "}";
}

std::string escaped(std::string_view text) {
  static constexpr std::string_view kSpecial = "\b\t\n\f\r\"\\";
  static constexpr std::string_view kLetters = "btnfr\"\\";
  std::string result;
  for (const char c : text) {
    if (const size_t index = kSpecial.find(c); index != std::string_view::npos) {
      result += {'\\', kLetters[index]};
    } else if (static_cast<unsigned char>(c) < ' ') {
      result += fmt::format("\\u{:04X}", static_cast<int>(c));
    } else {
      result += c;
    }
  }
  return result;
}

}  // namespace skep::driver::ddl
