#pragma once

// HiveServer2 has no parameters, so each value is written as a literal that can be nothing else.

#include "odbc/descriptor.h"

namespace skep::odbc {

/// A parameter's value as the application gave it: the bytes of a canonical C type.
struct Argument {
  SQLSMALLINT c_type = SQL_C_CHAR;
  std::optional<std::string_view> bytes;  // None for NULL.
};

/// The value in a buffer that does not ask for its data at execution.
Argument argument_in(const Buffer& buffer);

/// The bytes that a value of a C type takes. `length` may be SQL_NTS.
std::string_view bytes_of(SQLSMALLINT c_type, const void* data, SQLLEN length);

/// Fails if the value is not one of `sql_type`. If `is_row_count`, it is written as bare digits.
std::string literal_of(const Argument& argument, SQLSMALLINT sql_type, bool is_row_count);

}  // namespace skep::odbc
