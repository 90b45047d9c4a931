// count, sum, avg, min, max, and the aggregates of booleans and bits.

#include <algorithm>

#include "functions/aggregate/families.h"
#include "functions/aggregate/fold.h"
#include "functions/core/hive_decimal.h"
#include "functions/core/kernels.h"
#include "types/text.h"

namespace skep::functions {
namespace {

struct Count {
  using State = int64_t;
  void add(State& count, const Batch& arguments, size_t row) const {
    count += !has_null(arguments, row);
  }
  void merge(State& count, const State& later) const { count += later; }
  bool finish(const State& count, Target out) const { return give(out, count); }
};

/// Of integers or decimals, in 128 bits. As in Hive, a total that passes 38 digits gives up digits
/// of its fraction for as long as it does, and is NULL for good once there are none to give.
template <class T>
struct ExactSum {
  // The top byte of a count holds the number of digits given up.
  static constexpr int kCountBits = 56;
  static constexpr int64_t kMostRows = (int64_t{1} << kCountBits) - 1;
  static constexpr int64_t kOverflowed = Type::kMaxPrecision + 1;

  struct State {
    PackedInt128 sum;
    int64_t count;
  };

  void add(State& state, T value) const {
    if constexpr (sizeof(T) == sizeof(Int128)) {
      merge(state, {value, 1});
    } else {
      state.sum += value;
      ++state.count;
    }
  }

  void merge(State& state, const State& later) const {
    constexpr auto kHighestWord = static_cast<uint64_t>(kPowersOfTen[Type::kMaxPrecision] >> 64);
    // A sum that wraps around lands far outside these bounds too.
    const UInt128 sum = static_cast<UInt128>(state.sum) + static_cast<UInt128>(later.sum);
    const bool is_short = static_cast<uint64_t>(sum >> 64) + kHighestWord < 2 * kHighestWord;
    if (is_short && (state.count | later.count) <= kMostRows) [[likely]] {
      state.sum = static_cast<Int128>(sum);
      state.count += later.count;
    } else {
      state = long_sum(state, later);
    }
  }

  [[gnu::noinline]] State long_sum(State a, State b) const {
    const auto x = total(a), y = total(b);
    const std::optional<HiveDecimal> sum = x && y ? functions::add(*x, *y) : std::nullopt;
    const int64_t given_up = sum ? scale - sum->scale : kOverflowed;
    return {sum ? sum->digits : 0, given_up << kCountBits | (rows(a) + rows(b))};
  }

  static int64_t rows(const State& state) { return state.count & kMostRows; }

  std::optional<HiveDecimal> total(const State& state) const {
    const auto given_up = static_cast<int>(state.count >> kCountBits);
    return only_if(given_up != kOverflowed, HiveDecimal{state.sum, scale - given_up});
  }

  bool finish(const State& state, Target out) const {
    if (state.count == 0) return false;
    const Type& type = out.column.type();
    if (type.is(TypeKind::BigInt)) return give(out, static_cast<int64_t>(state.sum));
    if (type.is(TypeKind::Double)) {
      return give(out, static_cast<double>(state.sum) / static_cast<double>(state.count));
    }
    std::optional<Int128> value =
        fit(total(state), average ? Type::kMaxPrecision : type.precision(), scale);
    const DecimalOperation mean{scale, 0, type.precision(), type.scale()};
    if (!value || (average && !mean.divide(*value, rows(state), *value))) return false;
    set_decimal(out.column, out.row, *value);
    return true;
  }

  int scale;
  bool average;
};

struct DoubleSum {
  struct State {
    double sum;
    int64_t count;
  };

  void add(State& state, double value) const { merge(state, {value, 1}); }
  void merge(State& state, const State& later) const {
    state.sum += later.sum;
    state.count += later.count;
  }
  bool finish(const State& state, Target out) const {
    return state.count > 0 &&
           give(out, average ? state.sum / static_cast<double>(state.count) : state.sum);
  }

  bool average;
};

/// Text that is not a number counts as a row, and adds nothing.
struct TextSum : DoubleSum {
  void add(State& state, std::string_view text) const {
    double value = 0;
    DoubleSum::add(state, parse_double(text, value) ? value : 0);
  }
};

/// Reads the argument at `argument`; any others count only for being NULL.
BoundAggregate bind_total(Binder& call, size_t argument, bool average) {
  const Type& type = call.type(argument);
  if (type.is_text()) {
    return call.returns(TypeKind::Double).aggregate(fold_kernel(TextSum{{average}}, argument));
  }
  if (!type.is_integer() && !type.is(TypeKind::Decimal)) {
    call.returns(TypeKind::Double);
    return over_doubles(call, call.size(), fold_kernel(DoubleSum{average}, argument));
  }
  const auto bind = [&]<class T>(T) {
    return call.aggregate(fold_kernel(ExactSum<T>{type.scale(), average}, argument));
  };
  if (type.is_integer()) {
    call.returns(average ? TypeKind::Double : TypeKind::BigInt);
    if (type.is(TypeKind::BigInt)) return bind(int64_t{});
    call.cast(argument, TypeKind::Int);
    return bind(int32_t{});
  }
  const int precision = std::min(type.precision() + (average ? 4 : 10), Type::kMaxPrecision);
  call.returns(
      Type::decimal(precision, type.scale() + (average ? precision - type.precision() : 0)));
  return with_decimal(type, bind);
}

/// For any type. The engine has faster ones of its own for those that are not nested.
struct Extreme {
  using State = std::unique_ptr<Value>;

  void add(State& state, Cell cell) const { offer(state, cell.column.value(cell.row)); }
  void merge(State& state, const State& later) const {
    if (later) offer(state, *later);
  }
  void offer(State& state, const Value& value) const {
    if (!state || advantage(value, *state, type) > 0) state = std::make_unique<Value>(value);
  }

  /// Positive if `a` wins. Inside a nested value, NULL loses to both min and max.
  int advantage(const Value& a, const Value& b, const Type& of) const {
    if (a.is_null() || b.is_null()) return b.is_null() - a.is_null();
    if (of.is_nested()) {
      for (size_t i = 0; i < std::min(a.items().size(), b.items().size()); ++i) {
        const Type& item = of.children()[of.is(TypeKind::Array) ? 0 : i].type;
        if (const int result = advantage(a.items()[i], b.items()[i], item)) return result;
      }
    }
    return a == b ? 0 : (a > b) == largest ? 1 : -1;
  }

  bool finish(const State& state, Target out) const {
    if (state) out.column.set_value(out.row, *state);
    return state != nullptr;
  }

  Type type;
  bool largest;
};

bool is_ordered(const Type& type) {
  return !type.is(TypeKind::Map) && std::ranges::all_of(type.children(), [](const Field& child) {
    return is_ordered(child.type);
  });
}

BoundAggregate bind_extreme(Binder& call) {
  call.require_count(1, 1);
  call.require(is_ordered(call.type(0)), "maps have no order");
  return call.returns(call.type(0))
      .aggregate(fold_kernel(Extreme{call.type(0), call.name() == "max"}));
}

template <class T, class Operation>
struct Reduce {
  using State = std::optional<T>;

  void add(State& state, T value) const { state = state ? Operation()(*state, value) : value; }
  void merge(State& state, const State& later) const {
    if (later) add(state, *later);
  }
  bool finish(const State& state, Target out) const { return state && give(out, *state); }
};

template <class T, class Operation>
BoundAggregate bind_reduce(Binder& call) {
  call.require_count(1, 1);
  call.convert(0, SqlValue<T>::kKind).returns(SqlValue<T>::kKind);
  return call.aggregate(fold_kernel(Reduce<T, Operation>{}));
}

void add_reductions(Registry& registry) {
  registry.aggregate({"bool_and", "bool_and(condition)", "Whether every value is true.",
                      "SELECT bool_and(x > 1) FROM (SELECT explode(array(1, 2)) AS x) t", "false"},
                     bind_reduce<bool, std::logical_and<>>);
  registry.aggregate({"bool_or", "bool_or(condition)", "Whether any value is true.",
                      "SELECT bool_or(x > 1) FROM (SELECT explode(array(1, 2)) AS x) t", "true"},
                     bind_reduce<bool, std::logical_or<>>);
  registry.aggregate({"bit_and", "bit_and(integer)", "The bits set in every value.",
                      "SELECT bit_and(x) FROM (SELECT explode(array(6, 3)) AS x) t", "2"},
                     bind_reduce<int64_t, std::bit_and<>>);
  registry.aggregate({"bit_or", "bit_or(integer)", "The bits set in any value.",
                      "SELECT bit_or(x) FROM (SELECT explode(array(6, 3)) AS x) t", "7"},
                     bind_reduce<int64_t, std::bit_or<>>);
  registry.aggregate({"bit_xor", "bit_xor(integer)", "The bits set in an odd number of values.",
                      "SELECT bit_xor(x) FROM (SELECT explode(array(6, 3)) AS x) t", "5"},
                     bind_reduce<int64_t, std::bit_xor<>>);
}

}  // namespace

BoundAggregate bind_average(Binder& call, size_t argument) {
  return bind_total(call, argument, true);
}

BoundAggregate bind_count(Binder& call) {
  return call.returns(TypeKind::BigInt).aggregate(fold_kernel(Count{}));
}

void add_aggregates(Registry& registry) {
  registry.family("Aggregates");
  registry.aggregate(
      {"count", "count(*), count(value) or count(DISTINCT value, ...)",
       "The number of rows, or of those in which no value is NULL.",
       "SELECT count(*), count(x) FROM (SELECT explode(array(1, NULL)) AS x) t", "2\t1"},
      bind_count);
  registry.aggregate(
      {"sum", "sum(number)", "The total: a BIGINT, a DOUBLE, or a DECIMAL of ten more digits.",
       "SELECT sum(x) FROM (SELECT explode(array(1, 2)) AS x) t", "3"},
      [](Binder& call) {
        call.require_count(1, 1);
        return bind_total(call, 0, false);
      });
  registry.aggregate({"avg", "avg(number)",
                      "The mean: a DOUBLE, or a DECIMAL of four more digits after the point.",
                      "SELECT avg(x) FROM (SELECT explode(array(1, 2)) AS x) t", "1.5"},
                     [](Binder& call) {
                       call.require_count(1, 1);
                       return bind_average(call, 0);
                     });
  registry.aggregate({"min", "min(value)", "The least value.",
                      "SELECT min(x) FROM (SELECT explode(array('b', 'a')) AS x) t", "a"},
                     bind_extreme);
  registry.aggregate({"max", "max(value)", "The greatest value.",
                      "SELECT max(x) FROM (SELECT explode(array('b', 'a')) AS x) t", "b"},
                     bind_extreme);
  add_reductions(registry);
  add_statistical_aggregates(registry);
  add_percentile_aggregates(registry);
  add_collecting_aggregates(registry);
  add_ngram_aggregates(registry);
}

}  // namespace skep::functions
