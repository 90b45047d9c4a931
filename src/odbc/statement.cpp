#include "odbc/statement.h"

#include "odbc/connection.h"
#include "odbc/literal.h"

namespace skep::odbc {
namespace {

/// Attributes that have one possible value.
constexpr std::pair<SQLINTEGER, SQLULEN> kFixedAttributes[] = {
    {SQL_ATTR_ASYNC_ENABLE, SQL_ASYNC_ENABLE_OFF},
    {SQL_ATTR_CONCURRENCY, SQL_CONCUR_READ_ONLY},
    {SQL_ATTR_CURSOR_SCROLLABLE, SQL_NONSCROLLABLE},
    {SQL_ATTR_CURSOR_SENSITIVITY, SQL_INSENSITIVE},
    {SQL_ATTR_CURSOR_TYPE, SQL_CURSOR_FORWARD_ONLY},
    {SQL_ATTR_ENABLE_AUTO_IPD, SQL_FALSE},
    {SQL_ATTR_KEYSET_SIZE, 0},
    {SQL_ATTR_MAX_LENGTH, 0},
    {SQL_ATTR_METADATA_ID, SQL_FALSE},
    {SQL_ATTR_RETRIEVE_DATA, SQL_RD_ON},
    {SQL_ATTR_USE_BOOKMARKS, SQL_UB_OFF}};

SQLULEN fixed_attribute(SQLINTEGER attribute) {
  for (const auto& [name, value] : kFixedAttributes) {
    if (name == attribute) return value;
  }
  fail_with("HYC00", "the statement attribute {} is not supported", attribute);
}

bool comes_at_execution(const Buffer& buffer) {
  const SQLLEN length = buffer.length ? load<SQLLEN>(buffer.length) : 0;
  return length == SQL_DATA_AT_EXEC || length <= SQL_LEN_DATA_AT_EXEC_OFFSET;
}

}  // namespace

const StatementText& Statement::text() const {
  if (!text_) fail_with("HY010", "no statement has been prepared");
  return *text_;
}

void Statement::prepare(std::string_view text) {
  close();
  columns_.reset();
  text_.emplace(text, no_scan_ == SQL_NOSCAN_OFF);
}

size_t Statement::parameter_rows() const {
  return parameter_count() == 0 ? 1 : bound_parameters.array_size;
}

bool Statement::is_skipped(size_t row) const {
  return bound_parameters.statuses && bound_parameters.statuses[row] == SQL_PARAM_IGNORE;
}

Buffer Statement::parameter(size_t row, size_t index) const {
  if (index >= bound_parameters.records.size() || index >= parameter_types.records.size() ||
      !bound_parameters.records[index].is_bound()) {
    fail_with("07002", "parameter {} of {} is not bound", index + 1, parameter_count());
  }
  return bound_parameters.element(index, row, default_c_type(parameter_types.records[index].type));
}

SQLRETURN Statement::execute() {
  close();
  deferred_.clear();
  receiving_.reset();
  for (size_t row = 0; row < parameter_rows(); ++row) {
    for (size_t i = 0; i < parameter_count() && !is_skipped(row); ++i) {
      if (comes_at_execution(parameter(row, i))) deferred_[{row, i}] = "";
    }
  }
  if (!deferred_.empty()) return SQL_NEED_DATA;
  run_rows();
  return SQL_SUCCESS;
}

SQLRETURN Statement::next_needed(SQLPOINTER* pointer) {
  if (deferred_.empty() || receiving_ == deferred_.end()) fail_with("HY010", "no data is needed");
  receiving_ = receiving_ ? std::next(*receiving_) : deferred_.begin();
  if (*receiving_ == deferred_.end()) {
    run_rows();
    return SQL_SUCCESS;
  }
  const auto [row, index] = (*receiving_)->first;
  put<SQLULEN>(parameter_types.processed, row + 1);
  if (pointer) *pointer = parameter(row, index).data;
  return SQL_NEED_DATA;
}

void Statement::put_data(const void* data, SQLLEN length) {
  if (!receiving_ || *receiving_ == deferred_.end()) fail_with("HY010", "no data is needed");
  auto& [place, value] = **receiving_;
  if (!value || (length == SQL_NULL_DATA && !value->empty())) {
    fail_with("HY020", "a value cannot be part NULL");
  }
  if (length == SQL_NULL_DATA) return value.reset();
  const SQLSMALLINT c_type = parameter(place.first, place.second).type;
  if (c_type_size(c_type) > 0 && !value->empty()) {
    fail_with("HY019", "only text and binary values can be sent in pieces");
  }
  *value += bytes_of(c_type, data, length);
}

std::vector<std::string> Statement::literals(size_t row) const {
  std::vector<std::string> written;
  for (size_t i = 0; i < parameter_count(); ++i) {
    try {
      const Buffer buffer = parameter(row, i);
      const auto sent = deferred_.find({row, i});
      const Argument argument =
          sent == deferred_.end() ? argument_in(buffer) : Argument{buffer.type, sent->second};
      if (argument.bytes && argument.bytes->size() < c_type_size(buffer.type)) {
        fail_with("HY010", "SQLPutData gave no value");
      }
      written.push_back(
          literal_of(argument, parameter_types.records[i].type, text().is_row_count(i)));
    } catch (const client::SqlError& error) {
      fail_with(error.state, "parameter {}{}: {}", i + 1,
                parameter_rows() > 1 ? fmt::format(" of row {}", row + 1) : "", error.what());
    }
  }
  return written;
}

void Statement::run_rows() {
  // An INSERT's rows go in few statements, since each one writes a file.
  constexpr size_t kFullStatement = 2 << 20;
  if (text().may_write() && connection.is_read_only())
    fail_with("25000", "the connection is read-only");
  renew_stop();
  columns_.emplace();
  changed_rows_ = -1;
  const size_t count = parameter_rows();
  const auto mark = [&](size_t first, size_t end, SQLUSMALLINT status) {
    for (size_t row = first; parameter_types.statuses && row < end; ++row) {
      parameter_types.statuses[row] = is_skipped(row) ? SQLUSMALLINT{SQL_PARAM_UNUSED} : status;
    }
    put<SQLULEN>(parameter_types.processed, end);
  };
  mark(0, count, SQL_PARAM_UNUSED);
  for (size_t first = 0, end = 0; first < count; first = end) {
    try {
      std::string statement;
      bool has_row = false;
      while (end < count &&
             (!has_row || (text().takes_more_rows() && statement.size() < kFullStatement))) {
        const size_t row = end++;
        if (is_skipped(row)) continue;
        if (std::exchange(has_row, true)) {
          text().append_row(statement, literals(row));
        } else {
          statement = text().with(literals(row));
        }
      }
      if (has_row) run(statement);
    } catch (const Error&) {
      mark(first, end, SQL_PARAM_ERROR);
      throw;
    }
    mark(first, end, SQL_PARAM_SUCCESS);
  }
}

std::unique_ptr<client::Operation> Statement::send(const std::string& statement) {
  if (stop_.stop_requested()) fail_with(client::SqlError::kCancelled, "cancelled");
  return connection.session().execute(
      statement, {.stop = stop_.get_token(), .timeout = std::chrono::seconds(timeout_seconds_)});
}

void Statement::run(const std::string& statement) {
  close();
  auto operation = send(statement);
  if (text().may_write()) connection.note_write();
  if (const auto rows = operation->changed_rows()) {
    changed_rows_ = std::max<SQLLEN>(changed_rows_, 0) + *rows;
  }
  columns_ = operation->columns();
  if (columns_->empty()) {
    for (std::string& line : operation->warnings()) warn("01000", std::move(line));
  } else {
    cursor_.emplace(*this, std::move(operation), max_rows_);
  }
}

void Statement::open(std::unique_ptr<client::Operation> listing) {
  text_.reset();
  changed_rows_ = -1;
  columns_ = listing->columns();
  cursor_.emplace(*this, std::move(listing), max_rows_);
}

void Statement::renew_stop() {
  const std::lock_guard lock(stop_mutex_);
  stop_ = {};
}

void Statement::cancel() {
  const std::lock_guard lock(stop_mutex_);
  stop_.request_stop();
}

Cursor& Statement::cursor() {
  if (!cursor_) fail_with("24000", "the statement has no result to read");
  return *cursor_;
}

const std::vector<client::Column>& Statement::columns() {
  if (columns_) return *columns_;
  if (!text().only_reads()) return columns_.emplace();
  std::vector<std::string> blanks;
  blanks.reserve(parameter_count());
  for (size_t i = 0; i < parameter_count(); ++i) {
    blanks.emplace_back(text().is_row_count(i) ? "0" : "NULL");
  }
  renew_stop();
  return columns_.emplace(send(text().with(blanks))->columns());
}

const client::Column& Statement::column(SQLINTEGER number) {
  if (number < 1 || number > std::ssize(columns()))
    fail_with("07009", "there is no column {}", number);
  return columns()[number - 1];
}

std::pair<Descriptor*, SQLSMALLINT> Statement::field_of(SQLINTEGER attribute) {
  const std::tuple<SQLINTEGER, Descriptor*, SQLSMALLINT> fields[] = {
      {SQL_ATTR_ROW_ARRAY_SIZE, &bound_columns, SQL_DESC_ARRAY_SIZE},
      {SQL_ATTR_ROW_BIND_TYPE, &bound_columns, SQL_DESC_BIND_TYPE},
      {SQL_ATTR_ROW_BIND_OFFSET_PTR, &bound_columns, SQL_DESC_BIND_OFFSET_PTR},
      {SQL_ATTR_ROW_OPERATION_PTR, &bound_columns, SQL_DESC_ARRAY_STATUS_PTR},
      {SQL_ATTR_ROW_STATUS_PTR, &result, SQL_DESC_ARRAY_STATUS_PTR},
      {SQL_ATTR_ROWS_FETCHED_PTR, &result, SQL_DESC_ROWS_PROCESSED_PTR},
      {SQL_ATTR_PARAMSET_SIZE, &bound_parameters, SQL_DESC_ARRAY_SIZE},
      {SQL_ATTR_PARAM_BIND_TYPE, &bound_parameters, SQL_DESC_BIND_TYPE},
      {SQL_ATTR_PARAM_BIND_OFFSET_PTR, &bound_parameters, SQL_DESC_BIND_OFFSET_PTR},
      {SQL_ATTR_PARAM_OPERATION_PTR, &bound_parameters, SQL_DESC_ARRAY_STATUS_PTR},
      {SQL_ATTR_PARAM_STATUS_PTR, &parameter_types, SQL_DESC_ARRAY_STATUS_PTR},
      {SQL_ATTR_PARAMS_PROCESSED_PTR, &parameter_types, SQL_DESC_ROWS_PROCESSED_PTR}};
  for (const auto& [name, descriptor, field] : fields) {
    if (name == attribute) return {descriptor, field};
  }
  return {};
}

void Statement::set_attribute(SQLINTEGER attribute, SQLPOINTER value) {
  const auto number = reinterpret_cast<SQLULEN>(value);
  if (const auto [descriptor, field] = field_of(attribute); descriptor) {
    descriptor->set_field(0, field, value);
  } else if (attribute == SQL_ATTR_MAX_ROWS) {
    max_rows_ = number;
  } else if (attribute == SQL_ATTR_QUERY_TIMEOUT) {
    timeout_seconds_ = number;
  } else if (attribute == SQL_ATTR_NOSCAN) {
    no_scan_ = number;
  } else if (attribute == SQL_ROWSET_SIZE) {
    extended_fetch_rows = number;
  } else if (fixed_attribute(attribute) != number) {
    warn("01S02", fmt::format("the statement attribute {} keeps its default", attribute));
  }
}

void Statement::get_attribute(SQLINTEGER attribute, SQLPOINTER out) {
  if (const auto [descriptor, field] = field_of(attribute); descriptor) {
    put<SQLULEN>(out, 0);  // One of the fields is narrower than its attribute.
    descriptor->get_header_field(field, out);
    return;
  }
  switch (attribute) {
    case SQL_ATTR_APP_ROW_DESC:
      return put_pointer(out, to_handle(&bound_columns));
    case SQL_ATTR_IMP_ROW_DESC:
      return put_pointer(out, to_handle(&result));
    case SQL_ATTR_APP_PARAM_DESC:
      return put_pointer(out, to_handle(&bound_parameters));
    case SQL_ATTR_IMP_PARAM_DESC:
      return put_pointer(out, to_handle(&parameter_types));
    case SQL_ATTR_MAX_ROWS:
      return put<SQLULEN>(out, max_rows_);
    case SQL_ATTR_QUERY_TIMEOUT:
      return put<SQLULEN>(out, timeout_seconds_);
    case SQL_ATTR_NOSCAN:
      return put<SQLULEN>(out, no_scan_);
    case SQL_ROWSET_SIZE:
      return put<SQLULEN>(out, extended_fetch_rows);
    case SQL_ATTR_ROW_NUMBER:
      return put<SQLULEN>(out, cursor_ ? cursor_->row_number() : 0);
    default:
      return put<SQLULEN>(out, fixed_attribute(attribute));
  }
}

}  // namespace skep::odbc
