#include <errmsg.h>
#include <fcntl.h>
#include <mysql.h>
#include <mysqld_error.h>

#include <charconv>
#include <mutex>

#include "catalog/sql/jdbc_url.h"
#include "common/error.h"

namespace skep::catalog {
namespace {

using Tls = ServerAddress::Tls;

constexpr unsigned kAnswerSeconds = 600;

constexpr SqlConnection::Dialect kDialect{
    .is_server = true,
    .bytes_type = "VARBINARY({})",
    .document_type = "LONGBLOB",
    .table_options = "ENGINE = InnoDB ROW_FORMAT = DYNAMIC",
    .index_options = "ENGINE = InnoDB ROW_FORMAT = DYNAMIC",
    .has_table =
        "SELECT 1 FROM information_schema.tables WHERE table_schema = DATABASE()"
        " AND CAST(LOWER(table_name) AS BINARY) = ?",
    .now = "CAST(UNIX_TIMESTAMP(NOW(3)) * 1000 AS SIGNED)",
    .begin_write = "START TRANSACTION",
    .lock_schema = "DO GET_LOCK('skep_schema', 86400)",
    .unlock_schema = "DO RELEASE_LOCK('skep_schema')",
};

// The short wait_timeout frees the writers' lock of a client whose machine has vanished.
constexpr std::string_view kSessionSetUp[] = {
    "SET SESSION sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION', autocommit = 1,"
    " time_zone = '+00:00', wait_timeout = 120, innodb_lock_wait_timeout = 600",
    "SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED"};

class MySqlRow final : public SqlConnection::Row {
 public:
  MySqlRow(MYSQL_ROW values, const unsigned long* lengths) : values_(values), lengths_(lengths) {}

  int64_t integer(int column) const override {
    const std::string_view text = bytes(column);
    int64_t value = 0;
    std::from_chars(text.data(), text.data() + text.size(), value);
    return value;
  }

  std::string_view bytes(int column) const override { return {values_[column], lengths_[column]}; }

 private:
  MYSQL_ROW values_;
  const unsigned long* lengths_;
};

/// Bytes go in hexadecimal, which no character set or SQL mode reads as anything else. That takes
/// one round trip, and nothing stays prepared on the server.
std::string with_arguments(std::string_view sql,
                           std::span<const SqlConnection::Argument> arguments) {
  std::string text;
  for (const SqlConnection::Argument& argument : arguments) {
    const size_t mark = sql.find('?');
    text += sql.substr(0, mark);
    sql.remove_prefix(mark + 1);
    if (const auto* bytes = std::get_if<std::string_view>(&argument)) {
      text += "x'";
      const size_t start = text.size();
      text.resize(start + 2 * bytes->size() + 1, '\'');
      mysql_hex_string(&text[start], bytes->data(), bytes->size());
      text.back() = '\'';
    } else {
      text += fmt::to_string(std::get<int64_t>(argument));
    }
  }
  return text += sql;
}

class MySqlConnection final : public SqlConnection {
 public:
  explicit MySqlConnection(const ServerAddress& address) : name_(address.describe()) {
    static std::once_flag initialized;
    std::call_once(initialized, [] { mysql_library_init(0, nullptr, nullptr); });
    for (const Host& host : address.hosts) {
      if (connect(address, host)) break;
      if (&host == &address.hosts.back()) {
        fail("Cannot connect to the metastore's {}: {}", name_, mysql_error(get()));
      }
    }
    ::fcntl(mysql_get_socket(get()), F_SETFD, FD_CLOEXEC);
    if (address.tls >= Tls::Required && !mysql_get_ssl_cipher(get())) {
      fail("Cannot connect to the metastore's {}: the server does not offer TLS", name_);
    }
    for (const std::string_view statement : kSessionSetUp) execute(statement, {}, {});
    use_database(address);
  }

  const Dialect& dialect() const override { return kDialect; }

  void execute(std::string_view sql, std::span<const Argument> arguments,
               const RowVisitor& on_row) override {
    const std::string text = with_arguments(sql, arguments);
    if (mysql_real_query(get(), text.data(), text.size()) != 0) {
      // Changes of the schema commit one by one, so a crash can have left some of them made.
      const unsigned code = mysql_errno(get());
      if (code == ER_TABLE_EXISTS_ERROR || code == ER_DUP_FIELDNAME || code == ER_DUP_KEYNAME)
        return;
      fail_statement();
    }
    if (mysql_field_count(get()) == 0) return;
    const std::unique_ptr<MYSQL_RES, decltype(&mysql_free_result)> result(mysql_store_result(get()),
                                                                          mysql_free_result);
    if (!result) fail_statement();
    if (!on_row) return;
    while (MYSQL_ROW row = mysql_fetch_row(result.get())) {
      on_row(MySqlRow(row, mysql_fetch_lengths(result.get())));
    }
  }

  void roll_back() noexcept override { lost_ = lost_ || mysql_rollback(get()) != 0; }

  bool is_lost() const override { return lost_; }

 private:
  MYSQL* get() const { return connection_.get(); }

  bool connect(const ServerAddress& address, const Host& host) {
    connection_.reset(mysql_init(nullptr));
    if (!connection_) throw std::bad_alloc();
    const auto set = [&](mysql_option option, auto value) { mysql_options(get(), option, &value); };
    set(MYSQL_OPT_PROTOCOL, unsigned{MYSQL_PROTOCOL_TCP});
    set(MYSQL_OPT_LOCAL_INFILE, 0U);
    set(MYSQL_OPT_CONNECT_TIMEOUT, static_cast<unsigned>(address.connect_seconds));
    set(MYSQL_OPT_READ_TIMEOUT, kAnswerSeconds);
    set(MYSQL_OPT_WRITE_TIMEOUT, kAnswerSeconds);
    set(MYSQL_OPT_SSL_ENFORCE, static_cast<my_bool>(address.tls != Tls::Disabled));
    // The library cannot check the chain without the host's name.
    set(MYSQL_OPT_SSL_VERIFY_SERVER_CERT, static_cast<my_bool>(address.tls >= Tls::VerifyChain));
    if (address.tls >= Tls::VerifyChain && !address.trusted_certificates.empty()) {
      mysql_options(get(), MYSQL_OPT_SSL_CA, address.trusted_certificates.c_str());
    }
    return mysql_real_connect(get(), host.name.c_str(), address.user.c_str(),
                              address.password.c_str(), nullptr, static_cast<unsigned>(host.port),
                              nullptr, 0) != nullptr;
  }

  void use_database(const ServerAddress& address) {
    if (mysql_select_db(get(), address.database.c_str()) == 0) return;
    if (!address.create_database || mysql_errno(get()) != ER_BAD_DB_ERROR) fail_statement();
    std::string quoted;
    for (const char c : address.database) quoted.append(c == '`' ? 2 : 1, c);
    execute(fmt::format("CREATE DATABASE IF NOT EXISTS `{}`", quoted), {}, {});
    if (mysql_select_db(get(), address.database.c_str()) != 0) fail_statement();
  }

  [[noreturn]] void fail_statement() {
    const std::string message = mysql_error(get());
    lost_ = mysql_errno(get()) == CR_SERVER_LOST || mysql_ping(get()) != 0;
    fail("Cannot use the metastore's {}: {}", name_, message);
  }

  std::string name_;
  std::unique_ptr<MYSQL, decltype(&mysql_close)> connection_{nullptr, mysql_close};
  bool lost_ = false;
};

}  // namespace

extern "C" const ServerConnector skep_connect =
    [](const ServerAddress& address) -> std::unique_ptr<SqlConnection> {
  return std::make_unique<MySqlConnection>(address);
};

}  // namespace skep::catalog
