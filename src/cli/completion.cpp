#include "cli/completion.h"

#include <algorithm>

#include "common/error.h"
#include "functions/function.h"
#include "sql/parser.h"

namespace skep::cli {
namespace {

bool is_name_part(char c) {
  const auto byte = static_cast<unsigned char>(c);
  return std::isalnum(byte) || c == '_' || c == '.' || byte >= 0x80;
}

/// Runs of letters, digits and dots, in lower case. Input that is being typed does not parse.
std::vector<std::string> names_in(std::string_view text) {
  std::vector<std::string> names;
  bool in_name = false;
  for (const char c : to_lower(text)) {
    if (c == '`') continue;
    if (is_name_part(c)) (in_name ? names.back() : names.emplace_back()) += c;
    in_name = is_name_part(c);
  }
  return names;
}

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

class Candidates {
 public:
  Candidates(Backend& backend, std::string_view prefix) : backend_(backend), prefix_(prefix) {}

  void add_settings() {
    for (const Setting* setting : Setting::all()) add(setting->name);
    for (const auto& [name, value] : backend_.settings().values()) add(name);
  }

  void add_databases(std::string_view suffix) {
    for (const std::string& name : backend_.database_names()) add(name, suffix);
  }

  void add_tables(const std::string& database) {
    for (const std::string& name : backend_.table_names(database)) add(name);
  }

  /// Of the tables among `names` or, given a qualifier, of the one with that name or alias.
  void add_columns(const std::vector<std::string>& names, const std::string& qualifier) {
    for (size_t i = 0; i < names.size(); ++i) {
      const size_t dot = names[i].find('.');
      const std::string table = names[i].substr(dot + 1);
      const size_t alias = i + (i + 1 < names.size() && names[i + 1] == "as" ? 2 : 1);
      const bool is_named = qualifier.empty() || qualifier == table || qualifier == names[i] ||
                            (alias < names.size() && qualifier == names[alias]);
      if (!is_named) continue;
      const std::string database =
          dot == std::string::npos ? backend_.database() : names[i].substr(0, dot);
      for (const std::string& name : backend_.column_names(database, table)) add(name);
    }
  }

  /// Keywords come in the case that the user is typing in.
  void add_language() {
    const bool upper = prefix_ == to_upper(prefix_);
    for (const std::string_view word : sql::keywords()) add(upper ? word : to_lower(word));
    for (const char* word : {"SOURCE", "RESET", "DFS", "QUIT", "EXIT"}) {
      add(upper ? word : to_lower(word));
    }
    for (const std::string& name : functions::function_names()) {
      const std::string spelled = upper ? to_upper(name) : name;
      if (std::isalpha(name.front()) && !found_.contains(spelled)) add(spelled, "(");
    }
  }

  std::vector<std::string> sorted() const { return {found_.begin(), found_.end()}; }

 private:
  void add(std::string_view name, std::string_view suffix = "") {
    if (equals_ignore_case(name.substr(0, prefix_.size()), prefix_)) {
      found_.insert(fmt::format("{}{}", name, suffix));
    }
  }

  Backend& backend_;
  std::string_view prefix_;
  std::set<std::string> found_;
};

}  // namespace

Completion complete(Backend& backend, std::string_view input, size_t cursor) {
  size_t word_start = cursor;
  while (word_start > 0 && is_name_part(input[word_start - 1])) --word_start;
  const std::string_view word = input.substr(word_start, cursor - word_start);
  const size_t statement_start = input.substr(0, word_start).rfind(';') + 1;
  const auto before = names_in(input.substr(statement_start, word_start - statement_start));
  const std::string previous = before.empty() ? "" : before.back();

  if (before.size() == 1 && is_one_of(previous, {"set", "reset"})) {
    Candidates settings(backend, word);
    settings.add_settings();
    return {word_start, settings.sorted()};
  }
  const size_t name_start = word.rfind('.') + 1;
  const std::string qualifier = to_lower(word.substr(0, name_start > 0 ? name_start - 1 : 0));
  const auto names =
      names_in(input.substr(statement_start, input.find(';', cursor) - statement_start));
  Candidates candidates(backend, word.substr(name_start));
  if (!qualifier.empty()) {
    candidates.add_tables(qualifier);
    candidates.add_columns(names, qualifier);
  } else if (is_one_of(previous, {"use", "database", "schema"})) {
    candidates.add_databases("");
  } else {
    if (is_one_of(previous, {"from", "join", "into", "table", "view", "update", "describe", "desc",
                             "partitions", "formatted", "extended"})) {
      candidates.add_tables(backend.database());
      candidates.add_databases(".");
    } else if (!before.empty()) {
      candidates.add_columns(names, "");
    }
    // The user's own names come first; the language's are offered when none of those fits.
    if (candidates.sorted().empty() && !word.empty()) {
      if (!before.empty()) candidates.add_tables(backend.database());
      candidates.add_language();
    }
  }
  return {word_start + name_start, candidates.sorted()};
}

}  // namespace skep::cli
