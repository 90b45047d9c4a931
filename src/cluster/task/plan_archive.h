#pragma once

#include "cluster/task/archive.h"
#include "plan/plan.h"
#include "plan/spooled_rows.h"

namespace skep::cluster {

/// What each Spool of a fragment reads when it is sent to tasks: a position in StageSpec::inputs.
struct InputNumber final : plan::SpooledRows {
  explicit InputNumber(size_t position) : number(position) {}
  size_t number;
};

/// A Scan goes without its partitions and ranges, which differ from task to task.
void transfer(Archive& archive, plan::Plan& plan);
void transfer(Archive& archive, catalog::StorageDescriptor& storage);
void transfer(Archive& archive, catalog::Partition& partition);

}  // namespace skep::cluster
