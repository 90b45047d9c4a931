#pragma once

// A session's way to run plans: on its cluster if it has one and the plan reads enough, and
// otherwise in process.

#include "engine/engine.h"

namespace skep::cluster {

struct Application;

/// Who writes a plan's files.
enum class Writer {
  Any,
  Driver,  // The folder is on the driver's machine alone.
};

class Cluster {
 public:
  explicit Cluster(engine::Engine& engine);
  ~Cluster();

  /// Whether tasks will read the plan's files, which then must stay where they are until it ends.
  static bool takes(const plan::Plan& plan, const engine::RunContext& context);

  /// These are as engine::Engine's. `query` returns once the tasks have run.
  std::unique_ptr<engine::RowStream> query(const plan::PlanPtr& plan,
                                           const engine::RunContext& context);
  std::vector<engine::WrittenFile> write(const plan::PlanPtr& plan,
                                         const engine::SinkTarget& target,
                                         const engine::RunContext& context, Writer writer);
  plan::PlanPtr spool(const plan::PlanPtr& plan, const engine::RunContext& context);

  /// The lines of EXPLAIN: the stages as estimates have them, if it takes the plan. It starts no
  /// application. `target` is null for a query.
  std::vector<std::string> explain(const plan::PlanPtr& plan, const engine::SinkTarget* target,
                                   const engine::RunContext& context);

 private:
  class Run;
  class Rows;

  /// Starts it if there is none for the session's present settings.
  Application& application(const engine::RunContext& context);

  engine::Engine& engine_;
  std::unique_ptr<Application> application_;
  Properties launch_settings_;
};

}  // namespace skep::cluster
