#include "common/regex_dialect.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <span>
#include <vector>

#include "common/error.h"
#include "common/strings.h"
#include "common/utf8.h"

namespace skep {
namespace {

struct NamedClass {
  std::string_view name;
  std::string_view members;  // The inside of a bracketed class.
};

constexpr NamedClass kPosixClasses[] = {
    {"Lower", "[:lower:]"},
    {"Upper", "[:upper:]"},
    {"ASCII", R"(\x00-\x7F)"},
    {"Alpha", "[:alpha:]"},
    {"Digit", "[:digit:]"},
    {"Alnum", "[:alnum:]"},
    {"Punct", "[:punct:]"},
    {"Graph", "[:graph:]"},
    {"Print", "[:print:]"},
    {"Blank", "[:blank:]"},
    {"Cntrl", "[:cntrl:]"},
    {"XDigit", "[:xdigit:]"},
    {"Space", "[:space:]"},
    {"all", R"(\s\S)"},
    {"L1", R"(\x00-\xFF)"},
    {"LD", R"(\p{L}\p{Nd})"},
    {"javaLowerCase", R"(\p{Lowercase})"},
    {"javaUpperCase", R"(\p{Uppercase})"},
    {"javaLetter", R"(\p{L})"},
    {"javaDigit", R"(\p{Nd})"},
    {"javaLetterOrDigit", R"(\p{L}\p{Nd})"},
    {"javaAlphabetic", R"(\p{Alphabetic})"},
    {"javaIdeographic", R"(\p{Ideographic})"},
    {"javaSpaceChar", R"(\p{Z})"},
    {"javaISOControl", R"(\p{Cc})"},
    {"javaMirrored", R"(\p{Bidi_Mirrored})"},
    {"javaWhitespace", R"(\t-\r\x1C-\x20\x{1680}\x{2000}-\x{2006}\x{2008}-\x{200A}\x{2028}\x{2029})"
                       R"(\x{205F}\x{3000})"},
};

/// After "Is": the properties that PCRE2 knows by another name.
constexpr NamedClass kUnicodeProperties[] = {
    {"letter", R"(\p{L})"},      {"titlecase", R"(\p{Lt})"},
    {"punctuation", R"(\p{P})"}, {"punct", R"(\p{P})"},
    {"control", R"(\p{Cc})"},    {"cntrl", R"(\p{Cc})"},
    {"digit", R"(\p{Nd})"},      {"alnum", R"(\p{Alphabetic}\p{Nd})"},
    {"assigned", R"(\P{Cn})"},
};

/// After "Is": the starts of the other properties' names. Any other name is a category or a script.
constexpr std::string_view kPropertyNames[] = {
    "alpha",       "ascii",       "emoji", "extendedpictographic",  "hexdigit",
    "ideographic", "joincontrol", "lower", "noncharactercodepoint", "space",
    "upper",       "whitespace"};

bool is_script(const std::string& name) {
  const auto starts_name = [&](std::string_view start) { return name.starts_with(start); };
  return (name.size() > 2 || name == "yi") && std::ranges::none_of(kPropertyNames, starts_name);
}

/// After "In". PCRE2 has no blocks, so these are the ones that queries are known to use.
constexpr NamedClass kBlocks[] = {
    {"basiclatin", R"(\x00-\x7F)"},
    {"latin1supplement", R"(\x80-\xFF)"},
    {"latinextendeda", R"(\x{100}-\x{17F})"},
    {"latinextendedb", R"(\x{180}-\x{24F})"},
    {"combiningdiacriticalmarks", R"(\x{300}-\x{36F})"},
    {"greek", R"(\x{370}-\x{3FF})"},
    {"cyrillic", R"(\x{400}-\x{4FF})"},
    {"armenian", R"(\x{530}-\x{58F})"},
    {"hebrew", R"(\x{590}-\x{5FF})"},
    {"arabic", R"(\x{600}-\x{6FF})"},
    {"devanagari", R"(\x{900}-\x{97F})"},
    {"thai", R"(\x{E00}-\x{E7F})"},
    {"hanguljamo", R"(\x{1100}-\x{11FF})"},
    {"generalpunctuation", R"(\x{2000}-\x{206F})"},
    {"currencysymbols", R"(\x{20A0}-\x{20CF})"},
    {"miscellaneoussymbols", R"(\x{2600}-\x{26FF})"},
    {"dingbats", R"(\x{2700}-\x{27BF})"},
    {"cjksymbolsandpunctuation", R"(\x{3000}-\x{303F})"},
    {"hiragana", R"(\x{3040}-\x{309F})"},
    {"katakana", R"(\x{30A0}-\x{30FF})"},
    {"cjkunifiedideographsextensiona", R"(\x{3400}-\x{4DBF})"},
    {"cjkunifiedideographs", R"(\x{4E00}-\x{9FFF})"},
    {"hangulsyllables", R"(\x{AC00}-\x{D7AF})"},
    {"cjkcompatibilityideographs", R"(\x{F900}-\x{FAFF})"},
    {"halfwidthandfullwidthforms", R"(\x{FF00}-\x{FFEF})"},
    {"emoticons", R"(\x{1F600}-\x{1F64F})"},
};

std::optional<std::string> lookup(std::span<const NamedClass> table, std::string_view name) {
  const auto found = std::ranges::find(table, name, &NamedClass::name);
  if (found == table.end()) return {};
  return std::string(found->members);
}

std::string loose_name(std::string_view name) {
  std::string loose = to_lower(name);
  std::erase_if(loose, [](char c) { return c == ' ' || c == '_' || c == '-'; });
  return loose;
}

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_alphanumeric(char32_t c) { return c < 0x80 && std::isalnum(static_cast<int>(c)) != 0; }
bool is_high_surrogate(char32_t c) { return c >= 0xD800 && c <= 0xDBFF; }
bool is_low_surrogate(char32_t c) { return c >= 0xDC00 && c <= 0xDFFF; }

std::string spell(char32_t c) {
  if (is_alphanumeric(c)) return std::string(1, static_cast<char>(c));
  return fmt::format("\\x{{{:X}}}", static_cast<uint32_t>(c));
}

/// Java patterns use surrogates to name the characters that are made of them.
std::string spell_range(char32_t low, char32_t high) {
  std::string members;
  const auto add = [&](char32_t from, char32_t to) {
    if (from <= to) members += from == to ? spell(from) : spell(from) + '-' + spell(to);
  };
  add(low, std::min<char32_t>(high, 0xD7FF));
  add(std::max<char32_t>(low, 0xE000), high);
  return members.empty() ? R"(\P{Any})" : members;
}

class Translator {
 public:
  Translator(std::string_view pattern, Regex::Options options, bool ascii_subject)
      : pattern_(pattern), ascii_subject_(ascii_subject) {
    flags_.ignore_case = options.ignore_case;
    flags_.dot_all = options.dot_all;
    only_literals_ = !options.ignore_case;
  }

  Pcre2Pattern translate() {
    out_ = "(?" + native_flags() + ")";
    while (skip_comments(), !at_end()) translate_item();
    if (!outer_flags_.empty()) fail_regex(pattern_, "a group is not closed");
    if (unicode_classes_ && !ascii_subject_) out_.insert(0, "(*UCP)");
    if (!only_literals_ || literal_.empty()) return {out_, std::nullopt};
    return {out_, literal_};
  }

 private:
  static constexpr int kMaxClassDepth = 14;

  struct Flags {
    bool ignore_case = false;
    bool unicode_case = false;
    bool dot_all = false;
    bool multiline = false;
    bool unix_lines = false;
    bool comments = false;
  };

  bool at_end() const { return at_ >= pattern_.size(); }
  char peek(size_t ahead = 0) const {
    return at_ + ahead < pattern_.size() ? pattern_[at_ + ahead] : '\0';
  }
  bool accept(std::string_view text) {
    if (!pattern_.substr(at_).starts_with(text)) return false;
    at_ += text.size();
    return true;
  }
  std::string_view read_until(char end) {
    const size_t found = pattern_.find(end, at_);
    if (found == std::string_view::npos) fail_regex(pattern_, fmt::format("'{}' is missing", end));
    const std::string_view text = pattern_.substr(at_, found - at_);
    at_ = found + 1;
    return text;
  }

  void skip_comments() {
    while (flags_.comments && !quoting_ && !at_end()) {
      if (peek() == '#') {
        at_ = std::min(pattern_.find('\n', at_), pattern_.size());
      } else if (std::isspace(static_cast<unsigned char>(peek())) != 0) {
        ++at_;
      } else {
        return;
      }
    }
  }

  /// Consumes \Q or \E.
  bool toggle_quoting() {
    if (!accept(quoting_ ? "\\E" : "\\Q")) return false;
    quoting_ = !quoting_;
    return true;
  }

  std::string native_flags() const {
    return fmt::format("^{}{}{}{}", flags_.ignore_case ? "i" : "", flags_.dot_all ? "s" : "",
                       flags_.multiline ? "m" : "",
                       flags_.ignore_case && !flags_.unicode_case ? "r" : "");
  }

  void translate_item() {
    if (toggle_quoting()) return;
    if (quoting_) return add_literal(utf8::decode(pattern_, at_));
    if (const auto escaped = read_escaped_character()) return add_literal(*escaped);
    const char c = peek();
    if (std::string_view(".^$[(){|*+?\\").find(c) == std::string_view::npos) {
      return add_literal(utf8::decode(pattern_, at_));
    }
    only_literals_ = false;
    ++at_;
    switch (c) {
      case '.':
        out_ += flags_.dot_all      ? "."
                : flags_.unix_lines ? R"([^\n])"
                : ascii_subject_    ? "."
                                    : R"([^\n\r\x{85}\x{2028}\x{2029}])";
        break;
      case '^':
        out_ += flags_.unix_lines && flags_.multiline ? R"((?<![^\n])(?!\z))" : "^";
        break;
      case '$':
        out_ += !flags_.unix_lines ? "$" : flags_.multiline ? R"((?![^\n]))" : R"((?=\n?\z))";
        break;
      case '[':
        out_ += read_class(0);
        break;
      case '(':
        return open_group();
      case ')':
        if (outer_flags_.empty()) fail_regex(pattern_, "')' closes no group");
        flags_ = outer_flags_.back();
        outer_flags_.pop_back();
        out_ += c;
        break;
      case '{':
        return add_repetition();
      case '\\':
        return add_escape();
      default:
        out_ += c;
    }
  }

  void add_literal(char32_t c) {
    utf8::append(literal_, c);
    if (is_high_surrogate(c) || is_low_surrogate(c)) {
      only_literals_ = false;
      out_ += R"(\P{Any})";
    } else if (c >= 0x80 && flags_.ignore_case && !flags_.unicode_case) {
      out_ += "(?-i:" + spell(c) + ")";
    } else {
      out_ += spell(c);
    }
  }

  void add_repetition() {
    const std::string_view counts = is_digit(peek()) ? read_until('}') : "?";
    if (counts.find_first_not_of("0123456789,") != std::string_view::npos ||
        std::ranges::count(counts, ',') > 1) {
      fail_regex(pattern_, "'{' starts no repetition count; write \\{ for the character");
    }
    out_ += fmt::format("{{{}}}", counts);
  }

  void open_group() {
    outer_flags_.push_back(flags_);
    out_ += '(';
    if (peek() == '*') fail_regex(pattern_, "'*' has nothing to repeat");
    if (!accept("?")) {
      ++groups_;
      return;
    }
    out_ += '?';
    for (const std::string_view kind : {":", "=", "!", ">", "<=", "<!"}) {
      if (!accept(kind)) continue;
      out_ += kind;
      return;
    }
    if (accept("<")) {
      ++groups_;
      out_ += fmt::format("<{}>", read_until('>'));
      return;
    }
    read_flags();
    const char end = pattern_[at_++];
    out_ += native_flags() + end;
    if (end == ')') outer_flags_.pop_back();
  }

  void read_flags() {
    for (bool on = true; peek() != ':' && peek() != ')'; ++at_) {
      switch (peek()) {
        case '-':
          on = false;
          break;
        case 'i':
          flags_.ignore_case = on;
          break;
        case 'U':
          unicode_classes_ |= on;
          [[fallthrough]];
        case 'u':
          flags_.unicode_case = on;
          break;
        case 's':
          flags_.dot_all = on;
          break;
        case 'm':
          flags_.multiline = on;
          break;
        case 'd':
          flags_.unix_lines = on;
          break;
        case 'x':
          flags_.comments = on;
          break;
        default:
          fail_regex(pattern_, "'(?' is followed by an unknown flag or kind of group");
      }
    }
  }

  /// After a backslash outside a class, for the escapes that are not one character.
  void add_escape() {
    const char c = peek();
    if (is_digit(c)) {
      size_t number = pattern_[at_++] - '0';
      while (is_digit(peek()) && number * 10 + (peek() - '0') <= groups_) {
        number = number * 10 + (pattern_[at_++] - '0');
      }
      out_ += fmt::format("\\g{{{}}}", number);
    } else if (accept("k<")) {
      out_ += fmt::format("\\k<{}>", read_until('>'));
    } else if ((c == 'b' || c == 'B') && !ascii_subject_) {
      // Unlike \w, Java's \b knows the letters of every script.
      ++at_;
      out_ += fmt::format("(?(?<={0})(?{1}{0})|(?{2}{0}))", R"([\p{L}\p{Nd}_])",
                          c == 'b' ? '!' : '=', c == 'b' ? '=' : '!');
    } else if (std::string_view("bBAzZGRXdDsSwWhHvV").find(c) != std::string_view::npos) {
      out_ += {'\\', pattern_[at_++]};
    } else {
      out_ += '[' + read_escaped_class() + ']';
    }
  }

  char32_t parse_hex(std::string_view digits) const {
    uint32_t value = 0;
    const char* end = digits.data() + digits.size();
    const auto parsed = std::from_chars(end - digits.size(), end, value, 16);
    if (parsed.ec != std::errc() || parsed.ptr != end || value > utf8::kLargest) {
      fail_regex(pattern_, "a hexadecimal escape is malformed");
    }
    return value;
  }

  char32_t read_hex(size_t digits) {
    if (at_ + digits > pattern_.size()) fail_regex(pattern_, "a hexadecimal escape is cut short");
    at_ += digits;
    return parse_hex(pattern_.substr(at_ - digits, digits));
  }

  char32_t read_unicode_escape() {
    const char32_t high = read_hex(4);
    const size_t after_high = at_;
    if (is_high_surrogate(high) && accept("\\u")) {
      const char32_t low = read_hex(4);
      if (is_low_surrogate(low)) return 0x10000 + ((high - 0xD800) << 10) + (low - 0xDC00);
    }
    at_ = after_high;
    return high;
  }

  char32_t read_octal() {
    const size_t start = at_;
    char32_t value = 0;
    while (at_ < start + 3 && value < 040 && peek() >= '0' && peek() <= '7') {
      value = value * 8 + (pattern_[at_++] - '0');
    }
    if (at_ == start) fail_regex(pattern_, "\\0 must be followed by octal digits");
    return value;
  }

  /// Consumes an escape that stands for one character.
  std::optional<char32_t> read_escaped_character() {
    if (peek() != '\\') return {};
    if (at_ + 1 == pattern_.size()) fail_regex(pattern_, "it ends with a lone backslash");
    if (accept("\\u")) return read_unicode_escape();
    if (accept("\\x{")) return parse_hex(read_until('}'));
    if (accept("\\x")) return read_hex(2);
    if (accept("\\0")) return read_octal();
    if (peek(1) == 'c' && at_ + 2 < pattern_.size()) {
      at_ += 2;
      return utf8::decode(pattern_, at_) ^ 64;
    }
    if (const size_t control = std::string_view("tnrfae").find(peek(1));
        control != std::string_view::npos) {
      at_ += 2;
      return "\t\n\r\f\a\x1B"[control];
    }
    if (is_alphanumeric(static_cast<unsigned char>(peek(1)))) return {};
    return utf8::decode(pattern_, ++at_);
  }

  /// After a backslash: the members of \d, \p{...} and their like.
  std::string read_escaped_class() {
    const char c = pattern_[at_++];
    if (std::string_view("dDsSwWhHvV").find(c) != std::string_view::npos) return {'\\', c};
    if ((c != 'p' && c != 'P') || at_end()) {
      fail_regex(pattern_, fmt::format("\\{} is not an escape here", c));
    }
    const std::string members = property(accept("{") ? read_until('}') : pattern_.substr(at_++, 1));
    return c == 'p' ? members : "[^" + members + "]";
  }

  std::string property(std::string_view name) const {
    if (auto members = lookup(kPosixClasses, name)) return *members;
    bool block = name.starts_with("In");
    if (const size_t equals = name.find('='); equals != std::string_view::npos) {
      const std::string key = loose_name(name.substr(0, equals));
      block = key == "blk" || key == "block";
      name.remove_prefix(equals + 1);
    } else if (block || name.starts_with("Is")) {
      name.remove_prefix(2);
    }
    if (auto members = lookup(block ? std::span<const NamedClass>(kBlocks) : kUnicodeProperties,
                              loose_name(name))) {
      return *members;
    }
    if (block) {
      unsupported("The Unicode block '{}' is not supported in regular expressions; write its range",
                  name);
    }
    // Without the prefix, PCRE2 adds the punctuation that a script shares with others.
    if (is_script(loose_name(name))) return fmt::format("\\p{{sc:{}}}", name);
    return fmt::format("\\p{{{}}}", name == "LC" ? "L&" : name);
  }

  std::optional<char32_t> read_class_character() {
    if (!quoting_ && peek() == '\\') return read_escaped_character();
    return utf8::decode(pattern_, at_);
  }

  /// After '['.
  std::string read_class(int depth) {
    if (depth > kMaxClassDepth) fail_regex(pattern_, "character classes are nested too deeply");
    const bool negated = accept("^");
    std::string members;
    for (bool first = true;; first = false) {
      do {
        skip_comments();
      } while (toggle_quoting());
      if (at_end()) fail_regex(pattern_, "a character class is not closed");
      if (!quoting_ && !first && accept("]")) break;
      if (!quoting_ && accept("[")) {
        members += read_class(depth + 1);
      } else if (!quoting_ && accept("&&")) {
        if (!members.empty() && !members.ends_with("&&")) members += "&&";
      } else if (const auto low = read_class_character()) {
        members += read_range(*low);
      } else {
        ++at_;
        members += read_escaped_class();
      }
    }
    if (members.ends_with("&&")) members.resize(members.size() - 2);
    return (negated ? "[^" : "[") + members + "]";
  }

  std::string read_range(char32_t low) {
    if (quoting_ || peek() != '-' || peek(1) == ']' || peek(1) == '[' || peek(1) == '\0') {
      return spell_range(low, low);
    }
    ++at_;
    const auto high = read_class_character();
    if (!high || *high < low) fail_regex(pattern_, "a range in a character class is reversed");
    return spell_range(low, *high);
  }

  std::string_view pattern_;
  bool ascii_subject_;
  size_t at_ = 0;
  std::string out_;
  Flags flags_;
  std::vector<Flags> outer_flags_;  // One for each open group.
  bool quoting_ = false;            // Between \Q and \E.
  bool unicode_classes_ = false;
  size_t groups_ = 0;
  bool only_literals_;
  std::string literal_;
};

}  // namespace

Pcre2Pattern translate_java_regex(std::string_view pattern, Regex::Options options,
                                  bool ascii_subject) {
  return Translator(pattern, options, ascii_subject).translate();
}

void fail_regex(std::string_view pattern, std::string_view reason) {
  fail("The regular expression '{}' is not valid: {}", pattern, reason);
}

}  // namespace skep
