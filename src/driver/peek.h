#pragma once

#include "driver/session.h"

namespace skep::driver {

/// See plan::AnalyzerContext::peek.
std::optional<std::vector<Value>> peek(Session& session, const plan::PlanPtr& plan);

}  // namespace skep::driver
