#pragma once

// DECIMAL values are unscaled integers; the scale is the type's. All rounding is half away from
// zero, and a false result means that the value does not fit, which Hive turns into NULL.

#include <array>
#include <cstdint>

#include "types/column.h"

namespace skep {

inline constexpr auto kPowersOfTen = [] {
  std::array<Int128, Type::kMaxPrecision + 1> powers{1};
  for (size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}();

constexpr UInt128 magnitude(Int128 value) {
  return value < 0 ? -static_cast<UInt128>(value) : static_cast<UInt128>(value);
}

constexpr bool fits_precision(Int128 value, int precision) {
  return magnitude(value) < static_cast<UInt128>(kPowersOfTen[precision]);
}

/// `divisor` is positive.
template <class T>
constexpr T divide_half_up(T value, T divisor) {
  const T quotient = value / divisor;
  const T rest = value - quotient * divisor;
  const T excess = rest < 0 ? -rest : rest;
  return excess >= divisor - excess ? quotient + (value < 0 ? -1 : 1) : quotient;
}

/// A cell of a DECIMAL column, whichever its storage.
inline Int128 decimal_at(const ColumnView& column, size_t row) {
  return column.type->precision() <= Type::kMaxInt64Precision ? column.get<int64_t>(row)
                                                              : column.get<Int128>(row);
}

inline void set_decimal(ColumnWriter& column, size_t row, Int128 value) {
  if (column.type().precision() <= Type::kMaxInt64Precision) {
    column.set(row, static_cast<int64_t>(value));
  } else {
    column.set(row, value);
  }
}

/// From any scale, negative too, to DECIMAL(precision, scale).
bool rescale_decimal(Int128 value, int from_scale, int precision, int scale, Int128& out);

/// The nearest floating-point number.
double decimal_to_double(Int128 value, int scale);
float decimal_to_float(Int128 value, int scale);

/// By way of the number's shortest text, as in Hive: 1.005 rounds to 1.01.
bool double_to_decimal(double value, int precision, int scale, Int128& out);
bool float_to_decimal(float value, int precision, int scale, Int128& out);

/// The scales of the two operands of an operator, and the type of its result.
struct DecimalOperation {
  int left_scale = 0;
  int right_scale = 0;
  int precision = Type::kMaxPrecision;
  int scale = 0;

  /// Exact, then rounded. Division and remainder are also false for a zero divisor.
  bool add(Int128 left, Int128 right, Int128& out) const;
  bool divide(Int128 left, Int128 right, Int128& out) const;
  bool remainder(Int128 left, Int128 right, Int128& out) const;
};

}  // namespace skep
