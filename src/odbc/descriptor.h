#pragma once

#include "odbc/handle.h"
#include "odbc/text.h"

namespace skep::odbc {

/// One value's place in the application's memory.
struct Buffer {
  SQLSMALLINT type = SQL_C_DEFAULT;  // A C type; in the implementation's descriptor, an SQL type.
  void* data = nullptr;
  SQLLEN capacity = 0;
  SQLLEN* length = nullptr;
  SQLLEN* indicator = nullptr;
  SQLULEN size = 0;  // A precision, or a length in characters.
  std::optional<SQLSMALLINT> scale;

  bool is_bound() const { return data || indicator || length; }
};

class Statement;

/// The bindings of a statement's columns or parameters, or the implementation's side of them.
struct Descriptor final : Handle {
  explicit Descriptor(Statement& owner) : statement(owner) {}

  /// Counts from 1, and adds records as needed.
  Buffer& record(SQLINTEGER number);
  /// A record's buffer for one row of the array. Its type is `fallback` if it was SQL_C_DEFAULT.
  Buffer element(size_t index, size_t row, SQLSMALLINT fallback) const;

  void set_field(SQLSMALLINT number, SQLSMALLINT field, SQLPOINTER value);
  /// Returns false for a field that is not stored here.
  bool get_header_field(SQLSMALLINT field, SQLPOINTER out) const;
  void get_record_field(SQLSMALLINT number, SQLSMALLINT field, SQLPOINTER out) const;

  Statement& statement;
  std::vector<Buffer> records;
  SQLULEN array_size = 1;
  SQLULEN row_size = SQL_BIND_BY_COLUMN;
  SQLLEN* bind_offset = nullptr;
  SQLUSMALLINT* statuses = nullptr;  // In the application's descriptor, what to do with each row.
  SQLULEN* processed = nullptr;
};

/// Stores a number at the width that ODBC gives a descriptor's field.
void put_field(SQLSMALLINT field, SQLPOINTER out, SQLLEN value);

}  // namespace skep::odbc
