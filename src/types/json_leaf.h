// Hive reads JSON with Jackson, whose conversions are lenient: a string may hold a number, and one
// that holds none is 0.

#pragma once

#include <cmath>
#include <limits>
#include <string_view>

#include "common/error.h"
#include "common/strings.h"
#include "types/text.h"

namespace skep {

/// A JSON value that is not null, an object or an array.
struct JsonLeaf {
  enum class Kind { String, Boolean, Number };

  Kind kind;
  std::string_view text;  // Of a string, unquoted.

  bool is_whole_number() const {
    return kind == Kind::Number && text.find_first_not_of("-0123456789") == std::string_view::npos;
  }

  double as_double() const {
    if (kind == Kind::Boolean) return text == "true" ? 1 : 0;
    double value = 0;
    if (parse_double(text, value)) return value;
    if (kind == Kind::Number) fail("malformed JSON number {}", text.substr(0, 80));
    return 0;
  }

  template <class T>
  T as_integer() const {
    using Wide = std::conditional_t<sizeof(T) == 8, int64_t, int32_t>;
    int64_t whole = 0;
    if (is_whole_number() && parse_integer(text, whole)) return static_cast<T>(whole);
    if (kind == Kind::String && parse_integer(trim(text), whole)) {
      return whole == static_cast<Wide>(whole) ? static_cast<T>(whole) : 0;
    }
    return static_cast<T>(saturate<Wide>(as_double()));
  }

  bool as_boolean() const {
    if (kind == Kind::Number) return as_double() != 0 && is_whole_number();
    return trim(text) == "true";
  }

 private:
  /// As Java narrows a double.
  template <class T>
  static T saturate(double value) {
    using Limits = std::numeric_limits<T>;
    if (std::isnan(value)) return 0;
    if (value >= static_cast<double>(Limits::max())) return Limits::max();
    return value <= static_cast<double>(Limits::min()) ? Limits::min() : static_cast<T>(value);
  }
};

}  // namespace skep
