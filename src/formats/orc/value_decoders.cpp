#include <algorithm>
#include <bit>

#include "common/error.h"
#include "formats/columnar/leaves.h"
#include "formats/columnar/short_varints.h"
#include "formats/io/padded_bytes.h"
#include "formats/orc/column_reader.h"
#include "formats/orc/footer.h"
#include "types/text.h"

namespace skep::formats::orc_io {
namespace {

// An integer stream with room for the numbers of one call.
class Integers {
 public:
  explicit Integers(IntegerDecoder decoder) : decoder_(std::move(decoder)) {}

  std::span<const int64_t> read(size_t count) {
    if (numbers_.size() < count) numbers_.resize(count);
    decoder_.read(numbers_.data(), count);
    return {numbers_.data(), count};
  }
  void seek(Positions& positions) { decoder_.seek(positions); }

 private:
  IntegerDecoder decoder_;
  std::vector<int64_t> numbers_;
};

// For BOOLEAN, TINYINT and BIGINT, whose slots the decoder fills as they are.
template <class Decoder, class Slot>
class DirectValues final : public ValueDecoder {
 public:
  explicit DirectValues(Decoder decoder) : decoder_(std::move(decoder)) {}

  void decode(ColumnWriter& out, size_t first, size_t count, Use /*use*/,
              std::vector<size_t>& /*rejected*/) override {
    decoder_.read(out.slots<Slot>() + first, count);
  }
  void seek(Positions& positions) override { decoder_.seek(positions); }

 private:
  Decoder decoder_;
};

// For SMALLINT, INT and DATE.
template <class Slot>
class NarrowValues final : public ValueDecoder {
 public:
  NarrowValues(IntegerDecoder decoder, bool hybrid_dates)
      : integers_(std::move(decoder)), hybrid_dates_(hybrid_dates) {}

  void decode(ColumnWriter& out, size_t first, size_t count, Use /*use*/,
              std::vector<size_t>& /*rejected*/) override {
    const auto numbers = integers_.read(count);
    Slot* slots = out.slots<Slot>() + first;
    int32_t early = 0;  // Negative if any date is before the Gregorian calendar.
    for (size_t i = 0; i < count; ++i) {
      slots[i] = static_cast<Slot>(numbers[i]);
      early |= static_cast<int32_t>(static_cast<uint32_t>(slots[i]) - kFirstGregorianDay);
    }
    if (hybrid_dates_ && early < 0) {
      std::transform(slots, slots + count, slots, hybrid_to_proleptic_days);
    }
  }
  void seek(Positions& positions) override { integers_.seek(positions); }

 private:
  Integers integers_;
  bool hybrid_dates_;
};

class FloatingValues final : public ValueDecoder {
 public:
  FloatingValues(std::unique_ptr<Stream> stream, size_t size)
      : stream_(std::move(stream)), size_(size) {}

  void decode(ColumnWriter& out, size_t first, size_t count, Use /*use*/,
              std::vector<size_t>& /*rejected*/) override {
    std::memcpy(out.slots<char>() + first * size_, stream_->take(count * size_), count * size_);
  }
  void seek(Positions& positions) override { stream_->seek(positions); }

 private:
  std::unique_ptr<Stream> stream_;
  size_t size_;
};

// Each value is a varint and a scale of its own.
template <class Slot>
class DecimalValues final : public ValueDecoder {
 public:
  DecimalValues(const Node& source, const Type& type, const Stripe& stripe)
      : digits_(stripe.stream(source, StreamKind::Data)),
        scales_(stripe.integers(source, StreamKind::Secondary, true)),
        precision_(type.precision()),
        scale_(type.scale()) {
    for (int gap = 0; gap < kFastGaps; ++gap) {
      factors_[gap] = static_cast<int64_t>(kPowersOfTen[gap]);
      const int digits = std::min(precision_, Type::kMaxInt64Precision) - gap;
      limits_[gap] = digits < 0 ? 0 : 2 * static_cast<uint64_t>(kPowersOfTen[digits]) - 1;
    }
  }

  void decode(ColumnWriter& out, size_t first, size_t count, Use /*use*/,
              std::vector<size_t>& rejected) override {
    const auto scales = scales_.read(count);
    const std::string_view bytes = digits_->peek(count * kLongestVarint);
    char* slots = out.slots<char>() + first * sizeof(Slot);
    const auto short_size = columnar::read_short_varints(bytes, count, zigzags_);
    if (short_size && rescale_short(scales, slots)) return digits_->advance(*short_size);
    size_t at = 0;
    for (size_t i = 0; i < count; ++i) {
      Int128 value = 0;
      const auto [size, fits] = decode_any(bytes.substr(at), scales[i], value);
      if (!fits) rejected.push_back(i);
      out.set(first + i, static_cast<Slot>(value));
      at += size;
    }
    digits_->advance(at);
  }

  void seek(Positions& positions) override {
    digits_->seek(positions);
    scales_.seek(positions);
  }

 private:
  static constexpr int kFastGaps = 16;
  static constexpr size_t kLongestVarint = 19;  // 38 digits.

  // False if a value needs more care than a multiplication.
  bool rescale_short(std::span<const int64_t> scales, char* __restrict slots) const {
    const uint64_t* zigzags = zigzags_.data();
    const auto wanted = static_cast<uint64_t>(scale_);
    const auto store = [slots](size_t i, Slot value) {
      std::memcpy(slots + i * sizeof value, &value, sizeof value);
    };
    // Most writers keep the column's scale. Short varints leave the top bit free to show an excess.
    uint64_t other_scales = 0;
    uint64_t excess = 0;
    for (size_t i = 0; i < scales.size(); ++i) {
      other_scales |= wanted ^ static_cast<uint64_t>(scales[i]);
      excess |= limits_[0] - 1 - zigzags[i];
      store(i, unzigzag(zigzags[i]));
    }
    if (other_scales == 0) return excess >> 63 == 0;
    for (size_t i = 0; i < scales.size(); ++i) {
      const uint64_t gap = wanted - static_cast<uint64_t>(scales[i]);
      if (gap >= kFastGaps || zigzags[i] >= limits_[gap]) return false;
      store(i, unzigzag(zigzags[i]) * factors_[gap]);
    }
    return true;
  }

  // Returns the bytes used, and whether the value fits the type.
  std::pair<size_t, bool> decode_any(std::string_view bytes, int64_t scale, Int128& out) const {
    UInt128 zigzag = 0;
    bool fits = true;
    for (size_t i = 0; i < std::min(bytes.size(), kLongestVarint); ++i) {
      const auto byte = static_cast<uint8_t>(bytes[i]);
      zigzag |= UInt128{byte & 0x7FU} << (7 * i);
      if (i + 1 == kLongestVarint && byte > 3) fits = false;
      if (byte >= 0x80) continue;
      constexpr int64_t kLargestScale = 1000;
      if (scale < -kLargestScale || scale > kLargestScale) break;
      const auto value = static_cast<Int128>((zigzag >> 1) ^ -(zigzag & 1));
      return {i + 1, fits && fits_precision(value, Type::kMaxPrecision) &&
                         rescale_decimal(value, static_cast<int>(scale), precision_, scale_, out)};
    }
    fail("{}: a decimal is malformed", kCorrupt);
  }

  std::unique_ptr<Stream> digits_;
  Integers scales_;
  std::vector<uint64_t> zigzags_;
  int precision_;
  int scale_;
  // By the digits that a value's scale falls short: its factor, and the first that would overflow.
  std::array<int64_t, kFastGaps> factors_{};
  std::array<uint64_t, kFastGaps> limits_{};
};

// Seconds from 2015 in the writer's time zone, and nanoseconds without their trailing zeros.
class TimestampValues final : public ValueDecoder {
 public:
  TimestampValues(const Node& source, const Stripe& stripe)
      : seconds_(stripe.integers(source, StreamKind::Data, true)),
        nanos_(stripe.integers(source, StreamKind::Secondary, false)),
        hybrid_(!stripe.is_proleptic()) {
    if (source.kind == NodeKind::TimestampInstant) {
      zone_ = TimeZone::utc();
    } else if (const std::string& id = stripe.writer_zone(); !id.empty()) {
      zone_ = TimeZone::find_or_gmt(id);
    }
    epoch_ = split_seconds(zone_.legacy_to_instant(timestamp_from_days(kEpochDay))).seconds;
  }

  void decode(ColumnWriter& out, size_t first, size_t count, Use /*use*/,
              std::vector<size_t>& rejected) override {
    constexpr std::array<int64_t, 8> kFactors = {1,       100,       1'000,      10'000,
                                                 100'000, 1'000'000, 10'000'000, 100'000'000};
    constexpr int64_t kMostSeconds = int64_t{1} << 45;  // A million years.
    constexpr Int128 kFirstGregorian = timestamp_from_days(kFirstGregorianDay);
    const auto seconds = seconds_.read(count);
    const auto packed_nanos = nanos_.read(count);
    const bool shifted = !zone_.is_utc();
    for (size_t i = 0; i < count; ++i) {
      if (seconds[i] > kMostSeconds || seconds[i] < -kMostSeconds) {
        rejected.push_back(i);
        continue;
      }
      const int64_t nanos =
          static_cast<int32_t>(packed_nanos[i] >> 3) * kFactors[packed_nanos[i] & 7];
      if (std::abs(nanos) >= kNanosPerSecond) fail("{}: a timestamp is malformed", kCorrupt);
      int64_t second = seconds[i] + epoch_;
      // Writers round milliseconds before 1970 toward zero.
      if (second < 0 && nanos >= kNanosPerMilli) --second;
      Int128 timestamp = timestamp_from_seconds(second, nanos);
      if (shifted) timestamp = zone_.legacy_to_local(timestamp);
      if (hybrid_ && timestamp < kFirstGregorian) {
        timestamp = hybrid_to_proleptic_timestamp(timestamp);
      }
      out.set(first + i, timestamp);
    }
  }

  void seek(Positions& positions) override {
    seconds_.seek(positions);
    nanos_.seek(positions);
  }

 private:
  Integers seconds_;
  Integers nanos_;
  bool hybrid_;
  TimeZone zone_;
  int64_t epoch_ = 0;
};

// Lengths, and the bytes one after another.
class StringValues final : public ValueDecoder {
 public:
  StringValues(const Node& source, Type type, const Stripe& stripe, StreamKind bytes)
      : bytes_(stripe.stream(source, bytes)),
        lengths_(stripe.integers(source, StreamKind::Length, false)),
        type_(std::move(type)),
        padded_((source.kind == NodeKind::Char && type_.is_text()) || type_.is(TypeKind::Char)) {}

  void decode(ColumnWriter& out, size_t first, size_t count, Use use,
              std::vector<size_t>& /*rejected*/) override {
    const auto lengths = lengths_.read(count);
    uint64_t total = 0;
    uint64_t all_bits = 0;
    for (const uint64_t length : lengths) {
      total += length;
      all_bits |= length;
    }
    if (all_bits > std::numeric_limits<int32_t>::max()) {
      fail("{}: a string's length is out of range", kCorrupt);
    }
    const char* text = total == 0 ? kNoText.data() : bytes_->take(total);
    if (use == Use::Repeated) {
      char* copy = out.allocate(total + Bytes::kInlineSize);
      text = static_cast<char*>(std::memcpy(copy, text, total + Bytes::kInlineSize));
    }
    Bytes* slots = out.slots<Bytes>() + first;
    const size_t longest = type_.length() > 0 ? type_.length() : std::string_view::npos;
    const bool padded = padded_;
    for (size_t i = 0; i < count; text += lengths[i++]) {
      size_t size = lengths[i];
      while (padded && size > 0 && text[size - 1] == ' ') --size;
      if (size > longest) size = fit_text({text, size}, type_).size();
      slots[i] = padded_bytes({text, size});
    }
  }

  void seek(Positions& positions) override {
    bytes_->seek(positions);
    lengths_.seek(positions);
  }

 private:
  static constexpr std::array<char, Bytes::kInlineSize> kNoText{};

  std::unique_ptr<Stream> bytes_;
  Integers lengths_;
  Type type_;
  bool padded_;
};

class DictionaryValues final : public ValueDecoder {
 public:
  DictionaryValues(const Node& source, const Type& type, const Stripe& stripe)
      : numbers_(stripe.integers(source, StreamKind::Data, false)),
        dictionary_(std::make_shared<ColumnBuffer>(type, 0)),
        size_(*stripe.dictionary_size(source)) {
    StringValues entries(source, type, stripe, StreamKind::DictionaryData);
    std::vector<size_t> rejected;
    // In steps, so that a corrupt size meets the end of the data before it takes much memory.
    for (size_t first = 0; first < size_; first += kBatchRows) {
      const size_t count = std::min(kBatchRows, size_ - first);
      dictionary_->reserve(first + count);
      entries.decode(*dictionary_, first, count, Use::Repeated, rejected);
    }
    dictionary_->reserve(size_ + 1);
    dictionary_->set_null(size_);
  }

  void decode(ColumnWriter& out, size_t first, size_t count, Use /*use*/,
              std::vector<size_t>& /*rejected*/) override {
    read_indexes(count);
    columnar::gather_slots(dictionary_->slots<Bytes>(), sizeof(Bytes), indexes_,
                           out.slots<Bytes>() + first);
  }

  bool decode_dictionary(ColumnWriter& out, size_t rows, const uint8_t* present,
                         size_t values) override {
    read_indexes(values);
    columnar::set_spread_dictionary(out, dictionary_, size_, indexes_, values, present, rows);
    return true;
  }

  void seek(Positions& positions) override { numbers_.seek(positions); }

 private:
  void read_indexes(size_t count) {
    const auto numbers = numbers_.read(count);
    indexes_.resize(count);
    uint32_t* indexes = indexes_.data();
    uint64_t outside = 0;  // The top bit is set by a number that is negative or too large.
    const uint64_t last = size_ - 1;
    for (size_t i = 0; i < count; ++i) {
      const auto number = static_cast<uint64_t>(numbers[i]);
      indexes[i] = static_cast<uint32_t>(number);
      outside |= number | (last - number);
    }
    if (outside >> 63) fail("{}: a string's number is not in its dictionary", kCorrupt);
  }

  Integers numbers_;
  std::shared_ptr<ColumnBuffer> dictionary_;  // After its entries comes a NULL.
  size_t size_;
  std::vector<uint32_t> indexes_;
};

}  // namespace

std::unique_ptr<ValueDecoder> make_value_decoder(const Node& source, const Type& type,
                                                 const Stripe& stripe) {
  const auto data = [&] { return stripe.stream(source, StreamKind::Data); };
  const auto integers = [&] { return stripe.integers(source, StreamKind::Data, true); };
  switch (source.kind) {
    case NodeKind::Boolean:
      return std::make_unique<DirectValues<BitDecoder, uint8_t>>(BitDecoder(data()));
    case NodeKind::Byte:
      return std::make_unique<DirectValues<ByteDecoder, uint8_t>>(
          ByteDecoder(data(), ByteDecoder::Encoding::Bytes, false));
    case NodeKind::Short:
      return std::make_unique<NarrowValues<int16_t>>(integers(), false);
    case NodeKind::Int:
      return std::make_unique<NarrowValues<int32_t>>(integers(), false);
    case NodeKind::Date:
      return std::make_unique<NarrowValues<int32_t>>(integers(), !stripe.is_proleptic());
    case NodeKind::Long:
      return std::make_unique<DirectValues<IntegerDecoder, int64_t>>(integers());
    case NodeKind::Float:
    case NodeKind::Double:
      return std::make_unique<FloatingValues>(data(), slot_size(type.storage()));
    case NodeKind::Decimal:
      if (type.storage() == Storage::Int64) {
        return std::make_unique<DecimalValues<int64_t>>(source, type, stripe);
      }
      return std::make_unique<DecimalValues<Int128>>(source, type, stripe);
    case NodeKind::Timestamp:
    case NodeKind::TimestampInstant:
      return std::make_unique<TimestampValues>(source, stripe);
    default:
      if (stripe.dictionary_size(source))
        return std::make_unique<DictionaryValues>(source, type, stripe);
      return std::make_unique<StringValues>(source, type, stripe, StreamKind::Data);
  }
}

}  // namespace skep::formats::orc_io
