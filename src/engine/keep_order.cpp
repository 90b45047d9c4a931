#include "engine/keep_order.h"

#include "engine/calls.h"
#include "engine/own_operator.h"

namespace skep::engine {
namespace {

using Kind = duck::LogicalOperatorType;

/// Passes its rows on. A pipeline with an operator that is not parallel runs on one thread.
class InOrder final : public duck::PhysicalOperator {
 public:
  InOrder(duck::PhysicalPlan& plan, const duck::PhysicalOperator& input)
      : PhysicalOperator(plan, duck::PhysicalOperatorType::EXTENSION, input.types,
                         input.estimated_cardinality) {}

  duck::InsertionOrderPreservingMap<std::string> ParamsToString() const override {
    return profile_labels(*this, "In order");
  }
  bool ParallelOperator() const override { return false; }
  duck::OrderPreservationType OperatorOrder() const override {
    return duck::OrderPreservationType::FIXED_ORDER;
  }

  duck::OperatorResultType Execute(duck::ExecutionContext&, duck::DataChunk& input,
                                   duck::DataChunk& chunk, duck::GlobalOperatorState&,
                                   duck::OperatorState&) const override {
    chunk.Reference(input);
    return duck::OperatorResultType::NEED_MORE_INPUT;
  }
};

duck::PhysicalOperator& plan_in_order(duck::PhysicalPlanGenerator& planner,
                                      duck::LogicalOperator& logical) {
  duck::PhysicalOperator& input = planner.CreatePlan(logical);
  auto& in_order = planner.Make<InOrder>(input);
  in_order.children.push_back(input);
  return in_order;
}

bool may_be_sorted(const duck::LogicalOperator& op) {
  switch (op.type) {
    case Kind::LOGICAL_PROJECTION:
    case Kind::LOGICAL_FILTER:
    case Kind::LOGICAL_UNNEST:
    case Kind::LOGICAL_LIMIT:
      return may_be_sorted(*op.children[0]);
    case Kind::LOGICAL_ORDER_BY:
    case Kind::LOGICAL_TOP_N:
    case Kind::LOGICAL_CHUNK_GET:  // Such as the source of a multi-insert.
      return true;
    default:
      return false;
  }
}

bool is_order_sensitive(const duck::unique_ptr<duck::Expression>& call) {
  const AggregateCall own = aggregate_call_of(call->Cast<duck::BoundAggregateExpression>());
  return own && own->order_sensitive;
}

}  // namespace

void keep_order_for_aggregations(duck::LogicalOperator& op) {
  for (const auto& child : op.children) keep_order_for_aggregations(*child);
  if (op.type == Kind::LOGICAL_AGGREGATE_AND_GROUP_BY &&
      std::ranges::any_of(op.expressions, is_order_sensitive) && may_be_sorted(*op.children[0])) {
    plan_with(plan_in_order, op.children[0]);
  }
}

}  // namespace skep::engine
