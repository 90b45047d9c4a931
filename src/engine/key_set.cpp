#include "engine/key_set.h"

#include <bit>

#include "engine/select_integers.h"

namespace skep::engine {
namespace {

constexpr size_t kMostKeys = size_t{4} << 20;
constexpr uint64_t kHashedBitsPerKey = 16;
/// Exact bits are worth a larger table: they need no hash, and ordered keys read them in order.
constexpr uint64_t kExactBitsPerKey = 64;
constexpr uint64_t kAlwaysExactBits = uint64_t{8} << 20;

}  // namespace

class KeySet::Recorder final : public functions::ScalarKernel {
 public:
  explicit Recorder(std::shared_ptr<KeySet> keys) : keys_(std::move(keys)) {}

  void run(const Batch& arguments, ColumnWriter& result) override {
    const ColumnView& column = arguments.columns[0];
    const bool narrow = column.type->storage() == Storage::Int32;
    batch_.clear();
    for (size_t row = 0; row < arguments.rows; ++row) {
      result.set(row, true);
      if (column.is_null(row)) continue;
      batch_.push_back(narrow ? column.get<int32_t>(row) : column.get<int64_t>(row));
    }
    if (!batch_.empty()) keys_->add(batch_);
  }

 private:
  std::shared_ptr<KeySet> keys_;
  std::vector<int64_t> batch_;
};

ScalarCall KeySet::recorder(std::shared_ptr<KeySet> keys, const Type& type) {
  return {std::make_shared<functions::BoundScalar>(functions::BoundScalar{
      .name = "record key",
      .parameters = {type},
      .result = TypeKind::Boolean,
      .deterministic = false,
      .make_kernel = [keys = std::move(keys)] { return std::make_unique<Recorder>(keys); },
  })};
}

void KeySet::add(std::span<const int64_t> keys) {
  const auto [least, greatest] = std::ranges::minmax(keys);
  const std::scoped_lock lock(mutex_);
  count_ += keys.size();
  if (count_ > kMostKeys) return gathered_.clear();
  gathered_.emplace_back(keys.begin(), keys.end());
  min_ = std::min(min_, least);
  max_ = std::max(max_, greatest);
}

bool KeySet::seal() {
  const std::scoped_lock lock(mutex_);
  if (count_ > kMostKeys) return false;
  if (!bits_.empty()) return true;

  const uint64_t range = count_ ? static_cast<uint64_t>(max_) - static_cast<uint64_t>(min_) : 0;
  uint64_t size = std::bit_ceil(count_ * kHashedBitsPerKey);
  if (range < std::max(kAlwaysExactBits, count_ * kExactBitsPerKey)) {
    size = span_ = range + 1;
  } else {
    hash_shift_ = std::countl_zero(size) + 1;
  }
  bits_.resize(size / 64 + 1);
  for (const auto& keys : std::exchange(gathered_, {})) {
    for (const int64_t key : keys) {
      const uint64_t bit = span_ ? test<true>().bit_of(key) : test<false>().bit_of(key);
      bits_[bit / 64] |= uint64_t{1} << (bit % 64);
    }
  }
  return true;
}

size_t KeySet::filter(const ColumnView& keys, formats::Selection rows, uint32_t* kept) const {
  return span_ ? select_integers(keys, rows, kept, test<true>())
               : select_integers(keys, rows, kept, test<false>());
}

}  // namespace skep::engine
