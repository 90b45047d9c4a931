#include "odbc/sql_types.h"

#include <algorithm>
#include <charconv>

#include "common/strings.h"

namespace skep::odbc {
namespace {

using enum TypeKind;

constexpr SQLLEN kMostBytesInCharacter = 4;

/// The first kDeclarable are in the order of their ODBC types.
constexpr size_t kDeclarable = 14;
constexpr SqlType kTypes[] = {
    {Boolean, "BOOLEAN", SQL_BIT, SQL_C_BIT, 1, 1, 1},
    {TinyInt, "TINYINT", SQL_TINYINT, SQL_C_STINYINT, 3, 4, 1, 0},
    {BigInt, "BIGINT", SQL_BIGINT, SQL_C_SBIGINT, 19, 20, 8, 0},
    {Binary, "BINARY", SQL_VARBINARY, SQL_C_BINARY},
    {Char, "CHAR", SQL_CHAR, SQL_C_CHAR, Type::kMaxCharLength},
    {Decimal, "DECIMAL", SQL_DECIMAL, SQL_C_CHAR, Type::kMaxPrecision},
    {Int, "INT", SQL_INTEGER, SQL_C_SLONG, 10, 11, 4, 0},
    {SmallInt, "SMALLINT", SQL_SMALLINT, SQL_C_SSHORT, 5, 6, 2, 0},
    {Float, "FLOAT", SQL_REAL, SQL_C_FLOAT, 7, 15, 4},
    {Double, "DOUBLE", SQL_DOUBLE, SQL_C_DOUBLE, 15, 24, 8},
    {String, "STRING", SQL_VARCHAR, SQL_C_CHAR},
    {Varchar, "VARCHAR", SQL_VARCHAR, SQL_C_CHAR, Type::kMaxVarcharLength},
    {Date, "DATE", SQL_TYPE_DATE, SQL_C_TYPE_DATE, 10, 10, 6},
    {Timestamp, "TIMESTAMP", SQL_TYPE_TIMESTAMP, SQL_C_TYPE_TIMESTAMP, 29, 29, 16, 9},
    {TimestampLocalTz, "TIMESTAMP WITH LOCAL TIME ZONE", SQL_VARCHAR, SQL_C_CHAR, 80},
    {IntervalYearMonth, "INTERVAL_YEAR_MONTH", SQL_VARCHAR, SQL_C_CHAR, 13},
    {IntervalDayTime, "INTERVAL_DAY_TIME", SQL_VARCHAR, SQL_C_CHAR, 40},
    {Void, "VOID", SQL_VARCHAR, SQL_C_CHAR, 1},
    {Array, "ARRAY", SQL_VARCHAR, SQL_C_CHAR},
    {Map, "MAP", SQL_VARCHAR, SQL_C_CHAR},
    {Struct, "STRUCT", SQL_VARCHAR, SQL_C_CHAR},
    {Union, "UNIONTYPE", SQL_VARCHAR, SQL_C_CHAR},
};

}  // namespace

std::optional<SQLSMALLINT> SqlType::subcode() const {
  if (kind == Date) return SQL_CODE_DATE;
  if (kind == Timestamp) return SQL_CODE_TIMESTAMP;
  return std::nullopt;
}

SQLSMALLINT SqlType::searchable() const {
  if (Type(kind).is_nested()) return SQL_PRED_NONE;
  return Type(kind).is_text() ? SQL_SEARCHABLE : SQL_PRED_BASIC;
}

std::string_view SqlType::literal_prefix() const {
  if (kind == Date) return "DATE '";
  if (kind == Timestamp) return "TIMESTAMP '";
  return Type(kind).is_text() ? "'" : "";
}

SqlType describe(const client::Column& column, SQLLEN unbounded) {
  SqlType type = *std::ranges::find(kTypes, column.kind, &SqlType::kind);
  if (type.bytes > 0) return type;
  if (type.size == 0) {
    type.size = unbounded;
  } else if (column.size > 0) {
    type.size = column.size;
  }
  if (type.kind == Decimal) {
    type.scale = column.scale;
    type.display_size = type.bytes = type.size + 2 + (column.scale == type.size);  // "-0."
  } else {
    type.display_size = type.kind == Binary ? type.size * 2 : type.size;
    type.bytes = type.kind == Binary ? type.size : type.size * kMostBytesInCharacter;
  }
  return type;
}

client::Column column_of_type_name(std::string_view name) {
  client::Column column;
  const std::string word = to_upper(name.substr(0, name.find_first_of("(<")));
  const auto* type = std::ranges::find(kTypes, word, &SqlType::name);
  if (type != std::end(kTypes)) column.kind = type->kind;
  if (name.substr(word.size()).starts_with('(')) {
    const char* end = std::from_chars(name.begin() + word.size() + 1, name.end(), column.size).ptr;
    if (end != name.end()) std::from_chars(end + 1, name.end(), column.scale);
  }
  return column;
}

std::vector<SqlType> declarable_types(SQLLEN unbounded) {
  std::vector<SqlType> types;
  for (const SqlType& type : std::span(kTypes, kDeclarable)) {
    types.push_back(describe({.kind = type.kind, .scale = Type::kMaxPrecision}, unbounded));
  }
  return types;
}

SQLSMALLINT default_c_type(SQLSMALLINT sql_type) {
  switch (sql_type) {
    case SQL_WCHAR:
    case SQL_WVARCHAR:
    case SQL_WLONGVARCHAR:
      return SQL_C_WCHAR;
    case SQL_BINARY:
    case SQL_LONGVARBINARY:
      return SQL_C_BINARY;
    case SQL_FLOAT:
      return SQL_C_DOUBLE;
    case SQL_TYPE_TIME:
    case SQL_GUID:
      return sql_type;
    default:
      const auto* type = std::ranges::find(kTypes, sql_type, &SqlType::concise);
      return type == std::end(kTypes) ? SQLSMALLINT{SQL_C_CHAR} : type->c_type;
  }
}

SQLSMALLINT canonical_c_type(SQLSMALLINT c_type) {
  switch (c_type) {
    case SQL_C_TINYINT:
    case SQL_C_SHORT:
    case SQL_C_LONG:
      return c_type + SQL_SIGNED_OFFSET;
    case SQL_C_DATE:
    case SQL_C_TIME:
    case SQL_C_TIMESTAMP:
      return c_type - SQL_C_DATE + SQL_C_TYPE_DATE;
    default:
      return c_type;
  }
}

size_t c_type_size(SQLSMALLINT c_type) {
  size_t size = 0;
  if (with_c_integer(c_type, [&]<class T>(std::type_identity<T>) { size = sizeof(T); }))
    return size;
  switch (c_type) {
    case SQL_C_CHAR:
    case SQL_C_WCHAR:
    case SQL_C_BINARY:
      return 0;
    case SQL_C_BIT:
      return 1;
    case SQL_C_FLOAT:
      return sizeof(float);
    case SQL_C_DOUBLE:
      return sizeof(double);
    case SQL_C_NUMERIC:
      return sizeof(SQL_NUMERIC_STRUCT);
    case SQL_C_TYPE_DATE:
    case SQL_C_TYPE_TIME:
      return sizeof(SQL_DATE_STRUCT);
    case SQL_C_TYPE_TIMESTAMP:
    case SQL_C_GUID:
      return sizeof(SQL_TIMESTAMP_STRUCT);
    default:
      fail_with("HYC00", "the C type {} is not supported; use text", c_type);
  }
}

void append_hex(std::string& out, std::string_view bytes) {
  constexpr std::string_view kDigits = "0123456789ABCDEF";
  for (const uint8_t byte : bytes) out += {kDigits[byte >> 4], kDigits[byte & 15]};
}

}  // namespace skep::odbc
