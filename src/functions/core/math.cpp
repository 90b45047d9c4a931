#include <cmath>
#include <numbers>
#include <random>

#include "functions/core/families.h"
#include "functions/core/java_random.h"
#include "functions/core/kernels.h"
#include "types/coercion.h"
#include "types/decimal.h"

namespace skep::functions {
namespace {

using RealFunction = double (*)(double);

enum class Domain { All, Positive, NotNegative, Unit };

bool outside(Domain domain, double x) {
  if (domain == Domain::Positive) return x <= 0;
  if (domain == Domain::NotNegative) return x < 0;
  return domain == Domain::Unit && std::abs(x) > 1;
}

/// NULL outside the domain.
BoundScalar bind_real(Binder& call, RealFunction function, Domain domain = Domain::All) {
  return call.rows([=](double x) -> std::optional<double> {
    if (outside(domain, x)) return {};
    return function(x);
  });
}

template <RealFunction function, Domain domain = Domain::All>
BoundScalar real(Binder& call) {
  return bind_real(call, function, domain);
}

// These follow Java's order of operations, which decides the last digit.
double binary_log(double x) { return std::log(x) / std::numbers::ln2; }
double degrees(double x) { return x * 180 / std::numbers::pi; }
double radians(double x) { return x / 180 * std::numbers::pi; }
double cube_root(double x) { return static_cast<double>(std::cbrt(static_cast<long double>(x))); }

BoundScalar bind_log(Binder& call) {
  if (call.size() < 2) return bind_real(call, std::log, Domain::Positive);
  return call.rows([](double base, double x) {
    return only_if(!(base <= 1 || x <= 0), std::log(x) / std::log(base));
  });
}

double power(double base, double exponent) {
  // C gives 1 for these, and Java NaN.
  if (std::abs(base) == 1 && !std::isfinite(exponent)) return std::nan("");
  return std::pow(base, exponent);
}

BoundScalar bind_abs(Binder& call) {
  Type type = numeric_operand(call, 0);
  if (type.is_floating()) return call.rows([](double x) { return std::abs(x); });
  if (type.kind() < TypeKind::Int) type = TypeKind::Int;
  call.cast(0, type).returns(type);
  const auto bind = [&]<class T>(T) {
    return call.rows([](T x) { return x < 0 ? negate(x) : x; });
  };
  return type.is(TypeKind::Int) ? bind(int32_t{}) : with_decimal(type, bind);
}

BoundScalar bind_sign(Binder& call) {
  if (!numeric_operand(call, 0).is(TypeKind::Decimal)) {
    return call.rows([](double x) { return x == 0 ? 0.0 : x > 0 ? 1.0 : -1.0; });
  }
  return call.rows([](Cell x) -> int32_t {
    const Int128 value = decimal_at(x.column, x.row);
    return (value > 0) - (value < 0);
  });
}

BoundScalar bind_rand(Binder& call) {
  call.not_deterministic();
  if (call.size() == 0) {
    return call.rows_from([] {
      std::random_device entropy;
      const uint64_t seed = uint64_t{entropy()} << 32 | entropy();
      return [random = JavaRandom(seed)]() mutable { return random.next_double(); };
    });
  }
  return call.rows([random = std::optional<JavaRandom>()](std::optional<int64_t> seed) mutable {
    if (!random) random.emplace(seed.value_or(0));
    return random->next_double();
  });
}

std::optional<int64_t> factorial(int32_t n) {
  if (n < 0 || n > 20) return {};
  int64_t product = 1;
  for (; n > 1; --n) product *= n;
  return product;
}

/// As in Java, the count is taken modulo the width.
BoundScalar bind_shift(Binder& call) {
  const bool left = call.name() == "shiftleft", keeps_sign = call.name() == "shiftright";
  const auto bind = [&]<class T>(T) {
    return call.rows([=](T value, int32_t count) -> T {
      count &= 8 * sizeof(T) - 1;
      const auto bits = static_cast<Wrapping<T>>(value);
      return keeps_sign ? value >> count : static_cast<T>(left ? bits << count : bits >> count);
    });
  };
  return call.type(0).is(TypeKind::BigInt) ? bind(int64_t{}) : bind(int32_t{});
}

/// `share(a, b)` is the whole part of count * a / b.
template <class T, class Share>
int32_t width_bucket(T value, T first, T last, int32_t count, Share share) {
  if (count <= 0) fail("width_bucket needs at least one bucket, not {}", count);
  if (first == last) fail("width_bucket needs two different bounds");
  if (first > last) return width_bucket<T>(-value, -first, -last, count, share);
  if (value < first) return 0;
  const int64_t before = value >= last ? count : share(value - first, last - first);
  return static_cast<int32_t>(before + 1);
}

BoundScalar bind_width_bucket(Binder& call) {
  call.require_count(4, 4);
  Type type = TypeKind::TinyInt;
  for (size_t i = 0; i < 4; ++i) {
    call.require(call.type(i).is_numeric() || call.type(i).is(TypeKind::Void), "it takes numbers");
    if (i < 3) type = *common_type(type, call.type(i));
  }
  call.can_fail();
  // The difference of two decimals needs a digit more than they have.
  if (type.is_floating() || type.precision() == Type::kMaxPrecision) {
    call.cast(3, TypeKind::Int);
    return call.rows([](double value, double first, double last, int32_t count) {
      return width_bucket(value, first, last, count, [&](double a, double b) {
        return truncate_to<int64_t>(count * a / b + 1) - 1;  // So NaN is in bucket 0, as in Hive.
      });
    });
  }
  call.cast_all(Type::decimal(Type::kMaxPrecision, type.scale())).cast(3, TypeKind::Int);
  return call.rows([](Int128 value, Int128 first, Int128 last, int32_t count) {
    return width_bucket(value, first, last, count, [&](Int128 a, Int128 b) {
      Int128 product = 0;
      if (!__builtin_mul_overflow(a, Int128{count}, &product))
        return static_cast<int64_t>(product / b);
      return static_cast<int64_t>(a / (b / count));
    });
  });
}

void add_powers(Registry& registry) {
  registry.scalar({"power pow", "power(base, exponent)", "The base raised to the exponent.",
                   "SELECT power(2, 10)", "1024.0"},
                  [](double base, double exponent) { return power(base, exponent); });
  registry.scalar(
      {"sqrt", "sqrt(x)", "The square root; NULL if x is negative.", "SELECT sqrt(2.25)", "1.5"},
      real<std::sqrt, Domain::NotNegative>);
  registry.scalar({"cbrt", "cbrt(x)", "The cube root.", "SELECT cbrt(27)", "3.0"},
                  [](Binder& call) {
                    call.require(!call.type(0).is_text(), "it takes a number");
                    return bind_real(call, cube_root);
                  });
  registry.scalar({"exp", "exp(x)", "e raised to x.", "SELECT exp(0)", "1.0"}, real<std::exp>);
  registry.scalar(
      {"ln", "ln(x)", "The natural logarithm; NULL unless x is positive.", "SELECT ln(1)", "0.0"},
      real<std::log, Domain::Positive>);
  registry.scalar({"log", "log([base, ]x)",
                   "The logarithm to a base above 1, by default e; NULL unless x is positive.",
                   "SELECT log(2, 8)", "3.0"},
                  bind_log);
  registry.scalar({"log2", "log2(x)", "The logarithm to base 2; NULL unless x is positive.",
                   "SELECT log2(8)", "3.0"},
                  real<binary_log, Domain::Positive>);
  registry.scalar({"log10", "log10(x)", "The logarithm to base 10; NULL unless x is positive.",
                   "SELECT log10(1000)", "3.0"},
                  real<std::log10, Domain::Positive>);
  registry.scalar(
      {"e", "e()", "The base of natural logarithms.", "SELECT e()", "2.718281828459045"},
      [] { return std::numbers::e; });
}

void add_trigonometry(Registry& registry) {
  registry.scalar({"pi", "pi()", "The ratio of a circle's circumference to its diameter.",
                   "SELECT pi()", "3.141592653589793"},
                  [] { return std::numbers::pi; });
  registry.scalar({"sin", "sin(radians)", "The sine.", "SELECT sin(pi() / 2)", "1.0"},
                  real<std::sin>);
  registry.scalar({"cos", "cos(radians)", "The cosine.", "SELECT cos(pi())", "-1.0"},
                  real<std::cos>);
  registry.scalar({"tan", "tan(radians)", "The tangent.", "SELECT tan(0)", "0.0"}, real<std::tan>);
  registry.scalar({"asin", "asin(x)", "The arc sine, in radians; NULL outside -1 to 1.",
                   "SELECT asin(1)", "1.5707963267948966"},
                  real<std::asin, Domain::Unit>);
  registry.scalar({"acos", "acos(x)", "The arc cosine, in radians; NULL outside -1 to 1.",
                   "SELECT acos(1)", "0.0"},
                  real<std::acos, Domain::Unit>);
  registry.scalar(
      {"atan", "atan(x)", "The arc tangent, in radians.", "SELECT atan(1)", "0.7853981633974483"},
      real<std::atan>);
  registry.scalar({"sinh", "sinh(x)", "The hyperbolic sine.", "SELECT sinh(0)", "0.0"},
                  real<std::sinh>);
  registry.scalar({"cosh", "cosh(x)", "The hyperbolic cosine.", "SELECT cosh(0)", "1.0"},
                  real<std::cosh>);
  registry.scalar({"tanh", "tanh(x)", "The hyperbolic tangent.", "SELECT tanh(100)", "1.0"},
                  real<std::tanh>);
  registry.scalar(
      {"degrees", "degrees(radians)", "The angle in degrees.", "SELECT degrees(pi())", "180.0"},
      real<degrees>);
  registry.scalar({"radians", "radians(degrees)", "The angle in radians.", "SELECT radians(180)",
                   "3.141592653589793"},
                  real<radians>);
}

}  // namespace

void add_math_functions(Registry& registry) {
  registry.family("Mathematics");
  add_rounding_functions(registry);
  add_powers(registry);
  add_trigonometry(registry);
  registry.scalar({"abs", "abs(number)", "The number without its sign.", "SELECT abs(-2.5)", "2.5"},
                  bind_abs);
  registry.scalar({"sign", "sign(number)", "-1, 0 or 1: an INT for a DECIMAL, else a DOUBLE.",
                   "SELECT sign(-7)", "-1.0"},
                  bind_sign);
  registry.scalar(
      {"pmod", "pmod(a, b)", "The remainder, with the sign of b; NULL if b is zero.",
       "SELECT pmod(-7, 3)", "2"},
      [](Binder& call) { return bind_arithmetic(call, Arithmetic::PositiveRemainder); });
  registry.scalar({"factorial", "factorial(n)", "The product of 1 to n; NULL outside 0 to 20.",
                   "SELECT factorial(5)", "120"},
                  [](int32_t n) { return factorial(n); });
  registry.scalar(
      {"rand", "rand([seed])",
       "A random DOUBLE from 0 up to 1. With a seed, each thread draws the same sequence.",
       "SELECT rand(3)", "0.731057369148862"},
      bind_rand);
  registry.scalar({"shiftleft", "shiftleft(integer, count)", "The bits moved left.",
                   "SELECT shiftleft(3, 2)", "12"},
                  bind_shift);
  registry.scalar({"shiftright", "shiftright(integer, count)",
                   "The bits moved right, keeping the sign.", "SELECT shiftright(-8, 1)", "-4"},
                  bind_shift);
  registry.scalar(
      {"shiftrightunsigned", "shiftrightunsigned(integer, count)",
       "The bits moved right, with zeros moved in.", "SELECT shiftrightunsigned(-1, 28)", "15"},
      bind_shift);
  registry.scalar(
      {"width_bucket", "width_bucket(number, first, last, count)",
       "Which of count equal parts of a range holds the number: 0 before it, count + 1 after.",
       "SELECT width_bucket(35, 0, 100, 10)", "4"},
      bind_width_bucket);
}

}  // namespace skep::functions
