#pragma once

// A fragment is a stage that is still growing: a plan, and how its leaves are divided among tasks.
// Running it gives a Dataset, which the leaves of later fragments read.

#include "cluster/exchange/pieces.h"
#include "cluster/planner/scan_files.h"
#include "plan/trees.h"

namespace skep::cluster {

/// Rows that agree on these keys are in one partition. Each key is any one of some equal columns.
struct Keying {
  Bucketing bucketing;  // With none, the partitions are by hash, and as many as Sizing says.
  std::vector<plan::ColumnSet> keys;
};

struct Shuffle {
  /// A task that wrote far more than its usual share into a partition.
  struct HeavyShare {
    uint32_t partition = 0;
    uint32_t task = 0;
    uint64_t bytes = 0;
  };

  uint32_t stage = 0;  // As the Runner knows it.
  uint32_t tasks = 0;
  std::vector<uint64_t> partition_bytes;
  std::vector<HeavyShare> heavy_shares;
  bool repeatable = true;
};

struct WeightedSample {
  std::vector<Value> keys;
  double rows = 0;
};

/// The rows of a stage that has run: in a shuffle, in pieces, or both.
struct Dataset {
  size_t number = 0;  // Of the stage, as EXPLAIN shows it.
  std::vector<plan::Column> columns;
  uint64_t rows = 0;
  uint64_t bytes = 0;  // Before compression.
  bool ordered = false;
  std::optional<Shuffle> shuffle;
  std::optional<Keying> keying;  // Of the shuffle.
  std::optional<std::vector<Piece>> pieces;
  std::vector<WeightedSample> samples;
  std::shared_ptr<void> files;  // Keeps the pieces' files.
};
using DatasetPtr = std::shared_ptr<const Dataset>;

/// What Cluster::spool gives.
struct KeptRows final : plan::SpooledRows {
  DatasetPtr rows;
};

/// Says that rows whose `target` is not among the values of a dataset's column will not matter.
struct KeyFilter {
  DatasetPtr keys;
  size_t column = 0;
  plan::ColumnId target = 0;
};

/// What each Spool of a fragment reads: a scan or a dataset.
struct Leaf final : plan::SpooledRows {
  ScanFilesPtr scan;
  DatasetPtr rows;
  std::vector<KeyFilter> filters;  // Of a scan.

  uint64_t bytes() const { return scan ? scan->bytes : rows->bytes; }
};
using LeafPtr = std::shared_ptr<Leaf>;

/// Leaves that are cut up alike.
struct Division {
  enum class By {
    Bytes,       // One leaf, cut anywhere, in order.
    Partitions,  // Each task has the same partitions, or buckets, of every leaf.
  };
  By by = By::Bytes;
  std::vector<LeafPtr> leaves;
  uint32_t partitions = 0;
  /// A hot partition of this leaf is split among tasks, each with the others' whole partition.
  LeafPtr splittable;
};

struct Fragment {
  plan::PlanPtr plan;
  /// Each has tasks of its own, to which the leaves of the others are empty. Every task reads the
  /// whole of a leaf that is in none. With no divisions, there is one task.
  std::vector<Division> divisions;
  /// It has one division then. A scan of a bucketed table stays By::Bytes until this is relied on.
  std::optional<Keying> keying;
  bool ordered = false;  // The rows of its tasks, taken in turn, are in the order of an ORDER BY.
  double rows = 0;       // An estimate.
  std::string why_single;
  std::vector<std::string> notes;  // For EXPLAIN.

  bool is_single() const { return divisions.empty(); }
};

/// Of one task, which reads it all.
Fragment whole(const DatasetPtr& rows);
/// By the partitions of its shuffle.
Fragment by_partitions(const DatasetPtr& rows);
/// In its order, by its pieces or by the tasks that wrote it.
Fragment by_bytes(const DatasetPtr& rows);

/// Makes the tasks follow the fragment's keying.
void rely_on_keying(Fragment& fragment);

/// In subqueries too; each once.
std::vector<LeafPtr> leaves_of(const plan::PlanPtr& plan);
bool is_divided(const Fragment& fragment, const LeafPtr& leaf);
/// Of the divided leaves.
uint64_t divided_bytes(const Fragment& fragment);

}  // namespace skep::cluster
