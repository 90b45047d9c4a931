#include "types/hash.h"

#include <bit>
#include <cmath>
#include <limits>

#include "types/text.h"

namespace skep {
namespace {

/// Java's int, whose arithmetic wraps.
using Hash = uint32_t;

Hash fold(uint64_t bits) { return static_cast<Hash>(bits ^ bits >> 32); }

Hash polynomial(std::string_view bytes, Hash hash) {
  for (const char byte : bytes) hash = hash * 31 + static_cast<Hash>(static_cast<int8_t>(byte));
  return hash;
}

/// Murmur3's 32-bit hash with Hive's seed. Unlike the reference, Hive sign-extends the last bytes.
Hash murmur(std::string_view bytes) {
  const auto mix = [](Hash word) { return std::rotl(word * 0xCC9E'2D51, 15) * 0x1B87'3593; };
  Hash hash = 104'729;
  size_t at = 0;
  for (; at + 4 <= bytes.size(); at += 4) {
    Hash word = 0;
    std::memcpy(&word, bytes.data() + at, sizeof word);
    hash = std::rotl(hash ^ mix(word), 13) * 5 + 0xE654'6B64;
  }
  Hash tail = 0;
  for (int shift = 0; at < bytes.size(); ++at, shift += 8) {
    tail ^= static_cast<Hash>(static_cast<int8_t>(bytes[at])) << shift;
  }
  hash ^= mix(tail) ^ static_cast<Hash>(bytes.size());
  hash = (hash ^ hash >> 16) * 0x85EB'CA6B;
  hash = (hash ^ hash >> 13) * 0xC2B2'AE35;
  return hash ^ hash >> 16;
}

/// A short run of bytes to hash.
class Encoded {
 public:
  template <class T>
  Encoded& big_endian(T value, int size = sizeof(T)) {
    while (size-- > 0) bytes_[size_++] = static_cast<char>(value >> (8 * size));
    return *this;
  }

  /// Hadoop's variable-length integer.
  Encoded& variable(int64_t value) {
    if (value >= -112 && value <= 127) return big_endian(value, 1);
    const auto bits = static_cast<uint64_t>(value < 0 ? ~value : value);
    const int size = (std::bit_width(bits) + 7) / 8;
    return big_endian((value < 0 ? -120 : -112) - size, 1).big_endian(bits, size);
  }

  Hash hash() const { return murmur({bytes_, size_}); }

 private:
  char bytes_[24];
  size_t size_ = 0;
};

template <class T>
Hash murmur_of(T value) {
  return Encoded().big_endian(value).hash();
}

/// Java gives every NaN the same bits.
template <class Bits, class T>
Bits bits_of(T value) {
  return std::bit_cast<Bits>(std::isnan(value) ? std::numeric_limits<T>::quiet_NaN() : value);
}

/// Version 2 hashes the floating-point number nearest to the value's bits, read as an integer.
template <class Bits, class T>
Hash murmur_floating(T value) {
  return murmur_of(std::bit_cast<Bits>(static_cast<T>(bits_of<Bits>(value))));
}

/// Of the value without trailing zeros, as a BigDecimal or as the bytes of a BigInteger.
Hash hash_decimal(Int128 value, int scale, bool version1) {
  for (; scale > 0 && value % 10 == 0; --scale) value /= 10;
  if (version1) {
    Hash hash = 0;
    for (int shift = 96; shift >= 0; shift -= 32) {
      hash = hash * 31 + static_cast<Hash>(magnitude(value) >> shift);
    }
    return (value < 0 ? -hash : hash) * 31 + static_cast<Hash>(scale);
  }
  int size = 1;
  while (size < 16 && (value < 0 ? ~value : value) >> (8 * size - 1) != 0) ++size;
  return Encoded().big_endian(value, size).hash();
}

/// Of the serialized form: 31 bits of seconds, the nanoseconds' digits reversed, further seconds.
Hash murmur_timestamp(Int128 timestamp) {
  auto [seconds, nanos] = split_seconds(timestamp);
  int reversed = 0;
  for (int i = 0; i < 9; ++i, nanos /= 10) reversed = reversed * 10 + nanos % 10;
  const bool wide = seconds < 0 || seconds > INT32_MAX;
  Encoded bytes;
  bytes.big_endian(static_cast<uint32_t>(seconds) | (wide || reversed != 0 ? 1U << 31 : 0));
  if (wide) return bytes.variable(-reversed - 1).variable(seconds >> 31).hash();
  return (reversed != 0 ? bytes.variable(reversed) : bytes).hash();
}

/// Of the java.sql.Timestamp that shows this time in the process's zone.
Hash java_timestamp_hash(Int128 timestamp) {
  const auto [seconds, nanos] =
      split_seconds(TimeZone().legacy_to_instant(proleptic_to_hybrid_timestamp(timestamp)));
  return fold(static_cast<uint64_t>(seconds) << 30 | static_cast<uint64_t>(nanos));
}

Hash java_interval_hash(Int128 nanos) {
  return (17 * 37 + fold(static_cast<uint64_t>(nanos / kNanosPerSecond))) * 37 +
         static_cast<Hash>(nanos % kNanosPerSecond);
}

Hash hash_any(const ColumnView& column, size_t row, bool version1);

Hash hash_nested(const ColumnView& column, size_t row, bool version1) {
  Hash hash = 0;
  if (column.type->is(TypeKind::Union)) {
    return hash_any(column.children.at(column.children[0].get<int8_t>(row) + 1), row, version1);
  }
  if (column.type->is(TypeKind::Struct)) {
    for (const ColumnView& field : column.children)
      hash = hash * 31 + hash_any(field, row, version1);
    return hash;
  }
  const auto list = column.get<ListEntry>(row);
  const ColumnView& items = column.children[0];
  for (size_t at = list.offset; at < list.offset + list.length; ++at) {
    if (column.type->is(TypeKind::Array)) {
      hash = hash * 31 + hash_any(items, at, version1);
    } else {
      // A map's values take version 1 in both versions.
      hash += hash_any(items.children[0], at, version1) ^ hash_any(items.children[1], at, true);
    }
  }
  return hash;
}

Hash hash_any(const ColumnView& column, size_t row, bool version1) {
  if (column.is_null(row)) return 0;
  const auto of_int = [&](auto value) {
    return version1 ? static_cast<Hash>(value) : murmur_of(value);
  };
  switch (const TypeKind kind = column.type->kind()) {
    case TypeKind::Void:
      return 0;
    case TypeKind::Boolean:
      return column.get<bool>(row);
    case TypeKind::TinyInt:
      return static_cast<Hash>(column.get<int8_t>(row));
    case TypeKind::SmallInt:
      return of_int(column.get<int16_t>(row));
    case TypeKind::Int:
    case TypeKind::Date:
    case TypeKind::IntervalYearMonth:
      return of_int(column.get<int32_t>(row));
    case TypeKind::BigInt:
      return version1 ? fold(column.get<int64_t>(row)) : murmur_of(column.get<int64_t>(row));
    case TypeKind::Float:
      return version1 ? bits_of<Hash>(column.get<float>(row))
                      : murmur_floating<int32_t>(column.get<float>(row));
    case TypeKind::Double:
      return version1 ? fold(bits_of<uint64_t>(column.get<double>(row)))
                      : murmur_floating<int64_t>(column.get<double>(row));
    case TypeKind::Decimal:
      return hash_decimal(decimal_at(column, row), column.type->scale(), version1);
    case TypeKind::String:
    case TypeKind::Char:
    case TypeKind::Varchar:
    case TypeKind::Binary: {
      const auto bytes = column.get<std::string_view>(row);
      return version1 ? polynomial(bytes, kind == TypeKind::String ? 0 : 1) : murmur(bytes);
    }
    case TypeKind::Timestamp:
      return (version1 ? java_timestamp_hash : murmur_timestamp)(column.get<Int128>(row));
    case TypeKind::TimestampLocalTz: {
      if (!version1) return murmur_timestamp(column.get<Int128>(row));
      const auto [seconds, nanos] = split_seconds(column.get<Int128>(row));
      return fold(seconds) + 51 * static_cast<Hash>(nanos);
    }
    case TypeKind::IntervalDayTime:
      return of_int(java_interval_hash(column.get<Int128>(row)));
    default:
      return hash_nested(column, row, version1);
  }
}

}  // namespace

int32_t hash_cell(const ColumnView& column, size_t row, BucketingVersion version) {
  return static_cast<int32_t>(hash_any(column, row, version == BucketingVersion::V1));
}

void add_to_hashes(const ColumnView& column, BucketingVersion version, std::span<int32_t> hashes) {
  for (size_t row = 0; row < hashes.size(); ++row) {
    hashes[row] = static_cast<int32_t>(static_cast<Hash>(hashes[row]) * 31 +
                                       hash_any(column, row, version == BucketingVersion::V1));
  }
}

}  // namespace skep
