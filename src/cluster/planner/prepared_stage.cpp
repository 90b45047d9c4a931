#include "cluster/planner/prepared_stage.h"

#include "catalog/catalog.h"
#include "cluster/planner/columns.h"
#include "cluster/task/plan_archive.h"
#include "cluster/task/shipped_files.h"
#include "common/secrets.h"
#include "jvm/user_code.h"
#include "types/time_zone.h"

namespace skep::cluster {
namespace {

using namespace plan;

/// Tasks talk to no metastore and serve no client, so they get none of these secrets.
constexpr std::string_view kDriversOwn[] = {"javax.jdo.",    "hive.metastore.", "metastore.",
                                            "hive.server2.", "datanucleus.",    "skep."};

/// A sample by size has already chosen the files.
PlanPtr scan_for_tasks(const ScanFiles& files) {
  const auto& sample = files.scan().sample;
  if (!sample || sample->unit == Sample::Unit::Rows) return files.plan;
  Plan copy = *files.plan;
  std::get<Scan>(copy.node).sample.reset();
  return make_plan(std::move(copy));
}

/// None unless the tasks divide the scan by its buckets.
std::optional<Routing> bucket_routing(const Fragment& fragment, const LeafPtr& leaf) {
  for (const Division& division : fragment.divisions) {
    if (division.by == Division::By::Bytes || std::ranges::count(division.leaves, leaf) == 0) {
      continue;
    }
    Routing routing{.partitions = division.partitions, .bucketing = leaf->scan->bucketing};
    for (const ColumnId id : leaf->scan->bucket_columns) {
      routing.bucketed.push_back(position_of(id, *leaf->scan->plan));
    }
    return routing;
  }
  return {};
}

}  // namespace

PreparedStage::PreparedStage(const Fragment& fragment, size_t tasks, const Sizing& sizing,
                             const engine::RunContext& context)
    : context_(context), leaves_(leaves_of(fragment.plan)) {
  stage.repeatable = !may_differ_between_runs(*fragment.plan);
  for (const LeafPtr& leaf : leaves_) {
    InputSpec& input = spec.inputs.emplace_back();
    if (leaf->scan) {
      input.scan = scan_for_tasks(*leaf->scan);
      input.by_bucket = bucket_routing(fragment, leaf);
      continue;
    }
    input.ordered = leaf->rows->ordered;
    if (leaf->rows->shuffle) stage.repeatable &= leaf->rows->shuffle->repeatable;
    if (leaf->rows->pieces && !is_divided(fragment, leaf)) {
      input.common = Share{.pieces = *leaf->rows->pieces};
    }
  }
  spec.plan = replace_spools(fragment.plan, [&](const PlanPtr& spool) {
    const auto leaf = std::ranges::find(leaves_, spool->as<Spool>()->rows);
    return make_spool(std::make_shared<InputNumber>(leaf - leaves_.begin()), spool->output);
  });

  std::vector<std::pair<const Division*, TaskCuts>> all;
  const auto total = static_cast<double>(std::max<uint64_t>(divided_bytes(fragment), 1));
  for (const Division& division : fragment.divisions) {
    double share = 0;
    for (const LeafPtr& leaf : division.leaves) share += static_cast<double>(leaf->bytes()) / total;
    const auto own = std::max<size_t>(std::lround(share * static_cast<double>(tasks)), 1);
    for (TaskCuts& cuts : cut_division(division, own, sizing)) {
      all.emplace_back(&division, std::move(cuts));
    }
  }
  if (all.empty()) all.emplace_back();
  for (const auto& [division, cuts] : all) add_task(fragment, division, cuts, all.size());
}

void PreparedStage::add_task(const Fragment& fragment, const Division* division,
                             const TaskCuts& cuts, size_t tasks) {
  TaskSpec own{static_cast<uint32_t>(stage.tasks.size()), static_cast<uint32_t>(tasks)};
  Task& task = stage.tasks.emplace_back();
  uint64_t& bytes = file_bytes.emplace_back();
  for (const LeafPtr& leaf : leaves_) {
    Cut cut;
    if (!is_divided(fragment, leaf)) {
      if (!spec.inputs[own.shares.size()].common) cut = cut_whole(*leaf);
    } else if (division) {
      const auto found = std::ranges::find(division->leaves, leaf);
      if (found != division->leaves.end()) cut = cuts[found - division->leaves.begin()];
    }
    for (const Cut::FilePart& part : cut.files) bytes += part.end - part.begin;
    own.shares.push_back(share_of(*leaf, cut, task));
  }
  task.description = encode(own);
}

Share PreparedStage::share_of(const Leaf& leaf, const Cut& cut, Task& task) const {
  Share share{.pieces = cut.pieces, .buckets = cut.partitions};
  share.reads.begin = task.reads.size();
  if (cut.read) task.reads.push_back(*cut.read);
  share.reads.end = task.reads.size();

  std::optional<size_t> partition;
  for (const auto [index, begin, end] : cut.files) {
    const Scan& scan = leaf.scan->scan();
    const ScanFile& file = leaf.scan->files[index];
    // A file's rows there depend on the delete deltas, and its ids on the files before it.
    const bool needs_all = catalog::is_fully_transactional(*scan.table);
    if (std::exchange(partition, file.partition) != file.partition) {
      PartitionShare& added = share.partitions.emplace_back(scan.partitions[file.partition]);
      for (size_t i = 0; i < added.partition.values.size(); ++i) {
        added.key_types.push_back(scan.table->partition_keys[i].type);
      }
      if (needs_all)
        added.files = context_.list_files(*scan.table, added.partition.partition.get());
    }
    if (!needs_all) share.partitions.back().files.push_back(file.info);
    share.ranges.push_back({file.info.path, begin, end});
    if (end - begin > task.locality.length) task.locality = {file.info.path, begin, end - begin};
  }
  return share;
}

void PreparedStage::seal() {
  const functions::Context& functions = context_.functions;
  SessionSpec session{.statement_time = functions.statement_time,
                      .database = functions.database,
                      .user = functions.user,
                      .process_zone = TimeZone().id()};
  Properties secrets;
  for (const auto& [name, value] : functions.settings.values()) {
    if (!is_secret(name) && hide_secrets(value) == value) {
      session.settings.emplace(name, value);
    } else if (std::ranges::none_of(kDriversOwn, [&](auto own) { return name.starts_with(own); })) {
      secrets.emplace(name, value);
    }
  }
  if (!secrets.empty()) stage.secrets = encode(secrets);

  auto [manifest, files] = jvm::ship(functions.settings);
  session.code_manifest = std::move(manifest);
  session.code_files = files.size();
  if (has_node(*spec.plan, [](const Plan& node) { return node.as<Transform>() != nullptr; })) {
    files.insert(files.end(), context_.script_files.begin(), context_.script_files.end());
  }
  stage.shared = {encode(session), encode(spec)};
  for (const std::string& path : files) stage.shared.push_back(pack_file(path));
}

}  // namespace skep::cluster
