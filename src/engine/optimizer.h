#pragma once

#include "engine/duckdb.h"

namespace skep::engine {

/// DuckDB refuses a much larger LIMIT or OFFSET.
inline constexpr uint64_t kEndlessLimit = uint64_t{1} << 60;

/// Chooses among DuckDB's optimizer passes, and adds Skep's.
void configure_optimizer(duck::DBConfig& config);

}  // namespace skep::engine
