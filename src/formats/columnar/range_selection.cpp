#include "formats/columnar/range_selection.h"

#include "formats/io/vector_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "formats/columnar/range_selection.cpp"
#include <hwy/foreach_target.h>  // NOLINT(bugprone-suspicious-include)
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace skep::formats::columnar::HWY_NAMESPACE {  // NOLINT(readability-identifier-naming)
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
HWY_INLINE size_t select_between(std::span<const T> values, T least, T most, uint32_t* rows) {
  const hn::CappedTag<T, kSelectionSlack> tag;
  const hn::Rebind<int32_t, decltype(tag)> row_tag;
  const size_t lanes = hn::Lanes(tag);
  size_t count = 0;
  size_t row = 0;
  auto numbers = hn::Iota(row_tag, 0);
  for (; row + lanes <= values.size(); row += lanes) {
    const auto some = hn::LoadU(tag, values.data() + row);
    const auto inside =
        hn::And(hn::Ge(some, hn::Set(tag, least)), hn::Le(some, hn::Set(tag, most)));
    auto* out = reinterpret_cast<int32_t*>(rows + count);
    if constexpr (sizeof(T) == sizeof(int32_t)) {
      hn::StoreU(hn::Compress(numbers, inside), row_tag, out);
    } else {
      hn::StoreU(hn::Compress(numbers, hn::DemoteMaskTo(row_tag, tag, inside)), row_tag, out);
    }
    count += hn::CountTrue(tag, inside);
    numbers = hn::Add(numbers, hn::Set(row_tag, static_cast<int32_t>(lanes)));
  }
  for (; row < values.size(); ++row) {
    rows[count] = row;
    count += values[row] >= least && values[row] <= most;
  }
  return count;
}

size_t select_32(std::span<const int32_t> values, int32_t least, int32_t most, uint32_t* rows) {
  return select_between(values, least, most, rows);
}

size_t select_64(std::span<const int64_t> values, int64_t least, int64_t most, uint32_t* rows) {
  return select_between(values, least, most, rows);
}

}  // namespace
}  // namespace skep::formats::columnar::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace skep::formats::columnar {

HWY_EXPORT(select_32);
HWY_EXPORT(select_64);

size_t select_range(std::span<const int32_t> values, int32_t least, int32_t most, uint32_t* rows) {
  return HWY_DYNAMIC_DISPATCH(select_32)(values, least, most, rows);
}

size_t select_range(std::span<const int64_t> values, int64_t least, int64_t most, uint32_t* rows) {
  return HWY_DYNAMIC_DISPATCH(select_64)(values, least, most, rows);
}

}  // namespace skep::formats::columnar
#endif
