#pragma once

// What lib/libskep_arrow_ipc.so offers: compressed record batches in Arrow's IPC format. Both ends
// know the columns from the plan, so no schema is sent.

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "types/type.h"

namespace skep::cluster {

/// Views of a column's buffers in Arrow's layout. A Bool takes a byte.
struct ArrowColumn {
  Storage storage = Storage::Bool;
  size_t rows = 0;
  size_t nulls = 0;
  std::string_view validity;  // Empty if there are no NULLs.
  std::string_view offsets;   // Of 32 bits, for Bytes and List.
  std::string_view data;
  std::vector<ArrowColumn> children;
};

/// These throw std::runtime_error.
struct ArrowIpc {
  /// Appends a message to `out`.
  void (*write)(std::span<const ArrowColumn> columns, size_t rows, std::string& out);
  /// Fills in columns that have only their storage and children. They last as long as both the
  /// message and the result.
  std::shared_ptr<void> (*read)(std::string_view message, std::span<ArrowColumn> columns);
};

inline constexpr const char* kArrowIpcSymbol = "skep_arrow_ipc";

}  // namespace skep::cluster
