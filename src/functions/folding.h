#pragma once

#include "functions/function.h"

namespace skep::functions {

/// As `evaluate`, but fails for a result too large to keep in a plan, and does not build such a
/// string. Planning copies its constants many times, and cannot be cancelled.
Value evaluate_to_fold(const BoundScalar& call, std::span<const Value> arguments);

}  // namespace skep::functions
