#pragma once

#include "cluster/planner/cutting.h"

namespace skep::cluster {

/// A fragment as the messages for its tasks.
class PreparedStage {
 public:
  /// It makes about `tasks` tasks, and at least one.
  PreparedStage(const Fragment& fragment, size_t tasks, const Sizing& sizing,
                const engine::RunContext& context);

  size_t tasks() const { return stage.tasks.size(); }
  /// Adds the Shared and Secrets frames to `stage`. Say in `spec` where the rows go first.
  void seal();

  Stage stage;
  StageSpec spec;
  std::vector<uint64_t> file_bytes;  // That each task reads.

 private:
  void add_task(const Fragment& fragment, const Division* division, const TaskCuts& cuts,
                size_t tasks);
  Share share_of(const Leaf& leaf, const Cut& cut, Task& task) const;

  const engine::RunContext& context_;
  std::vector<LeafPtr> leaves_;
};

}  // namespace skep::cluster
