// Casts to numbers and to BOOLEAN.

#include "functions/core/cast.h"
#include "types/coercion.h"
#include "types/text.h"

namespace skep::functions {
namespace {

template <class Body>
auto with_number_or_boolean(const Type& type, Body body) {
  return type.is(TypeKind::Boolean) ? body(bool{}) : with_number(type, body);
}

/// Java's white space, as far as it is ASCII.
std::string_view without_spaces(std::string_view text) {
  const auto is_space = [](char c) { return c <= ' ' && (c >= 0x1C || (c >= '\t' && c <= '\r')); };
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

double seconds_with_fraction(Int128 timestamp) {
  const auto [seconds, nanos] = split_seconds(timestamp);
  return static_cast<double>(seconds) + nanos / 1e9;
}

/// NULL if an integer does not hold the value.
template <class To>
std::optional<To> narrow_exactly(Int128 value) {
  const auto narrow = static_cast<To>(value);
  return only_if(std::is_floating_point_v<To> || static_cast<Int128>(narrow) == value, narrow);
}

template <class To>
MakeKernel from_number(const Type& from) {
  return with_number_or_boolean(from, []<class From>(From) {
    return row_kernel([](From value) {
      if constexpr (std::is_floating_point_v<From> && std::is_integral_v<To> &&
                    !std::is_same_v<To, bool>) {
        return truncate_to<To>(value);
      } else {
        return static_cast<To>(value);
      }
    });
  });
}

template <class To>
MakeKernel from_decimal(const Type& from) {
  return with_decimal(from, [scale = from.scale()]<class From>(From) {
    return row_kernel([=](From value) {
      if constexpr (std::is_same_v<To, double>) {
        return decimal_to_double(value, scale);
      } else if constexpr (std::is_same_v<To, float>) {
        return decimal_to_float(value, scale);
      } else if constexpr (std::is_same_v<To, bool>) {
        return value != 0;
      } else {
        return narrow_exactly<To>(value / static_cast<From>(kPowersOfTen[scale]));
      }
    });
  });
}

template <class To>
MakeKernel from_text() {
  return row_kernel([](std::string_view text) -> std::optional<To> {
    To value{};
    if constexpr (std::is_same_v<To, bool>) {
      return cast_text_to_boolean(text);
    } else if constexpr (std::is_same_v<To, double>) {
      return only_if(parse_double(text, value), value);
    } else if constexpr (std::is_same_v<To, float>) {
      return only_if(parse_float(text, value), value);
    } else {
      return only_if(parse_integer(without_spaces(text), value), value);
    }
  });
}

/// CAST counts whole seconds in the session's zone. A stored value counts in UTC, and keeps its
/// fraction or its low bits.
template <class To>
MakeKernel from_timestamp(const Cast& cast) {
  const bool stored = cast.mode == CastMode::Stored;
  const TimeZone zone = stored ? TimeZone::utc() : TimeZone::of_session(cast.context.settings);
  return row_kernel([=](Int128 timestamp) -> std::optional<To> {
    const Int128 instant = zone.to_instant(timestamp);
    if constexpr (std::is_same_v<To, bool>) {
      return instant != 0;
    } else {
      const int64_t seconds = split_seconds(instant).seconds;
      if (!stored) return narrow_exactly<To>(seconds);
      return std::is_integral_v<To> ? static_cast<To>(seconds)
                                    : static_cast<To>(seconds_with_fraction(instant));
    }
  });
}

/// From an integer, BOOLEAN or DECIMAL.
template <class From, class To>
MakeKernel exact_to_decimal(const Type& from, const Type& to) {
  const int appended = to.scale() - from.scale();
  if (appended < 0) {
    using Wide = std::conditional_t<sizeof(From) == sizeof(Int128), Int128, int64_t>;
    return row_kernel([unit = static_cast<Wide>(kPowersOfTen[-appended]),
                       precision = to.precision()](From value) {
      const Wide rounded = divide_half_up<Wide>(value, unit);
      return only_if(fits_precision(rounded, precision), static_cast<To>(rounded));
    });
  }
  const auto factor = static_cast<To>(kPowersOfTen[appended]);
  const int room = to.precision() - appended;
  if (decimal_type_for(from).precision() > room) {
    return row_kernel([factor, limit = kPowersOfTen[room]](From value) -> std::optional<To> {
      if (value >= limit || value <= -limit) return {};
      return static_cast<To>(value) * factor;
    });
  }
  if (appended == 0) return row_kernel([](From value) { return static_cast<To>(value); });
  return row_kernel([factor](From value) { return static_cast<To>(value) * factor; });
}

template <class To, class From>
MakeKernel rounded_to_decimal(const Type& to, bool (*convert)(From, int, int, Int128&)) {
  return row_kernel([convert, precision = to.precision(), scale = to.scale()](From value) {
    Int128 result = 0;
    const bool fits = convert(value, precision, scale, result);
    return only_if(fits, static_cast<To>(result));
  });
}

/// Unlike a file's field, it may have no control characters around it: only spaces.
bool text_to_decimal(std::string_view text, int precision, int scale, Int128& out) {
  while (text.starts_with(' ')) text.remove_prefix(1);
  while (text.ends_with(' ')) text.remove_suffix(1);
  return !text.empty() && text.front() > ' ' && text.back() > ' ' &&
         parse_decimal(text, precision, scale, out);
}

bool timestamp_to_decimal(Int128 timestamp, int precision, int scale, Int128& out) {
  return double_to_decimal(seconds_with_fraction(timestamp), precision, scale, out);
}

template <class To>
MakeKernel to_decimal(const Type& from, const Type& to) {
  const auto exact = [&]<class From>(From) { return exact_to_decimal<From, To>(from, to); };
  if (from.is(TypeKind::Decimal)) return with_decimal(from, exact);
  if (from.is_integer()) return with_integer(from, exact);
  if (from.is(TypeKind::Boolean)) return exact(int8_t{});
  if (from.is(TypeKind::Double)) return rounded_to_decimal<To>(to, double_to_decimal);
  if (from.is(TypeKind::Float)) return rounded_to_decimal<To>(to, float_to_decimal);
  if (from.is(TypeKind::Timestamp)) return rounded_to_decimal<To>(to, timestamp_to_decimal);
  if (from.is_text()) return rounded_to_decimal<To>(to, text_to_decimal);
  return {};
}

}  // namespace

MakeKernel number_cast_kernel(const Cast& cast) {
  const Type& from = cast.from;
  if (cast.to.is(TypeKind::Decimal)) {
    return with_decimal(cast.to, [&]<class To>(To) { return to_decimal<To>(from, cast.to); });
  }
  return with_number_or_boolean(cast.to, [&]<class To>(To) -> MakeKernel {
    if (from.is(TypeKind::Decimal)) return from_decimal<To>(from);
    if (from.is_numeric() || from.is(TypeKind::Boolean)) return from_number<To>(from);
    if (from.is_text()) return from_text<To>();
    if (from.is(TypeKind::Timestamp)) return from_timestamp<To>(cast);
    if (std::is_same_v<To, bool> && from.is(TypeKind::TimestampLocalTz)) {
      return row_kernel([](Int128) { return true; });  // Hive goes by way of its text.
    }
    return from.is_datetime() ? null_kernel() : MakeKernel();
  });
}

}  // namespace skep::functions
