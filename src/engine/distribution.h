#pragma once

// How the top of a plan wants its rows spread over output files or scripts.

#include "common/settings.h"
#include "plan/plan.h"
#include "types/hash.h"

namespace skep::engine {

/// Whether the rows come from ORDER BY or SORT BY, and so must be consumed in order.
bool has_order(const plan::Plan& plan);

struct Distribution {
  /// The plan, with `keys` more columns at its end if `parts` is above 1.
  plan::PlanPtr plan;
  size_t keys = 0;
  /// 0 if rows may go anywhere. Else there are this many outputs, chosen by the hash of the keys.
  int parts = 0;
};

/// What mapreduce.job.reduces asks for; 0 if nothing.
int requested_parts(const Settings& settings);

/// DISTRIBUTE BY makes as many parts as mapreduce.job.reduces asks for, and otherwise one.
Distribution distribution_of(const plan::PlanPtr& plan, const Settings& settings);

/// The position of a column that a table is bucketed or sorted by.
size_t column_index(const catalog::StorageDescriptor& storage, const std::string& name);
BucketingVersion bucketing_version(const Properties& table_parameters);

}  // namespace skep::engine
