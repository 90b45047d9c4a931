#include "engine/own_operator.h"

#include <duckdb/execution/operator/projection/physical_projection.hpp>
#include <duckdb/parallel/task_scheduler.hpp>
#include <duckdb/planner/operator/logical_extension_operator.hpp>
#include <duckdb/storage/temporary_memory_manager.hpp>

namespace skep::engine {
namespace {

/// Small operators need not ask, and take nothing from the shares of others.
constexpr size_t kFreeBytes = size_t{1} << 20;

/// Stands over the operator that it plans, and has its columns.
class OwnOperator final : public duck::LogicalExtensionOperator {
 public:
  explicit OwnOperator(OperatorPlanner planner) : planner_(planner) {}

  duck::vector<duck::ColumnBinding> GetColumnBindings() override {
    return children[0]->GetColumnBindings();
  }
  duck::PhysicalOperator& CreatePlan(duck::ClientContext&,
                                     duck::PhysicalPlanGenerator& generator) override {
    return planner_(generator, *children[0]);
  }

 private:
  void ResolveTypes() override { types = children[0]->types; }

  OperatorPlanner planner_;
};

}  // namespace

duck::InsertionOrderPreservingMap<std::string> profile_labels(const duck::PhysicalOperator& op,
                                                              const std::string& name) {
  duck::InsertionOrderPreservingMap<std::string> labels;
  labels[kOperatorLabel] = name;
  duck::PhysicalOperator::SetEstimatedCardinality(labels, op.estimated_cardinality);
  return labels;
}

void plan_with(OperatorPlanner planner, duck::unique_ptr<duck::LogicalOperator>& op) {
  auto own = duck::make_uniq<OwnOperator>(planner);
  own->SetEstimatedCardinality(op->estimated_cardinality);
  own->AddChild(std::move(op));
  op = std::move(own);
}

duck::PhysicalOperator& project(duck::PhysicalPlanGenerator& planner, duck::PhysicalOperator& input,
                                duck::vector<duck::unique_ptr<duck::Expression>> values) {
  duck::vector<duck::LogicalType> types;
  for (const auto& value : values) types.push_back(value->return_type);
  auto& projection = planner.Make<duck::PhysicalProjection>(std::move(types), std::move(values),
                                                            input.estimated_cardinality);
  projection.children.push_back(input);
  return projection;
}

MemoryGrant::MemoryGrant(duck::ClientContext& client)
    : client_(client), for_each_thread_(kFreeBytes) {}
MemoryGrant::~MemoryGrant() = default;

bool MemoryGrant::ask_for(size_t bytes) {
  const std::scoped_lock lock(mutex_);
  const size_t threads = duck::TaskScheduler::GetScheduler(client_).NumberOfThreads();
  if (!state_) state_ = duck::TemporaryMemoryManager::Get(client_).Register(client_);
  state_->SetRemainingSizeAndUpdateReservation(
      client_, std::max<size_t>(state_->GetRemainingSize(), 2 * bytes * threads));
  // The rest is for the blocks that are on their way to the disk.
  for_each_thread_ = state_->GetReservation() / threads / 4 * 3;
  return bytes <= for_each_thread_;
}

void MemoryGrant::release() {
  const std::scoped_lock lock(mutex_);
  state_.reset();
}

}  // namespace skep::engine
