// Upper, lower and title case.

#include "functions/string/letter_case.h"

#include <unicode/bytestream.h>
#include <unicode/casemap.h>
#include <unicode/uchar.h>

#include <algorithm>

#include "common/utf8.h"
#include "functions/library.h"
#include "types/text.h"

namespace skep::functions {
namespace {

using std::string_view;

template <bool upper>
char ascii_case(char c) {
  const bool changes = static_cast<uint8_t>(c - (upper ? 'a' : 'A')) < 26;
  return static_cast<char>(c ^ (changes << 5));
}

/// Unicode's full mapping, as Java's: 'ß' becomes "SS". Malformed bytes are kept.
template <bool upper>
void append_in_case(std::string& out, string_view text) {
  if (utf8::is_ascii(text)) {
    std::ranges::transform(text, std::back_inserter(out), ascii_case<upper>);
    return;
  }
  icu::StringByteSink<std::string> sink(&out);
  UErrorCode status = U_ZERO_ERROR;
  const icu::StringPiece source(text.data(), static_cast<int32_t>(text.size()));
  if constexpr (upper) {
    icu::CaseMap::utf8ToUpper("", 0, source, sink, nullptr, status);
  } else {
    icu::CaseMap::utf8ToLower("", 0, source, sink, nullptr, status);
  }
  if (U_FAILURE(status)) internal_error("Changing case failed: {}", u_errorName(status));
}

template <bool upper>
BoundScalar bind_case(Binder& call) {
  take_any_as_text(call, 0);
  const Type type = call.type(0).is_text() ? call.type(0) : TypeKind::String;
  return call.returns(type).rows(
      [type, buffer = std::string()](string_view text, Target out) mutable {
        if (utf8::is_ascii(text)) {
          return build_text(out, text.size(), [text](char* __restrict at) {
            for (size_t i = 0; i < text.size(); ++i) at[i] = ascii_case<upper>(text[i]);
          });
        }
        buffer.clear();
        append_in_case<upper>(buffer, text);
        out.column.set(out.row, fit_text(buffer, type));
      });
}

BoundScalar bind_initcap(Binder& call) {
  take_text(call, 0);
  return call.rows([lower = std::string()](string_view text, std::string& out) mutable {
    lower.clear();
    append_in_case<false>(lower, text);
    bool starts_word = true;
    for (size_t at = 0; at < lower.size();) {
      const char c = lower[at];
      if (starts_word) {
        utf8::append(out, u_totitle(static_cast<UChar32>(utf8::decode(lower, at))));
      } else {
        out += lower[at++];
      }
      starts_word = (c >= '\t' && c <= '\r') || (c >= '\x1C' && c <= ' ');
    }
  });
}

}  // namespace

std::string unicode_upper(string_view text) {
  std::string upper;
  append_in_case<true>(upper, text);
  return upper;
}

void add_case_functions(Registry& registry) {
  registry.scalar({"upper ucase", "upper(text)", "In upper case.", "SELECT upper('café')", "CAFÉ"},
                  bind_case<true>);
  registry.scalar({"lower lcase", "lower(text)", "In lower case.", "SELECT lower('CAFÉ')", "café"},
                  bind_case<false>);
  registry.scalar({"initcap", "initcap(text)",
                   "In lower case, but for the first letter of each word between white space.",
                   "SELECT initcap('QUEEN bee')", "Queen Bee"},
                  bind_initcap);
}

}  // namespace skep::functions
