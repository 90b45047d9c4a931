#include "plan/materialized/block.h"

#include <algorithm>

namespace skep::plan {
namespace {

/// Layers of projections could otherwise multiply an expression without end.
constexpr size_t kMostNodes = 1000;

bool add(Block& block, const PlanPtr& plan) {
  if (const auto* scan = plan->as<Scan>()) {
    return !scan->sample && !scan->buckets &&
           block.scans.emplace(scan->table->qualified_name(), plan).second;
  }
  const auto* join = plan->as<Join>();
  const auto* filter = plan->as<Filter>();
  const auto* project = plan->as<Project>();
  if (!filter && !project && !(join && join->kind == Join::Kind::Inner)) return false;
  if (!std::ranges::all_of(plan->inputs, [&](const PlanPtr& input) { return add(block, input); })) {
    return false;
  }
  const auto is_plain = [](const ExprPtr& value) {
    return !has_more_nodes_than(value, kMostNodes) && is_pure(value);
  };
  if (!project) {
    const ExprPtr& written = join ? join->condition : filter->condition;
    const ExprPtr condition = written ? block.resolve(written) : make_boolean(true);
    if (!is_true(condition)) add_conjuncts(condition, block.conditions);
    return is_plain(condition);
  }
  for (size_t i = 0; i < plan->output.size(); ++i) {
    const ExprPtr value = block.resolve(project->expressions[i]);
    if (!is_plain(value)) return false;
    block.meanings[plan->output[i].id] = value;
  }
  return true;
}

}  // namespace

std::optional<Block> Block::of(const PlanPtr& plan) {
  Block block;
  return add(block, plan) ? std::optional(std::move(block)) : std::nullopt;
}

}  // namespace skep::plan
