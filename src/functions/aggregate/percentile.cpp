// Exact and approximate percentiles, and histogram_numeric.

#include <algorithm>
#include <cmath>

#include "functions/aggregate/families.h"
#include "functions/aggregate/fold.h"
#include "functions/aggregate/histogram.h"
#include "types/coercion.h"

namespace skep::functions {
namespace {

using Bins = std::span<const Histogram::Bin>;

/// The value of the row at a place, counted from 0.
double value_at(Bins bins, double place) {
  for (const Histogram::Bin& bin : bins) {
    place -= bin.count;
    if (place < 0) return bin.value;
  }
  return bins.back().value;
}

double interpolated(Bins bins, double rows, double fraction) {
  const double place = (rows - 1) * fraction, below = std::floor(place), above = std::ceil(place);
  const double low = value_at(bins, below), high = value_at(bins, above);
  return low == high ? low : (above - place) * low + (place - below) * high;
}

/// Hive takes the later of the two rows that it would interpolate between.
double discrete(Bins bins, double rows, double fraction) {
  return value_at(bins, std::ceil((rows - 1) * fraction));
}

/// Takes a bin's rows to be spread evenly from the bin before.
double estimated(Bins bins, double rows, double fraction) {
  double before = 0;
  size_t at = 0;
  while (at + 1 < bins.size() && (before + bins[at].count) / rows < fraction)
    before += bins[at++].count;
  if (at == 0) return bins[0].value;
  const double low = bins[at - 1].value;
  return low + (fraction * rows - before) * (bins[at].value - low) / bins[at].count;
}

/// From a DOUBLE or an ARRAY of them. `open` excludes 0 and 1.
std::vector<double> read_fractions(const Value& value, bool many, bool open) {
  std::vector<double> fractions;
  for (const Value& item : many ? std::span(value.items()) : std::span(&value, 1)) {
    if (item.is_null()) fail("A percentile's fraction cannot be NULL");
    const double fraction = fractions.emplace_back(item.as_double());
    if (!(open ? fraction > 0 && fraction < 1 : fraction >= 0 && fraction <= 1)) {
      fail("A percentile's fraction must be {}between 0 and 1, not {}", open ? "strictly " : "",
           fraction);
    }
  }
  return fractions;
}

struct Percentile {
  struct State {
    Histogram values;
    std::vector<double> fractions;  // Those of the group's first row.
  };

  void add(State& state, double value, Cell fractions) const {
    if (state.values.empty()) {
      state.fractions = read_fractions(fractions.column.value(fractions.row),
                                       fractions.column.type->is_nested(), pick == estimated);
    }
    state.values.add(value, limit);
  }

  void merge(State& state, const State& later) const {
    if (state.values.empty()) state.fractions = later.fractions;
    state.values.merge(later.values, limit);
  }

  bool finish(const State& state, Target out) const {
    if (state.values.empty()) return false;
    std::vector<Histogram::Bin> bins = state.values.bins(limit);
    if (descending) std::ranges::reverse(bins);
    double rows = 0;
    for (const Histogram::Bin& bin : bins) rows += bin.count;
    if (!out.column.type().is_nested()) return give(out, pick(bins, rows, state.fractions[0]));
    size_t element = out.column.set_list(out.row, state.fractions.size());
    for (const double fraction : state.fractions) {
      out.column.child(0).set(element++, pick(bins, rows, fraction));
    }
    return true;
  }

  void save(const State& state, StateWriter& out) const {
    state.values.save(out);
    out.put_all(state.fractions);
  }
  void load(State& state, StateReader& in) const {
    state.values.load(in);
    in.take_all(state.fractions);
  }

  double (*pick)(Bins, double, double);
  size_t limit = Histogram::kUnlimited;
  bool descending = false;
};

void require_number(const Binder& call) {
  call.require(!call.type(0).is_text(), "the first argument is a number");
}

BoundAggregate bind_percentile(Binder& call, Percentile fold) {
  require_number(call);
  const bool many = call.type(1).is(TypeKind::Array);
  const Type& fraction = many ? call.type(1).element() : call.type(1);
  call.require(is_implicitly_convertible(fraction, TypeKind::Double), "a fraction is a number");
  const Type type = many ? Type::array(TypeKind::Double) : TypeKind::Double;
  const bool approximate = fold.pick == estimated;
  const auto constant = approximate ? call.required_constant(1, type) : call.constant(1, type);
  if (constant && !constant->is_null()) read_fractions(*constant, many, approximate);
  return over_doubles(call.cast(1, type).returns(type), 1, fold_kernel(fold));
}

/// The third argument, which WITHIN GROUP supplies, is whether the order is ascending.
BoundAggregate bind_ordered_percentile(Binder& call) {
  call.require_count(2, 3);
  call.require(call.size() == 2 || call.type(2).is(TypeKind::Boolean), "too many arguments");
  const bool descending =
      call.size() == 3 && call.required_constant(2, TypeKind::Boolean) == Value::of_bool(false);
  return bind_percentile(call, {.pick = call.name() == "percentile_disc" ? discrete : interpolated,
                                .descending = descending});
}

size_t bin_limit(const Binder& call, size_t index) {
  call.require(call.type(index).is_integer(), "the number of bins is an integer");
  const Value limit = call.required_constant(index, TypeKind::BigInt);
  call.require(!limit.is_null() && limit.as_int64() >= 2, "there must be at least two bins");
  return static_cast<size_t>(limit.as_int64());
}

struct NumericHistogram {
  using State = Histogram;

  void add(State& state, double value) const { state.add(value, limit); }
  void merge(State& state, const State& later) const { state.merge(later, limit); }
  bool finish(const State& state, Target out) const {
    if (state.empty()) return false;
    const std::vector<Histogram::Bin> bins = state.bins(limit);
    size_t element = out.column.set_list(out.row, bins.size());
    for (const Histogram::Bin& bin : bins) {
      out.column.child(0).child(0).set(element, bin.value);
      out.column.child(0).child(1).set(element++, bin.count);
    }
    return true;
  }

  void save(const State& state, StateWriter& out) const { state.save(out); }
  void load(State& state, StateReader& in) const { state.load(in); }

  size_t limit;
};

BoundAggregate bind_histogram(Binder& call) {
  call.require_count(2, 2);
  require_number(call);
  call.returns(Type::array(Type::structure({{"x", TypeKind::Double}, {"y", TypeKind::Double}})));
  return over_doubles(call, 1, fold_kernel(NumericHistogram{bin_limit(call, 1)}));
}

}  // namespace

void add_percentile_aggregates(Registry& registry) {
  registry.aggregate(
      {"percentile", "percentile(integer, fraction or array of fractions)",
       "The exact percentile of integers, interpolated between neighbours.",
       "SELECT percentile(x, 0.5) FROM (SELECT explode(array(1, 2, 3, 10)) AS x) t", "2.5"},
      [](Binder& call) {
        call.require_count(2, 2);
        call.require(call.type(0).is_integer() || call.type(0).is(TypeKind::Void),
                     "for other numbers there are percentile_cont and percentile_approx");
        return bind_percentile(call, {interpolated});
      });
  registry.aggregate({"percentile_cont", "percentile_cont(fraction) WITHIN GROUP (ORDER BY number)",
                      "The exact percentile, interpolated between neighbours.",
                      "SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY x) FROM (SELECT "
                      "explode(array(1, 2)) AS x) t",
                      "1.5"},
                     bind_ordered_percentile);
  registry.aggregate({"percentile_disc", "percentile_disc(fraction) WITHIN GROUP (ORDER BY number)",
                      "The value at a percentile; between two rows, that of the later.",
                      "SELECT percentile_disc(0.5) WITHIN GROUP (ORDER BY x) FROM (SELECT "
                      "explode(array(1, 2)) AS x) t",
                      "2.0"},
                     bind_ordered_percentile);
  registry.aggregate(
      {"percentile_approx", "percentile_approx(number, fraction or array of fractions[, bins])",
       "A percentile estimated from a histogram, by default of 10,000 bins.",
       "SELECT percentile_approx(x, 0.5) FROM (SELECT explode(array(1, 2, 3, 10)) AS x) t", "2.0"},
      [](Binder& call) {
        call.require_count(2, 3);
        return bind_percentile(call, {estimated, call.size() == 3 ? bin_limit(call, 2) : 10'000});
      });
  registry.aggregate(
      {"histogram_numeric", "histogram_numeric(number, bins)",
       "An approximate histogram: the centre x and the height y of each bin.",
       "SELECT histogram_numeric(x, 2) FROM (SELECT explode(array(1, 2, 10)) AS x) t",
       R"([{"x":1.5,"y":2.0},{"x":10.0,"y":1.0}])"},
      bind_histogram);
}

}  // namespace skep::functions
