#pragma once

#include <array>
#include <atomic>
#include <condition_variable>
#include <initializer_list>
#include <mutex>
#include <optional>
#include <vector>

#include "catalog/encoding.h"
#include "catalog/sql/connection.h"

namespace skep::catalog {

using SqlArguments = std::initializer_list<SqlConnection::Argument>;

/// The most bytes in a name, and in a partition's name or a location, that servers can index.
inline constexpr size_t kMaxNameBytes = 512;
inline constexpr size_t kMaxKeyBytes = 2048;

/// Each kind of write transaction runs one at a time, among all processes.
enum class WriteKind {
  Metadata,
  Locks,  // And the rest of what homes share.
};

/// A bounded number of connections to one database, opened on demand. Thread-safe.
class SqlPool {
 public:
  using Opener = std::function<std::unique_ptr<SqlConnection>()>;

  SqlPool(Opener open, size_t size) : open_(std::move(open)), free_places_(size) {}

  std::atomic<bool> has_schema = false;

 private:
  friend class SqlSession;

  /// Waits for an idle connection, or for room to open one.
  std::unique_ptr<SqlConnection> take();
  /// Null, or a lost connection, only frees its place.
  void give_back(std::unique_ptr<SqlConnection> connection);

  Opener open_;
  std::mutex mutex_;
  std::condition_variable returned_;
  std::vector<std::unique_ptr<SqlConnection>> idle_;
  size_t free_places_;
  // Writers queue here, so that they do not each hold a connection while they wait.
  std::array<std::mutex, 2> writers_;
};

/// Runs statements, holding a connection of the pool only for each statement or transaction. It
/// reconnects wherever that cannot repeat a change. For one thread at a time.
class SqlSession {
 public:
  using Body = std::function<void()>;

  explicit SqlSession(std::shared_ptr<SqlPool> pool) : pool_(std::move(pool)) {}

  SqlPool& pool() const { return *pool_; }
  const SqlConnection::Dialect& dialect();

  /// Outside a transaction, a statement may run twice.
  void execute(std::string_view sql, std::span<const SqlConnection::Argument> arguments,
               const SqlConnection::RowVisitor& on_row = {});
  void execute(std::string_view sql, SqlArguments arguments = {},
               const SqlConnection::RowVisitor& on_row = {}) {
    execute(sql, std::span(arguments), on_row);
  }
  /// Runs `sql`, with its `{}` replaced by a list of `item`, over all of `arguments` in a few
  /// batches. Each batch starts with `leading`.
  void execute_batches(std::string_view sql, SqlArguments leading, std::string_view item,
                       std::span<const SqlConnection::Argument> arguments,
                       const SqlConnection::RowVisitor& on_row = {});

  /// A transaction; one inside another is part of it. If a server's answer to the commit of
  /// metadata is lost, this finds out which way it went.
  void write(const Body& body, WriteKind kind = WriteKind::Metadata);
  /// For when the schema may not exist. MySQL commits each change of the schema by itself.
  void change_schema(const Body& body);

  std::vector<std::string> column(std::string_view query, SqlArguments arguments);
  std::optional<int64_t> integer(std::string_view query, SqlArguments arguments);
  bool has_row(std::string_view query, SqlArguments arguments);
  template <class Object>
  std::optional<Object> document(std::string_view query, SqlArguments arguments) {
    std::optional<Object> object;
    execute(query, arguments, [&](const auto& row) { object = decode<Object>(row.bytes(0)); });
    return object;
  }

  /// A number that was never given before. Call it within write().
  int64_t next_id();

  /// These give what to store in an indexed column, and fail if it is too long for the database.
  std::string_view name(std::string_view text) { return bounded(text, kMaxNameBytes); }
  std::string_view key(std::string_view text) { return bounded(text, kMaxKeyBytes); }
  std::string place(const std::string& location);

 private:
  /// Takes a connection on which `first` succeeds.
  void connect(const Body& first);
  void disconnect() { pool_->give_back(std::move(connection_)); }
  /// Returns false if the connection was lost during the commit.
  bool transact(const Body& body, std::string_view last = {});
  void lock_for(WriteKind kind);
  bool was_committed(const std::string& receipt);
  std::string_view bounded(std::string_view text, size_t limit);

  std::shared_ptr<SqlPool> pool_;
  std::unique_ptr<SqlConnection> connection_;
  const SqlConnection::Dialect* dialect_ = nullptr;
};

/// Every text that starts with `prefix` is at least `prefix` and less than this.
inline std::string prefix_end(std::string prefix) {
  ++prefix.back();  // A separator, never the greatest byte.
  return prefix;
}

}  // namespace skep::catalog
