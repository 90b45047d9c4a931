#include "sql/literals.h"

#include <fmt/ranges.h>
#include <unicode/ucnv.h>

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <optional>

#include "common/error.h"
#include "common/utf8.h"
#include "sql/parser.h"

namespace skep::sql {
namespace {

template <class Integer>
std::optional<Integer> whole_number(std::string_view text, int base = 10) {
  Integer value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, base);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return value;
}

/// The UTF-16 unit of a `\uXXXX` at the start of `text`.
std::optional<uint16_t> unicode_escape(std::string_view text) {
  if (text.size() < 6 || !text.starts_with("\\u")) return std::nullopt;
  return whole_number<uint16_t>(text.substr(2, 4), 16);
}

/// Appends the character of one `\uXXXX` or of a surrogate pair, and returns the bytes it took.
size_t append_unicode_escape(uint32_t unit, std::string_view rest, std::string& out) {
  const uint32_t low = unicode_escape(rest).value_or(0);
  if ((unit & 0xFC00) == 0xD800 && (low & 0xFC00) == 0xDC00) {
    utf8::append(out, 0x10000 + ((unit & 0x3FF) << 10) + (low & 0x3FF));
    return 12;
  }
  utf8::append(out, unit);
  return 6;
}

Expr literal(Type type, std::string text) {
  return {.text = std::move(text), .type = std::move(type)};
}

/// Adds one to a string of digits.
void increment(std::string& digits) {
  size_t i = digits.size();
  for (; i > 0 && digits[i - 1] == '9'; --i) digits[i - 1] = '0';
  if (i == 0) {
    digits.insert(0, "1");
  } else {
    ++digits[i - 1];
  }
}

/// Rounded to 38 digits, without trailing zeros. Nothing if the whole part has more than 38.
std::optional<Expr> decimal_literal(std::string_view text) {
  constexpr int64_t kMaxDigits = Type::kMaxPrecision;
  int64_t scale = 0;
  if (const size_t e = text.find_first_of("eE"); e != std::string_view::npos) {
    const auto exponent = whole_number<int16_t>(text.substr(text[e + 1] == '+' ? e + 2 : e + 1));
    if (!exponent) return std::nullopt;
    scale = -*exponent;
    text = text.substr(0, e);
  }
  std::string digits(text);
  if (const size_t point = digits.find('.'); point != std::string::npos) {
    digits.erase(point, 1);
    scale += std::ssize(digits) - point;
  }
  digits.erase(0, digits.find_first_not_of('0'));
  if (digits.empty()) scale = 0;
  if (scale < 0) digits.append(-std::exchange(scale, 0), '0');
  if (scale > std::ssize(digits)) digits.insert(0, scale - digits.size(), '0');

  if (const int64_t excess = std::min(std::ssize(digits) - kMaxDigits, scale); excess > 0) {
    const bool round_up = digits[digits.size() - excess] >= '5';
    digits.resize(digits.size() - excess);
    scale -= excess;
    if (round_up) increment(digits);
  }
  for (; scale > 0 && digits.back() == '0'; --scale) digits.pop_back();
  if (std::ssize(digits) > kMaxDigits) return std::nullopt;

  const Type type = Type::decimal(std::max<int>(digits.size(), 1), scale);
  if (std::ssize(digits) == scale) digits.insert(0, "0");
  if (scale > 0) digits.insert(digits.size() - scale, ".");
  return literal(type, std::move(digits));
}

template <class Integer>
Expr integer_literal(TypeKind kind, std::string_view digits) {
  const auto value = whole_number<Integer>(digits);
  if (!value) fail("{} is not a valid {}", digits, Type(kind));
  return literal(kind, std::to_string(*value));
}

}  // namespace

std::string unescape_string(std::string_view body) {
  static constexpr std::string_view kLetters = "0bnrtZ";
  static constexpr char kControls[] = {'\0', '\b', '\n', '\r', '\t', '\x1A'};
  std::string out;
  while (!body.empty()) {
    size_t taken = 2;
    if (body[0] != '\\' || body.size() == 1) {
      taken = std::min(body.find('\\', 1), body.size());
      out += body.substr(0, taken);
    } else if (const auto unit = unicode_escape(body)) {
      taken = append_unicode_escape(*unit, body.substr(6), out);
    } else if (const auto octal = whole_number<uint16_t>(body.substr(1, 3), 8);
               octal && *octal < 128 && body.size() >= 4) {
      out += static_cast<char>(*octal);
      taken = 4;
    } else if (const size_t letter = kLetters.find(body[1]); letter != std::string_view::npos) {
      out += kControls[letter];
    } else {
      if (body[1] == '%' || body[1] == '_') out += '\\';  // They stay escaped, for LIKE.
      out += body[1];
    }
    body.remove_prefix(taken);
  }
  return out;
}

std::string decode_charset(const std::string& charset, const std::string& bytes) {
  std::string text(bytes.size() * 4 + 1, '\0');
  UErrorCode status = U_ZERO_ERROR;
  const int32_t size = ucnv_convert("UTF-8", charset.c_str(), text.data(), std::ssize(text),
                                    bytes.data(), std::ssize(bytes), &status);
  if (U_FAILURE(status)) fail("Unknown character set {}", charset);
  text.resize(size);
  return text;
}

Expr number_literal(std::string_view text) {
  const std::string_view number = text.substr(0, text.find_last_of("0123456789.") + 1);
  const std::string_view suffix = text.substr(number.size());
  if (suffix == "Y") return integer_literal<int8_t>(TypeKind::TinyInt, number);
  if (suffix == "S") return integer_literal<int16_t>(TypeKind::SmallInt, number);
  if (suffix == "L") return integer_literal<int64_t>(TypeKind::BigInt, number);
  if (suffix == "F") return literal(TypeKind::Float, std::string(number));
  if (suffix == "D") return literal(TypeKind::Double, std::string(number));
  if (suffix == "BD") {
    return decimal_literal(number).value_or(
        Expr{.kind = ExprKind::Cast, .height = 2, .type = Type::decimal(1, 0), .args = {Expr{}}});
  }
  if (!suffix.empty()) fail("A number's suffix is in upper case: {}{}", number, to_upper(suffix));

  if (whole_number<int32_t>(number)) return integer_literal<int32_t>(TypeKind::Int, number);
  if (whole_number<int64_t>(number)) return integer_literal<int64_t>(TypeKind::BigInt, number);
  if (number.find_first_of("eE") == std::string_view::npos) {
    if (auto decimal = decimal_literal(number)) return *std::move(decimal);
  }
  return literal(TypeKind::Double, std::string(number));
}

std::string quote_identifier(std::string_view name) {
  std::string quoted = "`";
  for (const char c : name) quoted.append(c == '`' ? 2 : 1, c);
  return quoted + '`';
}

std::string quote_type(const Type& type) {
  if (type.is(TypeKind::Array)) return fmt::format("array<{}>", quote_type(type.element()));
  if (type.is(TypeKind::Map))
    return fmt::format("map<{},{}>", type.key(), quote_type(type.value()));
  if (!type.is_nested()) return type.name();
  const bool is_struct = type.is(TypeKind::Struct);
  std::vector<std::string> fields;
  for (const Field& field : type.fields()) {
    fields.push_back((is_struct ? quote_identifier(field.name) + ":" : "") +
                     quote_type(field.type));
  }
  return fmt::format("{}<{}>", is_struct ? "struct" : "uniontype", fmt::join(fields, ", "));
}

std::string quote_string(std::string_view text) {
  std::string quoted = "'";
  for (const char c : text) {
    if (c == '\n') {
      quoted += "\\n";
    } else if (c == '\t') {
      quoted += "\\t";
    } else if (static_cast<unsigned char>(c) < ' ') {
      quoted += fmt::format("\\u{:04X}", static_cast<int>(c));
    } else {
      if (c == '\\' || c == '\'') quoted += '\\';
      quoted += c;
    }
  }
  return quoted + '\'';
}

}  // namespace skep::sql
