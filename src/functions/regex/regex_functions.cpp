// The functions of Java regular expressions.

#include <algorithm>
#include <unordered_map>

#include "common/regex.h"
#include "functions/library.h"

namespace skep::functions {
namespace {

using std::string_view;

/// Sets a part of the regex's subject, copying it only if that is a repaired copy of `text`.
void set_part(Target out, const Regex& regex, string_view text, string_view part) {
  if (regex.subject().data() == text.data()) return out.column.set_view(out.row, part);
  out.column.set(out.row, part);
}

BoundScalar bind_rlike(Binder& call) {
  call.require_count(2, 2);
  take_text(call, 0);
  take_text(call, 1);
  check_pattern<Regex>(call, 1);
  return call.rows(
      [regexes = PatternCache<Regex>(call, 1)](string_view text, string_view regex) mutable {
        return !regex.empty() && regexes.get(regex).find(text);
      });
}

BoundScalar bind_extract(Binder& call) {
  check_pattern<Regex>(call, 1);
  call.defaults({Value::of_integer(1)}).can_fail();
  return call.rows([regexes = PatternCache<Regex>(call, 1)](string_view text, string_view pattern,
                                                            int32_t number, Target out) mutable {
    Regex& regex = regexes.get(pattern);
    if (!regex.find(text)) {
      out.column.set_view(out.row, {});
      return true;
    }
    if (static_cast<uint32_t>(number) > regex.group_count()) {
      fail("regexp_extract: '{}' has no group {}; group 0 is the whole match", pattern, number);
    }
    const std::optional<string_view> group = regex.group(number);
    if (group) set_part(out, regex, text, *group);
    return group.has_value();
  });
}

/// The text for a match: $1 or ${name} is a group, and a backslash makes the next byte plain.
class Replacement {
 public:
  Replacement(string_view text, const Regex& regex) {
    while (!text.empty()) {
      if (text[0] == '$') {
        parts_.back().group = read_group(text, regex);
        parts_.emplace_back();
        continue;
      }
      if (text[0] == '\\') text.remove_prefix(1);
      if (text.empty()) fail("regexp_replace: the replacement ends with a lone backslash");
      parts_.back().text += text[0];
      text.remove_prefix(1);
    }
  }

  void append_to(std::string& out, const Regex& regex) const {
    for (const Part& part : parts_) {
      out += part.text;
      if (part.group) out += regex.group(*part.group).value_or("");
    }
  }

 private:
  struct Part {
    std::string text;
    std::optional<size_t> group;
  };

  static size_t read_group(string_view& text, const Regex& regex) {
    std::optional<size_t> number;
    size_t end = 1;
    if (text.starts_with("${") && text.find('}') != string_view::npos) {
      end = text.find('}') + 1;
      number = regex.group_number(text.substr(2, end - 3));
    } else {
      for (; end < text.size() && text[end] >= '0' && text[end] <= '9'; ++end) {
        const size_t longer = number.value_or(0) * 10 + (text[end] - '0');
        if (longer > regex.group_count()) break;
        number = longer;
      }
    }
    if (!number) {
      fail("regexp_replace: '{}' in the replacement names no group; write \\\\$ for a dollar sign",
           text.substr(0, std::max<size_t>(end, 2)));
    }
    text.remove_prefix(end);
    return *number;
  }

  std::vector<Part> parts_{1};
};

struct Replacer {
  explicit Replacer(string_view pattern) : regex(pattern) {}

  Regex regex;
  PatternCache<Replacement> replacements;
};

BoundScalar bind_replace(Binder& call) {
  check_pattern<Regex>(call, 1);
  return call.can_fail().rows(
      [replacers = PatternCache<Replacer>(call, 1), buffer = std::string()](
          string_view text, string_view pattern, string_view with, Target out) mutable {
        auto& [regex, replacements] = replacers.get(pattern);
        if (!regex.find(text)) return set_part(out, regex, text, regex.subject());
        const Replacement& replacement = replacements.get(with, regex);
        const char* const subject = regex.subject().data();
        buffer.clear();
        size_t done = 0;
        do {
          buffer.append(subject + done, regex.match_begin() - done);
          replacement.append_to(buffer, regex);
          check_text_size(buffer);
          done = regex.match_end();
        } while (regex.find_next());
        buffer.append(regex.subject(), done);
        out.column.set<string_view>(out.row, buffer);
      });
}

/// Calls `take` with each piece between matches, `limit` pieces at most. As in Java, an empty match
/// at the start makes no piece. A piece may lie in the regex's copy of the text.
template <class Take>
void for_each_piece(Regex& regex, string_view text, size_t limit, Take take) {
  size_t done = 0;
  if (regex.literal() && regex.literal()->size() == 1) {
    const char separator = regex.literal()->front();
    for (size_t at = 0; --limit > 0 && (at = text.find(separator, done)) != string_view::npos;
         done = at + 1) {
      take(string_view(text.data() + done, at - done));
    }
    return take(text.substr(done));
  }
  for (bool found = regex.find(text); found && limit > 1; found = regex.find_next()) {
    if (regex.match_end() == 0) continue;
    take(regex.subject().substr(done, regex.match_begin() - done));
    done = regex.match_end();
    --limit;
  }
  take(regex.subject().substr(done));
}

/// `piece`, copied to the column's memory unless it lies in `text`.
Bytes keep(string_view piece, string_view text, ColumnWriter& column) {
  const auto offset =
      reinterpret_cast<uintptr_t>(piece.data()) - reinterpret_cast<uintptr_t>(text.data());
  if (piece.size() <= Bytes::kInlineSize || offset < text.size()) return Bytes(piece);
  char* const copy = column.allocate(piece.size());
  std::ranges::copy(piece, copy);
  return Bytes({copy, piece.size()});
}

BoundScalar bind_split(Binder& call) {
  call.require_count(2, 2);
  take_any_as_text(call, 0);
  take_any_as_text(call, 1);
  check_pattern<Regex>(call, 1);
  call.returns(Type::array(TypeKind::String));
  return call.batches([regexes = PatternCache<Regex>(call, 1), pieces = std::vector<Bytes>()](
                          const Batch& batch, ColumnWriter& out) mutable {
    const ColumnView& texts = batch.columns[0];
    const ColumnView& patterns = batch.columns[1];
    const size_t first = out.add_elements(0);
    pieces.clear();
    for (size_t row = 0; row < batch.rows; ++row) {
      if (texts.is_null(row) || patterns.is_null(row)) {
        out.set_null(row);
        continue;
      }
      const size_t before = pieces.size();
      const auto text = texts.get<string_view>(row);
      for_each_piece(regexes.get(patterns.get<string_view>(row)), text, SIZE_MAX,
                     [&](string_view piece) { pieces.push_back(keep(piece, text, out.child(0))); });
      out.set(row, ListEntry{first + before, pieces.size() - before});
    }
    out.add_elements(pieces.size());
    std::ranges::copy(pieces, out.child(0).slots<Bytes>() + first);
  });
}

class MapParser {
 public:
  void operator()(std::optional<string_view> text, std::optional<string_view> between_pairs,
                  std::optional<string_view> within_pair, Target out) {
    pairs_.clear();
    if (text) {
      for_each_piece(pair_regexes_.get(between_pairs.value_or(",")), *text, SIZE_MAX,
                     [&](string_view pair) { pairs_.push_back(pair); });
      while (!text->empty() && !pairs_.empty() && pairs_.back().empty()) pairs_.pop_back();
    }
    Regex& separator = key_regexes_.get(within_pair.value_or(":"));
    entries_.clear();
    if (!places_.empty()) places_ = {};
    for (const string_view pair : pairs_) {
      std::optional<Entry> entry;
      for_each_piece(separator, pair, 2, [&](string_view piece) {
        const Bytes kept = keep(piece, *text, out.column.child(0).child(entry ? 1 : 0));
        entry = entry ? Entry{entry->key, kept} : Entry{kept};
      });
      put(*entry);
    }
    size_t row = out.column.set_list(out.row, entries_.size());
    ColumnWriter& entries = out.column.child(0);
    for (const auto& [key, value] : entries_) {
      entries.child(0).set(row, key);
      value ? entries.child(1).set(row++, *value) : entries.child(1).set_null(row++);
    }
  }

 private:
  static constexpr size_t kFewPairs = 64;

  struct Entry {
    Bytes key;
    std::optional<Bytes> value;
  };

  /// A repeated key keeps its first place and takes its last value.
  void put(const Entry& entry) {
    const auto key_of = [](const Entry& other) { return other.key.view(); };
    const size_t place =
        pairs_.size() <= kFewPairs
            ? std::ranges::find(entries_, key_of(entry), key_of) - entries_.begin()
            : places_.try_emplace(std::string(key_of(entry)), entries_.size()).first->second;
    (place == entries_.size() ? entries_.emplace_back() : entries_[place]) = entry;
  }

  PatternCache<Regex> pair_regexes_;
  PatternCache<Regex> key_regexes_;
  std::vector<string_view> pairs_;
  std::vector<Entry> entries_;
  std::unordered_map<std::string, size_t> places_;
};

BoundScalar bind_str_to_map(Binder& call) {
  for (size_t i = 0; i < call.size(); ++i) take_text(call, i);
  check_pattern<Regex>(call, 1);
  check_pattern<Regex>(call, 2);
  call.defaults({text_value(","), text_value(":")});
  return call.returns(Type::map(TypeKind::String, TypeKind::String)).rows(MapParser());
}

/// After java.text.BreakIterator: a full stop ends a sentence unless the next word is in lower case
/// or a number, and a word may have a hyphen, an apostrophe or a full stop between its letters.
constexpr string_view kSentenceEnd =
    R"((?:[!?。！？][.!?\p{Pe}\p{Pf}"']*+\s*+|\.[.\p{Pe}\p{Pf}"']*+\s++(?![\p{Ll}\p{N}])|\u2029))";
constexpr string_view kWord =
    R"(([\p{Sc}#.](?=\p{N}))?(?:\p{L}[\p{L}\p{M}]*+(?:[\p{Pd}'"._]\p{L}[\p{L}\p{M}]*+)*+)"
    R"(|\p{N}++(?:[.,'"]\p{N}++)*+[%&]?)++)";

BoundScalar bind_sentences(Binder& call) {
  for (size_t i = 0; i < call.size(); ++i) take_any_as_text(call, i);
  call.defaults({Value(), Value()}).returns(Type::array(Type::array(TypeKind::String)));
  return call.rows_from([] {
    return [end = Regex(kSentenceEnd), word = Regex(kWord), pieces = std::vector<string_view>(),
            words = std::vector<string_view>()](string_view text, std::optional<string_view>,
                                                std::optional<string_view>, Target out) mutable {
      pieces.clear();
      size_t done = 0;
      for (bool found = end.find(text); found; found = end.find_next()) {
        pieces.push_back(end.subject().substr(done, end.match_end() - done));
        done = end.match_end();
      }
      if (done < end.subject().size()) pieces.push_back(end.subject().substr(done));
      size_t sentence_row = out.column.set_list(out.row, pieces.size());
      ColumnWriter& sentences = out.column.child(0);
      for (const string_view sentence : pieces) {
        words.clear();
        for (bool found = word.find(sentence); found; found = word.find_next()) {
          if (!word.group(1)) words.push_back(*word.group(0));  // Hive leaves out $1 and .5
        }
        size_t row = sentences.set_list(sentence_row++, words.size());
        for (const string_view piece : words) sentences.child(0).set(row++, piece);
      }
    };
  });
}

}  // namespace

void add_regex_functions(Registry& registry) {
  registry.scalar({"rlike regexp", "text RLIKE regex",
                   "Whether a Java regular expression matches somewhere in the text. An empty one "
                   "does not.",
                   "SELECT 'beehive' RLIKE 'e{2}h'", "true"},
                  bind_rlike);
  registry.scalar({"regexp_extract", "regexp_extract(text, regex[, group])",
                   "A group of the first match, by default group 1; '' if nothing matches.",
                   "SELECT regexp_extract('hive-42', '([a-z]+)-([0-9]+)', 2)", "42"},
                  bind_extract);
  registry.scalar({"regexp_replace", "regexp_replace(text, regex, replacement)",
                   "Replaces every match. `$1` in the replacement is group 1.",
                   "SELECT regexp_replace('a1b22', '([0-9]+)', '<$1>')", "a<1>b<22>"},
                  bind_replace);
  registry.scalar(
      {"split", "split(text, regex)", "The pieces between the matches, empty ones included.",
       "SELECT split('a,b;;c', '[,;]')", R"(["a","b","","c"])"},
      bind_split);
  registry.scalar(
      {"str_to_map", "str_to_map(text[, pair_regex[, key_regex]])",
       "Splits a string into pairs, by default at ',', and each into a key and a value, "
       "by default at ':'.",
       "SELECT str_to_map('a:1,b:2')", R"({"a":"1","b":"2"})"},
      bind_str_to_map);
  registry.scalar(
      {"sentences", "sentences(text[, language[, country]])",
       "The words of each sentence. The rules are the same for every language.",
       "SELECT sentences('Bees hum. Do they sing?')", R"([["Bees","hum"],["Do","they","sing"]])"},
      bind_sentences);
}

}  // namespace skep::functions
