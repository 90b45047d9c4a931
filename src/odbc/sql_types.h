#pragma once

// Hive's types as ODBC describes them.

#include <optional>

#include "odbc/handle.h"

namespace skep::odbc {

struct SqlType {
  TypeKind kind;
  std::string_view name;
  SQLSMALLINT concise;
  SQLSMALLINT c_type;  // What SQL_C_DEFAULT stands for.
  SQLLEN size = 0;     // Digits or characters.
  SQLLEN display_size = 0;
  SQLLEN bytes = 0;  // In the C type.
  std::optional<SQLSMALLINT> scale;

  bool is_number() const { return Type(kind).is_numeric(); }
  bool is_text() const { return c_type == SQL_C_CHAR && kind != TypeKind::Decimal; }
  /// SQL_DATETIME in place of a date's or a timestamp's type, and the code that tells them apart.
  SQLSMALLINT verbose() const { return subcode() ? SQLSMALLINT{SQL_DATETIME} : concise; }
  std::optional<SQLSMALLINT> subcode() const;
  std::optional<int> radix() const { return is_number() ? std::optional(10) : std::nullopt; }
  SQLSMALLINT searchable() const;
  std::string_view literal_prefix() const;
  std::string_view literal_suffix() const { return literal_prefix().empty() ? "" : "'"; }
};

/// `unbounded` is the length to report of types that have none, such as STRING.
SqlType describe(const client::Column& column, SQLLEN unbounded);

/// From a name such as `DECIMAL(10,2)` or `array<int>`.
client::Column column_of_type_name(std::string_view name);

/// The types that columns can be declared with, at their largest, in SQLGetTypeInfo's order.
std::vector<SqlType> declarable_types(SQLLEN unbounded);

/// What SQL_C_DEFAULT stands for in a parameter of this type.
SQLSMALLINT default_c_type(SQLSMALLINT sql_type);

/// One code for C types that have several, such as SQL_C_LONG and SQL_C_SLONG.
SQLSMALLINT canonical_c_type(SQLSMALLINT c_type);

/// Of a canonical C type. 0 for text and binary. Fails on a type that the driver does not convert.
size_t c_type_size(SQLSMALLINT c_type);

/// Calls `body(std::type_identity<T>{})` if a canonical C type is an integer. Returns whether it
/// is.
template <class Body>
bool with_c_integer(SQLSMALLINT c_type, Body body) {
  const auto as = [&]<class T>(T) {
    body(std::type_identity<T>{});
    return true;
  };
  switch (c_type) {
    case SQL_C_STINYINT:
      return as(int8_t{});
    case SQL_C_UTINYINT:
      return as(uint8_t{});
    case SQL_C_SSHORT:
      return as(int16_t{});
    case SQL_C_USHORT:
      return as(uint16_t{});
    case SQL_C_SLONG:
      return as(int32_t{});
    case SQL_C_ULONG:
      return as(uint32_t{});
    case SQL_C_SBIGINT:
      return as(int64_t{});
    case SQL_C_UBIGINT:
      return as(uint64_t{});
    default:
      return false;
  }
}

void append_hex(std::string& out, std::string_view bytes);

}  // namespace skep::odbc
