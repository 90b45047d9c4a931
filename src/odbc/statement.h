#pragma once

#include <map>
#include <mutex>

#include "odbc/cursor.h"
#include "odbc/statement_text.h"

namespace skep::odbc {

class Connection;

/// Used by one thread at a time, but for `cancel`.
class Statement final : public Handle {
 public:
  explicit Statement(Connection& owner) : connection(owner) {}

  void prepare(std::string_view text);
  size_t parameter_count() const { return text().parameter_count(); }
  /// Gives SQL_NEED_DATA if values are to come through `next_needed` and `put_data`.
  SQLRETURN execute();
  /// Gives SQL_NEED_DATA and the next such parameter's pointer or, after the last, executes.
  SQLRETURN next_needed(SQLPOINTER* pointer);
  void put_data(const void* data, SQLLEN length);

  /// Makes a catalog call's rows the result.
  void open(std::unique_ptr<client::Operation> listing);
  void close() { cursor_.reset(); }
  void cancel();

  /// Fails if there is no result.
  Cursor& cursor();
  /// Of a query that is only prepared, they are found by running it with NULL parameters.
  const std::vector<client::Column>& columns();
  const client::Column& column(SQLINTEGER number);
  SQLLEN changed_rows() const { return changed_rows_; }

  void set_attribute(SQLINTEGER attribute, SQLPOINTER value);
  void get_attribute(SQLINTEGER attribute, SQLPOINTER out);

  Connection& connection;
  Descriptor bound_columns{*this};
  Descriptor result{*this};  // Only its header is used.
  Descriptor bound_parameters{*this};
  Descriptor parameter_types{*this};
  SQLULEN extended_fetch_rows = 1;

 private:
  /// A parameter whose value comes at execution, by its row and index.
  using Deferred = std::map<std::pair<size_t, size_t>, std::optional<std::string>>;

  const StatementText& text() const;
  Buffer parameter(size_t row, size_t index) const;
  bool is_skipped(size_t row) const;
  size_t parameter_rows() const;
  std::vector<std::string> literals(size_t row) const;
  void run_rows();
  void run(const std::string& statement);
  std::unique_ptr<client::Operation> send(const std::string& statement);
  void renew_stop();
  /// The descriptor and the field that an attribute is another name for.
  std::pair<Descriptor*, SQLSMALLINT> field_of(SQLINTEGER attribute);

  std::optional<StatementText> text_;
  std::optional<std::vector<client::Column>> columns_;
  std::optional<Cursor> cursor_;
  SQLLEN changed_rows_ = -1;

  Deferred deferred_;
  std::optional<Deferred::iterator> receiving_;

  SQLULEN max_rows_ = 0;
  SQLULEN timeout_seconds_ = 0;
  SQLULEN no_scan_ = SQL_NOSCAN_OFF;

  std::mutex stop_mutex_;
  std::stop_source stop_;
};

}  // namespace skep::odbc
