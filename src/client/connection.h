#pragma once

// A client of HiveServer2: Skep's, Hive's or Spark's. The code behind these classes is in thrift/.

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "client/address.h"
#include "common/error.h"
#include "types/column.h"

namespace skep::client {

/// An error with the SQLSTATE that the server gave, or that fits.
class SqlError : public Error {
 public:
  static constexpr std::string_view kCannotConnect = "08001";
  static constexpr std::string_view kLinkFailed = "08S01";
  static constexpr std::string_view kLoginRefused = "28000";
  static constexpr std::string_view kCancelled = "HY008";
  static constexpr std::string_view kTimedOut = "HYT00";
  static constexpr std::string_view kUnsupported = "0A000";

  SqlError(std::string_view sql_state, const std::string& message, int server_code = 0)
      : Error(sql_state == kCancelled     ? ErrorKind::Cancelled
              : sql_state == kUnsupported ? ErrorKind::Unsupported
                                          : ErrorKind::User,
              message),
        state(sql_state),
        code(server_code) {}

  std::string state;
  int code;
};

/// A result's column. The protocol does not say what a nested type holds.
struct Column {
  std::string name;
  TypeKind kind = TypeKind::String;
  int size = 0;  // A DECIMAL's precision, or the length of a CHAR or VARCHAR.
  int scale = 0;
};

/// One reply's rows. BOOLEAN, integer, floating and BINARY values have those types; all others come
/// as STRING, in the server's spelling.
struct RowSet {
  std::vector<std::unique_ptr<ColumnBuffer>> buffers;
  std::vector<ColumnView> columns;
  size_t size = 0;
};

/// A statement or listing that has run on the server. Destroying it frees it there.
class Operation {
 public:
  virtual ~Operation() = default;

  /// Empty if there is no result set.
  virtual const std::vector<Column>& columns() const = 0;
  /// The next rows, with every column; none at the end.
  virtual std::optional<RowSet> fetch() = 0;
  virtual std::optional<int64_t> changed_rows() const = 0;
  /// The warnings in its log since the last call.
  virtual std::vector<std::string> warnings() = 0;
};

struct RunOptions {
  /// A request to stop, from any thread, cancels the operation on the server, in `fetch` too.
  std::stop_token stop;
  std::chrono::seconds timeout{0};
  std::function<void(double)> on_progress;  // From 0 to 1.
};

/// One of JDBC's catalog listings, with its columns. Names are LIKE patterns but for keys.
struct Listing {
  enum class Kind { Schemas, Tables, TableTypes, Columns, PrimaryKeys, ForeignKeys };

  Kind kind;
  std::optional<std::string> schema;
  std::optional<std::string> table;
  std::optional<std::string> column;
  std::vector<std::string> table_types;
  std::optional<std::string> foreign_schema;
  std::optional<std::string> foreign_table;
};

struct Product {
  std::string name;  // "Apache Hive"
  std::string version;
};

/// A session on a server, closed when this is destroyed, which must be after its operations are.
/// Threads may share it; their calls take turns. Failures are SqlErrors.
class Connection {
 public:
  virtual ~Connection() = default;

  /// Waits until the statement has run, or has rows to fetch.
  virtual std::unique_ptr<Operation> execute(const std::string& text,
                                             const RunOptions& options = {}) = 0;
  virtual std::unique_ptr<Operation> list(const Listing& listing) = 0;
  virtual Product product() = 0;
  /// Whether the link has failed, after which every call fails.
  virtual bool is_broken() const = 0;
};

/// Loads the client's module and opens a session.
std::unique_ptr<Connection> connect(const Address& address);

}  // namespace skep::client
