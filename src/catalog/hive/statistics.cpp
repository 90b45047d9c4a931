// The model keeps a column's bounds as text; the protocol has a struct for each family of types.

#include <algorithm>

#include "catalog/hive/conversions.h"
#include "types/text.h"

namespace skep::catalog::hive {
namespace {

constexpr int64_t kUnknown = -1;  // Of a count.
constexpr char kSketch[] = "sketch";
constexpr char kHistogram[] = "histogram";
constexpr size_t kDecimalBytes = sizeof(Int128);
constexpr int64_t kFirstDay = days_from_civil({0, 1, 1});
constexpr int64_t kLastDay = days_from_civil({9999, 12, 31});

std::optional<int64_t> count_of(int64_t count) {
  return count < 0 ? std::nullopt : std::optional(count);
}

template <class Print>
std::string printed(Print print) {
  char text[kMaxPrintedSize];
  return {text, print(text)};
}

/// The shortest form, as Java's BigInteger writes it.
idl::Decimal decimal_to_wire(Int128 value, int scale) {
  idl::Decimal result;
  result.scale = static_cast<int16_t>(scale);
  for (bool done = false; !done; value >>= 8) {
    result.unscaled.insert(result.unscaled.begin(), static_cast<char>(value & 0xFF));
    done = value >= -128 && value <= 127;
  }
  return result;
}

std::optional<std::string> decimal_text(const idl::Decimal& decimal) {
  const std::string& bytes = decimal.unscaled;
  if (bytes.empty() || bytes.size() > kDecimalBytes || decimal.scale < 0 ||
      decimal.scale > Type::kMaxPrecision) {
    return {};
  }
  UInt128 bits = (bytes[0] & 0x80) != 0 ? ~UInt128{0} : 0;
  for (const char byte : bytes) bits = bits << 8 | static_cast<unsigned char>(byte);
  const auto value = static_cast<Int128>(bits);
  const Int128 limit = kPowersOfTen[Type::kMaxPrecision];
  if (value <= -limit || value >= limit) return {};
  return printed([&](char* out) { return print_decimal(out, value, decimal.scale); });
}

idl::Moment moment(int64_t count) {
  idl::Moment result;
  result.count = count;
  return result;
}

/// `bound` gives a bound's wire form from its value.
template <class Range, class Bound>
Range range_to_wire(const ColumnStatistics& statistics, const Type& type, Bound bound) {
  Range range;
  range.nulls = statistics.nulls.value_or(kUnknown);
  range.distinct = statistics.distinct.value_or(kUnknown);
  const auto value_of = [&](const std::optional<std::string>& text) {
    return text ? value_from_text(*text, type) : Value();
  };
  if (const Value low = value_of(statistics.min); !low.is_null()) range.__set_low(bound(low));
  if (const Value high = value_of(statistics.max); !high.is_null()) range.__set_high(bound(high));
  range.sketch = property_or(statistics.foreign, kSketch);
  range.__isset.sketch = !range.sketch.empty();
  range.histogram = property_or(statistics.foreign, kHistogram);
  range.__isset.histogram = !range.histogram.empty();
  return range;
}

template <class Range, class Text>
void range_from_wire(ColumnStatistics& statistics, const Range& range, Text text) {
  statistics.nulls = count_of(range.nulls);
  statistics.distinct = count_of(range.distinct);
  if (range.__isset.low) statistics.min = text(range.low);
  if (range.__isset.high) statistics.max = text(range.high);
  if (!range.sketch.empty()) statistics.foreign[kSketch] = range.sketch;
  if (!range.histogram.empty()) statistics.foreign[kHistogram] = range.histogram;
}

template <class Lengths>
Lengths lengths_to_wire(const ColumnStatistics& statistics) {
  Lengths lengths;
  lengths.max_length = statistics.max_length.value_or(0);
  lengths.average_length = statistics.average_length.value_or(0);
  lengths.nulls = statistics.nulls.value_or(kUnknown);
  return lengths;
}

template <class Lengths>
void lengths_from_wire(ColumnStatistics& statistics, const Lengths& lengths) {
  statistics.max_length = count_of(lengths.max_length);
  statistics.average_length = lengths.average_length;
  statistics.nulls = count_of(lengths.nulls);
}

}  // namespace

std::optional<idl::ColumnStatisticsObj> to_wire(const Table& table,
                                                const ColumnStatistics& statistics) {
  const auto column = std::ranges::find(table.storage.columns, statistics.column, &Field::name);
  if (column == table.storage.columns.end()) return {};
  const Type& type = column->type;
  idl::ColumnStatisticsObj result;
  result.column = column->name;
  result.type = type.name();
  idl::ColumnStatisticsData& data = result.data;
  if (type.is(TypeKind::Boolean)) {
    data.__isset.booleans = true;
    data.booleans.trues = statistics.trues.value_or(kUnknown);
    data.booleans.falses = statistics.falses.value_or(kUnknown);
    data.booleans.nulls = statistics.nulls.value_or(kUnknown);
  } else if (type.is_integer()) {
    data.__set_longs(range_to_wire<idl::LongStatistics>(
        statistics, TypeKind::BigInt, [](const Value& value) { return value.as_int64(); }));
  } else if (type.is_floating()) {
    data.__set_doubles(range_to_wire<idl::DoubleStatistics>(
        statistics, type, [](const Value& value) { return value.as_double(); }));
  } else if (type.is(TypeKind::Decimal)) {
    data.__set_decimals(range_to_wire<idl::DecimalStatistics>(
        statistics, type,
        [&](const Value& value) { return decimal_to_wire(value.as_int128(), type.scale()); }));
  } else if (type.is(TypeKind::Date)) {
    data.__set_dates(range_to_wire<idl::MomentStatistics>(
        statistics, type, [](const Value& value) { return moment(value.as_int64()); }));
  } else if (type.is(TypeKind::Timestamp)) {
    data.__set_timestamps(range_to_wire<idl::MomentStatistics>(
        statistics, type,
        [](const Value& value) { return moment(split_seconds(value.as_int128()).seconds); }));
  } else if (type.is_text()) {
    data.__set_strings(lengths_to_wire<idl::StringStatistics>(statistics));
    data.strings.distinct = statistics.distinct.value_or(kUnknown);
    data.strings.sketch = property_or(statistics.foreign, kSketch);
    data.strings.__isset.sketch = !data.strings.sketch.empty();
  } else if (type.is(TypeKind::Binary)) {
    data.__set_binaries(lengths_to_wire<idl::BinaryStatistics>(statistics));
  } else {
    return {};
  }
  return result;
}

ColumnStatistics from_wire(const idl::ColumnStatisticsObj& statistics) {
  using Text = std::optional<std::string>;
  ColumnStatistics result{.column = to_lower(statistics.column)};
  const idl::ColumnStatisticsData& data = statistics.data;
  const auto timestamp_text = [](int64_t seconds) -> Text {
    const int64_t day = floor_div(seconds, kSecondsPerDay);
    if (day < kFirstDay || day > kLastDay) return {};
    return printed(
        [&](char* out) { return print_timestamp(out, timestamp_from_seconds(seconds)); });
  };
  if (data.__isset.booleans) {
    result.trues = count_of(data.booleans.trues);
    result.falses = count_of(data.booleans.falses);
    result.nulls = count_of(data.booleans.nulls);
  } else if (data.__isset.longs && equals_ignore_case(statistics.type, "timestamp")) {
    range_from_wire(result, data.longs, timestamp_text);  // As Hive 3 and Trino send them.
  } else if (data.__isset.longs) {
    range_from_wire(result, data.longs, [](int64_t value) { return std::to_string(value); });
  } else if (data.__isset.doubles) {
    range_from_wire(result, data.doubles, [](double value) {
      return printed([&](char* out) { return print_double(out, value); });
    });
  } else if (data.__isset.decimals) {
    range_from_wire(result, data.decimals, decimal_text);
  } else if (data.__isset.dates) {
    range_from_wire(result, data.dates, [](const idl::Moment& day) -> Text {
      if (day.count < kFirstDay || day.count > kLastDay) return {};
      return printed([&](char* out) { return print_date(out, static_cast<int32_t>(day.count)); });
    });
  } else if (data.__isset.timestamps) {
    range_from_wire(result, data.timestamps,
                    [&](const idl::Moment& time) { return timestamp_text(time.count); });
  } else if (data.__isset.strings) {
    lengths_from_wire(result, data.strings);
    result.distinct = count_of(data.strings.distinct);
    if (!data.strings.sketch.empty()) result.foreign[kSketch] = data.strings.sketch;
  } else if (data.__isset.binaries) {
    lengths_from_wire(result, data.binaries);
  }
  return result;
}

}  // namespace skep::catalog::hive
