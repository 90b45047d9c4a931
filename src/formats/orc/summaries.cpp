#include "formats/orc/summaries.h"

#include <algorithm>
#include <bit>
#include <numbers>

#include "common/utf8.h"
#include "formats/columnar/conversion.h"
#include "types/calendar.h"

namespace skep::formats::orc_io {
namespace {

enum BloomFilterField : uint8_t { Hashes = 1, Bits = 3 };

// A long bound is cut short, and then named as inexact.
Message encode_strings(const Summary& summary) {
  constexpr size_t kLongest = 256;  // Characters.
  Message bounds;
  const std::string_view least = utf8::prefix(summary.least_text, kLongest);
  bounds.bytes(least.size() == summary.least_text.size() ? Least : LowerBound, least);

  std::string most(utf8::prefix(summary.most_text, kLongest));
  const auto raisable =
      std::find_if(most.rbegin(), most.rend(), [](uint8_t byte) { return byte < 0x7F; });
  if (most.size() == summary.most_text.size() || raisable == most.rend()) {
    bounds.bytes(Most, summary.most_text);
  } else {
    ++*raisable;
    most.erase(raisable.base(), most.end());
    bounds.bytes(UpperBound, most);
  }
  return bounds.signed_integer(Sum, static_cast<int64_t>(summary.sum));
}

// Thomas Wang's mix, with the signed shifts that the specification has.
uint64_t hash_integer(uint64_t key) {
  const auto shifted = [](uint64_t bits, int by) { return static_cast<int64_t>(bits) >> by; };
  key = ~key + (key << 21);
  key = (key ^ shifted(key, 24)) * 265;
  key = (key ^ shifted(key, 14)) * 21;
  key ^= shifted(key, 28);
  return key + (key << 31);
}

// The specification's 64-bit Murmur3: one lane of the 128-bit hash.
uint64_t hash_bytes(std::string_view bytes) {
  constexpr uint64_t kSeed = 104'729;
  uint64_t hash = kSeed;
  for (size_t at = 0; at < bytes.size(); at += 8) {
    uint64_t word = 0;
    const size_t size = bytes.copy(reinterpret_cast<char*>(&word), 8, at);
    hash ^= std::rotl(word * 0x87C3'7B91'1142'53D5, 31) * 0x4CF5'AD43'2745'937F;
    if (size == 8) hash = std::rotl(hash, 27) * 5 + 0x52DC'E729;
  }
  hash ^= bytes.size();
  hash = (hash ^ hash >> 33) * 0xFF51'AFD7'ED55'8CCD;
  hash = (hash ^ hash >> 33) * 0xC4CE'B9FE'1A85'EC53;
  return hash ^ hash >> 33;
}

}  // namespace

void Summary::widen(Int128 low, Int128 high) {
  least = std::min(least, low);
  most = std::max(most, high);
}

void Summary::widen_text(std::string_view low, std::string_view high) {
  if (!has_text || low < least_text) least_text = low;
  if (!has_text || high > most_text) most_text = high;
  has_text = true;
}

void Summary::merge(const Summary& other) {
  count += other.count;
  has_null |= other.has_null;
  widen(other.least, other.most);
  sum += other.sum;
  least_real = std::min(least_real, other.least_real);
  most_real = std::max(most_real, other.most_real);
  real_sum += other.real_sum;
  if (other.has_text) widen_text(other.least_text, other.most_text);
}

Message Summary::encode(const Type& type) const {
  Message all;
  all.integer(Count, count).integer(HasNull, has_null);
  if (count == 0 || type.is_nested()) return all;
  Message part;
  const auto narrow_sum = static_cast<int64_t>(sum);
  switch (type.kind()) {
    case TypeKind::Boolean:
      return all.message(Booleans, part.packed(1, std::array{static_cast<uint64_t>(sum)}));
    case TypeKind::Float:
    case TypeKind::Double:
      return all.message(Reals,
                         part.real(Least, least_real).real(Most, most_real).real(Sum, real_sum));
    case TypeKind::Decimal:
      return all.message(Decimals, part.bytes(Least, columnar::trimmed_decimal(least, type.scale()))
                                       .bytes(Most, columnar::trimmed_decimal(most, type.scale())));
    case TypeKind::String:
    case TypeKind::Char:
    case TypeKind::Varchar:
      return all.message(Strings, encode_strings(*this));
    case TypeKind::Binary:
      return all.message(Binaries, part.signed_integer(1, narrow_sum));
    case TypeKind::Timestamp:
    case TypeKind::TimestampLocalTz:
      part.signed_integer(LeastUtc, static_cast<int64_t>(floor_div(least, kNanosPerMilli)));
      part.signed_integer(MostUtc, static_cast<int64_t>(floor_div(most, kNanosPerMilli)));
      return all.message(Timestamps, part);
    default:
      part.signed_integer(Least, static_cast<int64_t>(least));
      part.signed_integer(Most, static_cast<int64_t>(most));
      if (type.is_integer() && narrow_sum == sum) part.signed_integer(Sum, narrow_sum);
      return all.message(type.is_integer() ? Integers : Dates, part);
  }
}

BloomFilter::BloomFilter(uint64_t values, double error_rate) {
  constexpr double kMostBits = 0x1p27;
  const double bits_per_value = -std::log(error_rate) / (std::numbers::ln2 * std::numbers::ln2);
  const double bits = std::min(kMostBits, bits_per_value * static_cast<double>(values));
  bits_.resize((static_cast<size_t>(bits) / 64 + 1) * 8);
  hashes_ = static_cast<uint32_t>(std::max(1.0, std::round(bits_per_value * std::numbers::ln2)));
}

void BloomFilter::add(int64_t value) { add_hash(hash_integer(value)); }
void BloomFilter::add(std::string_view value) { add_hash(hash_bytes(value)); }

BloomFilter::BloomFilter(std::string_view message)
    : bits_(find_field(message, Bits).bytes),
      // Fewer hashes only rule out less.
      hashes_(bits_.empty() ? 0 : std::min<uint64_t>(find_field(message, Hashes).integer, 64)) {}

bool BloomFilter::may_contain(int64_t value) const { return has_hash(hash_integer(value)); }
bool BloomFilter::may_contain(std::string_view value) const { return has_hash(hash_bytes(value)); }

size_t BloomFilter::bit_of(uint64_t hash, uint32_t round) const {
  const uint32_t mixed = static_cast<uint32_t>(hash) + round * static_cast<uint32_t>(hash >> 32);
  return (mixed >> 31 ? ~mixed : mixed) % (bits_.size() * 8);
}

void BloomFilter::add_hash(uint64_t hash) {
  for (uint32_t round = 1; round <= hashes_; ++round) {
    const size_t bit = bit_of(hash, round);
    bits_[bit / 8] = static_cast<char>(bits_[bit / 8] | 1 << bit % 8);
  }
}

bool BloomFilter::has_hash(uint64_t hash) const {
  for (uint32_t round = 1; round <= hashes_; ++round) {
    const size_t bit = bit_of(hash, round);
    if ((bits_[bit / 8] >> bit % 8 & 1) == 0) return false;
  }
  return true;
}

Message BloomFilter::finish() {
  Message filter;
  filter.integer(Hashes, hashes_).bytes(Bits, bits_);
  std::ranges::fill(bits_, 0);
  return filter;
}

}  // namespace skep::formats::orc_io
