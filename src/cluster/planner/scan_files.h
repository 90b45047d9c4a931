#pragma once

// The split list: what the driver knows of the files that a scan reads.

#include "cluster/exchange/routing.h"
#include "engine/engine.h"

namespace skep::cluster {

struct ScanFile {
  storage::FileInfo info;
  size_t partition = 0;  // An index into Scan::partitions.
  uint64_t bytes = 0;    // From its start; less than its size only under TABLESAMPLE.
  bool splittable = false;
  uint32_t bucket = 0;
};

struct ScanFiles {
  ScanFiles(plan::PlanPtr scan_plan, const engine::RunContext& context);

  const plan::Scan& scan() const { return *plan->as<plan::Scan>(); }

  plan::PlanPtr plan;
  std::vector<ScanFile> files;
  uint64_t bytes = 0;
  /// Set if each file holds one bucket, and rows with equal keys share a bucket.
  Bucketing bucketing;
  std::vector<plan::ColumnId> bucket_columns;
  std::function<uint64_t()> estimate_rows;
};
using ScanFilesPtr = std::shared_ptr<const ScanFiles>;

/// Whether tasks on other machines can reach a path. A `file:` path is taken to be on a shared
/// mount if the shared folder is one too, and it is not among the session's own files.
bool tasks_can_reach(const std::string& path, const engine::RunContext& context);
bool tasks_can_read(const plan::Scan& scan, const engine::RunContext& context);

/// Lists each Scan node of a statement once.
class Listings {
 public:
  explicit Listings(const engine::RunContext& context) : context_(context) {}

  bool tasks_can_read(const plan::Scan& scan) const {
    return cluster::tasks_can_read(scan, context_);
  }
  const ScanFilesPtr& of(const plan::PlanPtr& scan);

 private:
  const engine::RunContext& context_;
  std::unordered_map<const plan::Plan*, ScanFilesPtr> known_;
};

}  // namespace skep::cluster
