#include "cluster/cluster.h"

#include "cluster/launch/launch.h"
#include "cluster/planner/planner.h"
#include "cluster/process_runner.h"
#include "engine/distribution.h"
#include "engine/table_files.h"
#include "plan/analyzer.h"

namespace skep::cluster {
namespace {

using namespace plan;

const Setting kMinBytes{"skep.cluster.min.bytes", SettingType::Size, "1GB",
                        "A query that reads less than this runs in process, even with a cluster."};

/// What EXPLAIN assumes of a cluster that has not been started.
constexpr size_t kAssumedSlots = 8;

struct Inputs {
  uint64_t bytes = 0;
  bool scans = false;
  bool kept = false;  // By an earlier plan that ran on the cluster.
  bool joins = false;
};

Inputs inputs_of(const Plan& plan, const engine::RunContext& context) {
  Inputs inputs;
  for_each_node(plan, [&](const Plan& node) {
    const auto* spool = node.as<Spool>();
    if (const auto* kept = spool ? dynamic_cast<const KeptRows*>(spool->rows.get()) : nullptr) {
      inputs.kept = true;
      inputs.bytes += kept->rows->bytes;
    } else if (const auto* scan = node.as<Scan>()) {
      inputs.joins |= inputs.scans;
      if (!tasks_can_read(*scan, context)) return;
      const bool reads_few =
          scan->one_row_per_partition || (scan->sample && scan->sample->unit == Sample::Unit::Rows);
      inputs.scans = true;
      if (!reads_few) inputs.bytes += engine::TableFiles(*scan, context, 1).bytes();
    }
  });
  return inputs;
}

/// `SELECT ... FROM t LIMIT n` reads little, however large the table is.
bool only_peeks(const Plan& plan, bool limited = false) {
  constexpr uint64_t kMostPeekedRows = 1'000'000;
  if (const auto* limit = plan.as<Limit>()) {
    return std::max(limit->count, limit->offset) <= kMostPeekedRows &&
           only_peeks(*plan.inputs[0], true);
  }
  if (const auto* project = plan.as<Project>()) {
    return std::ranges::none_of(project->expressions, has_subquery) &&
           only_peeks(*plan.inputs[0], limited);
  }
  return limited && plan.as<Scan>();
}

/// SORT BY orders each file, so one writer needs all the rows in order.
PlanPtr with_total_order(const PlanPtr& plan) {
  if (!engine::has_order(*plan)) return plan;
  Plan copy = *plan;
  if (auto* sort = std::get_if<Sort>(&copy.node)) {
    sort->total = true;
  } else {
    copy.inputs[0] = with_total_order(copy.inputs[0]);
  }
  return make_plan(std::move(copy));
}

/// Those that an application is started with.
Properties launch_settings(const Settings& settings) {
  Properties chosen = cluster_settings(settings);
  for (const Setting* setting : {&kCluster, &kTaskMemory, &kTaskThreads}) {
    chosen.emplace(setting->name, settings.text(*setting));
  }
  return chosen;
}

}  // namespace

/// The planning and running of one plan.
class Cluster::Run {
 public:
  Run(engine::Engine& engine, const Plan& plan, const engine::RunContext& context,
      Application* application, size_t slots, Buckets buckets)
      : inputs_(inputs_of(plan, context)),
        sizing_(context.functions.settings, slots, inputs_.bytes, buckets),
        listings_(context),
        estimates_(engine, context, listings_, inputs_.joins || !application),
        stages(engine, context, sizing_, new_columns_, application),
        planner(stages, sizing_, listings_, estimates_, new_columns_, context.functions) {}

  /// Gives `body` a Run on the cluster, and a second one if a table's buckets prove wrong.
  template <class Body>
  static auto on(Cluster& cluster, const Plan& plan, const engine::RunContext& context, Body body) {
    const auto run_with = [&](Buckets buckets) {
      Application& application = cluster.application(context);
      Run run(cluster.engine_, plan, context, &application, application.runner->slots(), buckets);
      return body(run);
    };
    try {
      return run_with(Buckets::Trusted);
    } catch (const Misbucketed& found) {
      context.warn(fmt::format(
          "{} has rows in the files of other buckets, so the statement starts again with a "
          "shuffle; INSERT OVERWRITE the table from itself to put them in place",
          found.table));
    }
    return run_with(Buckets::Ignored);
  }

 private:
  Inputs inputs_;
  Sizing sizing_;
  Listings listings_;
  Estimates estimates_;
  NewColumns new_columns_;

 public:
  Stages stages;
  Planner planner;
};

class Cluster::Rows final : public engine::RowStream {
 public:
  Rows(Cluster& cluster, const PlanPtr& plan, const engine::RunContext& context)
      : context_(context) {
    std::vector<engine::OperatorProfile> stages;
    Plan last = *Run::on(cluster, *plan, context, [&](Run& run) {
      PlanPtr rows = run.stages.finish(run.planner.rows_of(plan));
      files_ = run.stages.files();
      stages = run.stages.profiles();
      return rows;
    });
    if (context.on_profile) {
      context_.on_profile = [&context, stages](engine::OperatorProfile own) {
        engine::OperatorProfile root{.name = "Cluster", .rows = own.rows, .inputs = stages};
        root.inputs.push_back({.name = "Result", .detail = "on the driver", .rows = own.rows});
        root.inputs.back().inputs.push_back(std::move(own));
        context.on_profile(std::move(root));
      };
    }
    // Equal types may still spell their fields differently.
    for (size_t i = 0; i < plan->output.size(); ++i) last.output[i].type = plan->output[i].type;
    rows_ = cluster.engine_.query(make_plan(std::move(last)), context_);
  }

  std::optional<Batch> next() override { return rows_->next(); }

 private:
  engine::RunContext context_;
  std::shared_ptr<void> files_;
  std::unique_ptr<engine::RowStream> rows_;
};

Cluster::Cluster(engine::Engine& engine) : engine_(engine) {}
Cluster::~Cluster() = default;

bool Cluster::takes(const Plan& plan, const engine::RunContext& context) {
  const Settings& settings = context.functions.settings;
  if (settings.text(kCluster).empty() || plan.as<Values>()) return false;
  if (settings.boolean(kForce)) return true;
  if (only_peeks(plan)) return false;
  const Inputs inputs = inputs_of(plan, context);
  return inputs.kept ||
         (inputs.scans && std::cmp_greater_equal(inputs.bytes, settings.bytes(kMinBytes)));
}

Application& Cluster::application(const engine::RunContext& context) {
  const Settings& settings = context.functions.settings;
  Properties wanted = launch_settings(settings);
  if (!application_ || wanted != launch_settings_ || !application_->runner->alive()) {
    application_.reset();
    auto runner = make_process_runner(settings.text(kCluster), context.scratch_folder);
    if (!runner) runner = launch(settings, context.scratch_folder, context.progress.cancelled);
    application_ = std::make_unique<Application>(std::move(runner));
    launch_settings_ = std::move(wanted);
  }
  return *application_;
}

std::unique_ptr<engine::RowStream> Cluster::query(const PlanPtr& plan,
                                                  const engine::RunContext& context) {
  if (!takes(*plan, context)) return engine_.query(plan, context);
  return std::make_unique<Rows>(*this, plan, context);
}

std::vector<engine::WrittenFile> Cluster::write(const PlanPtr& plan,
                                                const engine::SinkTarget& target,
                                                const engine::RunContext& context, Writer writer) {
  if (!takes(*plan, context)) return engine_.write(plan, target, context);
  if (writer == Writer::Any && tasks_can_reach(target.folder, context)) {
    return Run::on(*this, *plan, context, [&](Run& run) {
      return run.stages.write(run.planner.rows_for(plan, target), target);
    });
  }
  // The sink must see the DISTRIBUTE BY that it is to follow.
  const engine::Distribution spread = engine::distribution_of(plan, context.functions.settings);
  std::shared_ptr<void> files;
  PlanPtr rows = Run::on(*this, *plan, context, [&](Run& run) {
    PlanPtr last = run.stages.finish(run.planner.rows_of(with_total_order(spread.plan)));
    files = run.stages.files();
    return last;
  });
  if (spread.parts > 0) {
    Distribute keys;
    for (const Column& key : std::span(rows->output).last(spread.keys)) {
      keys.keys.push_back(make_reference(key));
    }
    rows = make_selection(make_over(rows, std::move(keys)), plan->output);
  }
  return engine_.write(rows, target, context);
}

PlanPtr Cluster::spool(const PlanPtr& plan, const engine::RunContext& context) {
  if (!takes(*plan, context)) return engine_.spool(plan, context);
  return Run::on(*this, *plan, context, [&](Run& run) { return run.planner.keep(plan); });
}

std::vector<std::string> Cluster::explain(const PlanPtr& plan, const engine::SinkTarget* target,
                                          const engine::RunContext& context) {
  if (!takes(*plan, context)) return plan::explain(*plan);
  const bool started = application_ && application_->runner->alive();
  Run run(engine_, *plan, context, nullptr, started ? application_->runner->slots() : kAssumedSlots,
          Buckets::Trusted);
  if (target) {
    run.stages.write(run.planner.rows_for(plan, *target), *target);
  } else {
    run.stages.finish(run.planner.rows_of(plan));
  }
  return run.stages.explanation();
}

}  // namespace skep::cluster
