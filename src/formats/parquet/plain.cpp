#include "formats/parquet/plain.h"

#include <algorithm>

#include "common/error.h"
#include "formats/columnar/leaves.h"
#include "formats/io/binary.h"
#include "formats/io/padded_bytes.h"
#include "types/text.h"

namespace skep::formats::parquet_io {
namespace {

[[noreturn]] void fail_short_page() { fail("{}: a page has too few values", kCorrupt); }

const char* take(std::string_view& bytes, size_t size) {
  if (size > bytes.size()) fail_short_page();
  const char* start = bytes.data();
  bytes.remove_prefix(size);
  return start;
}

// Calls `visit(row, value)` for each wanted value of a column of byte arrays. A `width` of 0 means
// that each has its length before it.
template <class Visit>
void for_byte_arrays(std::string_view& bytes, size_t width, size_t count, const Target& target,
                     const Visit& visit) {
  const char* at = bytes.data();
  const char* const end = at + bytes.size();
  const auto next = [&] {
    size_t size = width;
    if (width == 0) {
      size = load<uint32_t>(at);
      at += sizeof(uint32_t);
    }
    if (static_cast<ptrdiff_t>(size) > end - at) fail_short_page();
    at += size;
    return std::string_view(at - size, size);
  };
  size_t row = target.first;
  const size_t end_row = row + count;
  if (target.picks.all) {
    for (; row < end_row; ++row) visit(row, next());
  } else {
    for (const uint32_t pick : target.picks.rows) {
      for (; row < pick; ++row) next();
      visit(row++, next());
    }
    for (; row < end_row; ++row) next();
  }
  bytes.remove_prefix(at - bytes.data());
}

class CopiedValues final : public PlainDecoder {
 public:
  explicit CopiedValues(size_t width) : width_(width) {}

  void decode(std::string_view& bytes, size_t count, const Target& target) const override {
    const char* values = take(bytes, count * width_);
    if (!target.picks.all && target.picks.rows.empty()) return;
    std::memcpy(target.column.slots<char>() + target.first * width_, values, count * width_);
  }

 private:
  size_t width_;
};

// `Convert` is bool(const char* value, Slot& out), false if the type cannot hold the value.
template <class Slot, class Convert>
class ConvertedValues final : public PlainDecoder {
 public:
  ConvertedValues(size_t width, Convert convert) : width_(width), convert_(convert) {}

  void decode(std::string_view& bytes, size_t count, const Target& target) const override {
    const char* values = take(bytes, count * width_);
    char* slots = target.column.slots<char>();
    // Copies, since the stores could otherwise change them.
    const Convert convert = convert_;
    const size_t width = width_;
    const size_t first = target.first;
    const auto store = [&](size_t row) {
      Slot slot{};
      if (!convert(values + (row - first) * width, slot)) [[unlikely]] {
        target.rejected.push_back(row);
      }
      std::memcpy(slots + row * sizeof slot, &slot, sizeof slot);
    };
    if (target.picks.all) {
#pragma GCC unroll 2
      for (size_t row = first; row < first + count; ++row) store(row);
    } else {
      for (const uint32_t row : target.picks.rows) store(row);
    }
  }

 private:
  size_t width_;
  Convert convert_;
};

template <class Slot, class Convert>
std::unique_ptr<PlainDecoder> converted(const Leaf& leaf, Convert convert) {
  return std::make_unique<ConvertedValues<Slot, Convert>>(leaf.width, convert);
}

class StringValues final : public PlainDecoder {
 public:
  StringValues(size_t width, Type type) : width_(width), type_(std::move(type)) {}

  void decode(std::string_view& bytes, size_t count, const Target& target) const override {
    if (target.copy_strings) {
      std::string_view values = bytes;
      for_byte_arrays(bytes, width_, count,
                      {target.column, 0, Picks::none(), false, target.rejected},
                      [](size_t, std::string_view) {});
      const size_t size = values.size() - bytes.size();
      char* copy = target.column.allocate(size + Bytes::kInlineSize);
      std::memcpy(copy, values.data(), size + Bytes::kInlineSize);
      values = {copy, size};
      return point_at(values, count, target);
    }
    point_at(bytes, count, target);
  }

 private:
  void point_at(std::string_view& bytes, size_t count, const Target& target) const {
    Bytes* slots = target.column.slots<Bytes>();
    const size_t longest = type_.length() > 0 ? type_.length() : std::string_view::npos;
    const bool is_char = type_.is(TypeKind::Char);
    for_byte_arrays(bytes, width_, count, target, [&](size_t row, std::string_view text) {
      if (text.size() > longest || (is_char && text.ends_with(' '))) text = fit_text(text, type_);
      slots[row] = padded_bytes(text);
    });
  }

  size_t width_;
  Type type_;
};

// Decimals of any length and scale.
class AnyDecimals final : public PlainDecoder {
 public:
  AnyDecimals(const Leaf& leaf, Type type) : leaf_(leaf), type_(std::move(type)) {}

  void decode(std::string_view& bytes, size_t count, const Target& target) const override {
    const bool is_wide = type_.storage() == Storage::Int128;
    for_byte_arrays(bytes, leaf_.width, count, target, [&](size_t row, std::string_view digits) {
      Int128 value = 0;
      if (!convert(digits, value)) target.rejected.push_back(row);
      if (is_wide) return target.column.set(row, value);
      target.column.set(row, static_cast<int64_t>(value));
    });
  }

 private:
  bool convert(std::string_view digits, Int128& out) const {
    Int128 value = 0;
    if (leaf_.physical == Physical::Int32) {
      value = ByteReader(digits).little_endian<int32_t>();
    } else if (leaf_.physical == Physical::Int64) {
      value = ByteReader(digits).little_endian<int64_t>();
    } else if (!digits.empty()) {
      value = static_cast<int8_t>(digits[0]);
      for (const char byte : digits.substr(1)) {
        if (magnitude(value) >> 119) return false;
        value = value * 256 + static_cast<uint8_t>(byte);
      }
    }
    if (leaf_.scale != type_.scale()) {
      return rescale_decimal(value, leaf_.scale, type_.precision(), type_.scale(), out);
    }
    out = value;
    return fits_precision(value, type_.precision());
  }

  Leaf leaf_;
  Type type_;
};

template <class Stored, class Slot>
std::unique_ptr<PlainDecoder> bounded_integers(const Leaf& leaf, int64_t least, int64_t most) {
  return converted<Slot>(leaf, [=](const char* bytes, Slot& out) {
    const auto value = load<Stored>(bytes);
    out = static_cast<Slot>(value);
    return value >= least && value <= most;
  });
}

// Hive reads the upper half of an unsigned type as NULL.
template <class Slot>
std::unique_ptr<PlainDecoder> integers(const Leaf& leaf) {
  const bool is_unsigned = leaf.annotation == Annotation::Unsigned;
  if (!is_unsigned && leaf.width == sizeof(Slot)) return std::make_unique<CopiedValues>(leaf.width);
  const int64_t least = is_unsigned ? 0 : std::numeric_limits<Slot>::min();
  constexpr int64_t kMost = std::numeric_limits<Slot>::max();
  return leaf.physical == Physical::Int32 ? bounded_integers<int32_t, Slot>(leaf, least, kMost)
                                          : bounded_integers<int64_t, Slot>(leaf, least, kMost);
}

std::unique_ptr<PlainDecoder> decimals(const Leaf& leaf, const Type& type) {
  if (type.storage() == Storage::Int128 && leaf.scale == type.scale() && leaf.width > 8 &&
      leaf.width <= 16) {
    return converted<Int128>(leaf, [most = kPowersOfTen[type.precision()] - 1,
                                    high = leaf.width - 8](const char* bytes, Int128& out) {
      out = Int128{reverse_bytes(load<int64_t>(bytes)) >> (64 - 8 * high)} << 64 |
            reverse_bytes(load<uint64_t>(bytes + high));
      return out >= -static_cast<Int128>(most) && out <= static_cast<Int128>(most);
    });
  }
  if (type.storage() != Storage::Int64 || leaf.scale != type.scale() || leaf.width == 0 ||
      leaf.width > 8) {
    return std::make_unique<AnyDecimals>(leaf, type);
  }
  const auto most = static_cast<int64_t>(kPowersOfTen[type.precision()] - 1);
  if (leaf.physical == Physical::Int32)
    return bounded_integers<int32_t, int64_t>(leaf, -most, most);
  if (leaf.physical == Physical::Int64)
    return bounded_integers<int64_t, int64_t>(leaf, -most, most);
  return converted<int64_t>(leaf,
                            [most, shift = 64 - 8 * leaf.width](const char* bytes, int64_t& out) {
                              out = reverse_bytes(load<int64_t>(bytes)) >> shift;
                              return out >= -most && out <= most;
                            });
}

// The nanoseconds of the day, then the Julian day, which counts in the hybrid calendar.
std::unique_ptr<PlainDecoder> int96_timestamps(const Leaf& leaf, const Conventions& conventions) {
  return converted<Int128>(
      leaf, [conventions, shifted = !conventions.zone.is_utc()](const char* bytes, Int128& out) {
        constexpr Int128 kFirstGregorian = timestamp_from_days(kFirstGregorianDay);
        constexpr int64_t kMostDays = 365'000'000;
        const int64_t days = load<int32_t>(bytes + 8) - kEpochJulianDay;
        if (std::abs(days) > kMostDays) return false;
        out = Int128{days} * kNanosPerDay + load<int64_t>(bytes);
        if (shifted && conventions.legacy_zones) out = conventions.zone.legacy_to_local(out);
        if (out < kFirstGregorian) out = hybrid_to_proleptic_timestamp(out);
        if (shifted && !conventions.legacy_zones) out = conventions.zone.to_local(out);
        return true;
      });
}

std::unique_ptr<PlainDecoder> int64_timestamps(const Leaf& leaf, const Type& type) {
  const bool shifted = leaf.is_instant && type.is(TypeKind::Timestamp) && !TimeZone().is_utc();
  return converted<Int128>(leaf, [shifted, unit = leaf.unit](const char* bytes, Int128& out) {
    constexpr Int128 kMost = timestamp_from_days(365'000'000);
    out = Int128{load<int64_t>(bytes)} * unit;
    if (out > kMost || out < -kMost) return false;
    if (shifted) out = TimeZone().to_local(out);
    return true;
  });
}

std::unique_ptr<PlainDecoder> dates(const Leaf& leaf, const Conventions& conventions) {
  if (conventions.proleptic_dates) return std::make_unique<CopiedValues>(leaf.width);
  return converted<int32_t>(leaf, [](const char* bytes, int32_t& out) {
    out = load<int32_t>(bytes);
    if (out < kFirstGregorianDay) [[unlikely]] {
      out = hybrid_to_proleptic_days(out);
    }
    return true;
  });
}

}  // namespace

Type decoded_type(const Leaf& leaf, const Type& declared) {
  if (leaf.annotation == Annotation::Decimal) {
    if (declared.is(TypeKind::Decimal)) return declared;
    const int precision = std::min(leaf.precision, Type::kMaxPrecision);
    return Type::decimal(precision, std::min(leaf.scale, precision));
  }
  switch (leaf.physical) {
    case Physical::Boolean:
      return TypeKind::Boolean;
    case Physical::Int32:
      if (leaf.annotation == Annotation::Date || declared.is(TypeKind::Date)) return TypeKind::Date;
      return declared.is_integer() ? declared : TypeKind::Int;
    case Physical::Int64:
      if (leaf.annotation != Annotation::Timestamp || declared.is_numeric()) {
        return declared.is_integer() ? declared : TypeKind::BigInt;
      }
      return leaf.is_instant && declared.is(TypeKind::TimestampLocalTz) ? declared
                                                                        : TypeKind::Timestamp;
    case Physical::Int96:  // As a BIGINT, Hive gives the nanoseconds of the day.
      return declared.is(TypeKind::BigInt) ? declared : TypeKind::Timestamp;
    case Physical::Float:
      return TypeKind::Float;
    case Physical::Double:
      return TypeKind::Double;
    default:
      return declared.storage() == Storage::Bytes ? declared : TypeKind::String;
  }
}

std::unique_ptr<PlainDecoder> make_plain_decoder(const Leaf& leaf, const Type& type,
                                                 const Conventions& conventions) {
  switch (type.kind()) {
    case TypeKind::Boolean:
    case TypeKind::Float:
    case TypeKind::Double:
      return std::make_unique<CopiedValues>(slot_size(type.storage()));
    case TypeKind::TinyInt:
      return integers<int8_t>(leaf);
    case TypeKind::SmallInt:
      return integers<int16_t>(leaf);
    case TypeKind::Int:
      return integers<int32_t>(leaf);
    case TypeKind::BigInt:
      return integers<int64_t>(leaf);
    case TypeKind::Decimal:
      return decimals(leaf, type);
    case TypeKind::Date:
      return dates(leaf, conventions);
    case TypeKind::Timestamp:
    case TypeKind::TimestampLocalTz:
      return leaf.physical == Physical::Int96 ? int96_timestamps(leaf, conventions)
                                              : int64_timestamps(leaf, type);
    default:
      return std::make_unique<StringValues>(leaf.width, type);
  }
}

}  // namespace skep::formats::parquet_io
