// Moving dates and times, and the distances between them.

#include <cmath>

#include "common/strings.h"
#include "functions/datetime/era.h"
#include "functions/library.h"
#include "types/date_fields.h"
#include "types/date_pattern.h"
#include "types/text.h"

namespace skep::functions {
namespace {

using std::string_view;

void append_date(std::string& out, int32_t days) {
  char text[kMaxPrintedSize];
  out.append(text, print_date(text, days));
}

int32_t last_day_of_month(int32_t days) {
  const CivilDate date = civil_from_days(days);
  return days + days_in_month(date.year, date.month) - date.day;
}

BoundScalar bind_date_add(Binder& call) {
  take_moment(call, 0, TypeKind::Date);
  return call.rows([sign = call.name() == "date_add" ? 1 : -1](Date date, int32_t days) {
    return Date{static_cast<int32_t>(date.days + int64_t{sign} * days)};
  });
}

BoundScalar bind_datediff(Binder& call) {
  const bool has_text = call.type(0).is_text() || call.type(1).is_text();
  take_moment(call, 0, has_text ? TypeKind::Timestamp : TypeKind::Date);
  take_moment(call, 1, has_text ? TypeKind::Timestamp : TypeKind::Date);
  if (has_text) {
    return call.rows([](Timestamp end, Timestamp start) {
      return days_from_timestamp(end.nanos) - days_from_timestamp(start.nanos);
    });
  }
  return call.rows(
      [](Date end, Date start) { return static_cast<int32_t>(int64_t{end.days} - start.days); });
}

/// Leaves text as it is, for `time_of`.
void take_time_or_text(Binder& call, size_t index) {
  take_moment(call, index, call.type(index).is_text() ? TypeKind::String : TypeKind::Timestamp);
}

/// A text that is no timestamp may still start with a date.
std::optional<Int128> time_of(Cell cell) {
  if (cell.column.type->is(TypeKind::Timestamp)) return cell.column.get<Int128>(cell.row);
  const auto text = cell.column.get<string_view>(cell.row);
  if (Int128 time = 0; cast_text_to_timestamp(text, time)) return time;
  if (int32_t days = 0; cast_text_to_date(text, days)) return timestamp_from_days(days);
  return {};
}

BoundScalar bind_add_months(Binder& call) {
  take_time_or_text(call, 0);
  take_text(call, 2);
  const Value text = call.size() > 2 ? call.required_constant(2, TypeKind::String) : Value();
  const DatePattern pattern(text.is_null() ? "yyyy-MM-dd" : text.as_bytes(), DateDialect::Simple);
  return call.defaults({Value()}).rows([pattern, utc = TimeZone::utc()](Cell start, int32_t months,
                                                                        std::optional<string_view>,
                                                                        std::string& out) {
    const std::optional<Int128> time = time_of(start);
    if (!time) return false;
    const int32_t from = days_from_timestamp(*time);
    int32_t to = add_months(from, months);
    if (from == last_day_of_month(from)) to = last_day_of_month(to);
    const Int128 result = *time + timestamp_from_days(to) - timestamp_from_days(from);
    out.resize(pattern.max_printed_size());
    out.resize(pattern.print(out.data(), proleptic_to_hybrid_timestamp(result), utc) - out.data());
    return true;
  });
}

double months_between(Int128 end, Int128 start, bool rounded) {
  const CivilTime a = civil_from_timestamp(end);
  const CivilTime b = civil_from_timestamp(start);
  const auto ends_month = [](CivilDate date) {
    return date.day == days_in_month(date.year, date.month);
  };
  const auto in_month = [](const CivilTime& time) {
    return time.date.day * kSecondsPerDay + time.hour * 3600 + time.minute * 60 + time.second;
  };
  const double months =
      12.0 * (year_of_era(a.date.year) - year_of_era(b.date.year)) + a.date.month - b.date.month;
  if (a.date.day == b.date.day || (ends_month(a.date) && ends_month(b.date))) return months;
  const double exact = months + static_cast<double>(in_month(a) - in_month(b)) / (31 * 86'400.0);
  constexpr int kPlaces = 8;
  Int128 decimal = 0;
  if (!rounded || !double_to_decimal(exact, Type::kMaxPrecision, kPlaces, decimal)) return exact;
  return decimal_to_double(decimal, kPlaces);
}

BoundScalar bind_months_between(Binder& call) {
  take_time_or_text(call, 0);
  take_time_or_text(call, 1);
  call.defaults({Value::of_bool(true)});
  return call.rows([](Cell end, Cell start, std::optional<bool> rounded) -> std::optional<double> {
    const std::optional<Int128> a = time_of(end);
    const std::optional<Int128> b = time_of(start);
    if (!a || !b) return {};
    return months_between(*a, *b, rounded.value_or(false));
  });
}

BoundScalar bind_next_day(Binder& call) {
  take_moment(call, 0, TypeKind::Date);
  take_text(call, 1);
  return call.rows([](Date date, string_view name, std::string& out) {
    for (int day = 1; day <= 7 && name.size() >= 2; ++day) {
      const string_view full = kDayNames[day - 1];
      if (!equals_ignore_case(name, name.size() <= 3 ? full.substr(0, name.size()) : full))
        continue;
      append_date(out, date.days + (day - iso_day_of_week(date.days) + 6) % 7 + 1);
      return true;
    }
    return false;
  });
}

/// As in Hive, an unknown name is GMT.
struct NamedZone : TimeZone {
  explicit NamedZone(string_view id) : TimeZone(TimeZone::find_or_gmt(id)) {}
};

BoundScalar bind_zone_shift(Binder& call) {
  call.require_count(2, 2);
  if (const Type& type = call.type(0); type.is_numeric()) {
    // An integer counts milliseconds and any other number seconds, whatever the settings of CAST.
    // At these scales, a decimal's digits are the nanoseconds.
    constexpr int kTimestampDigits = 23;
    call.cast(0, Type::decimal(kTimestampDigits, type.is_integer() ? 6 : 9));
  } else {
    call.cast(0, TypeKind::Timestamp);
  }
  take_any_as_text(call, 1);
  return call.rows(
      [to_local = call.name() == "from_utc_timestamp", zones = PatternCache<NamedZone>(call, 1)](
          Int128 nanos, string_view id) mutable {
        const TimeZone& zone = zones.get(id);
        return Timestamp{to_local ? zone.to_local(nanos) : zone.to_instant(nanos)};
      });
}

BoundScalar bind_epoch_milli(Binder& call) {
  const Type& type = call.type(0);
  call.require(type.is(TypeKind::Timestamp) || type.is(TypeKind::TimestampLocalTz));
  return call.cast(0, type).rows(
      [](Int128 nanos) { return static_cast<int64_t>(floor_div(nanos, kNanosPerMilli)); });
}

BoundScalar bind_hybrid_calendar(Binder& call) {
  if (call.type(0).is(TypeKind::Date)) {
    return call.rows([](Date date) { return Date{hybrid_to_proleptic_days(date.days)}; });
  }
  call.require(call.type(0).is(TypeKind::Timestamp));
  return call.rows(
      [](Timestamp time) { return Timestamp{hybrid_to_proleptic_timestamp(time.nanos)}; });
}

BoundScalar bind_tumbling_window(Binder& call) {
  call.require(call.type(0).is_datetime() && call.type(1).is(TypeKind::IntervalDayTime));
  take_moment(call, 0, TypeKind::Timestamp);
  take_moment(call, 2, TypeKind::Timestamp);
  call.cast(1, TypeKind::IntervalDayTime).defaults({Value::of_integer(0)});
  return call.rows([](Timestamp time, Int128 width, Timestamp origin) -> std::optional<Timestamp> {
    if (width <= 0) return {};
    // Hive's remainders keep their signs, so a time before 1970 can miss its window.
    const Int128 rest = time.nanos % width - origin.nanos % width;
    return Timestamp{time.nanos - (rest < 0 ? rest + width : rest)};
  });
}

bool parse_year_month(string_view unit, string_view text, int32_t& months) {
  if (unit == "year to month") return parse_interval_year_month(text, months);
  return text.find('.') == string_view::npos && parse_integer(text, months) &&
         !__builtin_mul_overflow(months, unit == "year" ? 12 : 1, &months);
}

bool parse_day_time(string_view unit, string_view text, Int128& nanos) {
  if (unit == "day to second") return parse_interval_day_time(text, nanos);
  if (unit == "second") return parse_decimal(text, 19, 9, nanos);
  int32_t count = 0;
  if (text.find('.') != string_view::npos || !parse_integer(text, count)) return false;
  nanos = timestamp_from_seconds(count * (unit == "day"    ? kSecondsPerDay
                                          : unit == "hour" ? 3600
                                                           : 60));
  return true;
}

template <class T, bool (*parse)(string_view, string_view, T&)>
BoundScalar bind_interval_of(Binder& call, TypeKind kind) {
  return call.returns(kind).can_fail().rows([](string_view unit, string_view text) {
    T interval = 0;
    if (!parse(unit, text, interval)) fail("'{}' is not an INTERVAL {}", text, to_upper(unit));
    return interval;
  });
}

BoundScalar bind_interval(Binder& call) {
  call.require_count(2, 2);
  const Type& amount = call.type(1);
  call.require(amount.is_text() || (amount.is_numeric() && !amount.is_floating()));
  const std::string unit = constant_text(call, 0).value_or("");
  if (unit == "year" || unit == "month" || unit == "year to month") {
    return bind_interval_of<int32_t, parse_year_month>(call, TypeKind::IntervalYearMonth);
  }
  call.require(unit == "day" || unit == "hour" || unit == "minute" || unit == "second" ||
                   unit == "day to second",
               "the unit is not known");
  return bind_interval_of<Int128, parse_day_time>(call, TypeKind::IntervalDayTime);
}

}  // namespace

void add_date_arithmetic_functions(Registry& registry) {
  registry.scalar({"date_add", "date_add(date, days)", "The date some days later.",
                   "SELECT date_add('2024-02-28', 2)", "2024-03-01"},
                  bind_date_add);
  registry.scalar({"date_sub", "date_sub(date, days)", "The date some days earlier.",
                   "SELECT date_sub('2024-03-01', 1)", "2024-02-29"},
                  bind_date_add);
  registry.scalar({"datediff", "datediff(end, start)", "The days from one date to another.",
                   "SELECT datediff('2024-03-01', '2024-02-01')", "29"},
                  bind_datediff);
  registry.scalar(
      {"add_months", "add_months(date, months[, pattern])",
       "The date some months later, as a string. The last day of a month stays the last.",
       "SELECT add_months('2024-02-29', 1)", "2024-03-31"},
      bind_add_months);
  registry.scalar({"months_between", "months_between(end, start[, round])",
                   "The months from one time to another, with days as 31sts, to 8 places.",
                   "SELECT months_between('2024-03-16', '2024-01-01')", "2.48387097"},
                  bind_months_between);
  registry.scalar({"last_day", "last_day(date)", "The last day of the month, as a string.",
                   "SELECT last_day('2024-02-10')", "2024-02-29"},
                  [](Binder& call) {
                    take_moment(call, 0, TypeKind::Date);
                    return call.rows([](Date date, std::string& out) {
                      append_date(out, last_day_of_month(date.days));
                    });
                  });
  registry.scalar({"next_day", "next_day(date, day_name)",
                   "The first later date that is a 'MO', 'TUE', 'Wednesday'..., as a string.",
                   "SELECT next_day('2024-05-17', 'MON')", "2024-05-20"},
                  bind_next_day);
  registry.scalar(
      {"from_utc_timestamp", "from_utc_timestamp(timestamp, zone)",
       "What the clocks of a zone show at a time in UTC.",
       "SELECT from_utc_timestamp('2024-07-01 12:00:00', 'Europe/Paris')", "2024-07-01 14:00:00"},
      bind_zone_shift);
  registry.scalar(
      {"to_utc_timestamp", "to_utc_timestamp(timestamp, zone)",
       "The time in UTC at which the clocks of a zone show a timestamp.",
       "SELECT to_utc_timestamp('2024-07-01 14:00:00', 'Europe/Paris')", "2024-07-01 12:00:00"},
      bind_zone_shift);
  registry.scalar({"to_epoch_milli", "to_epoch_milli(timestamp)",
                   "Milliseconds from 1970. A TIMESTAMP is taken to be in UTC.",
                   "SELECT to_epoch_milli(TIMESTAMP '1970-01-01 00:00:01.5')", "1500"},
                  bind_epoch_milli);
  registry.scalar({"tumbling_window", "tumbling_window(timestamp, width[, origin])",
                   "The start of the window that a time falls in.",
                   "SELECT tumbling_window(TIMESTAMP '2024-05-17 13:47:00', INTERVAL '5' MINUTE)",
                   "2024-05-17 13:45:00"},
                  bind_tumbling_window);
  registry.scalar({"datetime_legacy_hybrid_calendar", "datetime_legacy_hybrid_calendar(date)",
                   "A date or timestamp as the Julian calendar writes it, before October 1582.",
                   "SELECT datetime_legacy_hybrid_calendar(DATE '1500-06-20')", "1500-06-10"},
                  bind_hybrid_calendar);
  registry.scalar(
      {"internal_interval", "INTERVAL (amount) unit", "An interval whose amount is computed.",
       "SELECT INTERVAL (1 + 1) DAY", "2 00:00:00.000000000"},
      bind_interval);
}

}  // namespace skep::functions
