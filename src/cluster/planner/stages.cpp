#include "cluster/planner/stages.h"

#include <fmt/ranges.h>

#include "cluster/planner/estimates.h"
#include "common/error.h"
#include "engine/output_files.h"
#include "formats/acid/row_id.h"
#include "plan/analyzer.h"
#include "storage/path.h"

namespace skep::cluster {
namespace {

using namespace plan;

/// Tasks say much the same, so a few of their warnings stand for all.
constexpr size_t kMostWarnings = 5;
constexpr size_t kSamplesPerPartition = 32;
constexpr size_t kLeastSamples = 2;
/// What a driver that was killed has left in the shared folder goes after this long.
constexpr std::chrono::days kAbandonedAge{7};
constexpr std::string_view kFolderPrefix = "rows-";

/// For EXPLAIN.
struct Title final : SpooledRows {
  explicit Title(std::string words) : text(std::move(words)) {}
  std::string title() const override { return text; }
  std::string text;
};

LeafPtr leaf_of(const PlanPtr& spool) {
  return std::dynamic_pointer_cast<Leaf>(spool->as<Spool>()->rows);
}

std::string names_at(const Plan& plan, std::span<const size_t> positions) {
  std::vector<std::string_view> names;
  for (const size_t position : positions) names.emplace_back(plan.output[position].name);
  return fmt::to_string(fmt::join(names, ", "));
}

std::string describe_routing(const Routing& routing, const Plan& plan) {
  if (!routing.order.empty()) return "shuffled by sampled ranges of the sort keys";
  std::vector<std::string> parts;
  if (!routing.hashed.empty()) parts.push_back(names_at(plan, routing.hashed));
  if (!routing.bucketed.empty())
    parts.push_back("the bucket of " + names_at(plan, routing.bucketed));
  if (routing.row_id) parts.emplace_back("the bucket of ROW__ID");
  return parts.empty() ? "collected" : fmt::format("shuffled by {}", fmt::join(parts, " and "));
}

engine::OperatorProfile new_profile(size_t stage, const Fragment& fragment) {
  return {.name = fmt::format("Stage {}", stage),
          .estimated_rows = static_cast<uint64_t>(fragment.rows)};
}

void add_to_shuffle(Shuffle& shuffle, uint32_t task, const OutputSummary& output) {
  constexpr uint64_t kHeavy = 4;
  const size_t partitions = shuffle.partition_bytes.size();
  for (uint32_t i = 0; i < partitions; ++i) {
    const uint64_t bytes = output.partition_bytes.at(i);
    shuffle.partition_bytes[i] += bytes;
    // A task has few such shares, so the list grows no faster than the tasks.
    if (bytes > kHeavy * output.bytes / std::min<size_t>(partitions, 64)) {
      shuffle.heavy_shares.push_back({i, task, bytes});
    }
  }
}

/// Failing to tidy up is no reason to fail a statement; a later one tries again.
void remove_rows(storage::FileSystem& file_system, const std::string& folder) noexcept {
  try {
    if (!file_system.stat(folder)) return;
    file_system.remove(folder);
    const auto oldest = std::chrono::system_clock::now().time_since_epoch() - kAbandonedAge;
    for (const storage::FileInfo& other : file_system.list(storage::parent(folder))) {
      if (storage::file_name(other.path).starts_with(kFolderPrefix) && other.modified > 0 &&
          std::chrono::nanoseconds(other.modified) < oldest) {
        file_system.remove(other.path);
      }
    }
  } catch (const std::exception&) {
    return;
  }
}

}  // namespace

Stages::Stages(engine::Engine& engine, const engine::RunContext& context, const Sizing& sizing,
               NewColumns& new_columns, Application* application)
    : engine_(engine),
      context_(context),
      sizing_(sizing),
      new_columns_(new_columns),
      application_(application) {}

Stages::~Stages() {
  for (const uint32_t stage : std::views::reverse(started_)) application_->runner->release(stage);
  context_.progress.stage = 0;
}

const std::string& Stages::folder() {
  if (files_) return folder_;
  const Settings& settings = context_.functions.settings;
  folder_ =
      storage::join(shared_folder(settings), fmt::format("{}{}", kFolderPrefix, unique_name()));
  files_.reset(new std::string(folder_),
               [file_system = storage::file_system_for(folder_, settings)](std::string* path) {
                 remove_rows(*file_system, *path);
                 delete path;
               });
  return folder_;
}

/// Each task holds all of a filter's keys, so it pays only against a scan that is much larger.
void Stages::apply_key_filters(Fragment& fragment) {
  fragment.plan = replace_spools(fragment.plan, [&](PlanPtr rows) {
    const LeafPtr leaf = leaf_of(rows);
    const PlanPtr spool = rows;
    for (const KeyFilter& filter : std::exchange(leaf->filters, {})) {
      const size_t tasks = sizing_.tasks_for(static_cast<double>(leaf->bytes()));
      const bool pays =
          is_divided(fragment, leaf) && filter.keys->rows * tasks * 2 < leaf->scan->estimate_rows();
      if (!pays && !sizing_.forced()) continue;
      std::vector<Column> columns = filter.keys->columns;
      for (Column& column : columns) column = new_columns_.make(column.name, column.type);
      const Column& target = spool->output[position_of(filter.target, *spool)];
      const ExprPtr same = make_predicate(
          Operator::Equal, {make_reference(target), make_reference(columns[filter.column])});
      const PlanPtr keys = make_spool(whole(filter.keys).plan->as<Spool>()->rows, columns);
      rows = make_join(Join::Kind::Semi, rows, keys, same);
      fragment.notes.push_back(fmt::format("{} is filtered by the keys of stage {}",
                                           leaf->scan->scan().table->qualified_name(),
                                           filter.keys->number));
    }
    return rows;
  });
}

PlanPtr Stages::local_plan(const Fragment& fragment) const {
  return replace_spools(fragment.plan, [&](const PlanPtr& spool) {
    const LeafPtr leaf = leaf_of(spool);
    if (!leaf) return spool;
    if (leaf->scan) return leaf->scan->plan;
    return read_pieces(leaf->rows->pieces.value(), spool->output, leaf->rows->ordered,
                       context_.functions.settings);
  });
}

std::shared_ptr<Dataset> Stages::new_dataset(const Fragment& fragment) {
  auto rows = std::make_shared<Dataset>(
      Dataset{.number = ++number_, .columns = fragment.plan->output, .ordered = fragment.ordered});
  if (!application_) {
    rows->rows = static_cast<uint64_t>(fragment.rows);
    rows->bytes = static_cast<uint64_t>(fragment.rows * row_width(rows->columns));
  }
  return rows;
}

std::shared_ptr<Dataset> Stages::shuffle(Fragment fragment, Routing routing,
                                         std::vector<size_t> sampled) {
  apply_key_filters(fragment);
  const auto rows = new_dataset(fragment);
  rows->shuffle.emplace().partition_bytes.resize(routing.partitions);
  run_into(*rows, fragment, {.shuffle = std::move(routing), .sampled = std::move(sampled)});
  return rows;
}

DatasetPtr Stages::keep(Fragment fragment) {
  apply_key_filters(fragment);
  if (sizing_.fits_driver(fragment)) return keep_local(fragment);
  const auto rows = new_dataset(fragment);
  run_into(*rows, fragment, {.folder = application_ ? folder() : ""});
  rows->files = files_;
  return rows;
}

DatasetPtr Stages::keep_local(const Fragment& fragment) {
  const auto rows = new_dataset(fragment);
  if (!application_) {
    describe(fragment, 0, "collected");
    rows->pieces = {{.size = rows->bytes + 1}};
    return rows;
  }
  const PlanPtr plan = local_plan(fragment);
  engine::RunContext context = context_;
  engine::OperatorProfile profile = new_profile(number_, fragment);
  profile.detail = "on the driver";
  if (context.on_profile) {
    context.on_profile = [&](engine::OperatorProfile root) { profile.inputs = {std::move(root)}; };
  }
  OutputSummary output =
      run_into_blocks(engine_, plan, context,
                      {.most_held_bytes = sizing_.broadcast_bytes() / 2, .folder = folder()}, {});
  profile.rows = rows->rows = output.rows;
  rows->bytes = output.bytes;
  rows->pieces = {std::move(output.piece.value())};
  rows->files = files_;
  profiles_.push_back(std::move(profile));
  return rows;
}

void Stages::run_into(Dataset& rows, const Fragment& fragment, OutputSpec output) {
  PreparedStage prepared(fragment, sizing_.tasks_for(static_cast<double>(divided_bytes(fragment))),
                         sizing_, context_);
  const size_t tasks = prepared.tasks();
  const bool holds = !output.shuffle || !sizing_.forced();
  if (rows.shuffle) {
    rows.shuffle->tasks = tasks;
    rows.shuffle->repeatable = prepared.stage.repeatable;
    prepared.stage.partitions = output.shuffle->partitions;
  }
  if (!application_) {
    describe(fragment, tasks,
             output.shuffle ? describe_routing(*output.shuffle, *fragment.plan) : "collected");
    if (!output.shuffle || (holds && rows.bytes <= kMostHeldBytes)) {
      rows.pieces.emplace(tasks, Piece{.size = rows.bytes / tasks + 1});
    }
    if (!rows.shuffle) return;
    std::ranges::fill(rows.shuffle->partition_bytes, rows.bytes / output.shuffle->partitions + 1);
    return;
  }

  output.most_held_bytes = holds ? kMostHeldBytes / tasks : 0;
  if (!output.sampled.empty()) {
    output.samples = std::max(kSamplesPerPartition * sizing_.partitions() / tasks, kLeastSamples);
  }
  prepared.spec.output = std::move(output);
  rows.pieces.emplace(tasks);
  run_tasks(prepared, fragment, [&](size_t task, TaskResult result) {
    OutputSummary& summary = result.output;
    rows.rows += summary.rows;
    rows.bytes += summary.bytes;
    if (rows.shuffle) add_to_shuffle(*rows.shuffle, task, summary);
    if (!summary.piece) rows.pieces.reset();
    if (rows.pieces) (*rows.pieces)[task] = std::move(summary.piece.value());
    const double weight = static_cast<double>(summary.rows) /
                          static_cast<double>(std::max<size_t>(summary.samples.size(), 1));
    for (auto& keys : summary.samples) rows.samples.push_back({std::move(keys), weight});
  });
  if (rows.shuffle) rows.shuffle->stage = prepared.stage.id;
}

void Stages::run_tasks(PreparedStage& prepared, const Fragment& fragment,
                       const ResultHandler& on_result) {
  engine::Progress& progress = context_.progress;
  if (progress.cancelled) engine::throw_cancelled();
  prepared.seal();
  Stage& stage = prepared.stage;
  stage.id = application_->next_stage++;
  stage.name = fmt::format("Skep stage {}", number_);
  started_.push_back(stage.id);

  const uint64_t file_bytes = std::reduce(prepared.file_bytes.begin(), prepared.file_bytes.end());
  const uint64_t read_before = progress.bytes_read;
  progress.bytes_to_read += file_bytes;
  progress.finished_tasks = 0;
  progress.tasks = stage.tasks.size();
  progress.stage = number_;
  const auto on_progress = [&](size_t finished) {
    progress.finished_tasks = finished;
    progress.bytes_read =
        read_before + static_cast<uint64_t>(UInt128{file_bytes} * finished / stage.tasks.size());
  };

  engine::OperatorProfile profile = new_profile(number_, fragment);
  uint64_t most_input = 0;
  uint64_t most_memory = 0;
  const auto take_result = [&](size_t task, const std::string& bytes) {
    auto result = decode<TaskResult>(bytes);
    if (!result.misbucketed_table.empty()) throw Misbucketed{result.misbucketed_table};
    for (const std::string& warning : result.warnings) {
      if (warnings_.size() >= kMostWarnings || !warnings_.insert(warning).second) continue;
      context_.warn(stage.tasks.size() == 1
                        ? warning
                        : fmt::format("{} (in one of {} tasks)", warning, stage.tasks.size()));
    }
    profile.rows += result.output.rows;
    profile.seconds += result.seconds;
    most_input = std::max(most_input, result.input_bytes);
    most_memory = std::max(most_memory, result.peak_memory);
    on_result(task, std::move(result));
  };
  application_->runner->run(stage, {progress.cancelled, on_progress, take_result});
  on_progress(stage.tasks.size());

  constexpr double kMegabyte = 1 << 20;
  profile.detail =
      fmt::format("{} task(s), each with at most {:.1f} MB of input and {:.1f} MB of memory",
                  stage.tasks.size(), static_cast<double>(most_input) / kMegabyte,
                  static_cast<double>(most_memory) / kMegabyte);
  for (const std::string& note : fragment.notes) profile.detail += "; " + note;
  profiles_.push_back(std::move(profile));
}

std::vector<engine::WrittenFile> Stages::write(Fragment fragment,
                                               const engine::SinkTarget& target) {
  apply_key_filters(fragment);
  ++number_;
  if (sizing_.fits_driver(fragment)) {
    if (application_) return engine_.write(local_plan(fragment), target, context_);
    describe(fragment, 0, "written");
    return {};
  }
  // ROW__ID tells the writers apart by their numbers. Cutting may make some more than it is asked.
  const size_t most = target.events ? formats::acid::kBucketLimit : SIZE_MAX;
  const size_t wanted = sizing_.tasks_for(static_cast<double>(divided_bytes(fragment)));
  PreparedStage prepared(fragment, std::min(wanted, most / 4), sizing_, context_);
  if (prepared.tasks() > most) {
    fail(
        "A transactional table cannot be written by {} tasks; insert fewer parts of the UNION at "
        "once",
        prepared.tasks());
  }
  if (!application_) {
    describe(fragment, prepared.tasks(), "written");
    return {};
  }
  prepared.spec.target = target;
  std::vector<engine::WrittenFile> files;
  run_tasks(prepared, fragment, [&](size_t, TaskResult result) {
    std::ranges::move(result.files, std::back_inserter(files));
  });
  engine::settle_files(files, context_.functions.settings);
  return files;
}

PlanPtr Stages::finish(Fragment fragment) {
  if (!sizing_.fits_driver(fragment)) {
    fragment.ordered = true;  // Reading it in turn is cheap, and gives the same order each time.
    fragment = whole(keep(std::move(fragment)));
    return application_ ? local_plan(fragment) : nullptr;
  }
  apply_key_filters(fragment);
  ++number_;
  if (application_) return local_plan(fragment);
  describe(fragment, 0, "the result");
  return nullptr;
}

void Stages::describe(const Fragment& fragment, size_t tasks, const std::string& output) {
  std::string where = tasks == 0   ? "on the driver"
                      : tasks == 1 ? "1 task"
                                   : fmt::format("{} tasks", tasks);
  if (fragment.is_single() && !fragment.why_single.empty()) {
    if (tasks == 0) where = "1 task on the driver";
    where += ", since " + fragment.why_single;
  }
  explanation_.push_back(fmt::format("Stage {}: {}; {}", number_, where, output));
  for (const std::string& note : fragment.notes) explanation_.push_back("  Note: " + note);
  const PlanPtr shown = replace_spools(fragment.plan, [&](const PlanPtr& spool) {
    const LeafPtr leaf = leaf_of(spool);
    if (!leaf) return spool;
    if (leaf->scan) return leaf->scan->plan;
    const bool everywhere = !fragment.is_single() && !is_divided(fragment, leaf);
    return make_spool(std::make_shared<Title>(fmt::format(
                          "{} of stage {}", everywhere ? "Broadcast" : "Rows", leaf->rows->number)),
                      spool->output);
  });
  for (const std::string& line : explain(*shown)) explanation_.push_back("  " + line);
}

}  // namespace skep::cluster
