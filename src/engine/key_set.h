#pragma once

#include <mutex>

#include "engine/calls.h"
#include "formats/format.h"

namespace skep::engine {

/// The integer keys on a hash join's build side, gathered while it is built. The scan on its probe
/// side starts later, and drops rows with other keys before it decodes the rest of them.
class KeySet {
 public:
  /// A call that adds its argument to `keys`, and is always true.
  static ScalarCall recorder(std::shared_ptr<KeySet> keys, const Type& type);

  /// Ends the gathering. False if there were too many keys to be of use.
  bool seal();

  bool may_hold(int64_t key) const { return span_ ? test<true>()(key) : test<false>()(key); }

  /// Keeps the selected rows whose key may be in the set. Exact if the keys lie close together.
  size_t filter(const ColumnView& keys, formats::Selection rows, uint32_t* kept) const;

 private:
  class Recorder;

  void add(std::span<const int64_t> keys);

  /// A copy of what a loop needs, which can stay in registers.
  template <bool Exact>
  struct Test {
    /// Keys outside an exact range share the one bit past it, which is never set.
    uint64_t bit_of(int64_t key) const {
      const auto value = static_cast<uint64_t>(key);
      return Exact ? std::min(value - least, span) : (value * 0x9E37'79B9'7F4A'7C15) >> hash_shift;
    }
    bool operator()(int64_t key) const {
      return (bits[bit_of(key) / 64] >> (bit_of(key) % 64)) & 1;
    }

    const uint64_t* bits;
    uint64_t least;
    uint64_t span;
    int hash_shift;
  };
  template <bool Exact>
  Test<Exact> test() const {
    return {bits_.data(), static_cast<uint64_t>(min_), span_, hash_shift_};
  }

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
