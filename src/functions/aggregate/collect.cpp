// Aggregates that keep or tell apart values of any type.

#include <bit>
#include <cmath>

#include "functions/aggregate/families.h"
#include "functions/aggregate/fold.h"
#include "functions/aggregate/packed_values.h"
#include "functions/aggregate/shared_log.h"
#include "types/coercion.h"

namespace skep::functions {
namespace {

/// Valid until the thread's next call.
std::string_view packed(Cell value) {
  thread_local std::string bytes;
  bytes.clear();
  pack(value, bytes);
  return bytes;
}

void save_set(const PackedSet& set, StateWriter& out) {
  for (size_t i = 0; i < set.size(); ++i) out.put_text(set[i]);
}

void load_set(PackedSet& set, StateReader& in) {
  while (!in.at_end()) set.add(in.take_text());
}

struct CollectList {
  using State = SharedLog;

  void add(State& state, Cell value) const { state.add(packed(value)); }
  void merge(State& state, const State& later) const { state.add_all(later); }
  bool finish(const State& state, Target out) const {
    size_t element = out.column.set_list(out.row, state.size());
    state.for_each_run([&](std::string_view bytes) {
      while (!bytes.empty()) unpack(bytes, {out.column.child(0), element++});
    });
    return true;
  }

  void save(const State& state, StateWriter& out) const {
    out.put(state.size());
    state.for_each_run([&](std::string_view bytes) { out.put_text(bytes); });
  }
  void load(State& state, StateReader& in) const {
    size_t values = 0;
    in.take(values);
    while (!in.at_end()) state.add(in.take_text(), std::exchange(values, 0));
  }
};

struct CollectSet {
  using State = PackedSet;

  void add(State& state, Cell value) const { state.add(packed(value)); }
  void merge(State& state, const State& later) const { state.add_all(later); }
  bool finish(const State& state, Target out) const {
    const size_t first = out.column.set_list(out.row, state.size());
    for (size_t i = 0; i < state.size(); ++i) {
      std::string_view bytes = state[i];
      unpack(bytes, {out.column.child(0), first + i});
    }
    return true;
  }

  void save(const State& state, StateWriter& out) const { save_set(state, out); }
  void load(State& state, StateReader& in) const { load_set(state, in); }
};

template <class Collect>
BoundAggregate bind_collect(Binder& call) {
  call.require_count(1, 1);
  call.require(!call.type(0).is(TypeKind::Union));
  return call.returns(Type::array(call.type(0))).aggregate(fold_kernel(Collect{}), true);
}

/// HyperLogLog, after an exact count of the first few values.
struct ApproximateDistinct {
  static constexpr int kIndexBits = 12;
  static constexpr size_t kRegisters = size_t{1} << kIndexBits;
  static constexpr size_t kExactLimit = 512;

  struct State {
    std::vector<uint64_t> hashes;    // Sorted; used until there are registers.
    std::vector<uint8_t> registers;  // The longest run of leading zeros seen, plus one.
  };

  void add(State& state, Cell value) const {
    insert(state, std::hash<std::string_view>()(packed(value)));
  }

  static void insert(State& state, uint64_t hash) {
    if (!state.registers.empty()) {
      uint8_t& longest = state.registers[hash % kRegisters];
      longest = std::max(longest, static_cast<uint8_t>(std::countl_zero(hash | kRegisters) + 1));
      return;
    }
    const auto place = std::ranges::lower_bound(state.hashes, hash);
    if (place == state.hashes.end() || *place != hash) state.hashes.insert(place, hash);
    if (state.hashes.size() > kExactLimit) use_registers(state);
  }

  static void use_registers(State& state) {
    state.registers.resize(kRegisters);
    for (const uint64_t hash : std::exchange(state.hashes, {})) insert(state, hash);
  }

  void merge(State& state, const State& later) const {
    for (const uint64_t hash : later.hashes) insert(state, hash);
    if (!later.registers.empty()) use_registers(state);
    for (size_t i = 0; i < later.registers.size(); ++i) {
      state.registers[i] = std::max(state.registers[i], later.registers[i]);
    }
  }

  bool finish(const State& state, Target out) const {
    if (state.registers.empty()) return give(out, static_cast<int64_t>(state.hashes.size()));
    constexpr auto kSize = static_cast<double>(kRegisters);
    double sum = 0, unused = 0;
    for (const uint8_t longest : state.registers) {
      sum += std::ldexp(1.0, -longest);
      unused += longest == 0;
    }
    double estimate = 0.7213 / (1 + 1.079 / kSize) * kSize * kSize / sum;
    if (estimate <= 2.5 * kSize && unused > 0) estimate = kSize * std::log(kSize / unused);
    return give<int64_t>(out, std::llround(estimate));
  }

  void save(const State& state, StateWriter& out) const {
    out.put_all(state.hashes);
    out.put_all(state.registers);
  }
  void load(State& state, StateReader& in) const {
    in.take_all(state.hashes);
    in.take_all(state.registers);
  }
};

enum class RankKind { Rank, Dense, Percent, Cumulative };

/// Where a row of constants would rank among the group's.
struct HypotheticalRank {
  static constexpr size_t kPerKey = 4;

  struct State {
    int64_t rows;
    int64_t before;
    PackedSet keys_before;
  };

  /// Of the row against the constants.
  static std::weak_ordering order(const Batch& arguments, size_t row) {
    for (size_t i = 0; i < arguments.columns.size(); i += kPerKey) {
      const auto key = arguments.columns.subspan(i, kPerKey);
      const Value constant = key[0].value(row), value = key[1].value(row);
      if (value == constant) continue;
      const bool first = value.is_null() || constant.is_null()
                             ? value.is_null() == key[3].get<bool>(row)
                             : (value < constant) == key[2].get<bool>(row);
      return first ? std::weak_ordering::less : std::weak_ordering::greater;
    }
    return std::weak_ordering::equivalent;
  }

  void add(State& state, const Batch& arguments, size_t row) const {
    ++state.rows;
    const std::weak_ordering place = order(arguments, row);
    if (place > 0 || (place == 0 && kind != RankKind::Cumulative)) return;
    ++state.before;
    if (kind != RankKind::Dense) return;
    std::string key;
    for (size_t i = 1; i < arguments.columns.size(); i += kPerKey)
      pack({arguments.columns[i], row}, key);
    state.keys_before.add(key);
  }

  void merge(State& state, const State& later) const {
    state.rows += later.rows;
    state.before += later.before;
    state.keys_before.add_all(later.keys_before);
  }

  bool finish(const State& state, Target out) const {
    const auto rows = static_cast<double>(state.rows), before = static_cast<double>(state.before);
    if (kind == RankKind::Rank) return give(out, state.before + 1);
    if (kind == RankKind::Dense)
      return give(out, static_cast<int64_t>(state.keys_before.size()) + 1);
    return give(out, kind == RankKind::Percent ? before / rows : (before + 1) / (rows + 1));
  }

  void save(const State& state, StateWriter& out) const {
    out.put(state.rows);
    out.put(state.before);
    save_set(state.keys_before, out);
  }
  void load(State& state, StateReader& in) const {
    in.take(state.rows);
    in.take(state.before);
    load_set(state.keys_before, in);
  }

  RankKind kind;
};

}  // namespace

BoundAggregate bind_hypothetical_rank(Binder& call) {
  call.require(call.size() > 0 && call.size() % HypotheticalRank::kPerKey == 0,
               "it needs OVER, or WITHIN GROUP with a sort key for each argument");
  for (size_t i = 0; i < call.size(); i += HypotheticalRank::kPerKey) {
    const auto type = common_type_for_comparison(call.type(i), call.type(i + 1));
    call.require(type.has_value(), "an argument cannot be compared with its sort key");
    call.cast(i, *type)
        .cast(i + 1, *type)
        .convert(i + 2, TypeKind::Boolean)
        .convert(i + 3, TypeKind::Boolean);
  }
  const RankKind kind = call.name() == "rank"           ? RankKind::Rank
                        : call.name() == "dense_rank"   ? RankKind::Dense
                        : call.name() == "percent_rank" ? RankKind::Percent
                                                        : RankKind::Cumulative;
  call.returns(kind <= RankKind::Dense ? TypeKind::BigInt : TypeKind::Double);
  return call.aggregate(fold_kernel(HypotheticalRank{kind}));
}

void add_collecting_aggregates(Registry& registry) {
  registry.aggregate(
      {"collect_list", "collect_list(value)", "An array of the values that are not NULL.",
       "SELECT collect_list(x) FROM (SELECT explode(array(2, NULL, 1, 2)) AS x) t", "[2,1,2]"},
      bind_collect<CollectList>);
  registry.aggregate(
      {"collect_set", "collect_set(value)", "An array of the distinct values that are not NULL.",
       "SELECT collect_set(x) FROM (SELECT explode(array(2, NULL, 1, 2)) AS x) t", "[2,1]"},
      bind_collect<CollectSet>);
  registry.aggregate(
      {"approx_distinct", "approx_distinct(value)",
       "The number of distinct values: exact up to 512, then typically within 2%.",
       "SELECT approx_distinct(x) FROM (SELECT explode(array(2, 1, 2)) AS x) t", "2"},
      [](Binder& call) {
        call.require_count(1, 1);
        return call.returns(TypeKind::BigInt).aggregate(fold_kernel(ApproximateDistinct{}));
      });
}

}  // namespace skep::functions
