#include "engine/shared_plan.h"

#include "engine/join_condition.h"
#include "plan/rewrite/repeats.h"

namespace skep::engine {

SharedPlan::SharedPlan(Engine& engine, const plan::PlanPtr& whole, const RunContext& original)
    : context(original) {
  std::vector<OperatorProfile> parts;
  if (original.on_profile) {
    context.on_profile = [&](OperatorProfile part) {
      parts.push_back({.name = "Computed once", .rows = part.rows, .inputs = {std::move(part)}});
    };
  }
  const auto spool = [&](const plan::PlanPtr& part) { return engine.spool(part, context); };
  plan = split_full_joins(plan::share_repeats(whole, spool), spool);
  if (!original.on_profile) return;
  context.on_profile = [parts, report = original.on_profile](OperatorProfile root) {
    root.inputs.insert(root.inputs.end(), parts.begin(), parts.end());
    report(std::move(root));
  };
}

}  // namespace skep::engine
