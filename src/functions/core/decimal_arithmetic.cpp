// Operators on decimals. Where the types prove that the result fits, the loop checks nothing.

#include <algorithm>

#include "functions/core/families.h"
#include "functions/core/hive_decimal.h"
#include "functions/core/kernels.h"
#include "types/coercion.h"
#include "types/decimal.h"

namespace skep::functions {
namespace {

struct Digits {
  int precision = 0;
  int scale = 0;

  int whole() const { return precision - scale; }
  bool fits() const { return precision <= Type::kMaxPrecision; }

  /// Past 38 digits the fraction gives way, down to six digits.
  Type type() const {
    if (fits()) return Type::decimal(std::max(precision, 1), scale);
    return Type::decimal(Type::kMaxPrecision,
                         std::max(Type::kMaxPrecision - whole(), std::min(scale, 6)));
  }
};

/// An integer constant has only the digits that it is written with.
Digits operand_digits(const Binder& call, size_t index) {
  const Type& type = call.type(index);
  const auto constant = type.is_integer() ? call.constant(index, type) : std::nullopt;
  if (!constant || constant->is_null()) return {decimal_type_for(type).precision(), type.scale()};
  int precision = 1;
  while (!fits_precision(constant->as_int128(), precision)) ++precision;
  return {precision, 0};
}

Digits result_digits(Arithmetic operation, Digits left, Digits right) {
  const int scale = std::max(left.scale, right.scale);
  switch (operation) {
    case Arithmetic::Multiply:
      return {left.precision + right.precision + 1, left.scale + right.scale};
    case Arithmetic::Divide: {
      const int fraction = std::max(6, left.scale + right.precision + 1);
      return {left.whole() + right.scale + fraction, fraction};
    }
    case Arithmetic::Remainder:
      return {std::min(left.whole(), right.whole()) + scale, scale};
    case Arithmetic::PositiveRemainder:
      return {std::min(std::max(left.whole(), right.whole()) + scale, Type::kMaxPrecision), scale};
    default:
      return {std::max(left.whole(), right.whole()) + scale + 1, scale};
  }
}

BoundScalar bind_exact_sum(Binder& call, const Type& result, bool subtract) {
  for (size_t i = 0; i < 2; ++i) {
    call.cast(i, keeps_stored_form(call.type(i), result) ? call.type(i) : result);
  }
  return with_decimal(result, [&]<class T>(T) {
    return subtract ? call.rows([](T a, T b) { return a - b; })
                    : call.rows([](T a, T b) { return a + b; });
  });
}

/// Takes an operand in its own storage. A BIGINT is stored as a narrow decimal is.
Type stored_operand(Binder& call, size_t index) {
  const Type type = call.type(index).is_integer() ? Type(TypeKind::BigInt) : call.type(index);
  call.cast(index, type);
  return type;
}

BoundScalar bind_product(Binder& call, Digits exact, DecimalOperation operation) {
  const Type left = stored_operand(call, 0), right = stored_operand(call, 1);
  if (exact.precision <= Type::kMaxInt64Precision) {
    return call.rows([](int64_t a, int64_t b) { return a * b; });
  }
  return with_decimal(left, [&]<class Left>(Left) {
    return with_decimal(right, [&]<class Right>(Right) {
      if (exact.fits()) return call.rows([](Left a, Right b) { return Int128{a} * b; });
      const bool unrounded = exact.scale == operation.scale;
      return call.rows([operation, unrounded](Left a, Right b) -> std::optional<Int128> {
        // The product of two 64-bit numbers has at most 38 digits.
        const auto x = static_cast<int64_t>(a), y = static_cast<int64_t>(b);
        if (unrounded && x == a && y == b) [[likely]]
          return Int128{x} * y;
        return fit(multiply({a, operation.left_scale}, {b, operation.right_scale}),
                   operation.precision, operation.scale);
      });
    });
  });
}

/// One multiplication and one division wherever the operands are too short for the quotient to
/// overflow, or for Hive's first rounding to change the second.
template <class Left, class Right, class Result>
BoundScalar bind_quotient_of(Binder& call, DecimalOperation operation) {
  const int shift = operation.scale + operation.right_scale - operation.left_scale;
  const bool scalable = shift >= 0 && shift < Type::kMaxPrecision;
  const UInt128 factor = scalable ? kPowersOfTen[shift] : 0;
  const UInt128 limit = scalable ? kPowersOfTen[Type::kMaxPrecision - 1 - shift] : 0;
  const UInt128 largest_divisor = kPowersOfTen[Type::kMaxPrecision - operation.scale] - 1;
  return call.rows([=](Left a, Right b) -> std::optional<Result> {
    const UInt128 size = magnitude(a), divisor = magnitude(b);
    if (size >= limit || divisor - 1 >= largest_divisor) [[unlikely]] {  // Zero wraps around.
      return fit(divide({a, operation.left_scale}, {b, operation.right_scale}), operation.precision,
                 operation.scale);
    }
    const UInt128 dividend = size * factor + divisor / 2;
    const auto quotient =
        static_cast<Result>((dividend | divisor) >> 64 == 0
                                ? static_cast<uint64_t>(dividend) / static_cast<uint64_t>(divisor)
                                : dividend / divisor);
    return (a < 0) != (b < 0) ? -quotient : quotient;
  });
}

BoundScalar bind_quotient(Binder& call, DecimalOperation operation) {
  const Type left = stored_operand(call, 0), right = stored_operand(call, 1);
  if (operation.precision <= Type::kMaxInt64Precision) {
    return bind_quotient_of<int64_t, int64_t, int64_t>(call, operation);
  }
  return with_decimal(left, [&]<class Left>(Left) {
    return with_decimal(right, [&]<class Right>(Right) {
      return bind_quotient_of<Left, Right, Int128>(call, operation);
    });
  });
}

/// The remainder with the divisor's sign.
std::optional<HiveDecimal> positive_remainder(HiveDecimal a, HiveDecimal b) {
  const std::optional<HiveDecimal> rest = remainder(a, b);
  const std::optional<HiveDecimal> sum = rest ? add(*rest, b) : rest;
  return sum ? remainder(*sum, b) : sum;
}

std::optional<HiveDecimal> apply(Arithmetic kind, HiveDecimal a, HiveDecimal b) {
  if (kind == Arithmetic::Remainder) return remainder(a, b);
  if (kind == Arithmetic::PositiveRemainder) return positive_remainder(a, b);
  return add(a, {kind == Arithmetic::Subtract ? -b.digits : b.digits, b.scale});
}

}  // namespace

BoundScalar bind_decimal_arithmetic(Binder& call, Arithmetic operation) {
  const Digits left = operand_digits(call, 0), right = operand_digits(call, 1);
  const Digits exact = result_digits(operation, left, right);
  const Type result = exact.type();
  const DecimalOperation scales{left.scale, right.scale, result.precision(), result.scale()};
  call.returns(result);
  if (operation == Arithmetic::Multiply) return bind_product(call, exact, scales);
  if (operation == Arithmetic::Divide) return bind_quotient(call, scales);
  if ((operation == Arithmetic::Add || operation == Arithmetic::Subtract) && exact.fits()) {
    return bind_exact_sum(call, result, operation == Arithmetic::Subtract);
  }
  call.cast(0, decimal_type_for(call.type(0))).cast(1, decimal_type_for(call.type(1)));
  return call.rows([operation, scales](Cell a, Cell b, Target out) {
    const HiveDecimal x{decimal_at(a.column, a.row), scales.left_scale};
    const HiveDecimal y{decimal_at(b.column, b.row), scales.right_scale};
    const std::optional<Int128> value = fit(apply(operation, x, y), scales.precision, scales.scale);
    if (value) set_decimal(out.column, out.row, *value);
    return value.has_value();
  });
}

}  // namespace skep::functions
