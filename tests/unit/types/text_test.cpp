// Seeded properties of the text forms, the calendar and decimal arithmetic.

#include "types/text.h"

#include <gtest/gtest.h>

#include <bit>
#include <chrono>
#include <random>

namespace skep {
namespace {

constexpr int kTrials = 20'000;

template <class Print, class... Arguments>
std::string printed(Print print, Arguments... arguments) {
  char text[kMaxPrintedSize];
  return {text, print(text, arguments...)};
}

class Seeded : public testing::Test {
 protected:
  int between(int least, int most) { return std::uniform_int_distribution(least, most)(random); }

  /// Favours nines, fives and zeros, which make carries and ties.
  Int128 decimal(int precision) {
    Int128 value = 0;
    for (int digits = between(0, precision); digits > 0; --digits) {
      value = value * 10 + ("0123456789999500"[between(0, 15)] - '0');
    }
    return between(0, 1) == 0 ? value : -value;
  }

  std::string noise(std::string_view alphabet, int longest) {
    std::string text;
    for (int size = between(0, longest); size > 0; --size)
      text += alphabet[random() % alphabet.size()];
    return text;
  }

  std::mt19937_64 random{20240229};  // NOLINT(bugprone-random-generator-seed)
};

TEST_F(Seeded, NumberFastPathsAgreeWithTheWholeGrammars) {
  for (int trial = 0; trial < 5 * kTrials; ++trial) {
    const std::string text = noise(trial % 2 == 0 ? "01234567890123456789." : "0159.-+e ", 21);
    int64_t integer = 0, expected_integer = 0;
    const bool is_integer = any_shape::parse_integer(text, expected_integer);
    ASSERT_EQ(parse_integer(text, integer), is_integer) << text;
    ASSERT_TRUE(!is_integer || integer == expected_integer) << text;

    double real = 0, expected_real = 0;
    const bool is_real = any_shape::parse_double(text, expected_real);
    ASSERT_EQ(parse_double(text, real), is_real) << text;
    ASSERT_TRUE(!is_real || real == expected_real) << text;

    const int precision = between(1, 38), scale = between(0, precision);
    Int128 exact = 0, expected_exact = 0;
    const bool fits = any_shape::parse_decimal(text, precision, scale, expected_exact);
    ASSERT_EQ(parse_decimal(text, precision, scale, exact), fits) << text;
    ASSERT_TRUE(!fits || exact == expected_exact) << text;
  }
}

TEST_F(Seeded, DateFastPathAgreesWithTheWholeGrammar) {
  for (int trial = 0; trial < kTrials; ++trial) {
    std::string text = printed(print_date, between(-719'528, 2'932'896));
    text[between(0, 9)] = static_cast<char>(trial % 2 == 0 ? between('*', '<') : between(0, 255));
    int32_t days = 0, expected = 0;
    ASSERT_EQ(parse_date(text, days), any_shape::parse_date(text, expected)) << text;
    ASSERT_EQ(days, expected) << text;
  }
}

TEST_F(Seeded, TimestampFastPathAgreesWithTheWholeGrammar) {
  for (int trial = 0; trial < 5 * kTrials; ++trial) {
    const Int128 value = timestamp_from_seconds(between(0, INT32_MAX), magnitude(decimal(9)));
    std::string text = printed(print_timestamp, value);
    text[random() % text.size()] = static_cast<char>(between(' ', '<'));
    Int128 read = 0, expected = 0;
    // A leading space is allowed, and avoids the fast path.
    ASSERT_EQ(parse_timestamp(text, read), parse_timestamp(" " + text, expected)) << text;
    ASSERT_TRUE(read == expected) << text;
  }
}

TEST_F(Seeded, FloatingPointTextRoundTrips) {
  for (int trial = 0; trial < kTrials; ++trial) {
    const auto wide = std::bit_cast<double>(random());
    const auto narrow = std::bit_cast<float>(static_cast<uint32_t>(random()));
    double wide_read = 0;
    float narrow_read = 0;
    ASSERT_TRUE(parse_double(printed(print_double, wide), wide_read));
    ASSERT_TRUE(parse_float(printed(print_float, narrow), narrow_read));
    ASSERT_TRUE(wide_read == wide || std::isnan(wide)) << printed(print_double, wide);
    ASSERT_TRUE(narrow_read == narrow || std::isnan(narrow)) << printed(print_float, narrow);
  }
}

TEST(Text, PrintsFloatingPointAsJava) {
  EXPECT_EQ(printed(print_double, 9999999.0), "9999999.0");
  EXPECT_EQ(printed(print_double, 1e7), "1.0E7");
  EXPECT_EQ(printed(print_double, 0.001), "0.001");
  EXPECT_EQ(printed(print_double, 0.0002), "2.0E-4");
  EXPECT_EQ(printed(print_double, -0.0), "-0.0");
  EXPECT_EQ(printed(print_double, std::numeric_limits<double>::denorm_min()), "4.9E-324");
  EXPECT_EQ(printed(print_float, std::numeric_limits<float>::denorm_min()), "1.4E-45");
  EXPECT_EQ(printed(print_float, 2147483648.0F), "2.14748365E9");
  EXPECT_EQ(printed(print_float, 123456789.0F), "1.23456792E8");
}

TEST_F(Seeded, DecimalTextRoundTrips) {
  for (int trial = 0; trial < kTrials; ++trial) {
    const int precision = between(1, 38), scale = between(0, precision);
    const Int128 value = decimal(precision);
    for (const auto print : {print_decimal, print_decimal_trimmed}) {
      const std::string text = printed(print, value, scale);
      Int128 read = 0;
      ASSERT_TRUE(parse_decimal(text, precision, scale, read) && read == value) << text;
      ASSERT_EQ(decimal_to_double(value, scale), std::strtod(text.c_str(), nullptr)) << text;
    }
  }
}

TEST_F(Seeded, DoublesRoundAsTheirText) {
  for (int trial = 0; trial < kTrials; ++trial) {
    const int precision = between(1, 38), scale = between(0, std::min(precision, 8));
    const double value = decimal_to_double(decimal(15), between(0, 9));
    const std::string text = printed(print_double, value);
    Int128 direct = 0, expected = 0;
    const bool fits = parse_decimal(text, precision, scale, expected);
    ASSERT_EQ(double_to_decimal(value, precision, scale, direct), fits) << text;
    ASSERT_TRUE(!fits || direct == expected) << text;
  }
}

/// Non-negative integers of any size as digits, lowest first: slow and plainly right.
class Natural {
 public:
  Natural(Int128 value, int zeros) : digits_(zeros) {
    for (UInt128 rest = magnitude(value); rest != 0; rest /= 10)
      digits_.push_back(static_cast<int>(rest % 10));
    normalize();
  }

  /// Adds `other * factor * 10^shift`. The result must not be negative.
  Natural& add(const Natural& other, int factor, size_t shift = 0) {
    digits_.resize(std::max(digits_.size(), other.digits_.size() + shift) + 1);
    for (size_t i = 0; i < other.digits_.size(); ++i)
      digits_[i + shift] += factor * other.digits_[i];
    normalize();
    return *this;
  }

  bool operator<(const Natural& other) const {
    if (digits_.size() != other.digits_.size()) return digits_.size() < other.digits_.size();
    return std::ranges::lexicographical_compare(std::views::reverse(digits_),
                                                std::views::reverse(other.digits_));
  }

  /// Leaves the remainder, and returns the quotient's digits.
  std::string divide(const Natural& divisor) {
    std::string quotient = "0";
    for (size_t shift = digits_.size(); shift-- > 0;) {
      const Natural step = Natural(0, 0).add(divisor, 1, shift);
      for (quotient += '0'; !(*this < step); add(step, -1)) ++quotient.back();
    }
    return quotient;
  }

  std::string text() const {
    std::string text = "0";
    for (const int digit : std::views::reverse(digits_)) text += static_cast<char>('0' + digit);
    return text;
  }

 private:
  void normalize() {
    int carry = 0;
    for (int& digit : digits_) {
      const int sum = digit + carry;
      digit = static_cast<int>(floor_mod(sum, 10));
      carry = floor_div(sum, 10);
    }
    while (!digits_.empty() && digits_.back() == 0) digits_.pop_back();
  }

  std::vector<int> digits_;
};

TEST_F(Seeded, DecimalArithmeticIsExactThenRounded) {
  for (int trial = 0; trial < 400; ++trial) {
    const DecimalOperation operation{between(0, 38), between(0, 38), 38, between(0, 38)};
    const Int128 a = decimal(38), b = decimal(38);
    const int a_scale = operation.left_scale, b_scale = operation.right_scale;
    const auto check = [&](auto method, bool negative, const std::string& digits, int scale) {
      const std::string exact = fmt::format("{}{}e{}", negative ? "-" : "", digits, -scale);
      Int128 result = 0, expected = 0;
      const bool fits = parse_decimal(exact, 38, operation.scale, expected);
      EXPECT_EQ((operation.*method)(a, b, result), fits) << exact;
      EXPECT_TRUE(!fits || result == expected) << exact;
    };
    const bool opposite = (a < 0) != (b < 0);
    const int scale = std::max(a_scale, b_scale);
    Natural x(a, scale - a_scale);
    const Natural y(b, scale - b_scale);
    Natural larger = x < y ? y : x;
    check(&DecimalOperation::add, (x < y ? b : a) < 0,
          larger.add(x < y ? x : y, opposite ? -1 : 1).text(), scale);
    if (b == 0) continue;

    const int kept = operation.scale + 1;
    check(&DecimalOperation::divide, opposite, Natural(a, scale - a_scale + kept).divide(y), kept);
    x.divide(y);
    check(&DecimalOperation::remainder, a < 0, x.text(), scale);
  }
}

TEST_F(Seeded, CalendarAgreesWithTheStandardLibrary) {
  for (int trial = 0; trial < kTrials; ++trial) {
    const int32_t days = between(-4'000'000, 4'000'000);
    const std::chrono::sys_days point{std::chrono::days(days)};
    const std::chrono::year_month_day expected(point);
    const CivilDate date = civil_from_days(days);
    ASSERT_EQ(std::chrono::year(date.year) / date.month / date.day, expected) << days;
    ASSERT_EQ(days_from_civil(date), days);
    ASSERT_EQ(iso_day_of_week(days), std::chrono::weekday(point).iso_encoding());
    const bool skipped = days < kFirstGregorianDay && days >= kFirstGregorianDay - 10;
    ASSERT_TRUE(skipped || hybrid_to_proleptic_days(proleptic_to_hybrid_days(days)) == days)
        << days;
  }
  EXPECT_EQ(printed(print_date, hybrid_to_proleptic_days(kFirstGregorianDay - 1)), "1582-10-04");
  EXPECT_EQ(proleptic_to_hybrid_days(days_from_civil({1, 1, 1})), -719'164);
}

TEST_F(Seeded, TimesAndIntervalsRoundTrip) {
  const TimeZone zone = TimeZone::find("+05:45").value();
  for (int trial = 0; trial < kTrials; ++trial) {
    const Int128 value = timestamp_from_days(between(-719'528, 2'932'894)) +
                         timestamp_from_seconds(between(0, 86'399), magnitude(decimal(9)));
    for (const TypeKind kind :
         {TypeKind::Timestamp, TypeKind::TimestampLocalTz, TypeKind::IntervalDayTime}) {
      const std::string text = value_to_text(Value::of_integer(value), kind, zone);
      ASSERT_TRUE(value_from_text(text, kind) == Value::of_integer(value)) << text;
    }
  }
}

TEST(TimeZone, ResolvesGapsAndOverlapsAsJava) {
  const TimeZone zone = TimeZone::find("America/Los_Angeles").value();
  const auto in_utc = [&](std::string_view local, Int128 (TimeZone::*convert)(Int128) const) {
    return printed(print_timestamp,
                   (zone.*convert)(value_from_text(local, TypeKind::Timestamp).as_int128()));
  };
  EXPECT_EQ(in_utc("2021-03-14 02:30:00", &TimeZone::to_instant), "2021-03-14 10:30:00");
  EXPECT_EQ(in_utc("2021-11-07 01:30:00", &TimeZone::to_instant), "2021-11-07 08:30:00");
  EXPECT_EQ(in_utc("2021-11-07 01:30:00", &TimeZone::legacy_to_instant), "2021-11-07 09:30:00");
  EXPECT_EQ(in_utc("1800-01-01 00:00:00", &TimeZone::to_instant), "1800-01-01 07:52:58");
  EXPECT_EQ(in_utc("1800-01-01 00:00:00", &TimeZone::legacy_to_instant), "1800-01-01 08:00:00");
  EXPECT_EQ(in_utc("9999-07-01 00:00:00", &TimeZone::to_instant), "9999-07-01 07:00:00");
  EXPECT_EQ(zone.display_name(0, false), "PST");
}

TEST(TimeZone, KnowsJavasIds) {
  EXPECT_EQ(TimeZone::find("GMT+8").value().id(), "GMT+08:00");
  EXPECT_EQ(TimeZone::find("-0330").value().offset_at(0), -12'600);
  for (const char* id : {"PST", "europe/paris", "+19:00", "+1:00", "Mars/Olympus", ""}) {
    EXPECT_FALSE(TimeZone::find(id).has_value()) << id;
  }
  EXPECT_EQ(TimeZone::find_or_gmt("PST").offset_at(0), -8 * 3600);
  EXPECT_EQ(TimeZone::find_or_gmt("GMT+5:30").offset_at(0), 19'800);
  EXPECT_TRUE(TimeZone::find_or_gmt("Mars/Olympus").is_utc());
}

}  // namespace
}  // namespace skep
