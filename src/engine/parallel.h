#pragma once

#include "engine/duckdb.h"

namespace skep::engine {

/// Calls `body` with each number below `count`, on this thread and DuckDB's idle ones.
void in_parallel(duck::ClientContext& client, size_t count,
                 const std::function<void(size_t)>& body);

}  // namespace skep::engine
