#pragma once

// Both formats store only the values that are not NULL. Their decoders fill consecutive slots, and
// these functions do the rest.

#include <cstdint>
#include <span>

#include "types/column.h"

namespace skep::formats::columnar {

/// The rows from `first` hold `values` values, side by side. Moves each to the next row that is
/// `present` (1, not 0), and makes the other rows NULL.
void spread_values(ColumnWriter& out, size_t first, std::span<const uint8_t> present,
                   size_t values);

/// Makes NULL the rows of the values that are `rejected`: ascending indexes among the values before
/// they were spread. `present` is null if they were not.
void reject_values(ColumnWriter& out, size_t first, const uint8_t* present,
                   std::span<const size_t> rejected);

void set_nulls(ColumnWriter& out, size_t first, size_t count);

/// Copies the slots that `indexes` name. Strings keep pointing into the dictionary.
void gather_slots(const void* dictionary, size_t slot_size, std::span<const uint32_t> indexes,
                  void* out);

/// As gather_slots, for some rows only.
void gather_picked_slots(const void* dictionary, size_t slot_size, const uint32_t* indexes,
                         std::span<const uint32_t> rows, void* out);

/// Fills a whole column from a dictionary of `size` entries and then a NULL. The first `values` of
/// `indexes` are spread over the rows, as by spread_values, if there are more rows.
void set_spread_dictionary(ColumnWriter& out, const std::shared_ptr<const ColumnBuffer>& dictionary,
                           size_t size, std::vector<uint32_t>& indexes, size_t values,
                           const uint8_t* present, size_t rows);

/// A type of the same kind as the nested type `shape`, with other children.
Type with_children(const Type& shape, std::span<const Type> children);

}  // namespace skep::formats::columnar
