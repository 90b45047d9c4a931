#include "formats/parquet/column_reader.h"

#include <algorithm>

#include "common/error.h"
#include "formats/columnar/conversion.h"
#include "formats/columnar/leaves.h"
#include "formats/serdes/map_keys.h"

namespace skep::formats::parquet_io {
namespace {

[[noreturn]] void fail_levels() { fail("{}: a column's levels disagree", kCorrupt); }

// Calls `decode(column, first)` to fill `count` rows of a leaf, and converts them if need be.
template <class Decode>
void fill_leaf(const ColumnPlan& plan, ColumnWriter& out, size_t first, size_t count,
               const Decode& decode) {
  if (plan.decoded == plan.stored) return decode(out, first);
  ColumnBuffer unconverted(plan.decoded, count);
  decode(unconverted, 0);
  columnar::convert_values(unconverted.view(), count, convert_value, out, first);
}

// A ConversionRule for a list of pairs that is read as a map. A repeated key has its last value.
Value without_repeated_keys(const Value& pairs, const Type& /*from*/, const Type& /*to*/) {
  MapKeys keys;
  std::vector<Value> entries;
  for (const Value& pair : pairs.items()) {
    if (pair.is_null()) continue;
    const size_t index = keys.find_or_add(pair.items()[0]);
    entries.resize(keys.size());
    entries[index] = pair;
  }
  return Value::of_items(std::move(entries));
}

// For innermost lists where each level is an element, so that none is NULL or empty. A list starts
// at each repetition up to `outer`.
void set_full_lists(std::span<const uint32_t> repetitions, uint32_t outer, size_t first_element,
                    std::span<ListEntry> lists) {
  std::vector<size_t> starts(repetitions.size() + 1);
  size_t count = 0;
  for (size_t i = 0; i < repetitions.size(); ++i) {
    starts[count] = i;
    count += repetitions[i] <= outer;
  }
  starts[count] = repetitions.size();
  if (count != lists.size() || starts[0] != 0) fail_levels();
  for (size_t i = 0; i < count; ++i) {
    lists[i] = {first_element + starts[i], starts[i + 1] - starts[i]};
  }
}

}  // namespace

ColumnReader::ColumnReader(const storage::InputFile& file, const RowGroup& group,
                           const ColumnPlan& plan)
    : plan_(plan) {
  open_leaves(file, group, plan);
}

void ColumnReader::open_leaves(const storage::InputFile& file, const RowGroup& group,
                               const ColumnPlan& plan) {
  if (plan.decoder) leaves_.try_emplace(&plan, file, group, plan);
  for (const ColumnPlan& child : plan.children) open_leaves(file, group, child);
}

void ColumnReader::read(uint64_t first, size_t rows, Selection selection, ColumnWriter& out) {
  for (auto& [plan, leaf] : leaves_) {
    if (first > next_row_) leaf.skip(first - next_row_);
    if (plan != &plan_) leaf.load(rows);
  }
  next_row_ = first + rows;
  if (!plan_.decoder) return assemble(plan_, {}, out, 0, rows);
  fill_leaf(plan_, out, 0, rows, [&](ColumnWriter& column, size_t /*first*/) {
    leaves_.begin()->second.read_column(column, rows, selection);
  });
}

LeafReader& ColumnReader::first_leaf(const ColumnPlan& plan) {
  if (plan.decoder) return leaves_.at(&plan);
  return first_leaf(*std::ranges::find_if(plan.children, &ColumnPlan::source));
}

void ColumnReader::assemble(const ColumnPlan& plan, Scope scope, ColumnWriter& out, size_t first,
                            size_t count) {
  if (!plan.source) return columnar::set_nulls(out, first, count);
  if (plan.source->kind == Shape::Kind::List && plan.stored.is(TypeKind::Map)) {
    ColumnBuffer pairs(plan.stored, count);
    assemble_list(plan, scope, pairs, 0, count);
    return columnar::convert_values(pairs.view(), count, without_repeated_keys, out, first);
  }
  if (plan.source->kind >= Shape::Kind::List) return assemble_list(plan, scope, out, first, count);

  LeafReader& leaf = first_leaf(plan);
  const auto repetitions = leaf.repetitions();
  const auto definitions = leaf.definitions();
  std::vector<uint8_t> present;  // Left empty where each level is a row with a value.
  size_t rows = definitions.size();
  if (leaf.values() < rows || scope.repetition < leaf.max_repetition()) {
    present.resize(std::exchange(rows, 0));
    for (size_t i = 0; i < definitions.size(); ++i) {
      present[rows] = definitions[i] >= plan.source->definition;
      rows += repetitions[i] <= scope.repetition && definitions[i] >= scope.definition;
    }
    present.resize(rows);
  }
  if (rows != count) fail_levels();

  if (plan.decoder) {
    return fill_leaf(plan, out, first, count,
                     [&](ColumnWriter& column, size_t at) { leaf.place(column, at, present); });
  }
  for (size_t i = 0; i < plan.children.size(); ++i) {
    assemble(plan.children[i], scope, out.child(i), first, count);
  }
  for (size_t row = 0; row < present.size(); ++row) {
    if (!present[row]) out.set_null(first + row);
  }
}

void ColumnReader::assemble_list(const ColumnPlan& plan, Scope scope, ColumnWriter& out,
                                 size_t first, size_t count) {
  const LeafReader& leaf = first_leaf(plan);
  const auto repetitions = leaf.repetitions();
  const auto definitions = leaf.definitions();
  const Scope inner{plan.source->repetition, plan.source->definition + 1};
  const size_t start = out.add_elements(0);
  if (leaf.values() == definitions.size() && inner.repetition == leaf.max_repetition()) {
    set_full_lists(repetitions, scope.repetition, start, {out.slots<ListEntry>() + first, count});
    out.add_elements(repetitions.size());
    return assemble(plan.children[0], inner, out.child(0), start, repetitions.size());
  }
  size_t end = start;
  size_t rows = 0;
  ListEntry* entry = nullptr;  // Null outside a list.
  for (size_t i = 0; i < definitions.size(); ++i) {
    if (repetitions[i] <= scope.repetition) {
      entry = nullptr;
      if (definitions[i] < scope.definition) continue;
      if (rows == count) fail_levels();
      const size_t row = first + rows++;
      if (definitions[i] < plan.source->definition) {
        out.set_null(row);
      } else {
        entry = out.slots<ListEntry>() + row;
        *entry = {end, 0};
      }
    }
    if (repetitions[i] <= inner.repetition && definitions[i] >= inner.definition) {
      if (!entry) fail_levels();
      ++entry->length;
      ++end;
    }
  }
  if (rows != count) fail_levels();
  out.add_elements(end - start);
  assemble(plan.children[0], inner, out.child(0), start, end - start);
}

}  // namespace skep::formats::parquet_io
