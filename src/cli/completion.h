#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cli/backend.h"

namespace skep::cli {

struct Completion {
  size_t start = 0;  // Of the text that a candidate replaces; it ends at the cursor.
  std::vector<std::string> candidates;  // Sorted.
};

/// What may complete the word before `cursor`: a setting after SET, a table after FROM, else a
/// column of the tables that the statement names, a table, a function or a keyword.
Completion complete(Backend& backend, std::string_view input, size_t cursor);

}  // namespace skep::cli
