#include <sqlite3.h>

#include <map>

#include "catalog/sql/connection.h"
#include "common/error.h"

namespace skep::catalog {
namespace {

// Transactions hold metadata changes only, so a wait this long means that a process hangs.
constexpr int kBusyTimeoutMilliseconds = 600'000;

constexpr SqlConnection::Dialect kDialect{
    .bytes_type = "BLOB",
    .document_type = "BLOB",
    .index_options = "WITHOUT ROWID",
    .has_table = "SELECT 1 FROM sqlite_schema WHERE lower(name) = CAST(? AS TEXT)",
    .begin_write = "BEGIN IMMEDIATE",
};

using Statement = std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)>;

class SqliteRow final : public SqlConnection::Row {
 public:
  explicit SqliteRow(sqlite3_stmt* statement) : statement_(statement) {}

  int64_t integer(int column) const override { return sqlite3_column_int64(statement_, column); }

  std::string_view bytes(int column) const override {
    const auto* data = static_cast<const char*>(sqlite3_column_blob(statement_, column));
    return {data, static_cast<size_t>(sqlite3_column_bytes(statement_, column))};
  }

 private:
  sqlite3_stmt* statement_;
};

class SqliteConnection final : public SqlConnection {
 public:
  explicit SqliteConnection(const std::string& path) : path_(path) {
    sqlite3* database = nullptr;
    const int status =
        sqlite3_open_v2(path.c_str(), &database,
                        SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, nullptr);
    database_.reset(database);
    check(status);
    sqlite3_busy_timeout(database, kBusyTimeoutMilliseconds);
    // A change of mode does not wait for a process that is making the same change.
    int changed = SQLITE_BUSY;
    for (int attempt = 0; changed == SQLITE_BUSY && attempt < kBusyTimeoutMilliseconds; ++attempt) {
      if (attempt > 0) sqlite3_sleep(1);
      changed = sqlite3_exec(database, "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL",
                             nullptr, nullptr, nullptr);
    }
    check(changed);
  }

  const Dialect& dialect() const override { return kDialect; }

  void execute(std::string_view sql, std::span<const Argument> arguments,
               const RowVisitor& on_row) override {
    const std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_reset)> statement(prepare(sql),
                                                                            sqlite3_reset);
    int index = 0;
    for (const Argument& argument : arguments) {
      ++index;
      if (const auto* bytes = std::get_if<std::string_view>(&argument)) {
        check(sqlite3_bind_blob64(statement.get(), index, bytes->empty() ? "" : bytes->data(),
                                  bytes->size(), SQLITE_STATIC));
      } else {
        check(sqlite3_bind_int64(statement.get(), index, std::get<int64_t>(argument)));
      }
    }
    int status = SQLITE_OK;
    while ((status = sqlite3_step(statement.get())) == SQLITE_ROW) {
      if (on_row) on_row(SqliteRow(statement.get()));
    }
    if (status != SQLITE_DONE) check(status);
  }

  void roll_back() noexcept override {
    sqlite3_exec(database_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
  }

 private:
  sqlite3_stmt* prepare(std::string_view sql) {
    auto found = statements_.find(sql);
    if (found == statements_.end()) {
      sqlite3_stmt* statement = nullptr;
      check(sqlite3_prepare_v3(database_.get(), sql.data(), static_cast<int>(sql.size()),
                               SQLITE_PREPARE_PERSISTENT, &statement, nullptr));
      found = statements_.emplace(sql, Statement(statement, sqlite3_finalize)).first;
    }
    return found->second.get();
  }

  void check(int status) const {
    if (status == SQLITE_OK) return;
    fail("Cannot use the metastore {}: {}", path_, sqlite3_errmsg(database_.get()));
  }

  std::string path_;
  std::unique_ptr<sqlite3, decltype(&sqlite3_close)> database_{nullptr, sqlite3_close};
  std::map<std::string, Statement, std::less<>> statements_;
};

}  // namespace

std::unique_ptr<SqlConnection> open_sqlite(const std::string& path) {
  return std::make_unique<SqliteConnection>(path);
}

}  // namespace skep::catalog
