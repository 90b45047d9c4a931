#pragma once

// Runs a statement's fragments one by one, on the cluster or on the driver. For EXPLAIN it only
// describes them, and makes up their sizes from estimates.

#include <set>

#include "cluster/planner/columns.h"
#include "cluster/planner/prepared_stage.h"

namespace skep::cluster {

/// What a session keeps of its cluster.
struct Application {
  std::unique_ptr<Runner> runner;
  uint32_t next_stage = 1;
};

/// Thrown when a stage counted on a table's buckets, and a task found a row in the wrong one.
struct Misbucketed {
  std::string table;
};

class Stages {
 public:
  /// `application` is null for EXPLAIN.
  Stages(engine::Engine& engine, const engine::RunContext& context, const Sizing& sizing,
         NewColumns& new_columns, Application* application);
  Stages(const Stages&) = delete;
  Stages& operator=(const Stages&) = delete;
  /// Releases the shuffles. Pieces stay readable.
  ~Stages();

  /// The result has pieces too if it is small, and samples of the `sampled` columns.
  std::shared_ptr<Dataset> shuffle(Fragment fragment, Routing routing,
                                   std::vector<size_t> sampled = {});
  /// The result has pieces, and no shuffle.
  DatasetPtr keep(Fragment fragment);
  /// The same, on the driver. The plan may also have leaves that only the driver can read.
  DatasetPtr keep_local(const Fragment& fragment);
  std::vector<engine::WrittenFile> write(Fragment fragment, const engine::SinkTarget& target);
  /// The plan by which the driver gives the fragment's rows, once all else has run. It is good for
  /// as long as `files()` is kept.
  plan::PlanPtr finish(Fragment fragment);

  const std::shared_ptr<void>& files() const { return files_; }
  const std::vector<std::string>& explanation() const { return explanation_; }
  /// One for each stage that ran.
  const std::vector<engine::OperatorProfile>& profiles() const { return profiles_; }

 private:
  using ResultHandler = std::function<void(size_t task, TaskResult)>;

  void apply_key_filters(Fragment& fragment);
  plan::PlanPtr local_plan(const Fragment& fragment) const;
  std::shared_ptr<Dataset> new_dataset(const Fragment& fragment);
  void run_into(Dataset& rows, const Fragment& fragment, OutputSpec output);
  void run_tasks(PreparedStage& prepared, const Fragment& fragment, const ResultHandler& on_result);
  void describe(const Fragment& fragment, size_t tasks, const std::string& output);
  const std::string& folder();

  engine::Engine& engine_;
  const engine::RunContext& context_;
  const Sizing& sizing_;
  NewColumns& new_columns_;
  Application* application_;
  size_t number_ = 0;
  std::vector<uint32_t> started_;
  std::string folder_;
  std::shared_ptr<void> files_;
  std::set<std::string> warnings_;
  std::vector<std::string> explanation_;
  std::vector<engine::OperatorProfile> profiles_;
};

}  // namespace skep::cluster
