#pragma once

// What Skep's own physical operators have in common.

#include <mutex>

#include "engine/duckdb.h"

namespace duckdb {
class TemporaryMemoryState;
}

namespace skep::engine {

/// The keys under which a profile has an operator's name, and what follows it.
inline constexpr const char* kOperatorLabel = "Operator";
inline constexpr const char* kDetailLabel = "Detail";

duck::InsertionOrderPreservingMap<std::string> profile_labels(const duck::PhysicalOperator& op,
                                                              const std::string& name);

using OperatorPlanner = duck::PhysicalOperator& (*)(duck::PhysicalPlanGenerator&,
                                                    duck::LogicalOperator&);

/// Has `planner` make the physical form of `op`, once its columns are resolved.
void plan_with(OperatorPlanner planner, duck::unique_ptr<duck::LogicalOperator>& op);

duck::PhysicalOperator& project(duck::PhysicalPlanGenerator& planner, duck::PhysicalOperator& input,
                                duck::vector<duck::unique_ptr<duck::Expression>> values);

/// An operator's share of the memory limit, which it competes for with DuckDB's. Thread-safe.
class MemoryGrant {
 public:
  explicit MemoryGrant(duck::ClientContext& client);
  ~MemoryGrant();

  /// Whether each thread may hold this much.
  bool allows(size_t bytes) { return bytes <= for_each_thread_ || ask_for(bytes); }
  /// Once the operator no longer needs its memory.
  void release();

 private:
  bool ask_for(size_t bytes);

  duck::ClientContext& client_;
  std::mutex mutex_;
  duck::unique_ptr<duck::TemporaryMemoryState> state_;
  std::atomic<size_t> for_each_thread_;
};

}  // namespace skep::engine
