#pragma once

// Hive computes on numbers of at most 38 digits whose point floats, and only then rounds to the
// result's type. That shows in the last digit, or as a NULL, when the exact result is longer.

#include <optional>

#include "types/type.h"

namespace skep::functions {

struct HiveDecimal {
  Int128 digits = 0;
  int scale = 0;
};

/// These round to 38 digits. Nothing if the whole part has more, or the divisor is zero.
std::optional<HiveDecimal> add(HiveDecimal a, HiveDecimal b);
std::optional<HiveDecimal> divide(HiveDecimal a, HiveDecimal b);
std::optional<HiveDecimal> remainder(HiveDecimal a, HiveDecimal b);

/// Nothing if it would need rounding. The scale may be negative.
std::optional<HiveDecimal> multiply(HiveDecimal a, HiveDecimal b);

/// The unscaled value in DECIMAL(precision, scale), if there is a number and it fits.
std::optional<Int128> fit(const std::optional<HiveDecimal>& number, int precision, int scale);

}  // namespace skep::functions
