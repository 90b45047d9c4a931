// Joining, cutting, padding and measuring strings.

#include <algorithm>
#include <unordered_map>

#include "common/text_search.h"
#include "common/utf8.h"
#include "functions/library.h"
#include "functions/string/utf16.h"

namespace skep::functions {
namespace {

using std::string_view;

/// Fixed-length arguments give a fixed-length result, if their lengths add up to one.
Type concat_type(const Binder& call) {
  size_t binaries = 0;
  size_t chars = 0;
  size_t varchars = 0;
  int64_t length = 0;
  for (size_t i = 0; i < call.size(); ++i) {
    const Type& type = call.type(i);
    binaries += type.is(TypeKind::Binary);
    chars += type.is(TypeKind::Char);
    varchars += type.is(TypeKind::Varchar);
    length += type.length();
  }
  if (call.size() == 0) return TypeKind::String;
  if (binaries == call.size()) return TypeKind::Binary;
  if (chars + varchars < call.size()) return TypeKind::String;
  if (length > (varchars > 0 ? Type::kMaxVarcharLength : Type::kMaxCharLength)) {
    return TypeKind::String;
  }
  return varchars > 0 ? Type::varchar(length) : Type::fixed_char(length);
}

BoundScalar bind_concat(Binder& call) {
  const Type type = concat_type(call);
  for (size_t i = 0; i < call.size() && !type.is(TypeKind::Binary); ++i) take_any_as_text(call, i);
  return call.returns(type).batches([](const Batch& batch, ColumnWriter& out) {
    for (size_t row = 0; row < batch.rows; ++row) {
      size_t size = 0;
      bool is_null = false;
      for (const ColumnView& column : batch.columns) {
        is_null = is_null || column.is_null(row);
        if (!is_null) size += column.get<string_view>(row).size();
      }
      if (is_null) {
        out.set_null(row);
        continue;
      }
      build_text({out, row}, size, [&](char* at) {
        for (const ColumnView& column : batch.columns) {
          at = std::ranges::copy(column.get<string_view>(row), at).out;
        }
      });
    }
  });
}

/// Hive skips a NULL argument, but prints a NULL element of an array.
void append_joined(std::string& out, const Batch& batch, size_t row) {
  const auto separator = batch.columns[0].get<string_view>(row);
  bool first = true;
  for (const ColumnView& column : batch.columns.subspan(1)) {
    if (column.is_null(row)) continue;
    if (!std::exchange(first, false)) out += separator;
    if (column.children.empty()) {
      out += column.get<string_view>(row);
      continue;
    }
    const auto list = column.get<ListEntry>(row);
    const ColumnView& elements = column.children[0];
    for (size_t at = list.offset; at < list.offset + list.length; ++at) {
      if (at > list.offset) out += separator;
      out += elements.is_null(at) ? "null" : elements.get<string_view>(at);
    }
  }
}

BoundScalar bind_concat_ws(Binder& call) {
  call.require_count(2, Binder::kAnyCount);
  for (size_t i = 0; i < call.size(); ++i) {
    if (i > 0 && call.type(i).is(TypeKind::Array)) {
      const Type& element = call.type(i).element();
      call.require(element.is_text() || element.is(TypeKind::Void));
      call.cast(i, Type::array(TypeKind::String));
    } else {
      take_text(call, i);
    }
  }
  call.returns(TypeKind::String);
  return call.batches([text = std::string()](const Batch& batch, ColumnWriter& out) mutable {
    for (size_t row = 0; row < batch.rows; ++row) {
      if (batch.columns[0].is_null(row)) {
        out.set_null(row);
        continue;
      }
      text.clear();
      append_joined(text, batch, row);
      out.set<string_view>(row, text);
    }
  });
}

string_view byte_slice(string_view text, int64_t start, int64_t length) {
  const auto size = static_cast<int64_t>(text.size());
  const int64_t first = start < 0 ? size + start : std::max<int64_t>(start - 1, 0);
  if (length <= 0 || first < 0 || first >= size) return {};
  return {text.data() + first, static_cast<size_t>(std::min(length, size - first))};
}

string_view character_slice(string_view text, int64_t start, int64_t length) {
  if (length <= 0) return {};
  // Only the bytes that are counted, and the one after them, need to be ASCII.
  if (utf8::is_ascii(start < 0 ? text : text.substr(0, start + length + 1))) {
    return byte_slice(text, start, length);
  }
  const int64_t first = start < 0 ? static_cast<int64_t>(utf8::length(text)) + start
                                  : std::max<int64_t>(start - 1, 0);
  if (first < 0) return {};
  return utf8::prefix(text.substr(utf8::prefix(text, first).size()), length);
}

template <string_view (*slice)(string_view, int64_t, int64_t)>
std::optional<string_view> substring(string_view text, int64_t start, int64_t length) {
  if (start != static_cast<int32_t>(start) || length != static_cast<int32_t>(length)) return {};
  return slice(text, start, length);
}

BoundScalar bind_substr(Binder& call) {
  take_bytes(call, 0);
  call.defaults({Value::of_integer(INT32_MAX)});
  if (call.type(0).is(TypeKind::Binary)) {
    return call.returns(TypeKind::Binary)
        .rows([](string_view bytes, int64_t start, int64_t length) {
          return substring<byte_slice>(bytes, start, length);
        });
  }
  return call.rows([](string_view text, int64_t start, int64_t length) {
    return substring<character_slice>(text, start, length);
  });
}

string_view substring_index(string_view text, string_view delimiter, int32_t count) {
  if (count == 0) return {};
  size_t at = count > 0 ? find_text(text, delimiter) : text.rfind(delimiter);
  for (int64_t left = std::abs(int64_t{count}); left > 1 && at != string_view::npos; --left) {
    at = count > 0 ? find_text(text, delimiter, at + 1)
         : at == 0 ? string_view::npos
                   : text.rfind(delimiter, at - 1);
  }
  if (at == string_view::npos) return text;
  if (count > 0) return text.substr(0, at);
  // Hive drops only the delimiter's first character.
  return text.substr(at + utf8::prefix(delimiter, 1).size());
}

BoundScalar bind_length(Binder& call) {
  const bool binary = call.type(0).is(TypeKind::Binary);
  binary ? take_bytes(call, 0) : take_text(call, 0);
  if (call.name() == "octet_length" || (binary && call.name() == "length")) {
    return call.rows([](string_view text) { return static_cast<int32_t>(text.size()); });
  }
  return call.rows([](string_view text) { return static_cast<int32_t>(utf8::length(text)); });
}

template <bool left, bool right>
string_view strip(string_view text, string_view characters) {
  if (utf8::is_ascii(characters)) {
    const auto strips = [&](char c) {
      return characters.size() == 1 ? c == characters[0] : characters.find(c) != string_view::npos;
    };
    while (left && !text.empty() && strips(text.front())) text.remove_prefix(1);
    while (right && !text.empty() && strips(text.back())) text.remove_suffix(1);
    return text;
  }
  while (left && !text.empty()) {
    const string_view first = utf8::prefix(text, 1);
    if (characters.find(first) == string_view::npos) break;
    text.remove_prefix(first.size());
  }
  while (right && !text.empty()) {
    size_t last = text.size() - 1;
    while (last > 0 && utf8::is_continuation(text[last])) --last;
    if (characters.find(text.substr(last)) == string_view::npos) break;
    text = text.substr(0, last);
  }
  return text;
}

template <bool left, bool right>
BoundScalar bind_trim(Binder& call) {
  take_text(call, 0);
  take_text(call, 1);
  return call.defaults({text_value(" ")}).rows([](string_view text, string_view characters) {
    return strip<left, right>(text, characters);
  });
}

char* write_repeated(char* at, string_view text, size_t count) {
  if (text.size() == 1) return std::fill_n(at, count, text[0]);
  for (size_t i = 0; i < count && !text.empty(); ++i) at = std::ranges::copy(text, at).out;
  return at;
}

void repeat(string_view text, int32_t count, Target out) {
  const size_t times = std::max(count, 0);
  build_text(out, text.size() * times, [&](char* at) { write_repeated(at, text, times); });
}

BoundScalar bind_pad(Binder& call) {
  take_any_as_text(call, 0);
  take_any_as_text(call, 2);
  return call.rows([left = call.name() == "lpad"](string_view text, int32_t length,
                                                  string_view padding, Target out) {
    const size_t padding_length = utf16::length(padding);
    if (padding_length == 0 || length < 0) return false;
    const utf16::Prefix kept = utf16::prefix(text, length);
    const size_t missing = length - std::min<size_t>(length, utf16::length(text));
    const size_t whole = missing / padding_length;
    const utf16::Prefix part = utf16::prefix(padding, missing % padding_length);
    build_text(out, kept.size() + whole * padding.size() + part.size(), [&](char* at) {
      if (!left) at = kept.write(at);
      at = part.write(write_repeated(at, padding, whole));
      if (left) kept.write(at);
    });
    return true;
  });
}

void reverse(string_view text, Target out) {
  build_text(out, text.size(), [&](char* at) {
    if (utf8::is_ascii(text)) {
      std::ranges::reverse_copy(text, at);
      return;
    }
    for (size_t begin = text.size(), end = begin; begin-- > 0;) {
      if (begin > 0 && utf8::is_continuation(text[begin])) continue;
      at = std::ranges::copy(text.substr(begin, end - begin), at).out;
      end = begin;
    }
  });
}

void replace(string_view text, string_view search, string_view replacement, std::string& out) {
  if (search.empty()) {  // It is found between all characters.
    for (string_view first; !text.empty(); text.remove_prefix(first.size())) {
      first = utf8::prefix(text, 1);
      check_text_size(out.append(replacement).append(first));
    }
    out += replacement;
    return;
  }
  size_t done = 0;
  for (size_t at = 0; (at = find_text(text, search, done)) != string_view::npos;
       done = at + search.size()) {
    check_text_size(out.append(text, done, at - done).append(replacement));
  }
  out.append(text, done);
}

class Translation {
 public:
  void operator()(string_view text, string_view from, string_view to, std::string& out) {
    if (from != from_ || to != to_ || ascii_.empty()) compile(from, to);
    for (size_t at = 0; at < text.size();) {
      const size_t start = at;
      const char32_t c = text[at] > 0 && text[at] < 0x7F ? text[at++] : utf8::decode(text, at);
      const char32_t replacement = look_up(c);
      if (replacement == kKeep) {
        at == start + 1 ? out += text[start] : out.append(text, start, at - start);
      } else if (replacement != kDelete) {
        utf8::append(out, replacement);
      }
    }
  }

 private:
  static constexpr char32_t kKeep = utf8::kLargest + 1;
  static constexpr char32_t kDelete = utf8::kLargest + 2;

  char32_t look_up(char32_t c) const {
    if (c < ascii_.size()) return ascii_[c];
    const auto found = others_.find(c);
    return found == others_.end() ? kKeep : found->second;
  }

  void compile(string_view from, string_view to) {
    from_ = from;
    to_ = to;
    ascii_.assign(128, kKeep);
    others_.clear();
    for (size_t in_from = 0, in_to = 0; in_from < from.size();) {
      const char32_t c = utf8::decode(from, in_from);
      const char32_t replacement = in_to < to.size() ? utf8::decode(to, in_to) : kDelete;
      if (look_up(c) == kKeep) (c < ascii_.size() ? ascii_[c] : others_[c]) = replacement;
    }
  }

  std::string from_;
  std::string to_;
  std::vector<char32_t> ascii_;
  std::unordered_map<char32_t, char32_t> others_;
};

}  // namespace

void add_string_functions(Registry& registry) {
  registry.scalar({"concat", "concat(text, ...)",
                   "Joins strings, or binary values. NULL if any is NULL. Also written `a || b`.",
                   "SELECT concat('bee', 'hive')", "beehive"},
                  bind_concat);
  registry.scalar({"concat_ws", "concat_ws(separator, text_or_array, ...)",
                   "Joins strings and arrays of strings with a separator, skipping NULL arguments.",
                   "SELECT concat_ws('-', 'a', NULL, array('b', 'c'))", "a-b-c"},
                  bind_concat_ws);
  registry.scalar({"substr substring mid", "substr(text, start[, length])",
                   "Part of a string or binary value. Positions count from 1, or back from -1.",
                   "SELECT substr('beehive', 4, 2), substr('beehive', -3)", "hi\tive"},
                  bind_substr);
  registry.scalar({"substring_index", "substring_index(text, delimiter, count)",
                   "The text before the nth delimiter, or for a negative count after the nth from "
                   "the end.",
                   "SELECT substring_index('a.b.c', '.', 2)", "a.b"},
                  [](string_view text, std::optional<string_view> delimiter,
                     std::optional<int32_t> count) -> std::optional<string_view> {
                    // Hive looks at each argument in turn, and an empty one settles it.
                    if (text.empty() || (delimiter && delimiter->empty())) return string_view();
                    if (!delimiter || !count) return {};
                    return substring_index(text, *delimiter, *count);
                  });
  registry.scalar(
      {"length", "length(text)", "The characters in a string, or the bytes in a binary value.",
       "SELECT length('café')", "4"},
      bind_length);
  registry.scalar({"character_length char_length", "character_length(text)",
                   "The characters in a string, or in a binary value read as UTF-8.",
                   "SELECT character_length(binary('café'))", "4"},
                  bind_length);
  registry.scalar({"octet_length", "octet_length(text)", "The bytes in a string or binary value.",
                   "SELECT octet_length('café')", "5"},
                  bind_length);
  registry.scalar({"trim", "trim(text[, characters])",
                   "Removes spaces, or the given characters, from both ends.",
                   "SELECT trim('  bee '), trim('xxbeex', 'x')", "bee\tbee"},
                  bind_trim<true, true>);
  registry.scalar({"ltrim", "ltrim(text[, characters])",
                   "Removes spaces, or the given characters, from the start.",
                   "SELECT ltrim('0070', '0')", "70"},
                  bind_trim<true, false>);
  registry.scalar({"rtrim", "rtrim(text[, characters])",
                   "Removes spaces, or the given characters, from the end.",
                   "SELECT rtrim('0070', '0')", "007"},
                  bind_trim<false, true>);
  registry.scalar({"lpad", "lpad(text, length, padding)",
                   "Pads on the left, or cuts, to a length. NULL if the padding is empty.",
                   "SELECT lpad('7', 3, '0')", "007"},
                  bind_pad);
  registry.scalar({"rpad", "rpad(text, length, padding)",
                   "Pads on the right, or cuts, to a length. NULL if the padding is empty.",
                   "SELECT rpad('7', 4, 'ab')", "7aba"},
                  bind_pad);
  registry.scalar(
      {"repeat", "repeat(text, count)", "Repeats a string.", "SELECT repeat('ab', 3)", "ababab"},
      [](string_view text, int32_t count, Target out) { repeat(text, count, out); });
  registry.scalar(
      {"space", "space(count)", "A string of spaces.", "SELECT concat('a', space(2), 'b')", "a  b"},
      [](int32_t count, Target out) { repeat(" ", count, out); });
  registry.scalar(
      {"reverse", "reverse(text)", "Reverses the characters.", "SELECT reverse('café')", "éfac"},
      [](string_view text, Target out) { reverse(text, out); });
  registry.scalar(
      {"replace", "replace(text, search, replacement)", "Replaces every occurrence of a string.",
       "SELECT replace('a.b.c', '.', '/')", "a/b/c"},
      [](string_view text, string_view search, string_view replacement, std::string& out) {
        replace(text, search, replacement, out);
      });
  registry.scalar({"translate", "translate(text, from, to)",
                   "Replaces each character of `from` by the one in its place in `to`, or removes "
                   "it if there is none.",
                   "SELECT translate('a-b_c', '_-', '.')", "ab.c"},
                  [](Binder& call) {
                    for (size_t i = 0; i < call.size(); ++i) take_text(call, i);
                    return call.rows(Translation());
                  });
  registry.scalar({"quote", "quote(text)",
                   "Puts a string in single quotes, with a backslash before each quote in it.",
                   "SELECT quote(\"it's\")", "'it\\'s'"},
                  [](Binder& call) {
                    take_any_as_text(call, 0);
                    return call.rows([](string_view text, std::string& out) {
                      out += '\'';
                      replace(text, "'", "\\'", out);
                      out += '\'';
                    });
                  });
}

}  // namespace skep::functions
