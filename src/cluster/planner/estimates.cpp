#include "cluster/planner/estimates.h"

#include "cluster/planner/fragment.h"
#include "common/error.h"
#include "common/overloaded.h"

namespace skep::cluster {
namespace {

using plan::PlanPtr;

constexpr double kUsualSpooledRows = 1e6;
constexpr double kUsualGeneratedRows = 4;
constexpr double kUsualGroupRows = 4;

double width_of(const Type& type) {
  constexpr double kUsualStringBytes = 24;
  constexpr double kUsualListLength = 4;
  if (type.storage() == Storage::Bytes) return kUsualStringBytes;
  if (!type.is_nested()) return static_cast<double>(slot_size(type.storage()));
  double width = 0;
  for (const Field& child : type.children()) width += width_of(child.type);
  return type.storage() == Storage::List ? width * kUsualListLength : width;
}

/// The first rows after the byte `position` of all the files.
PlanPtr rows_near(const ScanFiles& listed, uint64_t position) {
  auto file = listed.files.begin();
  for (; position >= file->bytes; ++file) position -= file->bytes;
  plan::Plan part = *listed.plan;
  auto& scan = std::get<plan::Scan>(part.node);
  scan.partitions = {scan.partitions[file->partition]};
  scan.ranges = {{file->info.path, file->splittable ? position : 0, file->bytes}};
  scan.sample = plan::Sample{plan::Sample::Unit::Rows, kBatchRows};
  return plan::make_plan(std::move(part));
}

}  // namespace

double row_width(std::span<const plan::Column> columns) {
  double width = 0;
  for (const plan::Column& column : columns) width += width_of(column.type);
  return std::max(width, 1.0);
}

double Estimates::rows(const PlanPtr& plan) {
  if (const auto known = rows_.find(plan); known != rows_.end()) return known->second;
  constexpr double kMostRows = 1e15;
  const double rows = std::clamp(compute_rows(plan), 1.0, kMostRows);
  return rows_[plan] = rows;
}

double Estimates::domain(const plan::ExprPtr& value, double otherwise) const {
  if (const auto* column = value->as<plan::ColumnRef>()) {
    const auto known = domains_.find(column->id);
    return known == domains_.end() ? otherwise : known->second;
  }
  return value->arguments.size() == 1 ? domain(value->arguments[0], otherwise) : otherwise;
}

double Estimates::compute_rows(const PlanPtr& plan) {
  double input = 0;
  for (const PlanPtr& each : plan->inputs) input += rows(each);
  return std::visit(
      Overloaded{
          [&](const plan::Scan&) { return rows_of_scan(plan); },
          [&](const plan::Values& node) { return static_cast<double>(node.rows.size()); },
          [&](const plan::Spool& node) {
            const auto* kept = dynamic_cast<const KeptRows*>(node.rows.get());
            return kept ? static_cast<double>(kept->rows->rows) : kUsualSpooledRows;
          },
          [&](const plan::Filter& node) {
            const bool sampled =
                samples_ && plan->inputs[0]->as<plan::Scan>() && plan::is_pure(node.condition);
            return input * (sampled ? sample_selectivity(plan->inputs[0], node.condition)
                                    : kUsualSelectivity);
          },
          [&](const plan::Project& node) {
            for (size_t i = 0; i < plan->output.size(); ++i) {
              domains_.emplace(plan->output[i].id, domain(node.expressions[i], input));
            }
            return input;
          },
          [&](const plan::Aggregate&) { return rows_of_groups(*plan); },
          [&](const plan::Join&) { return rows_of_join(*plan); },
          [&](const plan::Limit& node) { return std::min(input, static_cast<double>(node.count)); },
          [&](const plan::Generate&) { return input * kUsualGeneratedRows; },
          [&](const auto&) { return input; },
      },
      plan->node);
}

double Estimates::rows_of_scan(const PlanPtr& plan) {
  const plan::Scan& scan = *plan->as<plan::Scan>();
  const auto partitions = static_cast<double>(scan.partitions.size());
  double rows = scan.one_row_per_partition
                    ? partitions
                    : static_cast<double>(listings_.of(plan)->estimate_rows());
  if (scan.sample && scan.sample->unit == plan::Sample::Unit::Rows) {
    rows = std::min(rows, scan.sample->amount);
  }
  for (size_t i = 0; i < plan->output.size(); ++i) {
    const bool is_key = scan.columns[i].kind == plan::ScanColumn::Kind::Partition;
    domains_[plan->output[i].id] = std::max(is_key ? partitions : rows, 1.0);
  }
  return rows;
}

double Estimates::rows_of_groups(const plan::Plan& plan) {
  const auto& keys = plan.as<plan::Aggregate>()->keys;
  const double most = std::max(rows(plan.inputs[0]) / kUsualGroupRows, 1.0);
  double groups = 1;
  for (size_t i = 0; i < keys.size(); ++i) {
    const double values = domain(plan::make_reference({keys[i]}), most);
    domains_[plan.output[i].id] = values;
    groups = std::min(groups * values, most);
  }
  return groups;
}

double Estimates::rows_of_join(const plan::Plan& plan) {
  using Kind = plan::Join::Kind;
  const plan::Join& join = *plan.as<plan::Join>();
  const double left = rows(plan.inputs[0]);
  const double right = rows(plan.inputs[1]);
  if (join.kind == Kind::Semi || join.kind == Kind::Anti) return left * kUsualSelectivity;
  return join.condition ? std::max(left, right) : left * right;
}

double Estimates::sample_selectivity(const PlanPtr& scan, const plan::ExprPtr& condition) {
  constexpr uint64_t kPlaces = 3;
  constexpr uint64_t kBytesPerPlace = uint64_t{1} << 20;
  const ScanFiles& listed = *listings_.of(scan);
  if (listed.bytes == 0) return 1;

  const plan::Column passes{0, "passes", TypeKind::Boolean};
  plan::Plan all{.node = plan::SetOperation{}, .output = {passes}};
  const uint64_t places = std::min(kPlaces, listed.bytes / kBytesPerPlace + 1);
  for (uint64_t i = 0; i < places; ++i) {
    all.inputs.push_back(
        plan::make_project(rows_near(listed, listed.bytes / places * i), {condition}, {passes}));
  }

  std::atomic<size_t> tried = 0;
  std::atomic<size_t> passed = 0;
  const auto count = [&](const Batch& batch) {
    tried += batch.rows;
    const ColumnView& column = batch.columns[0];
    for (size_t row = 0; row < batch.rows; ++row) {
      if (!column.is_null(row) && column.get<bool>(row)) ++passed;
    }
  };
  const PlanPtr sample = places == 1 ? all.inputs[0] : plan::make_plan(std::move(all));
  if (!read_sample(sample, count) || tried == 0) return kUsualSelectivity;
  return (static_cast<double>(passed) + 0.5) / (static_cast<double>(tried) + 0.5);
}

bool Estimates::read_sample(const PlanPtr& plan, const engine::BatchHandler& handler) {
  engine::RunContext quiet = context_;
  quiet.warn = [](const std::string&) {};
  quiet.on_profile = nullptr;
  engine::Progress& progress = context_.progress;
  const std::pair counted(progress.bytes_to_read.load(), progress.bytes_read.load());
  bool read = true;
  try {
    engine_.run(plan, [&] { return handler; }, quiet);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::User) throw;
    read = false;
  }
  std::tie(progress.bytes_to_read, progress.bytes_read) = counted;
  return read;
}

}  // namespace skep::cluster
