#pragma once

// Hive's hash codes, which place rows in buckets.

#include <cstdint>
#include <span>
#include <string_view>

#include "types/column.h"

namespace skep {

/// A table's `bucketing_version`: Java's hash codes, as hash() gives, or Murmur3, as murmur_hash().
enum class BucketingVersion { V1 = 1, V2 = 2 };

/// 0 for NULL.
int32_t hash_cell(const ColumnView& column, size_t row, BucketingVersion version);

/// Folds a column into each row's hash. Start from zeros, and add the bucket columns in order.
void add_to_hashes(const ColumnView& column, BucketingVersion version, std::span<int32_t> hashes);

inline int bucket_of_hash(int32_t hash, int buckets) { return (hash & INT32_MAX) % buckets; }

}  // namespace skep
