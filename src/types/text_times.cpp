// The text forms of dates, timestamps and intervals.

#include <algorithm>
#include <chrono>

#include "common/strings.h"
#include "types/text.h"

namespace skep {
namespace {

// Keeps a date's count of days within 32 bits.
constexpr int64_t kLargestYear = 5'000'000;

/// Reads fields from the front of a text. After a false result its position is unspecified.
class FieldReader {
 public:
  explicit FieldReader(std::string_view text) : rest_(text) {}

  std::string_view rest() const { return rest_; }
  bool done() const { return rest_.empty(); }

  bool take(char symbol) {
    if (!rest_.starts_with(symbol)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  template <class T>
  bool number(size_t least_digits, size_t most_digits, int64_t largest, T& out) {
    int64_t value = 0;
    size_t count = 0;
    for (; count < most_digits && at_digit(count); ++count)
      value = value * 10 + (rest_[count] - '0');
    rest_.remove_prefix(count);
    out = static_cast<T>(value);
    return count >= least_digits && value <= largest;
  }

  bool date(CivilDate& out) {
    const bool negative = take('-');
    if (!number(1, 10, kLargestYear, out.year)) return false;
    if (negative) out.year = -out.year;
    return take('-') && number(1, 2, 12, out.month) && take('-') && number(1, 2, 31, out.day) &&
           is_valid(out);
  }

  /// The fields of ISO 8601 have fixed widths, and it may leave out the seconds.
  bool time(bool iso, CivilTime& out) {
    const size_t width = iso ? 2 : 1;
    if (!number(width, 2, 23, out.hour) || !take(':') || !number(width, 2, 59, out.minute)) {
      return false;
    }
    if (!take(':')) return iso;
    return number(width, 2, 59, out.second) && fraction(out.nanos);
  }

  /// An optional point and digits.
  bool fraction(int& nanos) {
    if (!take('.')) return true;
    const size_t before = rest_.size();
    if (!number(1, 9, kNanosPerSecond, nanos)) return false;
    nanos *= static_cast<int>(kPowersOfTen[9 - (before - rest_.size())]);
    while (cuts_long_fractions && at_digit(0)) rest_.remove_prefix(1);
    return true;
  }

  /// Returns whether the sign was a minus.
  bool sign() { return !take('+') && take('-'); }

  bool at_digit(size_t at) const {
    return at < rest_.size() && rest_[at] >= '0' && rest_[at] <= '9';
  }

  bool cuts_long_fractions = false;

 private:
  std::string_view rest_;
};

FieldReader lax_reader(std::string_view text) {
  FieldReader reader(trim(text));
  reader.cuts_long_fractions = true;
  return reader;
}

/// Exactly "yyyy-MM-dd HH:mm:ss[.fraction]", the shape of most timestamps.
bool read_plain_timestamp(std::string_view text, Int128& out) {
  if (text.size() < 19 || text[10] != ' ' || text[9] < '0' || text[9] > '9') return false;
  uint64_t clock = 0;  // A digit's value or zero in each byte.
  std::memcpy(&clock, text.data() + 11, sizeof clock);
  clock ^= 0x3030'3A30'303A'3030;
  if (((clock | (clock + 0x767A'7F76'7A7F'7676)) & 0x8080'8080'8080'8080) != 0) return false;
  const uint64_t pairs = clock * 10 + (clock >> 8);
  const auto pair = [&](int at) { return static_cast<int64_t>((pairs >> (8 * at)) & 0xFF); };
  FieldReader rest(text.substr(19));
  int32_t days = 0, nanos = 0;
  // This shape leaves no room in the ten bytes for text that parse_date would ignore.
  if (text.find('-') != 4 || text[7] != '-' || pair(0) > 23 ||
      !parse_date(text.substr(0, 10), days) || !rest.fraction(nanos) || !rest.done()) {
    return false;
  }
  out = timestamp_from_seconds(days * kSecondsPerDay + pair(0) * 3600 + pair(3) * 60 + pair(6),
                               nanos);
  return true;
}

bool read_timestamp(FieldReader reader, Int128& out) {
  CivilTime time;
  if (!reader.date(time.date)) return false;
  const bool iso = reader.take('T');
  if (!(iso || reader.take(' ')) || !reader.time(iso, time) || !reader.done()) return false;
  out = timestamp_from_civil(time);
  return true;
}

/// A local time, and the zone after it if there is one. The fields have fixed widths. As with
/// Java's SMART style, February 30 is the month's last day and 24:00:00 is the next day's start.
bool read_zoned(FieldReader reader, Int128& local, std::optional<TimeZone>& zone) {
  CivilTime time;
  CivilDate& date = time.date;
  const bool long_year = reader.take('+');
  const bool negative = !long_year && reader.take('-');
  if (!reader.number(long_year ? 5 : 4, long_year || negative ? 10 : 4, kLargestYear, date.year) ||
      !reader.take('-') || !reader.number(2, 2, 12, date.month) || !reader.take('-') ||
      !reader.number(2, 2, 31, date.day) || date.month == 0 || date.day == 0) {
    return false;
  }
  if (negative) date.year = -date.year;
  date.day = std::min(date.day, days_in_month(date.year, date.month));
  if (reader.take(' ') && reader.at_digit(0)) {
    if (!reader.number(2, 2, 24, time.hour) || !reader.take(':') ||
        !reader.number(2, 2, 59, time.minute) || !reader.take(':') ||
        !reader.number(2, 2, 59, time.second) || !reader.fraction(time.nanos) ||
        (time.hour == 24 && time.minute + time.second + time.nanos != 0)) {
      return false;
    }
    reader.take(' ');
  }
  local = timestamp_from_civil(time);
  if (reader.done()) return true;
  std::string id(reader.rest());
  const size_t colon = id.find(':');
  if (colon != std::string::npos && colon >= 2 && (id[colon - 2] == '+' || id[colon - 2] == '-')) {
    id.insert(colon - 1, "0");
  }
  zone = TimeZone::find(id);
  return zone.has_value();
}

CivilDate today() {
  const std::chrono::nanoseconds now = std::chrono::system_clock::now().time_since_epoch();
  return civil_from_timestamp(TimeZone().to_local(now.count())).date;
}

char* print_padded(char* out, int value, int width) {
  for (int i = width - 1; i >= 0; --i, value /= 10) out[i] = static_cast<char>('0' + value % 10);
  return out + width;
}

char* print_field(char* out, char separator, int value) {
  *out++ = separator;
  return print_padded(out, value, 2);
}

char* print_civil_date(char* out, CivilDate date) {
  const int year = std::abs(date.year);
  if (date.year < 0 || year > 9999) *out++ = date.year < 0 ? '-' : '+';
  out = year > 9999 ? print_integer(out, year) : print_padded(out, year, 4);
  return print_field(print_field(out, '-', date.month), '-', date.day);
}

char* print_clock(char* out, int hour, int minute, int second) {
  return print_field(print_field(print_field(out, ' ', hour), ':', minute), ':', second);
}

}  // namespace

bool any_shape::parse_date(std::string_view text, int32_t& out) {
  CivilDate date;
  if (!FieldReader(trim(text)).date(date)) return false;
  out = days_from_civil(date);
  return true;
}

bool parse_timestamp(std::string_view text, Int128& out) {
  return read_plain_timestamp(text, out) || read_timestamp(FieldReader(trim(text)), out);
}

bool parse_timestamp_local_tz(std::string_view text, const TimeZone& zone, Int128& out) {
  std::optional<TimeZone> named;
  if (!read_zoned(lax_reader(text), out, named)) return false;
  out = named.value_or(zone).to_instant(out);
  return true;
}

bool cast_text_to_timestamp(std::string_view text, Int128& out) {
  if (read_plain_timestamp(text, out) || read_timestamp(lax_reader(text), out)) return true;
  if (std::optional<TimeZone> zone; read_zoned(lax_reader(text), out, zone) && zone) return true;
  if (int32_t days = 0; parse_date(text, days)) {
    out = timestamp_from_days(days);
    return true;
  }
  FieldReader reader = lax_reader(text);
  CivilTime time;
  if (!reader.time(true, time) || !reader.done()) return false;
  time.date = today();
  out = timestamp_from_civil(time);
  return true;
}

bool cast_text_to_date(std::string_view text, int32_t& out) {
  if (parse_date(text, out)) return true;
  Int128 timestamp = 0;
  if (!cast_text_to_timestamp(text, timestamp)) return false;
  out = days_from_timestamp(timestamp);
  return true;
}

bool parse_interval_year_month(std::string_view text, int32_t& out) {
  FieldReader reader(trim(text));
  const bool negative = reader.sign();
  int years = 0, months = 0;
  if (!reader.number(1, 18, INT32_MAX / 12 - 1, years) || !reader.take('-') ||
      !reader.number(1, 18, 11, months)) {
    return false;
  }
  out = (years * 12 + months) * (negative ? -1 : 1);
  return reader.done();
}

bool parse_interval_day_time(std::string_view text, Int128& out) {
  FieldReader reader = lax_reader(text);
  const bool negative = reader.sign();
  int64_t days = 0, hours = 0, minutes = 0, seconds = 0;
  int nanos = 0;
  if (!reader.number(1, 18, INT32_MAX, days) || !reader.take(' ') ||
      !reader.number(1, 18, 23, hours) || !reader.take(':') || !reader.number(1, 18, 59, minutes) ||
      !reader.take(':') || !reader.number(1, 18, INT32_MAX, seconds) || !reader.fraction(nanos)) {
    return false;
  }
  out =
      timestamp_from_seconds(days * kSecondsPerDay + hours * 3600 + minutes * 60 + seconds, nanos);
  if (negative) out = -out;
  return reader.done();
}

char* print_date(char* out, int32_t days) { return print_civil_date(out, civil_from_days(days)); }

char* print_timestamp(char* out, Int128 timestamp) {
  const CivilTime time = civil_from_timestamp(timestamp);
  out = print_clock(print_civil_date(out, time.date), time.hour, time.minute, time.second);
  if (time.nanos == 0) return out;
  *out++ = '.';
  out = print_padded(out, time.nanos, 9);
  while (out[-1] == '0') --out;
  return out;
}

char* print_timestamp_local_tz(char* out, Int128 instant, const TimeZone& zone) {
  constexpr size_t kLongestId = 48;
  out = print_timestamp(out, zone.to_local(instant));
  const std::string_view gap = split_seconds(instant).nanos == 0 ? ".0 " : " ";
  out = std::ranges::copy(gap, out).out;
  return std::ranges::copy(std::string_view(zone.id()).substr(0, kLongestId), out).out;
}

char* print_interval_year_month(char* out, int32_t months) {
  if (months < 0) *out++ = '-';
  out = print_integer(out, std::abs(months / 12));
  *out++ = '-';
  return print_integer(out, std::abs(months % 12));
}

char* print_interval_day_time(char* out, Int128 nanos) {
  if (nanos < 0) *out++ = '-';
  const UInt128 size = magnitude(nanos);
  const auto in_day = static_cast<int>(size / kNanosPerSecond % kSecondsPerDay);
  out = print_integer(out, static_cast<int64_t>(size / kNanosPerDay));
  out = print_clock(out, in_day / 3600, in_day / 60 % 60, in_day % 60);
  *out++ = '.';
  return print_padded(out, static_cast<int>(size % kNanosPerSecond), 9);
}

}  // namespace skep
