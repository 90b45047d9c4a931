#pragma once

#include <list>
#include <mutex>

#include "odbc/statement.h"

namespace skep::odbc {

struct Environment final : Handle {
  SQLINTEGER version = SQL_OV_ODBC3;
};

class Connection final : public Handle {
 public:
  /// From `NAME=value;NAME={value}`, which may name a DSN for what it leaves out.
  void connect(std::string_view connection_string);
  void connect(const std::string& data_source, const std::string& user,
               const std::string& password);
  void disconnect();

  Statement& add_statement();
  void remove_statement(const Statement& statement);

  /// Fails if it is not connected.
  client::Connection& session() const;
  const client::Address& address() const { return address_; }
  const std::string& data_source() const { return data_source_; }
  /// The length to report of STRING, BINARY and nested columns.
  SQLLEN unbounded_length() const { return unbounded_length_; }

  void set_attribute(SQLINTEGER attribute, SQLULEN value);
  void get_attribute(SQLINTEGER attribute, SQLPOINTER out, const TextOut& text);
  bool is_read_only() const { return read_only_; }

  /// Every statement commits by itself, so a rollback fails if there is anything to undo.
  void end_transaction(SQLSMALLINT completion);
  void note_write() { has_written_ = !auto_commit_; }

 private:
  using Attributes = std::vector<std::pair<std::string, std::string>>;

  /// Of two attributes with one name, the first counts.
  void open(Attributes attributes);
  void apply(const std::string& name, const std::string& value);

  client::Address address_;
  std::string data_source_;
  SQLLEN unbounded_length_ = Type::kMaxVarcharLength;
  std::optional<std::chrono::seconds> login_timeout_;
  std::chrono::seconds reply_timeout_{0};
  bool auto_commit_ = true;
  bool read_only_ = false;
  std::atomic<bool> has_written_{false};

  std::unique_ptr<client::Connection> session_;
  std::mutex statements_mutex_;
  std::list<Statement> statements_;  // Destroyed before the session.
};

}  // namespace skep::odbc
