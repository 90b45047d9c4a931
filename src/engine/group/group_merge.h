#pragma once

#include "engine/group/group_table.h"

namespace skep::engine {

/// A thread's groups once all input is in.
struct FinishedGroups {
  std::unique_ptr<GroupTable> table;
  std::vector<uint8_t> absorbed;  // By number, less one: an earlier table has this group now.
};
using FinishedGroupsPtr = std::shared_ptr<FinishedGroups>;

/// Leaves each group in the first table that has it, with the states of all. Uses every thread.
void merge_groups(duck::ClientContext& client, const GroupLayout& layout,
                  std::span<const FinishedGroupsPtr> tables);

}  // namespace skep::engine
