#pragma once

// Schema evolution: which of a file's columns supply a declared one.

#include <vector>

#include "formats/orc/options.h"
#include "formats/orc/schema.h"

namespace skep::formats::orc_io {

struct ColumnPlan {
  const Node* source = nullptr;  // Null if the file lacks the column.
  Type stored;                   // What reading gives: the declared shape, maybe other leaves.
  Type decoded;  // What a leaf's streams decode to; it is converted if this is not `stored`.
  std::vector<ColumnPlan> children;  // One for each declared field; a MAP's are key and value.
};

/// Plans the `wanted` ones of the declared columns, leaving the others without a source.
std::vector<ColumnPlan> plan_columns(const Node& root, const std::vector<Field>& columns,
                                     std::span<const size_t> wanted, const ReadOptions& options);

}  // namespace skep::formats::orc_io
