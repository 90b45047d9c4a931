#pragma once

#include <future>
#include <mutex>

#include "engine/duckdb.h"
#include "engine/engine.h"
#include "engine/resources.h"

namespace skep::engine {

void create_scratch_folder(const RunContext& context);

/// The process's DuckDB instance: no tables and no extensions. It touches files only to spill.
class Database {
 public:
  /// Starts the instance on first use, and gives it its threads and memory limit (see resources.h).
  duck::DatabaseInstance& instance(const RunContext& context);
  void warm_up();

 private:
  std::mutex mutex_;
  std::future<std::unique_ptr<duck::DuckDB>> starting_;
  std::unique_ptr<duck::DuckDB> duckdb_;
};

}  // namespace skep::engine
