#include "formats/orc/conversion.h"

#include <fmt/ranges.h>

#include <cmath>

#include "formats/columnar/conversion.h"
#include "types/text.h"

namespace skep::formats::orc_io {
namespace {

std::optional<Int128> to_whole_number(const Value& value, const Type& from) {
  if (from.is(TypeKind::Timestamp)) return split_seconds(value.as_int128()).seconds;
  if (!from.is_text()) return columnar::whole_part(value, from).value;
  int64_t number = 0;
  const std::string& text = value.as_bytes();
  if (text.find('.') != std::string::npos || !parse_integer(text, number)) return {};
  return number;
}

std::optional<std::string> to_text(const Value& value, const Type& from) {
  switch (from.kind()) {
    case TypeKind::Boolean:
      return value.as_bool() ? "TRUE" : "FALSE";
    case TypeKind::Decimal:
      return columnar::trimmed_decimal(value.as_int128(), from.scale());
    case TypeKind::Binary: {
      const std::vector<uint8_t> bytes(value.as_bytes().begin(), value.as_bytes().end());
      return fmt::format("{:02x}", fmt::join(bytes, " "));
    }
    default:
      if (std::isnan(value.as_double())) return {};
      return value_to_text(value, TypeKind::Double);
  }
}

// A number counts seconds; a floating-point one is rounded to milliseconds.
Value to_timestamp(const Value& value, const Type& from) {
  constexpr double kMostSeconds = 0x1p45;
  const double seconds =
      from.is_floating() ? value.as_double() : static_cast<double>(value.as_int64());
  if (!(std::abs(seconds) < kMostSeconds)) return {};
  if (!from.is_floating()) return Value::of_integer(timestamp_from_seconds(value.as_int64()));
  return Value::of_integer(static_cast<Int128>(std::floor(seconds * 1000 + 0.5)) * kNanosPerMilli);
}

}  // namespace

Type converted_type(const Type& actual, const Type& declared) {
  const bool is_whole = declared.is_integer() || declared.is(TypeKind::Boolean);
  const bool converts =
      columnar::narrows_to_integer(actual, declared) ||
      (actual.is(TypeKind::Timestamp) && declared.is(TypeKind::Decimal)) ||
      (is_whole && (actual.is_floating() || actual.is_text() || actual.is(TypeKind::Timestamp))) ||
      (declared.is_text() && (actual.is_floating() || actual.is(TypeKind::Decimal) ||
                              actual.is(TypeKind::Boolean) || actual.is(TypeKind::Binary))) ||
      (declared.is(TypeKind::Timestamp) &&
       (actual.is_integer() || actual.is_floating() || actual.is(TypeKind::Boolean)));
  if (converts) return declared;
  return actual.is(TypeKind::Float) && declared.is(TypeKind::Decimal) ? TypeKind::Double : actual;
}

Value convert_value(const Value& value, const Type& from, const Type& to) {
  if (to.is(TypeKind::Double)) return value;
  if (to.is(TypeKind::Timestamp)) return to_timestamp(value, from);
  if (to.is(TypeKind::Decimal)) {
    constexpr int kNanosScale = 9;
    Int128 seconds = 0;
    if (!rescale_decimal(value.as_int128(), kNanosScale, to.precision(), to.scale(), seconds))
      return {};
    return Value::of_integer(seconds);
  }
  if (to.is_text()) {
    const auto text = to_text(value, from);
    return text ? Value::of_bytes(std::string(fit_text(*text, to))) : Value();
  }
  const auto number = to_whole_number(value, from);
  if (to.is_integer()) return columnar::fit_integer(number, to);
  return number ? Value::of_bool(*number != 0) : Value();
}

}  // namespace skep::formats::orc_io
