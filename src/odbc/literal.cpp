#include "odbc/literal.h"

#include <cmath>

#include "common/utf8.h"
#include "odbc/sql_types.h"
#include "types/text.h"

namespace skep::odbc {
namespace {

template <class Print, class... Args>
std::string printed(Print print, Args... args) {
  std::array<char, kMaxPrintedSize> text{};
  return {text.data(), print(text.data(), args...)};
}

[[noreturn]] void not_a(std::string_view kind) { fail_with("22018", "the value is not {}", kind); }

/// Whatever could end a string, a name or a comment, or start a variable, is written as an octal
/// escape. So the value stays inert even on a server that reads the text around it otherwise.
std::string string_literal(std::string_view text) {
  constexpr std::string_view kActive = "'\"`\\$;";
  std::string literal = "'";
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte < ' ' || kActive.find(c) != kActive.npos || (c == '/' && literal.back() == '*')) {
      fmt::format_to(std::back_inserter(literal), "\\{:03o}", byte);
    } else {
      literal += c;
    }
  }
  return literal + "'";
}

std::string numeric_text(const SQL_NUMERIC_STRUCT& numeric) {
  const auto digits = load<UInt128>(numeric.val);
  if (digits >= static_cast<UInt128>(kPowersOfTen[Type::kMaxPrecision]) ||
      numeric.scale > Type::kMaxPrecision) {
    fail_with("22003", "the number has more than {} digits", Type::kMaxPrecision);
  }
  const Int128 value = numeric.sign ? static_cast<Int128>(digits) : -static_cast<Int128>(digits);
  const int scale = std::max<int>(numeric.scale, 0);
  return printed(print_decimal, value, scale) + std::string(scale - numeric.scale, '0');
}

std::string timestamp_text(const SQL_TIMESTAMP_STRUCT& time) {
  const CivilDate date{time.year, time.month, time.day};
  if (!is_valid(date) || time.hour > 23 || time.minute > 59 || time.second > 59 ||
      time.fraction >= kNanosPerSecond) {
    fail_with("22007", "the value is not a valid date or time");
  }
  return printed(print_timestamp, timestamp_from_civil({date, time.hour, time.minute, time.second,
                                                        static_cast<int>(time.fraction)}));
}

std::string text_of(SQLSMALLINT c_type, std::string_view bytes) {
  const char* data = bytes.data();
  std::string text;
  if (with_c_integer(
          c_type, [&]<class T>(std::type_identity<T>) { text = std::to_string(load<T>(data)); })) {
    return text;
  }
  switch (c_type) {
    case SQL_C_WCHAR:
      return from_utf16(data, bytes.size() / sizeof(SQLWCHAR));
    case SQL_C_BIT:
      return *data ? "1" : "0";
    case SQL_C_FLOAT:
      return printed(print_float, load<float>(data));
    case SQL_C_DOUBLE:
      return printed(print_double, load<double>(data));
    case SQL_C_NUMERIC:
      return numeric_text(load<SQL_NUMERIC_STRUCT>(data));
    case SQL_C_TYPE_TIMESTAMP:
      return timestamp_text(load<SQL_TIMESTAMP_STRUCT>(data));
    case SQL_C_TYPE_DATE: {
      const auto date = load<SQL_DATE_STRUCT>(data);
      text = timestamp_text({date.year, date.month, date.day});
      return text.substr(0, text.find(' '));
    }
    case SQL_C_TYPE_TIME: {
      const auto time = load<SQL_TIME_STRUCT>(data);
      text = timestamp_text({1970, 1, 1, time.hour, time.minute, time.second});
      return text.substr(text.find(' ') + 1);
    }
    case SQL_C_GUID: {
      const auto id = load<SQLGUID>(data);
      return fmt::format("{:08x}-{:04x}-{:04x}-{:02x}-{:02x}", id.Data1, id.Data2, id.Data3,
                         fmt::join(id.Data4, id.Data4 + 2, ""),
                         fmt::join(id.Data4 + 2, id.Data4 + 8, ""));
    }
    default:
      return std::string(bytes);
  }
}

/// With as many digits after the point as it takes, and as fit.
std::string decimal_text(std::string_view text) {
  Int128 value = 0;
  for (int scale = Type::kMaxPrecision; scale >= 0; --scale) {
    if (parse_decimal(text, Type::kMaxPrecision, scale, value)) {
      return printed(print_decimal_trimmed, value, scale);
    }
  }
  if (double ignored = 0; !parse_double(text, ignored)) not_a("a number");
  fail_with("22003", "the number has more than {} digits", Type::kMaxPrecision);
}

template <class T>
std::string integer_literal(std::string_view text, std::string_view suffix, std::string_view name) {
  T value = 0;
  const bool is_plain = text.find('.') == text.npos && parse_integer(text, value);
  if (!is_plain) {
    const std::string exact = decimal_text(text);
    if (exact.find('.') != exact.npos)
      fail_with("22001", "the number has a fraction; {} has none", name);
    if (!parse_integer(exact, value)) fail_with("22003", "the number does not fit {}", name);
  }
  // The sign is an operator, and the least value's digits alone do not fit.
  if (value == std::numeric_limits<T>::min()) return fmt::format("CAST('{}' AS {})", value, name);
  return fmt::format("{}{}", value, suffix);
}

std::string double_literal(std::string_view text) {
  double value = 0;
  if (!parse_double(text, value)) not_a("a number");
  const std::string digits = printed(print_double, value);
  const bool has_literal = std::isfinite(value) && digits != "-0.0";
  return has_literal ? digits + "D" : fmt::format("CAST('{}' AS DOUBLE)", digits);
}

std::string boolean_literal(std::string_view text) {
  bool value = false;
  if (!parse_boolean(text, value, true)) not_a("0 or 1");
  return value ? "TRUE" : "FALSE";
}

std::string time_literal(std::string_view text, bool date_only) {
  Int128 timestamp = 0;
  if (!cast_text_to_timestamp(text, timestamp)) not_a("a date or a timestamp");
  if (!date_only) return fmt::format("TIMESTAMP '{}'", printed(print_timestamp, timestamp));
  const int32_t days = days_from_timestamp(timestamp);
  if (timestamp_from_days(days) != timestamp) fail_with("22008", "a DATE has no time of day");
  return fmt::format("DATE '{}'", printed(print_date, days));
}

std::string binary_literal(const Argument& argument) {
  std::string hex;
  if (argument.c_type == SQL_C_CHAR || argument.c_type == SQL_C_WCHAR) {
    hex = text_of(argument.c_type, *argument.bytes);
    if (hex.size() % 2 != 0 || hex.find_first_not_of("0123456789abcdefABCDEF") != hex.npos) {
      not_a("pairs of hexadecimal digits");
    }
  } else {
    append_hex(hex, *argument.bytes);
  }
  return fmt::format("unhex('{}')", hex);
}

}  // namespace

std::string_view bytes_of(SQLSMALLINT c_type, const void* data, SQLLEN length) {
  const auto* bytes = static_cast<const char*>(data);
  const size_t fixed = c_type_size(c_type);
  if (!bytes && (fixed > 0 || length != 0)) fail_with("HY009", "the value's pointer is null");
  if (fixed > 0) return {bytes, fixed};
  if (length >= 0) return {bytes, static_cast<size_t>(length)};
  if (length != SQL_NTS) fail_with("HY090", "the value's length is negative");
  if (c_type != SQL_C_WCHAR) return bytes;
  size_t size = 0;
  while (load<SQLWCHAR>(bytes + size) != 0) size += sizeof(SQLWCHAR);
  return {bytes, size};
}

Argument argument_in(const Buffer& buffer) {
  if (buffer.indicator && load<SQLLEN>(buffer.indicator) == SQL_NULL_DATA) return {buffer.type};
  const SQLLEN length = buffer.length ? load<SQLLEN>(buffer.length) : SQL_NTS;
  return {buffer.type, bytes_of(buffer.type, buffer.data, length)};
}

std::string literal_of(const Argument& argument, SQLSMALLINT sql_type, bool is_row_count) {
  if (!argument.bytes) return "NULL";
  const bool is_binary = default_c_type(sql_type) == SQL_C_BINARY;
  // Bytes that were declared as text are still bytes, unless they are text.
  if (is_binary || (argument.c_type == SQL_C_BINARY && !utf8::is_valid(*argument.bytes))) {
    return binary_literal(argument);
  }
  const std::string text = text_of(argument.c_type, *argument.bytes);
  if (is_row_count) return integer_literal<int64_t>(trim(text), "", "BIGINT");
  switch (sql_type) {
    case SQL_BIT:
      return boolean_literal(trim(text));
    case SQL_TINYINT:
      return integer_literal<int8_t>(trim(text), "Y", "TINYINT");
    case SQL_SMALLINT:
      return integer_literal<int16_t>(trim(text), "S", "SMALLINT");
    case SQL_INTEGER:
      return integer_literal<int32_t>(trim(text), "", "INT");
    case SQL_BIGINT:
      return integer_literal<int64_t>(trim(text), "L", "BIGINT");
    case SQL_REAL:
      return fmt::format("CAST({} AS FLOAT)", double_literal(text));
    case SQL_FLOAT:
    case SQL_DOUBLE:
      return double_literal(text);
    case SQL_DECIMAL:
    case SQL_NUMERIC:
      return decimal_text(text) + "BD";
    case SQL_TYPE_DATE:
    case SQL_TYPE_TIMESTAMP:
      return time_literal(text, sql_type == SQL_TYPE_DATE);
    default:
      return string_literal(text);
  }
}

}  // namespace skep::odbc
