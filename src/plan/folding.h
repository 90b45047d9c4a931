#pragma once

#include <span>

#include "plan/expression.h"

namespace skep::plan {

/// As `evaluate`, but also fails with a user's error if a call's result is too large to keep in a
/// plan. Such a call is left to the engine.
Value evaluate_to_fold(const Expr& expression, std::span<const Value> row = {});

}  // namespace skep::plan
