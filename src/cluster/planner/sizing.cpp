#include "cluster/planner/sizing.h"

#include <cmath>

#include "common/error.h"

namespace skep::cluster {
namespace {

const Setting kTasks{"skep.cluster.tasks", SettingType::Integer, "0",
                     "Tasks in each stage. 0 chooses by the stage's input and the cluster's size."};
const Setting kTaskBytes{"skep.cluster.task.bytes", SettingType::Size, "512MB",
                         "The input of one task, once every slot of the cluster has a task."};
const Setting kBroadcastBytes{
    "skep.cluster.broadcast.bytes", SettingType::Size, "128MB",
    "The largest side of a join that is sent to every task, uncompressed. It also bounds what the "
    "driver computes by itself."};
const Setting kUseBuckets{"hive.convert.join.bucket.mapjoin.tez", SettingType::Boolean, "true",
                          "On a cluster, join and group by a table's buckets without a shuffle."};

constexpr size_t kForcedTasks = 3;
constexpr size_t kMostTasks = 1'000'000;
/// A task with less input spends most of its time starting.
constexpr double kLeastTaskBytes = 2 << 20;
/// Spare partitions let tasks be balanced once the sizes are known.
constexpr size_t kPartitionsPerTask = 4;

}  // namespace

const Setting kForce{"skep.cluster.force", SettingType::Boolean, "false",
                     "For tests: run every query in tasks, and shuffle however few the rows are."};

Sizing::Sizing(const Settings& settings, size_t slots, uint64_t scanned_bytes, Buckets buckets)
    : forced_(settings.boolean(kForce)),
      uses_buckets_(buckets == Buckets::Trusted && settings.boolean(kUseBuckets)),
      slots_(slots),
      fixed_tasks_(settings.integer(kTasks)),
      task_bytes_(settings.bytes(kTaskBytes)),
      broadcast_bytes_(settings.bytes(kBroadcastBytes)),
      // Files are compressed, and the statement's large scans are what the cluster is for.
      small_scan_bytes_(std::min(broadcast_bytes_ / 2, scanned_bytes / 8)) {
  if (fixed_tasks_ > kMostTasks) fail("{} must be between 0 and {}", kTasks.name, kMostTasks);
  if (settings.bytes(kTaskBytes) <= 0) fail("{} must be above 0", kTaskBytes.name);
  if (forced_ && fixed_tasks_ == 0) fixed_tasks_ = kForcedTasks;
  partitions_ = std::min<size_t>(kPartitionsPerTask * tasks_for(static_cast<double>(scanned_bytes)),
                                 kMostPartitions);
}

size_t Sizing::tasks_for(double bytes) const {
  if (fixed_tasks_ > 0) return fixed_tasks_;
  const auto slots = static_cast<double>(slots_);
  const double needed = std::ceil(bytes / static_cast<double>(task_bytes_));
  const double tasks = needed > slots ? std::ceil(needed / slots) * slots
                                      : std::clamp(bytes / kLeastTaskBytes, needed, slots);
  return static_cast<size_t>(std::clamp<double>(tasks, 1, kMostTasks));
}

uint64_t Sizing::hot_bytes(uint64_t total) const {
  const uint64_t share = total / tasks_for(static_cast<double>(total));
  const auto least = static_cast<uint64_t>(forced_ ? 1 : kLeastTaskBytes);
  return std::max(share + share / 2, least);
}

bool Sizing::is_small(const ScanFiles& scan) const {
  return !forced_ && (scan.bytes <= small_scan_bytes_ || scan.scan().one_row_per_partition);
}

bool Sizing::is_small(const Dataset& rows) const {
  return !forced_ && rows.pieces && rows.bytes <= broadcast_bytes_;
}

bool Sizing::fits_driver(const Fragment& fragment) const {
  return !forced_ && fragment.is_single() &&
         std::ranges::all_of(leaves_of(fragment.plan), [&](const LeafPtr& leaf) {
           return leaf->scan || is_small(*leaf->rows);
         });
}

bool Sizing::is_worth_broadcast(double bytes, double other_bytes) const {
  constexpr double kShuffleCost = 3;  // Written, moved and read, where a broadcast is only read.
  if (forced_ || bytes > static_cast<double>(broadcast_bytes_)) return false;
  const auto tasks = static_cast<double>(tasks_for(other_bytes));
  return bytes <= kLeastTaskBytes || bytes * tasks <= kShuffleCost * (bytes + other_bytes);
}

}  // namespace skep::cluster
