#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <variant>

namespace skep::catalog {

/// What the metastore needs of a relational database. Every failure is an Error.
class SqlConnection {
 public:
  /// Strings are bytes: they need not be UTF-8, and they compare as bytes.
  using Argument = std::variant<int64_t, std::string_view>;

  class Row {
   public:
    virtual ~Row() = default;
    virtual int64_t integer(int column) const = 0;
    /// Empty for NULL.
    virtual std::string_view bytes(int column) const = 0;
  };
  using RowVisitor = std::function<void(const Row&)>;

  /// How this database spells what the metastore needs.
  struct Dialect {
    /// Whether it is reached over a network: keys are bounded, and an answer can be lost.
    bool is_server = false;
    std::string_view bytes_type;     // Bytes that can be indexed; `{}` is the greatest length.
    std::string_view document_type;  // Bytes of any length.
    std::string_view table_options;  // Follows CREATE TABLE.
    std::string_view index_options;  // Likewise, for a table that is little but its primary key.
    std::string_view has_table;      // Gives a row if a table has the name `?`, in any case.
    std::string_view now;            // A server's milliseconds from 1970.
    std::string_view begin_write;  // Starts a transaction whose statements see all earlier commits.
    std::string_view lock_schema;  // Waits for others who have run it, until their commit or
    std::string_view unlock_schema;  // until this.
  };

  virtual ~SqlConnection() = default;

  virtual const Dialect& dialect() const = 0;
  /// Runs one statement, whose parameters are written `?`. `on_row` must not use the connection.
  /// A server's rows are visited only once all have arrived.
  virtual void execute(std::string_view sql, std::span<const Argument> arguments,
                       const RowVisitor& on_row) = 0;
  /// Ends the open transaction, if there is one, without its changes.
  virtual void roll_back() noexcept = 0;
  /// Whether a failure has ended the connection.
  virtual bool is_lost() const { return false; }
};

/// Opens a local file, creating it if need be, or with ":memory:" a private database.
std::unique_ptr<SqlConnection> open_sqlite(const std::string& path);

}  // namespace skep::catalog
