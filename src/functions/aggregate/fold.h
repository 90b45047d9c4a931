#pragma once

// Turns a fold into an aggregate's loops. A fold is a struct of bind-time constants with:
//
//   struct State;                           // Movable by memcpy: no std::string or std::map.
//   void add(State&, parameters...) const;  // As for a row body; rows with a NULL are skipped.
//   void merge(State&, const State& later) const;
//   bool finish(const State&, Target) const;  // False for NULL.
//
// `add(State&, const Batch&, size_t row)` sees every row, and any number of arguments. To run on a
// cluster, a fold whose State owns memory also has:
//
//   void save(const State&, StateWriter&) const;
//   void load(State& fresh, StateReader&) const;

#include <algorithm>
#include <memory>
#include <new>

#include "functions/aggregate/saved_state.h"
#include "functions/row_kernel.h"

namespace skep::functions {

/// States are aligned to 8 bytes only.
using PackedInt128 [[gnu::aligned(8)]] = Int128;

inline bool has_null(const Batch& arguments, size_t row) {
  for (const ColumnView& column : arguments.columns) {
    if (column.is_null(row)) return true;
  }
  return false;
}

template <class Fold>
class FoldKernel final : public AggregateKernel {
  using State = typename Fold::State;
  static_assert(alignof(State) <= 8);

 public:
  FoldKernel(Fold fold, size_t first) : fold_(std::move(fold)), first_(first) {}

  size_t state_size() const override { return sizeof(State); }
  void initialize(std::byte* state) const override { new (state) State{}; }
  bool owns_memory() const override { return !std::is_trivially_destructible_v<State>; }
  void destroy(std::byte* state) const override { at(state).~State(); }

  void update(const Batch& arguments, std::byte* const* states) const override {
    if (owns_memory()) prefetch({states, arguments.rows});
    add_rows(arguments, &Fold::add, [states](size_t row) -> State& { return at(states[row]); });
  }

  void update_one(const Batch& arguments, std::byte* state) const override {
    // A local copy can stay in registers.
    State local = std::move(at(state));
    add_rows(arguments, &Fold::add, [&local](size_t) -> State& { return local; });
    at(state) = std::move(local);
  }

  void combine(std::span<std::byte* const> sources, std::byte* const* targets) const override {
    if (owns_memory()) prefetch({targets, sources.size()});
    for (size_t i = 0; i < sources.size(); ++i) fold_.merge(at(targets[i]), at(sources[i]));
  }

  void finish(std::span<std::byte* const> states, ColumnWriter& result,
              size_t first_row) const override {
    for (size_t i = 0; i < states.size(); ++i) {
      if (!fold_.finish(at(states[i]), {result, first_row + i})) result.set_null(first_row + i);
    }
  }

  void save(std::span<std::byte* const> states, ColumnWriter& saved,
            size_t first_row) const override {
    StateWriter out;
    for (size_t i = 0; i < states.size(); ++i) {
      out.bytes.clear();
      if constexpr (std::is_trivially_copyable_v<State>) {
        out.put(at(states[i]));
      } else if constexpr (requires { &Fold::save; }) {
        fold_.save(at(states[i]), out);
      } else {
        return AggregateKernel::save(states, saved, first_row);
      }
      saved.set<std::string_view>(first_row + i, out.bytes);
    }
  }

  void combine_saved(const Batch& saved, std::byte* const* targets) const override {
    for (size_t row = 0; row < saved.rows; ++row) {
      StateReader in(saved.columns[0].get<std::string_view>(row));
      State later{};
      if constexpr (std::is_trivially_copyable_v<State>) {
        in.take(later);
      } else if constexpr (requires { &Fold::load; }) {
        fold_.load(later, in);
      } else {
        return AggregateKernel::combine_saved(saved, targets);
      }
      fold_.merge(at(targets[row]), later);
    }
  }

 private:
  static State& at(std::byte* state) { return *reinterpret_cast<State*>(state); }

  /// Folds that allocate are too long for the processor to overlap their cache misses by itself.
  static void prefetch(std::span<std::byte* const> states) {
    for (const std::byte* state : states) {
      __builtin_prefetch(state, 1, 2);
      __builtin_prefetch(state + sizeof(State) - 1, 1, 2);
    }
  }

  template <class Class, class StateOf>
  void add_rows(const Batch& arguments, void (Class::*)(State&, const Batch&, size_t) const,
                StateOf state_of) const {
    for (size_t row = 0; row < arguments.rows; ++row) fold_.add(state_of(row), arguments, row);
  }

  template <class Class, class A, class StateOf>
  void add_rows(const Batch& arguments, void (Class::*)(State&, A) const, StateOf state_of) const {
    loop(arguments, state_of, Reader<A>(arguments.columns[first_]));
  }

  template <class Class, class A, class B, class StateOf>
  void add_rows(const Batch& arguments, void (Class::*)(State&, A, B) const, StateOf state_of) const
    requires(!std::is_same_v<A, const Batch&>)
  {
    loop(arguments, state_of, Reader<A>(arguments.columns[first_]),
         Reader<B>(arguments.columns[first_ + 1]));
  }

  template <class StateOf, class... Readers>
  void loop(const Batch& arguments, StateOf state_of, const Readers... readers) const {
    const size_t rows = arguments.rows;
    const auto columns = arguments.columns;
    if (std::ranges::none_of(columns, [](const ColumnView& column) { return column.validity; })) {
      for (size_t row = 0; row < rows; ++row) fold_.add(state_of(row), readers[row]...);
      return;
    }
    for (size_t row = 0; row < rows; ++row) {
      if (!has_null(arguments, row)) fold_.add(state_of(row), readers[row]...);
    }
  }

  Fold fold_;
  size_t first_;
};

/// `add` gets the arguments from `first` on. Those it does not take count only for being NULL.
template <class Fold>
std::shared_ptr<const AggregateKernel> fold_kernel(Fold fold, size_t first = 0) {
  return std::unique_ptr<const AggregateKernel>(new FoldKernel<Fold>(std::move(fold), first));
}

/// For `finish`: sets the result, and returns true.
template <class T>
bool give(Target out, T value) {
  out.column.set(out.row, value);
  return true;
}

}  // namespace skep::functions
