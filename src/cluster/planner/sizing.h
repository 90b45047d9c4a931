#pragma once

// How large things may be, and how many tasks they are worth.

#include "cluster/planner/fragment.h"

namespace skep::cluster {

extern const Setting kForce;

/// The most partitions of a shuffle.
inline constexpr uint32_t kMostPartitions = 4096;
/// A stage's rows go to the driver too if they come to no more than this, compressed.
inline constexpr uint64_t kMostHeldBytes = uint64_t{4} << 20;

/// Whether the names of a bucketed table's files may be taken to tell which rows they hold.
enum class Buckets { Trusted, Ignored };

class Sizing {
 public:
  /// `scanned_bytes` are those of the whole statement.
  Sizing(const Settings& settings, size_t slots, uint64_t scanned_bytes, Buckets buckets);

  /// Whether no shuffle is to be saved by size.
  bool forced() const { return forced_; }
  /// Whether a table's buckets may save a shuffle.
  bool uses_buckets() const { return uses_buckets_; }
  size_t tasks_for(double bytes) const;
  /// Of every shuffle by hash, so that any two can be joined.
  uint32_t partitions() const { return partitions_; }
  /// The most bytes of one partition that are left to one task, when a stage reads `total`.
  uint64_t hot_bytes(uint64_t total) const;

  /// Whether the driver is to read it, in place of tasks.
  bool is_small(const ScanFiles& scan) const;
  bool is_small(const Dataset& rows) const;
  bool fits_driver(const Fragment& fragment) const;
  /// Whether sending `bytes` to every task beats shuffling them and `other_bytes`.
  bool is_worth_broadcast(double bytes, double other_bytes) const;
  uint64_t broadcast_bytes() const { return broadcast_bytes_; }

 private:
  bool forced_;
  bool uses_buckets_;
  size_t slots_;
  size_t fixed_tasks_;
  uint64_t task_bytes_;
  uint64_t broadcast_bytes_;
  uint64_t small_scan_bytes_;
  uint32_t partitions_;
};

}  // namespace skep::cluster
