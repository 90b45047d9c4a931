#pragma once

namespace skep::functions {

/// As java.util.Calendar numbers it: the year 0 is 1 BC, and has no sign.
constexpr int year_of_era(int year) { return year > 0 ? year : 1 - year; }

}  // namespace skep::functions
