#pragma once

#include "plan/analyzer.h"

namespace skep::plan {

/// Computes, through `spool` and once, each aggregation that a plan holds several times, as it does
/// when a WITH query or a view is used twice.
PlanPtr share_repeats(const PlanPtr& plan, const SpoolFunction& spool);

}  // namespace skep::plan
