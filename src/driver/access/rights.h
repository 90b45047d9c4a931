#pragma once

#include <cstdint>
#include <string_view>

namespace skep::driver::access {

/// What a user may do with a database or a table, as a set of bits.
using Rights = uint32_t;

inline constexpr Rights kSelect = 1 << 0;
inline constexpr Rights kInsert = 1 << 1;
inline constexpr Rights kUpdate = 1 << 2;
inline constexpr Rights kDelete = 1 << 3;
inline constexpr Rights kCreate = 1 << 4;  // Of tables and views, in a database.
inline constexpr Rights kOwn = 1 << 5;     // To alter, drop and truncate.
inline constexpr Rights kSee = 1 << 6;     // Comes with any other.
/// Comes with any right on what is not temporary. Statements that go by a table's name alone ask
/// for it, so that a temporary table cannot stand in for the one that it hides.
inline constexpr Rights kLasting = 1 << 7;
inline constexpr Rights kEveryRight = ~Rights{0};

/// The right to grant these to others.
constexpr Rights grant_option(Rights privileges) { return privileges << 8; }

struct Privilege {
  std::string_view name;
  Rights right = 0;
};
inline constexpr Privilege kPrivileges[] = {{"SELECT", kSelect},
                                            {"INSERT", kInsert},
                                            {"UPDATE", kUpdate},
                                            {"DELETE", kDelete},
                                            {"CREATE", kCreate}};

}  // namespace skep::driver::access
