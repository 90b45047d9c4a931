#include "cluster/exchange/routing.h"

#include <bit>
#include <cmath>

#include "formats/acid/row_id.h"

namespace skep::cluster {
namespace {

constexpr uint64_t kNullHash = 0x6A09'E667'F3BC'C908;

/// Its multiplier is not the engine's, whose hash tables must still spread one partition's keys.
uint64_t mix(uint64_t hash, uint64_t value) {
  const UInt128 product = UInt128{hash ^ value ^ 0x243F'6A88'85A3'08D3} * 0x9E37'79B9'7F4A'7C15;
  const uint64_t folded = static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
  return folded * 0xD1B5'4A32'D192'ED03;
}

template <class T>
uint64_t hash_of(T value) {
  if constexpr (std::is_same_v<T, std::string_view>) {
    return std::hash<std::string_view>()(value);
  } else if constexpr (std::is_floating_point_v<T>) {
    // Both zeros are one key, and so are all NaNs.
    if (std::isnan(value)) return 1;
    return value == 0 ? 0 : std::bit_cast<uint64_t>(static_cast<double>(value));
  } else if constexpr (std::is_same_v<T, Int128>) {
    return mix(static_cast<uint64_t>(value >> 64), 0) ^ static_cast<uint64_t>(value);
  } else {
    return static_cast<uint64_t>(value);
  }
}

uint64_t hash_cell(const ColumnView& column, size_t row) {
  if (column.is_null(row)) return kNullHash;
  const Storage storage = column.type->storage();
  uint64_t hash = 0;
  if (storage == Storage::List) {
    const auto list = column.get<ListEntry>(row);
    for (size_t i = 0; i < list.length; ++i) {
      hash = mix(hash, hash_cell(column.children[0], list.offset + i));
    }
  } else if (storage == Storage::Struct) {
    for (const ColumnView& child : column.children) hash = mix(hash, hash_cell(child, row));
  } else {
    hash = with_storage(
        storage, [&]<class T>(std::type_identity<T>) { return hash_of(column.get<T>(row)); });
  }
  return hash;
}

/// NaN is last, and equal to itself.
template <class T>
std::weak_ordering compare(T a, T b) {
  if constexpr (std::is_floating_point_v<T>) {
    if (std::isnan(a) || std::isnan(b)) return std::isnan(a) <=> std::isnan(b);
  }
  if (a == b) return std::weak_ordering::equivalent;
  return a < b ? std::weak_ordering::less : std::weak_ordering::greater;
}

/// `values` is asked only if neither is NULL.
template <class Values>
std::weak_ordering by_key(const OrderedColumn& key, bool a_null, bool b_null, Values values) {
  if (a_null || b_null) return key.nulls_first ? b_null <=> a_null : a_null <=> b_null;
  const std::weak_ordering order = values();
  return key.descending ? 0 <=> order : order;
}

}  // namespace

void add_to_shuffle_hashes(const ColumnView& column, std::span<uint64_t> hashes) {
  if (column.type->is_nested() || column.validity) {
    for (size_t row = 0; row < hashes.size(); ++row) {
      hashes[row] = mix(hashes[row], hash_cell(column, row));
    }
    return;
  }
  with_storage(column.type->storage(), [&]<class T>(std::type_identity<T>) {
    for (size_t row = 0; row < hashes.size(); ++row) {
      hashes[row] = mix(hashes[row], hash_of(column.get<T>(row)));
    }
  });
}

bool sorts_before(std::span<const OrderedColumn> order, std::span<const Value> a,
                  std::span<const Value> b) {
  for (size_t i = 0; i < order.size(); ++i) {
    const auto place =
        by_key(order[i], a[i].is_null(), b[i].is_null(), [&] { return a[i] <=> b[i]; });
    if (place != 0) return place < 0;
  }
  return false;
}

Router::Router(const Routing& routing, std::span<const Type> types) : routing_(routing) {
  for (size_t i = 0; i < routing.order.size(); ++i) {
    ColumnBuffer& column =
        bounds_.emplace_back(types[routing.order[i].column], routing.bounds.size() + 1);
    for (size_t row = 0; row < routing.bounds.size(); ++row) {
      column.set_value(row, routing.bounds[row][i]);
    }
    bound_views_.push_back(column.view());
  }
}

std::span<const uint32_t> Router::route(const Batch& batch) {
  partitions_.assign(batch.rows, 0);
  if (routing_.order.empty()) {
    route_by_hash(batch);
    return partitions_;
  }
  const auto bounds = std::views::iota(size_t{0}, routing_.bounds.size());
  for (size_t row = 0; row < batch.rows; ++row) {
    const auto above = [&](size_t bound) { return is_above(batch, row, bound); };
    partitions_[row] = std::ranges::partition_point(bounds, above) - bounds.begin();
  }
  return partitions_;
}

void Router::route_by_hash(const Batch& batch) {
  const uint32_t count = routing_.partitions;
  if (!routing_.hashed.empty()) {
    hashes_.assign(batch.rows, 0);
    for (const size_t column : routing_.hashed) {
      add_to_shuffle_hashes(batch.columns[column], hashes_);
    }
    for (size_t row = 0; row < batch.rows; ++row) {
      partitions_[row] = (hashes_[row] >> 32) * count >> 32;
    }
  }
  if (!routing_.row_id && routing_.bucketed.empty()) return;

  bucket_hashes_.assign(batch.rows, 0);
  for (const size_t column : routing_.bucketed) {
    add_to_hashes(batch.columns[column], routing_.bucketing.version, bucket_hashes_);
  }
  for (size_t row = 0; row < batch.rows; ++row) {
    using formats::acid::RowId;
    const int bucket =
        routing_.row_id
            ? formats::acid::bucket_of_property(
                  RowId::at(batch.columns[*routing_.row_id], row).bucket)
            : bucket_of_hash(bucket_hashes_[row], static_cast<int>(routing_.bucketing.buckets));
    partitions_[row] = (partitions_[row] + bucket) % count;
  }
}

bool Router::is_above(const Batch& batch, size_t row, size_t bound) const {
  for (size_t i = 0; i < bound_views_.size(); ++i) {
    const ColumnView& keys = batch.columns[routing_.order[i].column];
    const ColumnView& bounds = bound_views_[i];
    const auto place = by_key(routing_.order[i], keys.is_null(row), bounds.is_null(bound), [&] {
      return with_storage(keys.type->storage(), [&]<class T>(std::type_identity<T>) {
        return compare(keys.get<T>(row), bounds.get<T>(bound));
      });
    });
    if (place != 0) return place > 0;
  }
  return false;
}

}  // namespace skep::cluster
