#include "formats/orc/column_encoder.h"

#include <algorithm>
#include <bit>

#include "formats/orc/stripe.h"
#include "types/calendar.h"

namespace skep::formats::orc_io {
namespace {

// For the integer types, BOOLEAN and DATE.
template <class T>
class IntegerColumn final : public ColumnEncoder {
 public:
  IntegerColumn(const Type& type, const EncoderOptions& options)
      : ColumnEncoder(type, options), data_(make_data()) {
    streams_ = {{StreamKind::Data, &data_}};
  }

 private:
  using Data = std::conditional_t<std::is_same_v<T, bool>, BitEncoder,
                                  std::conditional_t<sizeof(T) == 1, ByteEncoder, IntegerEncoder>>;

  Data make_data() const {
    if constexpr (sizeof(T) == 1) {
      return Data(options_.compression);
    } else {
      return integers(true);
    }
  }

  void write_values(const ColumnView& column, std::span<const size_t> rows) override {
    const bool hybrid = type_.is(TypeKind::Date) && !options_.table.proleptic;
    int64_t least = std::numeric_limits<int64_t>::max();
    int64_t most = std::numeric_limits<int64_t>::min();
    Int128 sum = 0;
    for (const size_t row : rows) {
      int64_t value = column.get<T>(row);
      if (hybrid && value < kFirstGregorianDay) {
        value = proleptic_to_hybrid_days(static_cast<int32_t>(value));
      }
      least = std::min(least, value);
      most = std::max(most, value);
      sum += value;
      if (bloom_filter_) bloom_filter_->add(value);
      if constexpr (std::is_same_v<T, bool>) {
        data_.put_bit(value != 0);
      } else {
        data_.put(static_cast<T>(value));
      }
    }
    group_.widen(least, most);
    group_.sum += sum;
  }

  Data data_;
};

template <class T>
class FloatingColumn final : public ColumnEncoder {
 public:
  FloatingColumn(const Type& type, const EncoderOptions& options)
      : ColumnEncoder(type, options), data_(options.compression) {
    streams_ = {{StreamKind::Data, &data_}};
  }

 private:
  void write_values(const ColumnView& column, std::span<const size_t> rows) override {
    char* out = data_.prepare(rows.size() * sizeof(T));
    for (const size_t row : rows) {
      const T value = column.get<T>(row);
      const double real = value;
      group_.least_real = std::min(group_.least_real, real);
      group_.most_real = std::max(group_.most_real, real);
      group_.real_sum += real;
      if (bloom_filter_) bloom_filter_->add(std::bit_cast<int64_t>(std::isnan(real) ? NAN : real));
      std::memcpy(out, &value, sizeof value);
      out += sizeof value;
    }
    data_.commit(out);
  }

  Encoder data_;
};

template <class T, class Unsigned>
class DecimalColumn final : public ColumnEncoder {
 public:
  DecimalColumn(const Type& type, const EncoderOptions& options)
      : ColumnEncoder(type, options), digits_(options.compression), scales_(integers(true)) {
    streams_ = {{StreamKind::Data, &digits_}, {StreamKind::Secondary, &scales_}};
  }

 private:
  void write_values(const ColumnView& column, std::span<const size_t> rows) override {
    constexpr size_t kBits = 8 * sizeof(T);
    char* out = digits_.prepare(rows.size() * (kBits / 7 + 1));
    T least = column.get<T>(rows[0]);
    T most = least;
    for (const size_t row : rows) {
      const T value = column.get<T>(row);
      least = std::min(least, value);
      most = std::max(most, value);
      out = store_varint(
          out, static_cast<Unsigned>(value) << 1 ^ static_cast<Unsigned>(value >> (kBits - 1)));
    }
    digits_.commit(out);
    for (size_t i = 0; i < rows.size(); ++i) scales_.put(type_.scale());
    group_.widen(least, most);
  }

  Encoder digits_;
  IntegerEncoder scales_;
};

class TimestampColumn final : public ColumnEncoder {
 public:
  TimestampColumn(const Type& type, const EncoderOptions& options)
      : ColumnEncoder(type, options), seconds_(integers(true)), nanos_(integers(false)) {
    streams_ = {{StreamKind::Data, &seconds_}, {StreamKind::Secondary, &nanos_}};
  }

 private:
  // Two to eight trailing zeros are left out, and the low three bits say how many, less one.
  static int64_t pack_nanos(int64_t nanos) {
    if (nanos == 0 || nanos % 100 != 0) return nanos << 3;
    int64_t zeros = 1;
    for (nanos /= 100; nanos % 10 == 0 && zeros < 7; nanos /= 10) ++zeros;
    return nanos << 3 | zeros;
  }

  void write_values(const ColumnView& column, std::span<const size_t> rows) override {
    for (const size_t row : rows) {
      auto timestamp = column.get<Int128>(row);
      if (!options_.table.proleptic) timestamp = proleptic_to_hybrid_timestamp(timestamp);
      group_.widen(timestamp, timestamp);
      const auto [seconds, nanos] = split_seconds(timestamp);
      // Readers expect milliseconds before 1970 to be rounded toward zero.
      seconds_.put(seconds + (seconds < 0 && nanos >= kNanosPerMilli) - kEpochDay * kSecondsPerDay);
      nanos_.put(pack_nanos(nanos));
    }
  }

  IntegerEncoder seconds_;
  IntegerEncoder nanos_;
};

class StructColumn final : public ColumnEncoder {
 public:
  StructColumn(const Type& type, const EncoderOptions& options) : ColumnEncoder(type, options) {
    for (const Field& field : type.fields()) {
      children_.push_back(make_column_encoder(field.type, options));
    }
  }

 private:
  void write_values(const ColumnView& column, std::span<const size_t> rows) override {
    for (size_t i = 0; i < children_.size(); ++i) children_[i]->write(column.children[i], rows);
  }
};

class UnionColumn final : public ColumnEncoder {
 public:
  UnionColumn(const Type& type, const EncoderOptions& options)
      : ColumnEncoder(type, options), tags_(options.compression) {
    streams_ = {{StreamKind::Data, &tags_}};
    for (const Field& field : type.fields()) {
      children_.push_back(make_column_encoder(field.type, options));
    }
  }

 private:
  void write_values(const ColumnView& column, std::span<const size_t> rows) override {
    std::vector<std::vector<size_t>> chosen(children_.size());
    for (const size_t row : rows) {
      const auto tag = static_cast<uint8_t>(column.children[0].get<int8_t>(row));
      chosen.at(tag).push_back(row);
      tags_.put(tag);
    }
    for (size_t i = 0; i < chosen.size(); ++i)
      children_[i]->write(column.children[i + 1], chosen[i]);
  }

  ByteEncoder tags_;
};

// For lists and maps.
class ListColumn final : public ColumnEncoder {
 public:
  ListColumn(const Type& type, const EncoderOptions& options)
      : ColumnEncoder(type, options), lengths_(integers(false)) {
    streams_ = {{StreamKind::Length, &lengths_}};
    for (const Field& field : type.is(TypeKind::Map) ? type.element().fields() : type.children()) {
      children_.push_back(make_column_encoder(field.type, options));
    }
  }

 private:
  void write_values(const ColumnView& column, std::span<const size_t> rows) override {
    std::vector<size_t> elements;
    for (const size_t row : rows) {
      const auto list = column.get<ListEntry>(row);
      lengths_.put(static_cast<int64_t>(list.length));
      for (size_t i = 0; i < list.length; ++i) elements.push_back(list.offset + i);
    }
    const auto& parts = type_.is(TypeKind::Map) ? column.children[0].children : column.children;
    for (size_t i = 0; i < children_.size(); ++i) children_[i]->write(parts[i], elements);
  }

  IntegerEncoder lengths_;
};

}  // namespace

void StripeParts::Section::add(uint64_t column, StreamKind kind, Encoder& encoder) {
  const size_t start = bytes.size();
  encoder.finish(bytes);
  streams.message(StripeFooterField::Streams,
                  Message()
                      .integer(StreamKindField, static_cast<uint64_t>(kind))
                      .integer(StreamField::StreamColumn, column)
                      .integer(StreamField::StreamLength, bytes.size() - start));
}

void ColumnEncoder::use_bloom_filter() {
  if (options_.table.index_stride > 0 &&
      (type_.is_integer() || type_.is_floating() || type_.is(TypeKind::Date) ||
       type_.storage() == Storage::Bytes)) {
    bloom_filter_.emplace(options_.table.index_stride, options_.table.bloom_filter_error_rate);
  }
}

void ColumnEncoder::start_group() {
  end_group();
  in_group_ = true;
  present_.mark();
  mark_streams();
  for (const auto& child : children_) child->start_group();
}

void ColumnEncoder::mark_streams() {
  for (const auto& [kind, stream] : streams_) stream->mark();
}

void ColumnEncoder::end_group() {
  if (!std::exchange(in_group_, false)) return;
  group_statistics_.push_back(group_.encode(type_));
  stripe_.merge(std::exchange(group_, {}));
  if (bloom_filter_) bloom_filters_.message(1, bloom_filter_->finish());
}

void ColumnEncoder::write(const ColumnView& column, std::span<const size_t> rows) {
  std::vector<size_t> with_values;
  if (column.validity) {
    with_values.reserve(rows.size());
    for (const size_t row : rows) {
      const bool present = !column.is_null(row);
      present_.put_bit(present);
      if (present) with_values.push_back(row);
    }
    group_.has_null |= with_values.size() < rows.size();
    rows = with_values;
  } else {
    present_.put_ones(rows.size());
  }
  group_.count += rows.size();
  if (!rows.empty()) write_values(column, rows);
}

void ColumnEncoder::add_index(uint64_t id, StripeParts& stripe) {
  Message index;
  for (size_t group = 0; group < group_statistics_.size(); ++group) {
    std::vector<uint64_t> positions;
    const auto add = [&](const Encoder& stream) {
      std::ranges::copy(stream.positions(group), std::back_inserter(positions));
    };
    if (stripe_.has_null) add(present_);
    for (const auto& [kind, stream] : streams_) add(*stream);
    index.message(1, Message()
                         .packed(EntryPositions, positions)
                         .message(EntryStatistics, group_statistics_[group]));
  }
  Encoder bytes(options_.compression);
  bytes.append(index.view());
  stripe.index.add(id, StreamKind::RowIndex, bytes);
  if (!bloom_filter_) return;
  bytes.append(bloom_filters_.view());
  stripe.index.add(id, StreamKind::BloomFilterUtf8, bytes);
}

Message ColumnEncoder::encoding(std::optional<size_t> dictionary_size) const {
  const bool has_integers = std::ranges::any_of(streams_, [](const auto& stream) {
    return dynamic_cast<const IntegerEncoder*>(stream.second) != nullptr;
  });
  const int direct =
      has_integers && !options_.table.version_0_11 ? Direct2Encoding : DirectEncoding;
  Message result;
  result.integer(EncodingField::EncodingKind, dictionary_size ? direct + 1 : direct);
  if (dictionary_size) result.integer(EncodingField::DictionarySize, *dictionary_size);
  if (bloom_filter_) result.integer(EncodingField::BloomFilterVersion, 1);
  return result;
}

void ColumnEncoder::finish_stripe(uint64_t& id, StripeParts& stripe) {
  end_group();
  stripe.encodings.message(StripeFooterField::Encodings, encoding(complete_streams()));
  if (options_.table.index_stride > 0) add_index(id, stripe);
  if (stripe_.has_null) {
    stripe.data.add(id, StreamKind::Present, present_);
  } else {
    ByteBuffer unused;
    present_.finish(unused);
  }
  for (const auto& [kind, stream] : streams_) stripe.data.add(id, kind, *stream);
  stripe.statistics.message(1, stripe_.encode(type_));
  file_.merge(std::exchange(stripe_, {}));
  group_statistics_.clear();
  bloom_filters_ = {};
  ++id;
  for (const auto& child : children_) child->finish_stripe(id, stripe);
}

void ColumnEncoder::add_file_statistics(uint64_t field, Message& footer) const {
  footer.message(field, file_.encode(type_));
  for (const auto& child : children_) child->add_file_statistics(field, footer);
}

size_t ColumnEncoder::memory() const {
  size_t bytes = held_bytes() + present_.memory() + bloom_filters_.view().size();
  if (bloom_filter_) bytes += bloom_filter_->memory();
  for (const auto& [kind, stream] : streams_) bytes += stream->memory();
  for (const auto& child : children_) bytes += child->memory();
  return bytes;
}

std::unique_ptr<ColumnEncoder> make_column_encoder(const Type& type,
                                                   const EncoderOptions& options) {
  switch (type.kind()) {
    case TypeKind::Boolean:
      return std::make_unique<IntegerColumn<bool>>(type, options);
    case TypeKind::TinyInt:
      return std::make_unique<IntegerColumn<int8_t>>(type, options);
    case TypeKind::SmallInt:
      return std::make_unique<IntegerColumn<int16_t>>(type, options);
    case TypeKind::Int:
    case TypeKind::Date:
      return std::make_unique<IntegerColumn<int32_t>>(type, options);
    case TypeKind::BigInt:
      return std::make_unique<IntegerColumn<int64_t>>(type, options);
    case TypeKind::Float:
      return std::make_unique<FloatingColumn<float>>(type, options);
    case TypeKind::Double:
      return std::make_unique<FloatingColumn<double>>(type, options);
    case TypeKind::Decimal:
      if (type.storage() == Storage::Int64) {
        return std::make_unique<DecimalColumn<int64_t, uint64_t>>(type, options);
      }
      return std::make_unique<DecimalColumn<Int128, UInt128>>(type, options);
    case TypeKind::Timestamp:
    case TypeKind::TimestampLocalTz:
      return std::make_unique<TimestampColumn>(type, options);
    case TypeKind::Array:
    case TypeKind::Map:
      return std::make_unique<ListColumn>(type, options);
    case TypeKind::Struct:
      return std::make_unique<StructColumn>(type, options);
    case TypeKind::Union:
      return std::make_unique<UnionColumn>(type, options);
    default:
      return make_string_encoder(type, options);
  }
}

}  // namespace skep::formats::orc_io
