// The parts of a date or time, and the start of its year, month or day.

#include "functions/datetime/era.h"
#include "functions/library.h"
#include "functions/string/digits.h"
#include "types/date_fields.h"
#include "types/text.h"

namespace skep::functions {
namespace {

template <int32_t (*field)(int32_t days)>
BoundScalar bind_date_field(Binder& call) {
  take_moment(call, 0, TypeKind::Date);
  return call.rows([](Date date) { return field(date.days); });
}

int32_t year_of(int32_t days) { return year_of_era(civil_from_days(days).year); }
int32_t quarter_of(int32_t days) { return quarter_of_month(civil_from_days(days).month); }
int32_t month_of(int32_t days) { return civil_from_days(days).month; }
int32_t day_of(int32_t days) { return civil_from_days(days).day; }
int32_t week_of(int32_t days) { return kIsoWeeks.week_date(days).week; }
int32_t weekday_of(int32_t days) { return kAmericanWeeks.day_of_week(days); }

BoundScalar bind_year_or_month(Binder& call) {
  const bool year = call.name() == "year";
  if (!call.type(0).is(TypeKind::IntervalYearMonth)) {
    return year ? bind_date_field<year_of>(call) : bind_date_field<month_of>(call);
  }
  return call.cast(0, TypeKind::IntervalYearMonth).rows([year](int32_t months) {
    return year ? months / 12 : months % 12;
  });
}

/// The count of a unit of `seconds`, in a next larger unit that has `cycle` of them.
template <int64_t seconds, int64_t cycle>
BoundScalar bind_time_field(Binder& call) {
  if (call.type(0).is(TypeKind::IntervalDayTime)) {
    return call.cast(0, TypeKind::IntervalDayTime).rows([](Int128 nanos) {
      return static_cast<int32_t>(nanos / (seconds * kNanosPerSecond) % cycle);
    });
  }
  if constexpr (seconds == kSecondsPerDay) {
    return bind_date_field<day_of>(call);
  } else {
    take_moment(call, 0, TypeKind::Timestamp);
    return call.rows([](Timestamp time) {
      return static_cast<int32_t>(floor_mod(split_seconds(time.nanos).seconds, seconds * cycle) /
                                  seconds);
    });
  }
}

/// The first day of the month, quarter or year: of a period of 1, 3 or 12 months.
int32_t start_of_months(int32_t days, int months) {
  const CivilDate date = civil_from_days(days);
  return days_from_civil({date.year, date.month - (date.month - 1) % months, 1});
}

template <int months>
Int128 floor_to_months(Int128 time) {
  return timestamp_from_days(start_of_months(days_from_timestamp(time), months));
}

Int128 floor_to_week(Int128 time) {
  return timestamp_from_days(kIsoWeeks.start_of_week(days_from_timestamp(time)));
}

template <int64_t seconds>
Int128 floor_to_seconds(Int128 time) {
  return timestamp_from_seconds(floor_div(split_seconds(time).seconds, seconds) * seconds);
}

BoundScalar bind_floor_with(Binder& call, Int128 (*floor)(Int128)) {
  if (call.type(0).is(TypeKind::TimestampLocalTz)) {
    call.cast(0, TypeKind::TimestampLocalTz).returns(TypeKind::TimestampLocalTz);
    return call.rows([floor, zone = TimeZone::of_session(call.context().settings)](Int128 instant) {
      return zone.to_instant(floor(zone.to_local(instant)));
    });
  }
  take_moment(call, 0, TypeKind::Timestamp);
  return call.rows([floor](Timestamp time) { return Timestamp{floor(time.nanos)}; });
}

template <Int128 (*floor)(Int128)>
BoundScalar bind_floor(Binder& call) {
  return bind_floor_with(call, floor);
}

BoundScalar bind_trunc_date(Binder& call) {
  take_moment(call, 0, TypeKind::Date);
  take_text(call, 1);
  return call.rows([](Date date, std::string_view unit, std::string& out) {
    const int months = unit == "MM" || unit == "MON" || unit == "MONTH"   ? 1
                       : unit == "Q" || unit == "QUARTER"                 ? 3
                       : unit == "YY" || unit == "YYYY" || unit == "YEAR" ? 12
                                                                          : 0;
    char text[kMaxPrintedSize];
    if (months > 0) out.append(text, print_date(text, start_of_months(date.days, months)));
    return months > 0;
  });
}

/// Drops the last `digits` digits, leaving zeros.
Int128 clear_digits(Int128 value, int64_t digits) {
  if (digits > Type::kMaxPrecision) return 0;
  return digits <= 0 ? value : value - value % kPowersOfTen[digits];
}

BoundScalar bind_trunc_decimal(Binder& call) {
  const Type& type = call.type(0);
  const std::optional<Value> constant =
      call.size() > 1 ? call.constant(1, TypeKind::BigInt) : Value::of_integer(0);
  const int whole = type.precision() - type.scale();
  const int scale = !constant || constant->is_null()
                        ? type.scale()
                        : static_cast<int>(std::clamp<int64_t>(constant->as_int64(), 0,
                                                               Type::kMaxPrecision - whole));
  call.returns(Type::decimal(std::max(whole + scale, 1), scale));
  return call.rows([from = type.scale(), scale](Cell number, int32_t places, Target out) {
    Int128 value =
        clear_digits(number.column.value(number.row).as_int128(), int64_t{from} - places);
    value = scale >= from ? value * kPowersOfTen[scale - from] : value / kPowersOfTen[from - scale];
    out.column.set_value(out.row, Value::of_integer(value));
  });
}

BoundScalar bind_trunc(Binder& call) {
  call.require_count(1, 2);
  const Type& type = call.type(0);
  if (!type.is_numeric()) return bind_trunc_date(call);
  if (call.size() > 1) {
    call.require(call.type(1).is_integer(), "the number of places must be an integer");
    call.cast(1, TypeKind::Int);
  }
  call.defaults({Value::of_integer(0)});
  if (type.is(TypeKind::Decimal)) return bind_trunc_decimal(call);
  call.returns(type);
  if (type.is_integer()) {
    return call.cast(0, TypeKind::BigInt).rows([](int64_t value, int32_t places, Target out) {
      out.column.set_value(out.row, Value::of_integer(clear_digits(value, -int64_t{places})));
    });
  }
  return call.cast(0, TypeKind::Double).rows([](double value, int32_t places, Target out) {
    out.column.set_value(out.row, Value::of_double(truncate_double(value, places)));
  });
}

}  // namespace

void add_date_field_functions(Registry& registry) {
  registry.scalar({"year", "year(date)", "The year of a date, or the years of an interval.",
                   "SELECT year('2024-05-17')", "2024"},
                  bind_year_or_month);
  registry.scalar(
      {"quarter", "quarter(date)", "The quarter, 1 to 4.", "SELECT quarter('2024-05-17')", "2"},
      bind_date_field<quarter_of>);
  registry.scalar({"month", "month(date)", "The month of a date, or the months of an interval.",
                   "SELECT month('2024-05-17')", "5"},
                  bind_year_or_month);
  registry.scalar(
      {"day dayofmonth", "day(date)", "The day of the month, or the days of an interval.",
       "SELECT day('2024-05-17')", "17"},
      bind_time_field<kSecondsPerDay, INT64_MAX>);
  registry.scalar({"weekofyear", "weekofyear(date)", "The ISO week, 1 to 53.",
                   "SELECT weekofyear('2021-01-03')", "53"},
                  bind_date_field<week_of>);
  registry.scalar({"dayofweek", "dayofweek(date)", "1 for Sunday to 7 for Saturday.",
                   "SELECT dayofweek('2024-05-17')", "6"},
                  bind_date_field<weekday_of>);
  registry.scalar({"hour", "hour(timestamp)", "The hour of a timestamp or an interval.",
                   "SELECT hour('2024-05-17 13:45:59')", "13"},
                  bind_time_field<3600, 24>);
  registry.scalar({"minute", "minute(timestamp)", "The minute of a timestamp or an interval.",
                   "SELECT minute('2024-05-17 13:45:59')", "45"},
                  bind_time_field<60, 60>);
  registry.scalar({"second", "second(timestamp)", "The second of a timestamp or an interval.",
                   "SELECT second('2024-05-17 13:45:59')", "59"},
                  bind_time_field<1, 60>);
  registry.scalar({"to_date", "to_date(timestamp)", "The date of a timestamp or string.",
                   "SELECT to_date('2024-05-17 13:45:59')", "2024-05-17"},
                  [](Binder& call) {
                    take_moment(call, 0, TypeKind::Date);
                    return call.rows([](Date date) { return date; });
                  });
  registry.scalar(
      {"trunc", "trunc(date, unit) or trunc(number[, places])",
       "The first day of the 'MM', 'Q' or 'YY', as a string; or a number cut toward zero.",
       "SELECT trunc('2024-05-17', 'Q'), trunc(12.89, 1)", "2024-04-01\t12.8"},
      bind_trunc);
  registry.scalar({"floor_year", "floor(timestamp TO YEAR)", "The start of the year.",
                   "SELECT floor_year(TIMESTAMP '2024-05-17 13:45:59')", "2024-01-01 00:00:00"},
                  bind_floor<floor_to_months<12>>);
  registry.scalar({"floor_quarter", "floor(timestamp TO QUARTER)", "The start of the quarter.",
                   "SELECT floor_quarter(TIMESTAMP '2024-05-17 13:45:59')", "2024-04-01 00:00:00"},
                  bind_floor<floor_to_months<3>>);
  registry.scalar({"floor_month", "floor(timestamp TO MONTH)", "The start of the month.",
                   "SELECT floor_month(TIMESTAMP '2024-05-17 13:45:59')", "2024-05-01 00:00:00"},
                  bind_floor<floor_to_months<1>>);
  registry.scalar({"floor_week", "floor(timestamp TO WEEK)", "The start of the week, on Monday.",
                   "SELECT floor_week(TIMESTAMP '2024-05-17 13:45:59')", "2024-05-13 00:00:00"},
                  bind_floor<floor_to_week>);
  registry.scalar({"floor_day", "floor(timestamp TO DAY)", "The start of the day.",
                   "SELECT floor_day(TIMESTAMP '2024-05-17 13:45:59')", "2024-05-17 00:00:00"},
                  bind_floor<floor_to_seconds<kSecondsPerDay>>);
  registry.scalar({"floor_hour", "floor(timestamp TO HOUR)", "The start of the hour.",
                   "SELECT floor_hour(TIMESTAMP '2024-05-17 13:45:59')", "2024-05-17 13:00:00"},
                  bind_floor<floor_to_seconds<3600>>);
  registry.scalar({"floor_minute", "floor(timestamp TO MINUTE)", "The start of the minute.",
                   "SELECT floor_minute(TIMESTAMP '2024-05-17 13:45:59')", "2024-05-17 13:45:00"},
                  bind_floor<floor_to_seconds<60>>);
  registry.scalar({"floor_second", "floor(timestamp TO SECOND)", "The start of the second.",
                   "SELECT floor_second(TIMESTAMP '2024-05-17 13:45:59.5')", "2024-05-17 13:45:59"},
                  bind_floor<floor_to_seconds<1>>);
}

}  // namespace skep::functions
