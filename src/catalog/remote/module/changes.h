#pragma once

#include <map>

#include "catalog/remote/module/step.h"

namespace skep::catalog::remote {

/// Either side is empty if the object does not exist then.
template <class Holder>
struct Change {
  Holder before;
  Holder after;
};

struct TableChange : Change<TablePtr> {
  std::map<PartitionValues, Change<PartitionPtr>> partitions;
  std::map<PartitionValues, std::vector<ColumnStatistics>> statistics;
};

/// The net effect of a catalog transaction.
struct Changes {
  std::map<std::string, Change<std::optional<Database>>> databases;
  std::map<std::pair<std::string, std::string>, Change<std::optional<Function>>> functions;
  std::map<int64_t, TableChange> tables;  // By id.
  std::string mark;
};

/// As few calls as can make them, in an order that the service accepts, with drops last.
std::vector<Step> plan_steps(const Changes& changes);

}  // namespace skep::catalog::remote
