#include "functions/string/digits.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "types/decimal.h"
#include "types/text.h"

namespace skep::functions {
namespace {

/// No double has more significant digits.
constexpr int kMostDigits = 770;

void drop_trailing_zeros(Digits& number) {
  number.digits.resize(number.digits.find_last_not_of('0') + 1);
}

/// From the text of a magnitude, which has a point or an exponent or both.
Digits from_text(bool negative, char* text, char* end) {
  Digits number{.negative = negative};
  char* const mark = std::find_if(text, end, [](char c) { return c == 'e' || c == 'E'; });
  if (mark != end) std::from_chars(mark + (mark[1] == '+' ? 2 : 1), end, number.point);
  number.point += static_cast<int>(std::find(text, mark, '.') - text);
  number.digits.assign(text, std::remove(text, mark, '.'));
  drop_trailing_zeros(number);
  if (number.digits.empty()) return {.negative = negative};
  const size_t zeros = number.digits.find_first_not_of('0');
  number.digits.erase(0, zeros);
  number.point -= static_cast<int>(zeros);
  return number;
}

}  // namespace

Digits Digits::shortest(double value) {
  char text[kMaxPrintedSize];
  return from_text(std::signbit(value), text, print_double(text, std::abs(value)));
}

Digits Digits::exact(double value, int count) {
  char text[kMostDigits + 16];
  const auto printed =
      std::to_chars(text, std::end(text), std::abs(value), std::chars_format::scientific,
                    std::clamp(count, 1, kMostDigits) - 1);
  return from_text(std::signbit(value), text, printed.ptr);
}

Digits Digits::of_decimal(Int128 unscaled, int scale) {
  if (unscaled == 0) return {};
  Digits number{unscaled < 0, fmt::to_string(magnitude(unscaled))};
  number.point = static_cast<int>(number.digits.size()) - scale;
  drop_trailing_zeros(number);
  return number;
}

void Digits::round(int64_t count, bool ties_to_even) {
  if (count >= std::ssize(digits)) return;
  const bool tie = at(count) == '5' && count + 1 == std::ssize(digits);
  const bool up = tie && ties_to_even ? at(count - 1) % 2 == 1 : at(count) >= '5';
  digits.resize(std::max<int64_t>(count, 0));
  if (!up) return drop_trailing_zeros(*this);
  digits.resize(digits.find_last_not_of('9') + 1);
  if (digits.empty()) {
    digits = "1";
    ++point;
  } else {
    ++digits.back();
  }
}

void Digits::append(std::string& out, int64_t begin, int64_t end, int group) const {
  for (int64_t index = begin; index < end; ++index) {
    if (group > 0 && index > begin && (end - index) % group == 0) out += ',';
    out += at(index);
  }
}

double truncate_double(double value, int places) {
  if (!std::isfinite(value)) return value;
  if (places == 0 || value == 0) return std::trunc(value) + 0.0;
  // Hive cuts the true value, so 0.3, which is a little less than that, becomes 0.2.
  constexpr int kEnoughDigits = 40;
  Digits number = Digits::exact(value, kEnoughDigits);
  const int64_t kept = int64_t{number.point} + places;
  if (kept >= std::ssize(number.digits)) return value;
  if (kept <= 0) return 0;
  number.digits.resize(kept);
  number.digits += fmt::format("e{}", -places);
  double result = 0;
  std::from_chars(number.digits.data(), number.digits.data() + number.digits.size(), result);
  return std::copysign(result, value);
}

}  // namespace skep::functions
