#pragma once

#include <cstdint>
#include <vector>

#include "functions/aggregate/saved_state.h"
#include "functions/core/java_random.h"

namespace skep::functions {

/// Counts of numbers. Exact up to a limit of bins; past it the closest bins merge into their
/// weighted mean (Ben-Haim and Tom-Tov's streaming histogram).
class Histogram {
 public:
  static constexpr size_t kUnlimited = SIZE_MAX;

  struct Bin {
    double value;
    double count;
  };

  bool empty() const { return bins_.empty(); }
  void add(double value, size_t limit);
  void merge(const Histogram& other, size_t limit);

  /// In order of value.
  std::vector<Bin> bins(size_t limit) const;

  void save(StateWriter& out) const;
  void load(StateReader& in);

 private:
  void compact_if_due(size_t limit);
  void compact(size_t limit);
  void merge_closest_pair();
  void merge_close_pairs(size_t count);

  std::vector<Bin> bins_;
  size_t sorted_ = 0;  // The bins after these are still to be sorted in.
  size_t added_ = 0;
  JavaRandom ties_{31183};  // Hive's seed.
};

}  // namespace skep::functions
