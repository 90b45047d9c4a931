// Which casts there are; those to text, dates and times; and the functions named after types.

#include "functions/core/cast.h"

#include <cmath>

#include "functions/core/families.h"
#include "types/coercion.h"
#include "types/text.h"

namespace skep::functions {
namespace {

const Setting kStrictTimestampConversion{"hive.strict.timestamp.conversion", SettingType::Boolean,
                                         "true",
                                         "Refuse casts between numbers and dates or timestamps."};
const Setting kIntegerTimestampsInSeconds{
    "hive.int.timestamp.conversion.in.seconds", SettingType::Boolean, "false",
    "Read an integer that is cast to TIMESTAMP as seconds, not as milliseconds."};

// Beyond this a timestamp's day does not fit a DATE.
constexpr int kTimestampDigits = 23;

TimeZone session_zone(const Cast& cast) { return TimeZone::of_session(cast.context.settings); }

template <class T>
MakeKernel parse_kernel(bool (*parse)(std::string_view, T&)) {
  return row_kernel([parse](std::string_view text) {
    T value{};
    return only_if(parse(text, value), value);
  });
}

MakeKernel copy_kernel(const Type& type) {
  if (type.is_nested()) {
    return row_kernel(
        [](Cell value, Target out) { out.column.copy(out.row, value.column, value.row); });
  }
  return with_storage(type.storage(), []<class T>(std::type_identity<T>) {
    return row_kernel([](T value) { return value; });
  });
}

MakeKernel to_text(const Cast& cast) {
  if (cast.from.storage() == Storage::Bytes) {
    return row_kernel([to = cast.to](std::string_view text) { return fit_text(text, to); });
  }
  if (cast.from.is(TypeKind::Boolean)) {
    return row_kernel(
        [to = cast.to](bool value) { return fit_text(value ? "TRUE" : "FALSE", to); });
  }
  const TimeZone zone = cast.from.is(TypeKind::TimestampLocalTz) ? session_zone(cast) : TimeZone();
  return row_kernel([zone](Cell value, Target out) {
    char text[kMaxPrintedSize];
    const char* const end = print_cell(text, value.column, value.row, zone);
    out.column.set(out.row, fit_text({text, end}, out.column.type()));
  });
}

/// A CHAR keeps its padding.
MakeKernel char_to_binary() {
  return row_kernel(
      [](Cell value, std::string& out) { append_text(out, value.column, value.row, TimeZone()); });
}

MakeKernel to_date(const Cast& cast) {
  if (cast.from.is_text()) return parse_kernel(cast_text_to_date);
  if (cast.from.is(TypeKind::Timestamp)) {
    return row_kernel([](Int128 timestamp) { return days_from_timestamp(timestamp); });
  }
  if (!cast.from.is(TypeKind::TimestampLocalTz)) return {};
  return row_kernel([zone = session_zone(cast)](Int128 instant) {
    return days_from_timestamp(zone.to_local(instant));
  });
}

/// Digits past the ninth are dropped. A stored value must fall in the years 0000 to 9999.
std::optional<Int128> seconds_to_timestamp(Int128 seconds, int scale, CastMode mode) {
  if (scale > 9) seconds /= kPowersOfTen[scale - 9];
  Int128 nanos = 0;
  if (!rescale_decimal(seconds, std::min(scale, 9), kTimestampDigits, 9, nanos)) return {};
  const int year = civil_from_timestamp(nanos).date.year;
  return only_if(mode == CastMode::Explicit || (year >= 0 && year <= 9999), nanos);
}

MakeKernel number_to_timestamp(const Cast& cast) {
  const CastMode mode = cast.mode;
  if (cast.from.is_floating()) {
    return with_floating(cast.from, [mode]<class From>(From) {
      return row_kernel([mode](From seconds) -> std::optional<Int128> {
        constexpr int kScale = 24;
        if (std::abs(seconds) < 1e-10) return 0;  // A DECIMAL cannot read the smallest.
        // Hive's milliseconds and nanoseconds both wrap to zero from here down.
        if (seconds < -1e40 && std::isfinite(seconds)) return 0;
        Int128 exact = 0;
        if (!double_to_decimal(seconds, Type::kMaxPrecision, kScale, exact)) return {};
        return seconds_to_timestamp(exact, kScale, mode);
      });
    });
  }
  const bool in_seconds =
      cast.from.is(TypeKind::Decimal) ||
      (mode == CastMode::Explicit && cast.context.settings.boolean(kIntegerTimestampsInSeconds));
  return row_kernel([mode, scale = in_seconds ? cast.from.scale() : 3](Cell number) {
    return seconds_to_timestamp(number.column.value(number.row).as_int128(), scale, mode);
  });
}

MakeKernel to_timestamp(const Cast& cast) {
  if (cast.from.is_text()) return parse_kernel(cast_text_to_timestamp);
  if (cast.from.is_numeric() || cast.from.is(TypeKind::Boolean)) return number_to_timestamp(cast);
  if (cast.from.is(TypeKind::Date)) {
    return row_kernel([](int32_t days) { return timestamp_from_days(days); });
  }
  if (!cast.from.is(TypeKind::TimestampLocalTz)) return {};
  return row_kernel([zone = session_zone(cast)](Int128 instant) { return zone.to_local(instant); });
}

MakeKernel to_timestamp_local_tz(const Cast& cast) {
  const TimeZone zone = session_zone(cast);
  if (cast.from.is(TypeKind::Date)) {
    return row_kernel([zone](int32_t days) { return zone.to_instant(timestamp_from_days(days)); });
  }
  if (cast.from.is(TypeKind::Timestamp)) {
    return row_kernel([zone](Int128 local) { return zone.to_instant(local); });
  }
  if (!cast.from.is_text()) return {};
  return row_kernel([zone](std::string_view text) {
    Int128 instant = 0;
    return only_if(parse_timestamp_local_tz(text, zone, instant), instant);
  });
}

/// Hive checks these conversions, but not those to DECIMAL.
bool is_checked_for_strictness(const Type& from, const Type& to) {
  if (from.is_datetime() && to.is(TypeKind::Boolean)) return true;
  return is_number_time_conversion(from, to) && !to.is(TypeKind::Decimal);
}

template <TypeKind kind>
BoundScalar bind_conversion(Binder& call) {
  call.require_count(1, 1);
  return bind_cast(call.type(0), kind, call.context());
}

}  // namespace

MakeKernel null_kernel() {
  return batch_kernel([](const Batch& arguments, ColumnWriter& result) {
    for (size_t row = 0; row < arguments.rows; ++row) result.set_null(row);
  });
}

MakeKernel cast_kernel(const Cast& cast) {
  const Type &from = cast.from, &to = cast.to;
  if (from.is(TypeKind::Void)) return null_kernel();
  if (keeps_stored_form(from, to)) return copy_kernel(to);
  if (from.is_nested() || to.is_nested()) return nested_cast_kernel(cast);
  if (to.is_numeric() || to.is(TypeKind::Boolean)) return number_cast_kernel(cast);
  if (to.is_text()) return to_text(cast);
  if (to.is(TypeKind::Date)) return to_date(cast);
  if (to.is(TypeKind::Timestamp)) return to_timestamp(cast);
  if (to.is(TypeKind::TimestampLocalTz)) return to_timestamp_local_tz(cast);
  if (!from.is_text()) return {};
  if (to.is(TypeKind::Binary)) return char_to_binary();
  if (to.is(TypeKind::IntervalYearMonth)) return parse_kernel(parse_interval_year_month);
  if (to.is(TypeKind::IntervalDayTime)) return parse_kernel(parse_interval_day_time);
  return {};
}

BoundScalar bind_cast(const Type& from, const Type& to, const Context& context, CastMode mode) {
  MakeKernel kernel = cast_kernel({from, to, context, mode});
  if (!kernel) fail("Cannot cast {} to {}", from, to);
  if (mode == CastMode::Explicit && is_checked_for_strictness(from, to) &&
      context.settings.boolean(kStrictTimestampConversion)) {
    fail("Casting {} to {} is prohibited; use unix_timestamp or from_unixtime, or SET {}=false",
         from, to, kStrictTimestampConversion.name);
  }
  return {.name = "cast", .parameters = {from}, .result = to, .make_kernel = std::move(kernel)};
}

void add_conversions(Registry& registry) {
  registry.family("Conversion");
  registry.document(
      {"cast", "CAST(value AS type)",
       "The value in another type; NULL if text does not parse or a DECIMAL overflows.",
       "SELECT CAST('12.345' AS DECIMAL(4,2))", "12.35"},
      FunctionKind::Syntax);
  registry.scalar(
      {"boolean", "boolean(value)", "CAST(value AS BOOLEAN).", "SELECT boolean('off')", "false"},
      bind_conversion<TypeKind::Boolean>);
  registry.scalar(
      {"tinyint", "tinyint(value)", "CAST(value AS TINYINT).", "SELECT tinyint(300)", "44"},
      bind_conversion<TypeKind::TinyInt>);
  registry.scalar(
      {"smallint", "smallint(value)", "CAST(value AS SMALLINT).", "SELECT smallint('300')", "300"},
      bind_conversion<TypeKind::SmallInt>);
  registry.scalar({"int", "int(value)", "CAST(value AS INT).", "SELECT int(2.7)", "2"},
                  bind_conversion<TypeKind::Int>);
  registry.scalar(
      {"bigint", "bigint(value)", "CAST(value AS BIGINT).", "SELECT bigint('1e2')", "NULL"},
      bind_conversion<TypeKind::BigInt>);
  registry.scalar({"float", "float(value)", "CAST(value AS FLOAT).", "SELECT float(3)", "3.0"},
                  bind_conversion<TypeKind::Float>);
  registry.scalar(
      {"double", "double(value)", "CAST(value AS DOUBLE).", "SELECT double('1e7')", "1.0E7"},
      bind_conversion<TypeKind::Double>);
  registry.scalar(
      {"string", "string(value)", "CAST(value AS STRING).", "SELECT string(true)", "TRUE"},
      bind_conversion<TypeKind::String>);
  registry.scalar(
      {"binary", "binary(text)", "CAST(text AS BINARY).", "SELECT hex(binary('a'))", "61"},
      bind_conversion<TypeKind::Binary>);
  registry.scalar({"date", "date(value)", "CAST(value AS DATE).",
                   "SELECT date('2024-2-9 10:00:00')", "2024-02-09"},
                  bind_conversion<TypeKind::Date>);
  registry.scalar({"timestamp", "timestamp(value)", "CAST(value AS TIMESTAMP).",
                   "SELECT timestamp('2024-02-09')", "2024-02-09 00:00:00"},
                  bind_conversion<TypeKind::Timestamp>);
  registry.scalar({"interval_year_month", "interval_year_month(text)",
                   "The interval that text of the form 'years-months' gives.",
                   "SELECT interval_year_month('1-2')", "1-2"},
                  bind_conversion<TypeKind::IntervalYearMonth>);
  registry.scalar({"interval_day_time", "interval_day_time(text)",
                   "The interval that text of the form 'days hours:minutes:seconds' gives.",
                   "SELECT interval_day_time('1 2:3:4.5')", "1 02:03:04.500000000"},
                  bind_conversion<TypeKind::IntervalDayTime>);
}

}  // namespace skep::functions
