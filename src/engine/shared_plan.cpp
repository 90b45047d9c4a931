#include "engine/shared_plan.h"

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
  plan = plan::share_repeats(whole, [&](const auto& part) { return engine.spool(part, context); });
  if (!original.on_profile) return;
  context.on_profile = [parts, report = original.on_profile](OperatorProfile root) {
    root.inputs.insert(root.inputs.end(), parts.begin(), parts.end());
    report(std::move(root));
  };
}

}  // namespace skep::engine
