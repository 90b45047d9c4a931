#include "formats/columnar/short_varints.h"

#include <bit>

#include "formats/io/binary.h"
#include "formats/io/vector_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "formats/columnar/short_varints.cpp"
#include <hwy/foreach_target.h>  // NOLINT(bugprone-suspicious-include)
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace skep::formats::columnar::HWY_NAMESPACE {  // NOLINT(readability-identifier-naming)
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr size_t kStep = 64;

/// A bit for each byte that ends a varint.
HWY_INLINE uint64_t find_ends(const char* bytes) {
  const hn::CappedTag<int8_t, kStep> tag;
  uint64_t bits = 0;
  for (size_t lane = 0; lane < kStep; lane += hn::Lanes(tag)) {
    const auto some = hn::LoadU(tag, reinterpret_cast<const int8_t*>(bytes + lane));
    bits |= hn::BitsFromMask(tag, hn::Ge(some, hn::Zero(tag))) << lane;
  }
  return bits;
}

/// Turns the eight bytes that start each varint into its value. False if one goes on after them.
HWY_INLINE bool join_septets(uint64_t* words, size_t count) {
  const hn::CappedTag<uint64_t, 8> tag;
  const auto only = [&](auto word, uint64_t bits) { return hn::And(word, hn::Set(tag, bits)); };
  auto endless = hn::MaskFalse(tag);
  for (size_t i = 0; i < count; i += hn::Lanes(tag)) {
    auto word = hn::LoadU(tag, words + i);
    const auto ends = only(hn::Not(word), 0x8080'8080'8080'8080);
    endless = hn::Or(endless, hn::Eq(ends, hn::Zero(tag)));
    word = hn::And(word, hn::Xor(ends, hn::Sub(ends, hn::Set(tag, 1))));
    word = hn::Or(only(word, 0x007F'007F'007F'007F),
                  hn::ShiftRight<1>(only(word, 0x7F00'7F00'7F00'7F00)));
    word = hn::Or(only(word, 0x0000'3FFF'0000'3FFF),
                  hn::ShiftRight<2>(only(word, 0x3FFF'0000'3FFF'0000)));
    word = hn::Or(only(word, 0x0000'0000'0FFF'FFFF),
                  hn::ShiftRight<4>(only(word, 0x0FFF'FFFF'0000'0000)));
    hn::StoreU(word, tag, words + i);
  }
  return hn::AllFalse(tag, endless);
}

/// With the ends known in advance, no value waits for the size of the one before it.
std::optional<size_t> read_varints(std::string_view bytes, size_t count, uint64_t* out) {
  size_t done = 0;
  size_t start = 0;
  for (size_t step = 0; done < count; step += kStep) {
    if (step >= bytes.size()) return {};
    uint64_t ends = find_ends(bytes.data() + step);
    const size_t last = std::min(count, done + std::popcount(ends));
    for (; done < last; ++done, ends &= ends - 1) {
      out[done] = load<uint64_t>(bytes.data() + std::min(start, bytes.size()));
      start = step + std::countr_zero(ends) + 1;
    }
  }
  std::fill_n(out + count, 8, 0);
  if (start > bytes.size() || !join_septets(out, count)) return {};
  return start;
}

}  // namespace
}  // namespace skep::formats::columnar::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace skep::formats::columnar {

HWY_EXPORT(read_varints);

std::optional<size_t> read_short_varints(std::string_view bytes, size_t count,
                                         std::vector<uint64_t>& out) {
  if (out.size() < count + 8) out.resize(count + 8);
  return HWY_DYNAMIC_DISPATCH(read_varints)(bytes, count, out.data());
}

}  // namespace skep::formats::columnar
#endif
