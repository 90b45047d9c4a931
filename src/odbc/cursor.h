#pragma once

#include "odbc/cell_writer.h"
#include "odbc/sql_types.h"

namespace skep::odbc {

/// A result set, read forwards.
class Cursor {
 public:
  /// Warnings go to `handle`. `max_rows` is 0 for no limit.
  Cursor(Handle& handle, std::unique_ptr<client::Operation> operation, SQLULEN max_rows);

  /// Moves to the next rows, as many as `bound` has room for, and fills its buffers.
  SQLRETURN fetch(const Descriptor& bound, SQLULEN count, SQLULEN* fetched, SQLUSMALLINT* statuses);
  /// One value of the current row or, when called again, its next piece. `number` is from 1.
  SQLRETURN get_data(SQLUSMALLINT number, Buffer out);

  SQLULEN row_number() const { return on_row_ ? rows_passed_ : 0; }

 private:
  bool advance();
  /// Returns the row's status.
  SQLUSMALLINT fill_row(const Descriptor& bound, size_t index);

  Handle& handle_;
  std::unique_ptr<client::Operation> operation_;
  const std::vector<client::Column>& columns_;
  std::vector<SQLSMALLINT> default_types_;
  SQLULEN max_rows_;

  client::RowSet rows_;
  size_t row_ = 0;
  SQLULEN rows_passed_ = 0;
  bool on_row_ = false;
  bool in_block_ = false;

  CellWriter writer_;
  SQLUSMALLINT taken_column_ = 0;  // What `get_data` was last asked for in this row.
  SQLSMALLINT taken_type_ = 0;
};

}  // namespace skep::odbc
