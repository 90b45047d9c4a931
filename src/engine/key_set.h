#pragma once

#include <mutex>

#include "engine/calls.h"

namespace skep::engine {

/// The integer keys on a hash join's build side, gathered while it is built. The scan on its probe
/// side starts later, and drops rows with other keys before it decodes the rest of them.
class KeySet {
 public:
  /// A call that adds its argument to `keys`, and is always true.
  static ScalarCall recorder(std::shared_ptr<KeySet> keys, const Type& type);

  /// Ends the gathering. False if there were too many keys to be of use.
  bool seal();

  bool may_hold(int64_t key) const { return (bits_[bit_of(key) / 64] >> (bit_of(key) % 64)) & 1; }

  /// Keeps the selected rows whose key may be in the set. Exact if the keys lie close together.
  void filter(const ColumnView& keys, duck::SelectionVector& selection, duck::idx_t& count) const;

 private:
  class Recorder;

  void add(std::span<const int64_t> keys);
  uint64_t bit_of(int64_t key) const;
  template <class T>
  size_t filter_as(const ColumnView& keys, const duck::sel_t* rows, size_t count,
                   duck::sel_t* kept) const;

  std::mutex mutex_;
  std::vector<std::vector<int64_t>> gathered_;
  size_t count_ = 0;
  int64_t min_ = INT64_MAX;
  int64_t max_ = INT64_MIN;
  uint64_t span_ = 0;   // If the bits are exact: one more than the last that may be set.
  int hash_shift_ = 0;  // Else: how far a hash is shifted to give a bit.
  std::vector<uint64_t> bits_;
};

}  // namespace skep::engine
