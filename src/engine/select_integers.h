#pragma once

#include "formats/format.h"

namespace skep::engine {

/// Writes those of `rows` to `kept` whose value, of 32 or 64 bits, is not NULL and passes `test`.
/// `kept` may be `rows` itself. Returns their count.
template <class Test>
size_t select_integers(const ColumnView& column, formats::Selection rows, uint32_t* kept,
                       const Test test) {
  const auto select = [&]<class T>(const T* values) {
    size_t count = 0;
    const auto each = [&](auto row_at, auto passes) {
      for (size_t i = 0; i < rows.count; ++i) {
        const uint32_t row = row_at(i);
        const bool passed = passes(row);
        kept[count] = row;
        count += passed;
      }
    };
    const auto plain = [&](size_t row) { return test(values[row]); };
    if (column.selection || column.validity) {
      each([&](size_t i) { return rows[i]; },
           [&](size_t row) { return !column.is_null(row) && test(values[column.slot(row)]); });
    } else if (rows.rows) {
      each([&](size_t i) { return rows.rows[i]; }, plain);
    } else {
      each([](size_t i) { return i; }, plain);
    }
    return count;
  };
  return column.type->storage() == Storage::Int32
             ? select(static_cast<const int32_t*>(column.data))
             : select(static_cast<const int64_t*>(column.data));
}

}  // namespace skep::engine
