#pragma once

#include "engine/engine.h"

namespace skep::engine {

/// A plan whose repeated parts are computed, and the context to run the rest in.
struct SharedPlan {
  SharedPlan(Engine& engine, const plan::PlanPtr& whole, const RunContext& original);

  plan::PlanPtr plan;
  RunContext context;  // Its profile has those of the parts too.
};

}  // namespace skep::engine
