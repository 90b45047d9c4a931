#include "cluster/planner/scan_files.h"

#include "cluster/runner.h"
#include "engine/distribution.h"
#include "engine/table_files.h"
#include "storage/layout.h"
#include "storage/path.h"

namespace skep::cluster {
namespace {

/// None unless the scan reads them all, and their equal values hash alike.
std::vector<plan::ColumnId> bucket_columns_of(const plan::Plan& plan) {
  const plan::Scan& scan = *plan.as<plan::Scan>();
  std::vector<plan::ColumnId> ids;
  for (const std::string& name : scan.table->storage.bucket_columns) {
    const size_t index = engine::column_index(scan.table->storage, name);
    const auto found = std::ranges::find_if(scan.columns, [&](const plan::ScanColumn& column) {
      return column.kind == plan::ScanColumn::Kind::Data && column.index == index;
    });
    if (found == scan.columns.end()) return {};
    const plan::Column& column = plan.output[found - scan.columns.begin()];
    if (column.type.is_floating() || column.type.is_nested()) return {};
    ids.push_back(column.id);
  }
  return ids;
}

}  // namespace

ScanFiles::ScanFiles(plan::PlanPtr scan_plan, const engine::RunContext& context)
    : plan(std::move(scan_plan)) {
  const auto listed = std::make_shared<engine::TableFiles>(scan(), context, 1);
  const engine::TableFile* last = nullptr;
  for (const engine::Split& split : listed->splits()) {
    const engine::TableFile& file = *split.file;
    if (std::exchange(last, &file) != &file) {
      const auto bucket = storage::bucket_of_file(storage::file_name(file.info.path));
      files.push_back({.info = file.info,
                       .partition = file.partition,
                       .splittable = file.schema->format->can_split(file.info),
                       .bucket = static_cast<uint32_t>(bucket.value_or(0))});
    }
    files.back().bytes = split.end;
  }
  bytes = listed->bytes();
  estimate_rows = [listed] { return listed->estimate_rows(); };

  if (listed->names_tell_buckets()) bucket_columns = bucket_columns_of(*plan);
  if (bucket_columns.empty()) return;
  const catalog::Table& table = *scan().table;
  bucketing = {static_cast<uint32_t>(table.storage.bucket_count),
               engine::bucketing_version(table.parameters)};
}

bool tasks_can_reach(const std::string& path, const engine::RunContext& context) {
  return !storage::is_local(path) ||
         (storage::is_local(shared_folder(context.functions.settings)) &&
          !storage::is_within(path, storage::qualify_local(context.scratch_folder)));
}

bool tasks_can_read(const plan::Scan& scan, const engine::RunContext& context) {
  return std::ranges::all_of(scan.partitions, [&](const plan::ScanPartition& part) {
    const std::string& path =
        (part.partition ? part.partition->storage : scan.table->storage).location;
    return scan.table->temporary ? !storage::is_local(path) : tasks_can_reach(path, context);
  });
}

const ScanFilesPtr& Listings::of(const plan::PlanPtr& scan) {
  ScanFilesPtr& files = known_[scan.get()];
  if (!files) files = std::make_shared<ScanFiles>(scan, context_);
  return files;
}

}  // namespace skep::cluster
