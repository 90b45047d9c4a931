#include "odbc/cursor.h"

namespace skep::odbc {

Cursor::Cursor(Handle& handle, std::unique_ptr<client::Operation> operation, SQLULEN max_rows)
    : handle_(handle),
      operation_(std::move(operation)),
      columns_(operation_->columns()),
      max_rows_(max_rows),
      writer_(handle) {
  for (const client::Column& column : columns_)
    default_types_.push_back(describe(column, 0).c_type);
}

bool Cursor::advance() {
  on_row_ = false;
  taken_column_ = 0;
  if (max_rows_ > 0 && rows_passed_ == max_rows_) return false;
  if (++row_ >= rows_.size) {
    rows_ = {};
    auto next = operation_->fetch();
    if (!next) return false;
    rows_ = std::move(*next);
    row_ = 0;
  }
  ++rows_passed_;
  on_row_ = true;
  return true;
}

SQLUSMALLINT Cursor::fill_row(const Descriptor& bound, size_t index) {
  const size_t earlier = handle_.diagnostics.size();
  try {
    for (size_t i = 0; i < std::min(bound.records.size(), columns_.size()); ++i) {
      if (!bound.records[i].is_bound()) continue;
      writer_.write(rows_.columns[i], row_, columns_[i],
                    bound.element(i, index, default_types_[i]));
    }
  } catch (const Error&) {
    handle_.record_current_error();
    return SQL_ROW_ERROR;
  }
  return handle_.diagnostics.size() > earlier ? SQL_ROW_SUCCESS_WITH_INFO : SQL_ROW_SUCCESS;
}

SQLRETURN Cursor::fetch(const Descriptor& bound, SQLULEN count, SQLULEN* fetched,
                        SQLUSMALLINT* statuses) {
  constexpr size_t kMostDiagnostics = 100;
  put<SQLULEN>(fetched, 0);
  in_block_ = count > 1;
  size_t filled = 0;
  size_t failed = 0;
  for (; filled < count && advance(); ++filled) {
    const SQLUSMALLINT status = fill_row(bound, filled);
    failed += status == SQL_ROW_ERROR;
    if (statuses) statuses[filled] = status;
    if (handle_.diagnostics.size() > kMostDiagnostics) handle_.diagnostics.resize(kMostDiagnostics);
  }
  put<SQLULEN>(fetched, filled);
  if (statuses) std::fill(statuses + filled, statuses + count, SQL_ROW_NOROW);
  if (filled == 0) return SQL_NO_DATA;
  // With no statuses, the application could not tell which rows to distrust.
  return failed == filled || (failed > 0 && !statuses) ? SQL_ERROR : SQL_SUCCESS;
}

SQLRETURN Cursor::get_data(SQLUSMALLINT number, Buffer out) {
  if (in_block_) fail_with("HYC00", "SQLGetData is not supported after fetching an array of rows");
  if (!on_row_) fail_with("24000", "the cursor is not on a row");
  if (number < 1 || number > columns_.size()) fail_with("07009", "there is no column {}", number);
  const size_t index = number - 1;
  if (out.type == SQL_C_DEFAULT) out.type = default_types_[index];
  if (number == taken_column_ && out.type == taken_type_) {
    if (!writer_.has_more()) return SQL_NO_DATA;
    writer_.write_more(out);
    return SQL_SUCCESS;
  }
  taken_column_ = 0;
  writer_.write(rows_.columns[index], row_, columns_[index], out);
  taken_column_ = number;
  taken_type_ = out.type;
  return SQL_SUCCESS;
}

}  // namespace skep::odbc
