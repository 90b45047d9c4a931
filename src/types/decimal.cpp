#include "types/decimal.h"

#include <algorithm>
#include <cmath>
#include <compare>
#include <utility>

#include "types/text.h"

namespace skep {
namespace {

constexpr int kMaxPower = Type::kMaxPrecision;

/// Wide enough for the product of two decimals.
struct UInt256 {
  UInt128 high = 0;
  UInt128 low = 0;

  static UInt256 product(UInt128 a, UInt128 b) {
    const UInt128 a0 = static_cast<uint64_t>(a), a1 = a >> 64;
    const UInt128 b0 = static_cast<uint64_t>(b), b1 = b >> 64;
    const UInt128 lowest = a0 * b0;
    const UInt128 first = a1 * b0 + (lowest >> 64);
    const UInt128 second = a0 * b1 + static_cast<uint64_t>(first);
    return {a1 * b1 + (first >> 64) + (second >> 64), second << 64 | static_cast<uint64_t>(lowest)};
  }

  static UInt256 scaled(Int128 value, int digits) {
    return product(magnitude(value), kPowersOfTen[digits]);
  }

  UInt256 operator+(const UInt256& other) const {
    const UInt128 sum = low + other.low;
    return {high + other.high + (sum < low), sum};
  }

  UInt256 operator-(const UInt256& other) const {
    return {high - other.high - (low < other.low), low - other.low};
  }

  auto operator<=>(const UInt256&) const = default;

  /// Divides in place by a number below 2^127, and returns the remainder.
  UInt128 divide(UInt128 divisor) {
    if (high == 0) {
      const UInt128 dividend = std::exchange(low, low / divisor);
      return dividend - low * divisor;
    }
    UInt128 rest = high % divisor;
    high /= divisor;
    // The remainder must have room for the bits that each step brings down.
    const int step = divisor >> 64 == 0 ? 64 : divisor >> 112 == 0 ? 16 : 1;
    for (int done = 0; done < 128; done += step) {
      rest = rest << step | low >> (128 - step);
      const UInt128 digit = step == 1 ? UInt128{rest >= divisor} : rest / divisor;
      rest -= digit * divisor;
      low = low << step | digit;
    }
    return rest;
  }

  void divide_rounding(UInt128 divisor) {
    const UInt128 rest = divide(divisor);
    if (rest >= divisor - rest) *this = *this + UInt256{0, 1};
  }
};

/// Rounds away the last `dropped` digits, or appends zeros if that is negative.
bool narrow(UInt256 value, bool negative, int dropped, int precision, Int128& out) {
  for (; dropped > kMaxPower; dropped -= kMaxPower) value.divide(kPowersOfTen[kMaxPower]);
  if (dropped > 0) value.divide_rounding(kPowersOfTen[dropped]);
  const int appended = std::max(-dropped, 0);
  const auto limit = static_cast<UInt128>(kPowersOfTen[std::max(precision - appended, 0)]);
  if (value.high != 0 || value.low >= limit) return false;
  out = static_cast<Int128>(value.low) * kPowersOfTen[std::min(appended, kMaxPower)];
  if (negative) out = -out;
  return true;
}

template <class T>
T to_floating(Int128 value, int scale, bool (*parse)(std::string_view, T&)) {
  char text[kMaxPrintedSize];
  T result = 0;
  parse({text, print_decimal(text, value, scale)}, result);
  return result;
}

}  // namespace

bool rescale_decimal(Int128 value, int from_scale, int precision, int scale, Int128& out) {
  return narrow({0, magnitude(value)}, value < 0, from_scale - scale, precision, out);
}

double decimal_to_double(Int128 value, int scale) {
  if (magnitude(value) > UInt128{1} << 53 || scale > 18) {
    return to_floating<double>(value, scale, parse_double);
  }
  // Both operands are exact, so the quotient is rounded correctly.
  return static_cast<double>(static_cast<int64_t>(value)) /
         static_cast<double>(static_cast<int64_t>(kPowersOfTen[scale]));
}

float decimal_to_float(Int128 value, int scale) {
  return to_floating<float>(value, scale, parse_float);
}

bool double_to_decimal(double value, int precision, int scale, Int128& out) {
  if (scale <= 18 && (value == 0 || std::abs(value) >= 1e-99)) {
    // Far from a tie, the binary value and its shortest text round alike.
    const double scaled = value * static_cast<double>(static_cast<int64_t>(kPowersOfTen[scale]));
    if (std::abs(scaled) < 1e13) {
      const auto nearest = static_cast<int64_t>(scaled + std::copysign(0.5, scaled));
      if (std::abs(scaled - static_cast<double>(nearest)) < 0.49) {
        out = nearest;
        return fits_precision(out, precision);
      }
    }
  }
  char text[kMaxPrintedSize];
  return parse_decimal({text, print_double(text, value)}, precision, scale, out);
}

bool float_to_decimal(float value, int precision, int scale, Int128& out) {
  char text[kMaxPrintedSize];
  return parse_decimal({text, print_float(text, value)}, precision, scale, out);
}

bool DecimalOperation::add(Int128 left, Int128 right, Int128& out) const {
  if (left_scale == scale && right_scale == scale) {
    return !__builtin_add_overflow(left, right, &out) && fits_precision(out, precision);
  }
  const int common = std::max(left_scale, right_scale);
  const UInt256 a = UInt256::scaled(left, common - left_scale);
  const UInt256 b = UInt256::scaled(right, common - right_scale);
  const UInt256 sum = (left < 0) == (right < 0) ? a + b : a > b ? a - b : b - a;
  return narrow(sum, a > b ? left < 0 : right < 0, common - scale, precision, out);
}

bool DecimalOperation::divide(Int128 left, Int128 right, Int128& out) const {
  if (right == 0) return false;
  const bool negative = (left < 0) != (right < 0);
  const int shift = scale + right_scale - left_scale;
  if (shift < 0)
    return narrow({0, magnitude(left) / magnitude(right)}, negative, -shift, precision, out);
  UInt256 quotient = UInt256::scaled(left, std::max(shift - kMaxPower, 0));
  // A dividend of more than 256 bits would give a quotient of more than 38 digits.
  if (quotient.high != 0) return false;
  quotient = UInt256::product(quotient.low, kPowersOfTen[std::min(shift, kMaxPower)]);
  quotient.divide_rounding(magnitude(right));
  return narrow(quotient, negative, 0, precision, out);
}

bool DecimalOperation::remainder(Int128 left, Int128 right, Int128& out) const {
  if (right == 0) return false;
  const int common = std::max(left_scale, right_scale);
  UInt256 rest = UInt256::scaled(left, common - left_scale);
  const UInt256 divisor = UInt256::scaled(right, common - right_scale);
  // At most one operand was scaled, so a divisor that is no larger has 38 digits or fewer.
  if (divisor <= rest) rest = {0, rest.divide(divisor.low)};
  return narrow(rest, left < 0, common - scale, precision, out);
}

}  // namespace skep
