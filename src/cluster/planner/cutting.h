#pragma once

// Cuts a division's leaves into the shares of tasks.

#include "cluster/planner/sizing.h"
#include "cluster/task/messages.h"

namespace skep::cluster {

/// What one task reads of one leaf.
struct Cut {
  struct FilePart {
    size_t file = 0;  // An index into ScanFiles::files. The parts ascend by it.
    uint64_t begin = 0;
    uint64_t end = 0;
  };

  std::vector<FilePart> files;
  Interval partitions;  // Those that the files stand for, in a division by partitions.
  std::vector<Piece> pieces;
  std::optional<Read> read;
};

/// One for each of a division's leaves.
using TaskCuts = std::vector<Cut>;

/// About `tasks` tasks, in the order of the rows; none if there is nothing to read.
std::vector<TaskCuts> cut_division(const Division& division, size_t tasks, const Sizing& sizing);

Cut cut_whole(const Leaf& leaf);

}  // namespace skep::cluster
