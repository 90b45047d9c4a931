// Finding a string in another, and how alike two are.

#include <unicode/uchar.h>
#include <unicode/utf16.h>

#include <algorithm>
#include <fstream>
#include <numeric>
#include <unordered_set>

#include "common/strings.h"
#include "common/text_search.h"
#include "common/utf8.h"
#include "functions/library.h"
#include "functions/string/utf16.h"

namespace skep::functions {
namespace {

using std::string_view;

const Setting kAddedFiles{"hive.added.files.path", SettingType::Text, "",
                          "The local paths that ADD FILE has added, where in_file looks first."};

/// The position, from 1, of the character at a byte offset; 0 for npos.
int32_t position_of(string_view text, size_t offset) {
  if (offset == string_view::npos) return 0;
  return static_cast<int32_t>(utf8::length(text.substr(0, offset))) + 1;
}

std::optional<int32_t> instr(string_view text, string_view search, int32_t start,
                             int32_t occurrence) {
  if (occurrence <= 0) return {};
  const int64_t first = start > 0 ? start - 1 : static_cast<int64_t>(utf8::length(text)) + start;
  if (start == 0 || first < 0) return 0;
  size_t at = utf8::prefix(text, first).size();
  while (at < text.size()) {
    at = start > 0 ? find_text(text, search, at) : text.rfind(search, at);
    if (at == string_view::npos || --occurrence == 0) return position_of(text, at);
    start > 0 ? ++at : --at;
  }
  return 0;
}

BoundScalar bind_instr(Binder& call) {
  take_any_as_text(call, 0);
  take_any_as_text(call, 1);
  if (call.size() == 4 && call.type(3).is_integer()) {
    const std::optional<Value> occurrence = call.constant(3, TypeKind::BigInt);
    call.require(!occurrence || occurrence->is_null() || occurrence->as_int64() > 0,
                 "the occurrence must be 1 or more");
  }
  call.defaults({Value::of_integer(1), Value::of_integer(1)});
  return call.rows([](string_view text, string_view search, int32_t start, int32_t occurrence) {
    return instr(text, search, start, occurrence);
  });
}

BoundScalar bind_locate(Binder& call) {
  take_any_as_text(call, 0);
  take_any_as_text(call, 1);
  if (call.size() > 2) call.cast(2, TypeKind::Int);
  call.defaults({Value::of_integer(1)});
  return call.rows([](string_view search, string_view text, std::optional<int32_t> start) {
    if (!start || *start < 1 || *start - 1 + search.size() > text.size()) return 0;
    if (search.empty()) return 1;
    return position_of(text, find_text(text, search, utf16::prefix(text, *start - 1).size()));
  });
}

int32_t find_in_set(string_view item, string_view list) {
  for (int32_t position = 1;; ++position) {
    const size_t comma = list.find(',');
    if (list.substr(0, comma) == item) return position;
    if (comma == string_view::npos) return 0;
    list.remove_prefix(comma + 1);
  }
}

class EditDistance {
 public:
  int32_t operator()(string_view from, string_view to) {
    decode(from, from_);
    decode(to, to_);
    costs_.resize(to_.size() + 1);
    std::iota(costs_.begin(), costs_.end(), 0);
    for (const char16_t letter : from_) {
      int32_t diagonal = costs_[0]++;
      for (size_t i = 0; i < to_.size(); ++i) {
        const int32_t substitution = diagonal + (to_[i] != letter);
        diagonal = costs_[i + 1];
        costs_[i + 1] = std::min({substitution, diagonal + 1, costs_[i] + 1});
      }
    }
    return costs_.back();
  }

 private:
  /// Hive compares UTF-16 units.
  static void decode(string_view text, std::u16string& units) {
    units.clear();
    for (size_t at = 0; at < text.size();) {
      const char32_t c = utf8::decode(text, at);
      if (!U_IS_BMP(c)) units += U16_LEAD(c);
      units += U_IS_BMP(c) ? static_cast<char16_t>(c) : U16_TRAIL(c);
    }
  }

  std::u16string from_;
  std::u16string to_;
  std::vector<int32_t> costs_;
};

bool soundex(string_view text, std::string& out) {
  // Vowels (0) separate two letters with the same code; H and W (-) do not.
  constexpr string_view kCodes = "0123012-02245501262301-202";
  char previous = 0;
  for (size_t at = 0; at < text.size() && out.size() < 4;) {
    const char32_t c = utf8::decode(text, at);
    // To Java, neither half of a character beyond U+FFFF is a letter.
    if (c > 0x7F && c <= 0xFFFF && u_isalpha(static_cast<UChar32>(c))) return false;
    const char32_t letter = (c | 0x20) - 'a';
    if (letter >= kCodes.size()) continue;
    const char code = kCodes[letter];
    if (out.empty()) {
      out += static_cast<char>('A' + letter);
    } else if (code == '-') {
      continue;
    } else if (code != '0' && code != previous) {
      out += code;
    }
    previous = code;
  }
  if (!out.empty()) out.resize(4, '0');
  return true;
}

/// As in Hive, a file that ADD FILE added is found by its name alone.
std::string find_file(const std::string& path, const Settings& settings) {
  const std::string name = path.substr(path.rfind('/') + 1);
  for (const string_view added : split(settings.text(kAddedFiles), ',')) {
    if (added.ends_with('/' + name)) return std::string(added);
  }
  return path;
}

struct TextHash : std::hash<string_view> {
  using is_transparent = void;
};

BoundScalar bind_in_file(Binder& call) {
  call.require_count(2, 2);
  take_text(call, 0);
  const std::optional<std::string> path = constant_text(call, 1);
  call.require(path.has_value(), "the path must be a constant");
  std::ifstream file(find_file(*path, call.context().settings));
  if (!file) fail("in_file cannot read '{}'; give a local path, or use ADD FILE first", *path);
  auto lines = std::make_shared<std::unordered_set<std::string, TextHash, std::equal_to<>>>();
  for (std::string line; std::getline(file, line);) {
    if (line.ends_with('\r')) line.pop_back();
    lines->insert(line);
  }
  return call.rows([lines](string_view text, string_view) { return lines->contains(text); });
}

}  // namespace

void add_search_functions(Registry& registry) {
  registry.scalar({"instr", "instr(text, search[, start[, occurrence]])",
                   "The position of a string in another, from 1, or 0. A negative start searches "
                   "backwards from the end.",
                   "SELECT instr('banana', 'an'), instr('banana', 'an', 1, 2)", "2\t4"},
                  bind_instr);
  registry.scalar({"locate position", "locate(search, text[, start])",
                   "The position of a string in another, from 1, or 0.",
                   "SELECT locate('an', 'banana', 3)", "4"},
                  bind_locate);
  registry.scalar({"find_in_set", "find_in_set(item, list)",
                   "The place of a string in a comma-separated list, from 1, or 0.",
                   "SELECT find_in_set('b', 'a,b,c')", "2"},
                  [](string_view item, string_view list) { return find_in_set(item, list); });
  registry.scalar({"levenshtein", "levenshtein(a, b)",
                   "The fewest insertions, deletions and substitutions that turn `a` into `b`.",
                   "SELECT levenshtein('honey', 'money')", "1"},
                  [](Binder& call) {
                    take_text(call, 0);
                    take_text(call, 1);
                    return call.rows(EditDistance());
                  });
  registry.scalar(
      {"soundex", "soundex(text)",
       "The American Soundex code. NULL if it meets a letter outside A to Z.",
       "SELECT soundex('Robert')", "R163"},
      [](Binder& call) {
        take_text(call, 0);
        return call.rows([](string_view text, std::string& out) { return soundex(text, out); });
      });
  registry.scalar(
      {"in_file", "in_file(text, path)", "Whether a string is a line of a local or added file.",
       "SELECT in_file('bee', '/dev/null')", "false"},
      bind_in_file);
}

}  // namespace skep::functions
