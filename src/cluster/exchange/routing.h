#pragma once

// Which partition of a shuffle each row goes to.

#include <deque>
#include <optional>
#include <vector>

#include "types/column.h"
#include "types/hash.h"

namespace skep::cluster {

/// How a table, or DISTRIBUTE BY with a number of reducers, places rows.
struct Bucketing {
  uint32_t buckets = 0;  // 0 for none.
  BucketingVersion version = BucketingVersion::V2;

  bool operator==(const Bucketing&) const = default;
};

/// A sort key that is not nested.
struct OrderedColumn {
  size_t column = 0;
  bool descending = false;
  bool nulls_first = false;
};

/// Columns are positions. With `order`, a row's partition is the number of bounds below it.
/// Otherwise it is the row's bucket plus the hash of `hashed`, modulo the partitions.
struct Routing {
  uint32_t partitions = 1;
  std::vector<size_t> hashed;
  Bucketing bucketing;
  std::vector<size_t> bucketed;
  std::optional<size_t> row_id;  // Its bucket is the row's.
  std::vector<OrderedColumn> order;
  std::vector<std::vector<Value>> bounds;  // Ascending, and fewer than the partitions.
};

/// Folds a column into each row's hash. Values that a join or a GROUP BY takes for equal get equal
/// hashes, in any process.
void add_to_shuffle_hashes(const ColumnView& column, std::span<uint64_t> hashes);

/// Whether one row of keys sorts before another.
bool sorts_before(std::span<const OrderedColumn> order, std::span<const Value> a,
                  std::span<const Value> b);

/// For one thread.
class Router {
 public:
  Router(const Routing& routing, std::span<const Type> types);

  /// The partition of each row, valid until the next call.
  std::span<const uint32_t> route(const Batch& batch);

 private:
  void route_by_hash(const Batch& batch);
  bool is_above(const Batch& batch, size_t row, size_t bound) const;

  const Routing& routing_;
  std::deque<ColumnBuffer> bounds_;
  std::vector<ColumnView> bound_views_;
  std::vector<uint64_t> hashes_;
  std::vector<int32_t> bucket_hashes_;
  std::vector<uint32_t> partitions_;
};

}  // namespace skep::cluster
