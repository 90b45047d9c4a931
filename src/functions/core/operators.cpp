// Arithmetic and bit operators. Integers wrap at the width of the result.

#include <cmath>

#include "functions/core/families.h"
#include "functions/core/kernels.h"
#include "types/coercion.h"
#include "types/hash.h"

namespace skep::functions {
namespace {

const Setting kCompatibility{"hive.compat",
                             SettingType::Choice,
                             "0.12",
                             "With latest, dividing two integers gives a DECIMAL, not a DOUBLE.",
                             {"0.12", "latest"}};

template <class T>
T remainder_of(T a, T b) {
  if constexpr (std::is_floating_point_v<T>) {
    return std::fmod(a, b);
  } else {
    return b == -1 ? 0 : a % b;
  }
}

template <class T>
BoundScalar bind_plain(Binder& call, Arithmetic operation) {
  using W = Wrapping<T>;
  switch (operation) {
    case Arithmetic::Add:
      return call.rows([](T a, T b) { return static_cast<T>(W(a) + W(b)); });
    case Arithmetic::Subtract:
      return call.rows([](T a, T b) { return static_cast<T>(W(a) - W(b)); });
    case Arithmetic::Multiply:
      return call.rows([](T a, T b) { return static_cast<T>(W(a) * W(b)); });
    default:
      return call.rows([positive = operation == Arithmetic::PositiveRemainder](T a, T b) {
        // Java widens small integers first.
        using Wide = decltype(a + b);
        if (b == 0) return std::optional<T>();
        Wide rest = remainder_of<Wide>(a, b);
        if (positive) rest = remainder_of<Wide>(static_cast<Wide>(W(rest) + W(b)), b);
        return std::optional(static_cast<T>(rest));
      });
  }
}

template <Arithmetic operation>
BoundScalar bind_operator(Binder& call) {
  return bind_arithmetic(call, operation);
}

/// The widest of the arguments, which must be integers.
Type integer_operands(Binder& call, size_t count) {
  call.require_count(count, count);
  Type widest = TypeKind::TinyInt;
  for (size_t i = 0; i < count; ++i) {
    call.require(call.type(i).is_integer() || call.type(i).is(TypeKind::Void), "it takes integers");
    widest = *common_type(widest, call.type(i));
  }
  call.cast_all(widest);
  return widest;
}

template <class Operation>
BoundScalar bind_bitwise(Binder& call) {
  return with_integer(integer_operands(call, 2), [&]<class T>(T) {
    return call.rows([](T a, T b) { return static_cast<T>(Operation()(a, b)); });
  });
}

BoundScalar bind_complement(Binder& call) {
  return with_integer(integer_operands(call, 1), [&]<class T>(T) {
    return call.rows([](T value) { return static_cast<T>(~value); });
  });
}

Type signed_operand(Binder& call) {
  call.require_count(1, 1);
  const Type type = call.type(0).is_interval() ? call.type(0) : numeric_operand(call, 0);
  call.cast(0, type).returns(type);
  return type;
}

BoundScalar bind_negative(Binder& call) {
  const Type type = signed_operand(call);
  const auto bind = [&]<class T>(T) { return call.rows([](T value) { return negate(value); }); };
  if (type.is(TypeKind::IntervalYearMonth)) return bind(int32_t{});
  return type.storage() == Storage::Int128 ? bind(Int128{}) : with_number(type, bind);
}

BoundScalar bind_positive(Binder& call) {
  call.require_count(1, 1);
  // Hive drops the sign, so text stays text.
  const Type type = call.type(0).is_text() ? call.type(0) : signed_operand(call);
  return bind_cast(type, type, call.context());
}

template <BucketingVersion version>
BoundScalar bind_hash(Binder& call) {
  return call.returns(TypeKind::Int).batches([](const Batch& arguments, ColumnWriter& result) {
    const std::span hashes(result.slots<int32_t>(), arguments.rows);
    std::ranges::fill(hashes, 0);
    for (const ColumnView& column : arguments.columns) add_to_hashes(column, version, hashes);
  });
}

void add_arithmetic_operators(Registry& registry) {
  registry.scalar({"+", "a + b", "The sum of two numbers or intervals, or a later date or time.",
                   "SELECT 1 + 2.5, DATE '2024-01-31' + INTERVAL '1' MONTH", "3.5\t2024-02-29"},
                  bind_operator<Arithmetic::Add>);
  registry.scalar(
      {"-", "a - b",
       "The difference of two numbers, intervals or times, or an earlier date or time.",
       "SELECT 5 - 7, DATE '2024-03-01' - DATE '2024-02-28'", "-2\t2 00:00:00.000000000"},
      bind_operator<Arithmetic::Subtract>);
  registry.scalar({"*", "a * b", "The product of two numbers.", "SELECT 1.5 * 1.5", "2.25"},
                  bind_operator<Arithmetic::Multiply>);
  registry.scalar({"/", "a / b", "The quotient: a DECIMAL or a DOUBLE, and NULL if b is zero.",
                   "SELECT 7 / 2", "3.5"},
                  bind_operator<Arithmetic::Divide>);
  registry.scalar({"% mod", "a % b", "The remainder, with the sign of a; NULL if b is zero.",
                   "SELECT -7 % 3", "-1"},
                  bind_operator<Arithmetic::Remainder>);
  registry.scalar({"div", "a DIV b", "The quotient of two integers, truncated; NULL if b is zero.",
                   "SELECT 7 DIV 2", "3"},
                  [](int64_t a, int64_t b) -> std::optional<int64_t> {
                    if (b == 0) return {};
                    return b == -1 ? negate(a) : a / b;
                  });
  registry.scalar(
      {"negative", "negative(a)", "-a, for a number or an interval.", "SELECT negative(2)", "-2"},
      bind_negative);
  registry.scalar({"positive", "positive(a)", "+a: a number, an interval or text, unchanged.",
                   "SELECT positive(-2)", "-2"},
                  bind_positive);
}

}  // namespace

Type numeric_operand(const Binder& call, size_t index) {
  const Type& type = call.type(index);
  if (type.is_numeric()) return type;
  call.require(type.is_text() || type.is(TypeKind::Void), "it takes numbers");
  return TypeKind::Double;
}

BoundScalar bind_arithmetic(Binder& call, Arithmetic operation) {
  call.require_count(2, 2);
  const Type &left = call.type(0), &right = call.type(1);
  const bool subtract = operation == Arithmetic::Subtract;
  if ((subtract || operation == Arithmetic::Add) &&
      (left.is_datetime() || left.is_interval() || right.is_datetime() || right.is_interval())) {
    return bind_time_arithmetic(call, subtract);
  }
  Type type = *common_type(numeric_operand(call, 0), numeric_operand(call, 1));
  // NULL takes the other operand's type, unless that is a DECIMAL.
  if (left.is(TypeKind::Void) || right.is(TypeKind::Void)) {
    const Type& other = left.is(TypeKind::Void) ? right : left;
    if (operation != Arithmetic::Divide && (other.is_integer() || other.is_floating()))
      type = other;
  }
  if (type.is(TypeKind::Decimal)) return bind_decimal_arithmetic(call, operation);
  if (operation != Arithmetic::Divide) {
    call.cast_all(type);
    return with_number(type, [&]<class T>(T) { return bind_plain<T>(call, operation); });
  }
  if (type.is_integer() && call.context().settings.choice(kCompatibility) == "latest") {
    return bind_decimal_arithmetic(call, operation);
  }
  return call.rows([](double a, double b) { return only_if(b != 0, a / b); });
}

void add_operators(Registry& registry) {
  registry.family("Operators");
  add_arithmetic_operators(registry);
  registry.scalar({"&", "a & b", "The bits set in both integers.", "SELECT 6 & 3", "2"},
                  bind_bitwise<std::bit_and<>>);
  registry.scalar({"|", "a | b", "The bits set in either integer.", "SELECT 6 | 3", "7"},
                  bind_bitwise<std::bit_or<>>);
  registry.scalar({"^", "a ^ b", "The bits set in just one of two integers.", "SELECT 6 ^ 3", "5"},
                  bind_bitwise<std::bit_xor<>>);
  registry.scalar({"~", "~a", "The integer with every bit flipped.", "SELECT ~6", "-7"},
                  bind_complement);
  registry.scalar({"index", "array[index] or map[key]",
                   "An array's element, counted from 0, or a map's value; NULL if there is none.",
                   "SELECT array('a', 'b')[1]", "b"},
                  bind_index);

  registry.family("Bucket hashes");
  registry.scalar({"hash", "hash(value, ...)", "The hash code that bucketing version 1 uses.",
                   "SELECT hash('a', 1)", "3008"},
                  bind_hash<BucketingVersion::V1>);
  registry.scalar(
      {"murmur_hash", "murmur_hash(value, ...)", "The hash code that bucketing version 2 uses.",
       "SELECT murmur_hash(1)", "1321152925"},
      bind_hash<BucketingVersion::V2>);
}

}  // namespace skep::functions
