#pragma once

// What the writer notes of a column's values, for readers to skip by.

#include <cmath>
#include <limits>
#include <string>
#include <vector>

#include "formats/orc/message.h"
#include "types/decimal.h"

namespace skep::formats::orc_io {

/// The fields of a column's statistics, and of the messages in them.
enum StatisticsField : uint8_t {
  Count = 1,
  Integers,
  Reals,
  Strings,
  Booleans,
  Decimals,
  Dates,
  Binaries,
  Timestamps,
  HasNull,
};
enum BoundField : uint8_t { Least = 1, Most, Sum, LowerBound, UpperBound };
enum TimestampField : uint8_t { LeastUtc = 3, MostUtc };

/// The statistics of a row group, a stripe or a file.
struct Summary {
  uint64_t count = 0;  // Of values that are not NULL.
  bool has_null = false;

  // For every type that is stored as an integer. For strings and booleans, only the sum is used.
  Int128 least = kPowersOfTen.back();
  Int128 most = -kPowersOfTen.back();
  Int128 sum = 0;

  double least_real = std::numeric_limits<double>::infinity();
  double most_real = -std::numeric_limits<double>::infinity();
  double real_sum = 0;

  bool has_text = false;
  std::string least_text;
  std::string most_text;

  void widen(Int128 low, Int128 high);
  void widen_text(std::string_view low, std::string_view high);
  void merge(const Summary& other);
  Message encode(const Type& type) const;
};

/// The bloom filter of a row group.
class BloomFilter {
 public:
  BloomFilter(uint64_t values, double error_rate);
  /// From a result of `finish`.
  explicit BloomFilter(std::string_view message);

  bool may_contain(int64_t value) const;
  bool may_contain(std::string_view value) const;

  void add(int64_t value);
  void add(std::string_view value);
  /// Returns the filter, and empties it.
  Message finish();
  size_t memory() const { return bits_.size(); }

 private:
  size_t bit_of(uint64_t hash, uint32_t round) const;
  void add_hash(uint64_t hash);
  bool has_hash(uint64_t hash) const;

  std::string bits_;
  uint32_t hashes_;
};

}  // namespace skep::formats::orc_io
