// + and - on dates, timestamps and intervals.

#include <algorithm>

#include "functions/core/families.h"
#include "functions/core/kernels.h"
#include "types/calendar.h"

namespace skep::functions {
namespace {

bool is_point(const Type& type) { return type.is(TypeKind::Date) || type.is(TypeKind::Timestamp); }

/// For operands of the same stored unit.
template <class T>
BoundScalar bind_plain(Binder& call, bool subtract) {
  return call.rows([subtract](T a, T b) {
    return static_cast<T>(static_cast<Wrapping<T>>(a) +
                          static_cast<Wrapping<T>>(subtract ? negate(b) : b));
  });
}

/// From 2000 to 2003 the Julian calendar has the Gregorian's months, thirteen days later. It
/// repeats those four years for ever.
constexpr int kCycleYear = 2000;
constexpr int32_t kCycleStart = days_from_civil({kCycleYear, 1, 1});
constexpr int kJulianLag = 13;
constexpr int kCycleDays = 4 * 365 + 1;

CivilDate julian_date(int32_t days) {
  const int64_t since = int64_t{days} - kJulianLag - kCycleStart;
  CivilDate date = civil_from_days(kCycleStart + static_cast<int>(floor_mod(since, kCycleDays)));
  date.year += 4 * static_cast<int>(floor_div(since, kCycleDays));
  return date;
}

/// Stops at the end of a shorter month.
int32_t julian_days(CivilDate date) {
  const int64_t cycles = floor_div(int64_t{date.year} - kCycleYear, 4);
  date.year -= static_cast<int>(4 * cycles);
  date.day = std::min(date.day, days_in_month(date.year, date.month));
  return static_cast<int32_t>(days_from_civil(date) + kJulianLag + cycles * kCycleDays);
}

/// Here, unlike in add_months, Hive counts in the Julian calendar before October 1582.
int32_t moved(int32_t days, int64_t months) {
  const bool from_gregorian = days >= kFirstGregorianDay;
  if (from_gregorian) {
    if (const int32_t end = add_months(days, months); end >= kFirstGregorianDay) return end;
  }
  CivilDate date = from_gregorian ? civil_from_days(days) : julian_date(days);
  months += int64_t{date.year} * 12 + date.month - 1;
  date.year = static_cast<int>(floor_div(months, 12));
  date.month = static_cast<int>(floor_mod(months, 12)) + 1;
  const int32_t gregorian = days_from_civil(
      {date.year, date.month, std::min(date.day, days_in_month(date.year, date.month))});
  return gregorian >= kFirstGregorianDay ? gregorian : julian_days(date);
}

Int128 moved(Int128 timestamp, int64_t months) {
  const int32_t days = days_from_timestamp(timestamp);
  return timestamp - timestamp_from_days(days) + timestamp_from_days(moved(days, months));
}

/// Hive takes the whole seconds of a time's milliseconds by rounding toward 1970, and then adds the
/// fraction. So it subtracts an earlier time with a fraction as if that were a second later.
Int128 as_subtracted(Int128 timestamp) {
  const bool is_moved = timestamp < 0 && split_seconds(timestamp).nanos >= kNanosPerMilli;
  return is_moved ? timestamp + kNanosPerSecond : timestamp;
}

template <class Point>
BoundScalar bind_months(Binder& call, bool point_first, bool subtract) {
  if (!point_first) return call.rows([](int32_t months, Point at) { return moved(at, months); });
  return call.rows([sign = int64_t{subtract ? -1 : 1}](Point at, int32_t months) {
    return moved(at, sign * months);
  });
}

}  // namespace

BoundScalar bind_time_arithmetic(Binder& call, bool subtract) {
  const Type &left = call.type(0), &right = call.type(1);
  if (left.is(TypeKind::Void) || right.is(TypeKind::Void)) {
    return call.returns(left.is(TypeKind::Void) ? right : left).always(Value());
  }
  if (left.is_interval() && left == right) {
    call.cast_all(left).returns(left);
    return left.is(TypeKind::IntervalYearMonth) ? bind_plain<int32_t>(call, subtract)
                                                : bind_plain<Int128>(call, subtract);
  }
  if (left.is(TypeKind::Date) && right.is(TypeKind::Int)) {
    return bind_plain<int32_t>(call.cast(0, left).returns(left), subtract);
  }
  if (subtract && is_point(left) && is_point(right)) {
    call.cast_all(TypeKind::Timestamp).returns(TypeKind::IntervalDayTime);
    return call.rows(
        [](Int128 end, Int128 start) { return as_subtracted(end) - as_subtracted(start); });
  }

  const size_t at = left.is_interval() && !subtract ? 1 : 0;
  const Type &point = call.type(at), &interval = call.type(1 - at);
  call.require(is_point(point) && interval.is_interval());
  call.cast(1 - at, interval);
  if (interval.is(TypeKind::IntervalDayTime)) {
    call.cast(at, TypeKind::Timestamp).returns(TypeKind::Timestamp);
    return bind_plain<Int128>(call, subtract);
  }
  call.cast(at, point).returns(point);
  return point.is(TypeKind::Date) ? bind_months<int32_t>(call, at == 0, subtract)
                                  : bind_months<Int128>(call, at == 0, subtract);
}

}  // namespace skep::functions
