#include "functions/aggregate/histogram.h"

#include <algorithm>
#include <cmath>

namespace skep::functions {
namespace {

using Bin = Histogram::Bin;

/// NaN is last.
bool sorts_before(const Bin& a, const Bin& b) {
  return a.value < b.value || (std::isnan(b.value) && !std::isnan(a.value));
}

double gap(const Bin& a, const Bin& b) {
  const double distance = b.value - a.value;
  return std::isnan(distance) ? HUGE_VAL : distance;
}

Bin merged(const Bin& a, const Bin& b) {
  const double count = a.count + b.count;
  return {a.value * (a.count / count) + b.value / count * b.count, count};
}

}  // namespace

void Histogram::add(double value, size_t limit) {
  bins_.push_back({value, 1});
  ++added_;
  compact_if_due(limit);
}

void Histogram::merge(const Histogram& other, size_t limit) {
  if (empty()) {
    *this = other;
    return;
  }
  bins_.insert(bins_.end(), other.bins_.begin(), other.bins_.end());
  added_ += other.added_;
  compact_if_due(limit);
}

void Histogram::save(StateWriter& out) const {
  out.put_all(bins_);
  out.put(sorted_);
  out.put(added_);
  out.put(ties_);
}

void Histogram::load(StateReader& in) {
  in.take_all(bins_);
  in.take(sorted_);
  in.take(added_);
  in.take(ties_);
}

std::vector<Bin> Histogram::bins(size_t limit) const {
  Histogram copy = *this;
  copy.compact(limit);
  return std::move(copy.bins_);
}

/// Hive merges bins after every value, which takes time in the number of bins. That gives its exact
/// answers and is kept for small inputs; large ones are compacted in rounds.
void Histogram::compact_if_due(size_t limit) {
  constexpr size_t kSmallInput = 4096, kShortestRound = 64;
  const bool at_once = added_ <= kSmallInput && bins_.size() > limit;
  if (at_once || bins_.size() >= 2 * sorted_ + kShortestRound) compact(limit);
}

void Histogram::compact(size_t limit) {
  const auto unsorted = bins_.begin() + static_cast<ptrdiff_t>(sorted_);
  std::sort(unsorted, bins_.end(), sorts_before);
  std::inplace_merge(bins_.begin(), unsorted, bins_.end(), sorts_before);
  size_t kept = 0;
  for (const Bin bin : bins_) {
    if (kept > 0 && !sorts_before(bins_[kept - 1], bin)) {
      bins_[kept - 1].count += bin.count;
    } else {
      bins_[kept++] = bin;
    }
  }
  bins_.resize(kept);
  while (bins_.size() > limit + 1 && limit != kUnlimited)
    merge_close_pairs((bins_.size() - limit) / 2);
  if (bins_.size() > limit) merge_closest_pair();
  sorted_ = bins_.size();
}

void Histogram::merge_closest_pair() {
  size_t closest = 0;
  double tied = 1;
  for (size_t i = 1; i + 1 < bins_.size(); ++i) {
    const double here = gap(bins_[i], bins_[i + 1]),
                 least = gap(bins_[closest], bins_[closest + 1]);
    if (here < least) tied = 1;
    if (here < least || (here == least && ties_.next_double() <= 1 / ++tied)) closest = i;
  }
  bins_[closest] = merged(bins_[closest], bins_[closest + 1]);
  bins_.erase(bins_.begin() + static_cast<ptrdiff_t>(closest) + 1);
}

/// Merges up to `count` pairs, from among the `count` closest.
void Histogram::merge_close_pairs(size_t count) {
  std::vector<double> gaps(bins_.size() - 1);
  for (size_t i = 0; i < gaps.size(); ++i) gaps[i] = gap(bins_[i], bins_[i + 1]);
  const auto widest = gaps.begin() + static_cast<ptrdiff_t>(count - 1);
  std::ranges::nth_element(gaps, widest);
  size_t kept = 0;
  for (size_t i = 0; i < bins_.size(); ++i) {
    const bool pair = count > 0 && i + 1 < bins_.size() && gap(bins_[i], bins_[i + 1]) <= *widest;
    bins_[kept++] = pair ? merged(bins_[i], bins_[i + 1]) : bins_[i];
    i += pair;
    count -= pair;
  }
  bins_.resize(kept);
}

}  // namespace skep::functions
