#include "catalog/hive/filter.h"

#include <algorithm>

#include "catalog/key_filters.h"
#include "common/error.h"
#include "common/regex.h"
#include "types/text.h"

namespace skep::catalog::hive {

struct Filter::Node {
  enum class Kind { And, Or, Compare, Like, IsDefault };
  /// The orders of the key against the value that make a comparison true.
  struct Outcomes {
    bool less = false;
    bool equal = false;
    bool greater = false;
  };

  Kind kind = Kind::And;
  std::vector<Node> terms;
  size_t key = 0;
  Outcomes outcomes;
  Value value;
  std::unique_ptr<Regex> pattern;
};

namespace {

using Node = Filter::Node;
using Kind = Node::Kind;
using Outcomes = Node::Outcomes;

constexpr Outcomes kEqual{.equal = true};
constexpr Outcomes kUnequal{.less = true, .greater = true};

// A symbol comes before those that it starts with.
constexpr std::pair<std::string_view, Outcomes> kComparisons[] = {
    {"==", kEqual},
    {"=", kEqual},
    {"!=", kUnequal},
    {"<>", kUnequal},
    {"<=", {.less = true, .equal = true}},
    {"<", {.less = true}},
    {">=", {.equal = true, .greater = true}},
    {">", {.greater = true}}};

Type compared_type(const Type& type) {
  if (type.is_integer()) return TypeKind::BigInt;
  if (type.is(TypeKind::Decimal)) return Type::decimal(Type::kMaxPrecision, type.scale());
  const bool by_value = type.is_floating() || type.is(TypeKind::Boolean) ||
                        type.is(TypeKind::Date) || type.is(TypeKind::Timestamp);
  return by_value ? type : TypeKind::String;
}

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_word_char(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

/// Hive 4's clients write SQL's wildcards, and older ones `.*` and `.`. Spark escapes nothing in
/// its values, so no other character is special.
std::unique_ptr<Regex> like_pattern(std::string_view text) {
  if (text.starts_with("(?i)")) return std::make_unique<Regex>(text);  // For names of tables.
  std::string pattern;
  for (size_t i = 0; i < text.size(); ++i) {
    const bool escaped = text[i] == '\\' && i + 1 < text.size() &&
                         std::string_view("%_.").find(text[i + 1]) != std::string_view::npos;
    const char c = text[escaped ? ++i : i];
    if (!escaped && (c == '%' || text.substr(i, 2) == ".*")) {
      pattern += ".*";
      i += c == '%' ? 0 : 1;
    } else if (!escaped && (c == '_' || c == '.')) {
      pattern += '.';
    } else {
      if (std::ispunct(static_cast<unsigned char>(c)) != 0) pattern += '\\';
      pattern += c;
    }
  }
  return std::make_unique<Regex>(pattern, Regex::Options{.dot_all = true});
}

class Parser {
 public:
  Parser(std::string_view text, const std::vector<Field>& keys, const std::vector<Type>& types)
      : text_(text), keys_(keys), types_(types) {}

  Node parse_all() {
    if (trim(text_).empty()) return {};
    Node root = disjunction(0);
    if (!rest().empty()) reject("expected AND, OR or the end");
    return root;
  }

 private:
  struct Literal {
    std::string_view text;
    bool is_number = false;
  };

  Node disjunction(int depth) {
    Node any{.kind = Kind::Or};
    do {
      Node all{.kind = Kind::And};
      do {
        all.terms.push_back(term(depth));
      } while (accept_word("and"));
      any.terms.push_back(simplified(std::move(all)));
    } while (accept_word("or"));
    return simplified(std::move(any));
  }

  static Node simplified(Node node) {
    return node.terms.size() == 1 ? std::move(node.terms[0]) : std::move(node);
  }

  Node term(int depth) {
    if (depth > Filter::kMaxDepth) {
      reject(fmt::format("parentheses nest more than {} deep", Filter::kMaxDepth));
    }
    if (!accept("(")) return condition();
    if (const auto keys = keys_before_in()) return membership(*keys);
    Node inner = disjunction(depth + 1);
    expect(")");
    return inner;
  }

  /// After a parenthesis: `key)` or `struct(key, ...))`, if that is what follows.
  std::optional<std::vector<size_t>> keys_before_in() {
    const size_t start = position_;
    if (accept_word("struct") && accept("(")) {
      std::vector<size_t> keys;
      do {
        keys.push_back(key());
      } while (accept(","));
      expect(")");
      expect(")");
      return keys;
    }
    position_ = start;
    const bool is_lone_name = !name().empty() && accept(")");
    position_ = start;
    if (!is_lone_name) return {};
    const size_t only = key();
    expect(")");
    return std::vector{only};
  }

  Node membership(const std::vector<size_t>& keys) {
    const bool negated = accept_word("not");
    if (!accept_word("in")) reject("expected IN");
    expect("(");
    Node rows{.kind = negated ? Kind::And : Kind::Or};
    do {
      accept_word("const");
      const bool is_struct = accept_word("struct");
      if (is_struct) expect("(");
      Node row{.kind = negated ? Kind::Or : Kind::And};
      for (const size_t index : keys) {
        if (!row.terms.empty()) expect(",");
        row.terms.push_back(comparison(index, negated ? kUnequal : kEqual, literal()));
      }
      if (is_struct) expect(")");
      rows.terms.push_back(simplified(std::move(row)));
    } while (accept(","));
    expect(")");
    return rows;
  }

  Node condition() {
    if (const std::optional<Literal> first = accept_literal()) {
      Outcomes reversed = outcomes();
      std::swap(reversed.less, reversed.greater);
      return comparison(key(), reversed, *first);
    }
    const size_t index = key();
    if (accept_word("like")) {
      return {.kind = Kind::Like, .key = index, .pattern = like_pattern(literal().text)};
    }
    const size_t start = position_;
    const bool negated = accept_word("not");
    if (accept_word("between")) return between(index, negated);
    const bool is_in = accept_word("in");
    position_ = start;
    if (is_in) return membership({index});
    const Outcomes wanted = outcomes();
    return comparison(index, wanted, literal());
  }

  Node between(size_t index, bool negated) {
    Node both{.kind = negated ? Kind::Or : Kind::And};
    both.terms.push_back(comparison(index, {negated, !negated, !negated}, literal()));
    if (!accept_word("and")) reject("expected AND");
    both.terms.push_back(comparison(index, {!negated, !negated, negated}, literal()));
    return both;
  }

  Outcomes outcomes() {
    for (const auto& [symbol, wanted] : kComparisons) {
      if (accept(symbol)) return wanted;
    }
    reject("expected a comparison");
  }

  Node comparison(size_t index, Outcomes wanted, const Literal& literal) {
    const Type& type = types_[index];
    Node node{.kind = Kind::Compare, .key = index, .outcomes = wanted};
    if (!type.is_text() && literal.text == kDefaultPartition && wanted.less == wanted.greater) {
      node.kind = Kind::IsDefault;
      return node;
    }
    node.value = value_from_text(literal.text, type);
    // An integer's parser would drop a fraction.
    if (node.value.is_null() || (literal.is_number && !type.is_numeric()) ||
        (type.is_integer() && literal.text.find('.') != std::string_view::npos)) {
      reject(fmt::format("{} is of type {}, and cannot be compared with {}", keys_[index].name,
                         keys_[index].type, literal.text));
    }
    return node;
  }

  std::string name() {
    if (!accept("`")) {
      const std::string_view word = next_word();
      position_ += word.size();
      return to_lower(word);
    }
    std::string quoted;
    while (position_ < text_.size()) {
      const char c = text_[position_++];
      if (c == '`') {
        if (!text_.substr(position_).starts_with('`')) return to_lower(quoted);
        ++position_;
      }
      quoted += c;
    }
    reject("a name lacks its closing backquote");
  }

  size_t key() {
    const std::string wanted = name();
    if (wanted.empty()) reject("expected a partition key");
    const auto found = std::ranges::find(keys_, wanted, &Field::name);
    if (found == keys_.end()) reject(fmt::format("{} is not a partition key", wanted));
    return found - keys_.begin();
  }

  Literal literal() {
    if (const std::optional<Literal> found = accept_literal()) return *found;
    reject("expected a value");
  }

  std::optional<Literal> accept_literal() {
    const size_t start = position_;
    if (accept_word("date") || accept_word("timestamp")) {
      if (const auto quoted = accept_quoted()) return quoted;
      position_ = start;  // A key of that name.
    }
    if (const auto quoted = accept_quoted()) return quoted;
    const std::string_view ahead = rest();
    for (const std::string_view shape : {"0000-00-00 00:00:00", "0000-00-00"}) {
      const std::string_view bare = ahead.substr(0, shape.size());
      if (std::ranges::equal(bare, shape, {}, [](char c) { return is_digit(c) ? '0' : c; })) {
        position_ += bare.size();
        return Literal{bare};
      }
    }
    const size_t sign = ahead.starts_with('-') ? 1 : 0;
    const size_t end = std::min(ahead.find_first_not_of("0123456789", sign), ahead.size());
    if (end == sign || (end < ahead.size() && is_word_char(ahead[end]))) return {};
    position_ += end;
    return Literal{ahead.substr(0, end), true};
  }

  /// As in Hive, a backslash keeps the next character from ending the text, and both stay in it.
  std::optional<Literal> accept_quoted() {
    const std::string_view ahead = rest();
    if (!ahead.starts_with('"') && !ahead.starts_with('\'')) return {};
    size_t end = 1;
    while (end < ahead.size() && ahead[end] != ahead[0]) end += ahead[end] == '\\' ? 2 : 1;
    if (end >= ahead.size()) reject("a text lacks its closing quote");
    position_ += end + 1;
    return Literal{ahead.substr(1, end - 1)};
  }

  std::string_view rest() {
    position_ = std::min(text_.find_first_not_of(" \t\r\n", position_), text_.size());
    return text_.substr(position_);
  }

  std::string_view next_word() {
    const std::string_view ahead = rest();
    return {ahead.begin(), std::ranges::find_if_not(ahead, is_word_char)};
  }

  bool accept_word(std::string_view word) {
    if (!equals_ignore_case(next_word(), word)) return false;
    position_ += word.size();
    return true;
  }

  bool accept(std::string_view symbol) {
    if (!rest().starts_with(symbol)) return false;
    position_ += symbol.size();
    return true;
  }

  void expect(std::string_view symbol) {
    if (!accept(symbol)) reject(fmt::format("expected '{}'", symbol));
  }

  [[noreturn]] void reject(std::string_view cause) const {
    fail("The filter is wrong at character {}: {}", position_ + 1, cause);
  }

  std::string_view text_;
  const std::vector<Field>& keys_;
  const std::vector<Type>& types_;
  size_t position_ = 0;
};

KeyFilter narrow(const Node& node, size_t key, const Type& type) {
  if (node.kind == Kind::And || node.kind == Kind::Or) {
    std::vector<KeyFilter> filters;
    filters.reserve(node.terms.size());
    for (const Node& term : node.terms) filters.push_back(narrow(term, key, type));
    return node.kind == Kind::And ? all_of(key, filters) : any_of(key, filters);
  }
  const auto [less, equal, greater] = node.outcomes;
  if (node.kind != Kind::Compare || node.key != key || (less && greater)) return {key};
  return key_between(key, type, less ? Value() : node.value, greater ? Value() : node.value);
}

bool holds(const Node& node, std::span<const std::optional<std::string_view>> texts,
           std::span<const Value> values) {
  const auto term_holds = [&](const Node& term) { return holds(term, texts, values); };
  switch (node.kind) {
    case Kind::And:
      return std::ranges::all_of(node.terms, term_holds);
    case Kind::Or:
      return std::ranges::any_of(node.terms, term_holds);
    case Kind::Like:
      return texts[node.key] && node.pattern->matches(texts[node.key].value_or(""));
    case Kind::IsDefault:
      return (texts[node.key] == kDefaultPartition) == node.outcomes.equal;
    case Kind::Compare:
      break;
  }
  if (values[node.key].is_null()) return false;
  const std::weak_ordering order = values[node.key] <=> node.value;
  if (order == 0) return node.outcomes.equal;
  return order < 0 ? node.outcomes.less : node.outcomes.greater;
}

}  // namespace

Filter::Filter(std::string_view text, const std::vector<Field>& keys) {
  for (const Field& key : keys) types_.push_back(compared_type(key.type));
  root_ = std::make_unique<Node>(Parser(text, keys, types_).parse_all());
}

Filter::~Filter() = default;

PartitionFilter Filter::narrowing() const {
  PartitionFilter filters;
  for (size_t key = 0; key < types_.size(); ++key) {
    KeyFilter filter = narrow(*root_, key, types_[key]);
    if (!lets_all_through(filter)) filters.push_back(std::move(filter));
  }
  return filters;
}

bool Filter::matches(const PartitionValues& values) const {
  return matches(std::vector<std::optional<std::string_view>>(values.begin(), values.end()));
}

bool Filter::matches(std::span<const std::optional<std::string_view>> texts) const {
  std::vector<Value> typed(types_.size());
  for (size_t key = 0; key < types_.size(); ++key) {
    const std::optional<std::string_view>& text = texts[key];
    if (text && (types_[key].is_text() || *text != kDefaultPartition)) {
      typed[key] = value_from_text(*text, types_[key]);
    }
  }
  return holds(*root_, texts, typed);
}

}  // namespace skep::catalog::hive
