#include "functions/core/hive_decimal.h"

#include <algorithm>

#include "types/decimal.h"

namespace skep::functions {
namespace {

constexpr int kDigits = Type::kMaxPrecision;

using Operation = bool (DecimalOperation::*)(Int128, Int128, Int128&) const;

/// The result at the greatest scale, up to `scale`, at which it has 38 digits or fewer.
std::optional<HiveDecimal> longest(Operation operation, HiveDecimal a, HiveDecimal b, int scale) {
  for (Int128 digits = 0; scale >= 0; --scale) {
    if ((DecimalOperation{a.scale, b.scale, kDigits, scale}.*operation)(a.digits, b.digits,
                                                                        digits)) {
      return HiveDecimal{digits, scale};
    }
  }
  return {};
}

int count_digits(Int128 value) {
  const auto first_above = std::ranges::upper_bound(kPowersOfTen, value < 0 ? -value : value);
  return static_cast<int>(first_above - kPowersOfTen.begin());
}

/// `number` is not zero.
void drop_trailing_zeros(HiveDecimal& number) {
  for (int zeros = 32; zeros > 0; zeros /= 2) {
    const bool has_twos = (number.digits & ((Int128{1} << zeros) - 1)) == 0;
    if (!has_twos || number.digits % kPowersOfTen[zeros] != 0) continue;
    number.digits /= kPowersOfTen[zeros];
    number.scale -= zeros;
  }
}

/// Drops the zeros that the twos of one factor and the fives of the other would give their product.
void cancel_tens(HiveDecimal& twos, HiveDecimal& fives) {
  for (; twos.digits % 2 == 0 && fives.digits % 5 == 0; --twos.scale) {
    twos.digits /= 2;
    fives.digits /= 5;
  }
}

std::optional<HiveDecimal> short_product(HiveDecimal a, HiveDecimal b) {
  HiveDecimal product{.scale = a.scale + b.scale};
  if (product.scale > kDigits || __builtin_mul_overflow(a.digits, b.digits, &product.digits) ||
      !fits_precision(product.digits, kDigits)) {
    return {};
  }
  return product;
}

}  // namespace

std::optional<HiveDecimal> add(HiveDecimal a, HiveDecimal b) {
  return longest(&DecimalOperation::add, a, b, std::max(a.scale, b.scale));
}

std::optional<HiveDecimal> divide(HiveDecimal a, HiveDecimal b) {
  if (b.digits == 0) return {};
  // The quotient has this many whole digits, or one more.
  const int whole = count_digits(a.digits) - a.scale - (count_digits(b.digits) - b.scale);
  return longest(&DecimalOperation::divide, a, b, a.digits == 0 ? 0 : kDigits - std::max(whole, 0));
}

std::optional<HiveDecimal> remainder(HiveDecimal a, HiveDecimal b) {
  if (b.digits == 0) return {};
  return longest(&DecimalOperation::remainder, a, b, std::max(a.scale, b.scale));
}

std::optional<HiveDecimal> multiply(HiveDecimal a, HiveDecimal b) {
  if (a.digits == 0 || b.digits == 0) return HiveDecimal();
  if (const auto product = short_product(a, b)) return product;
  drop_trailing_zeros(a);
  drop_trailing_zeros(b);
  // Hive multiplies in five words of eight digits, and gives up on a sixth even if zeros follow.
  if ((count_digits(a.digits) - 1) / 8 + (count_digits(b.digits) - 1) / 8 >= 5) return {};
  cancel_tens(a, b);
  cancel_tens(b, a);
  return short_product(a, b);
}

std::optional<Int128> fit(const std::optional<HiveDecimal>& number, int precision, int scale) {
  if (!number) return {};
  Int128 value = number->digits;
  const bool fits = number->scale == scale
                        ? fits_precision(value, precision)
                        : rescale_decimal(value, number->scale, precision, scale, value);
  return fits ? std::optional(value) : std::nullopt;
}

}  // namespace skep::functions
