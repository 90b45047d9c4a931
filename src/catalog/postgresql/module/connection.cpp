#include <endian.h>
#include <fmt/ranges.h>
#include <libpq-fe.h>

#include <ranges>
#include <vector>

#include "catalog/sql/jdbc_url.h"
#include "common/error.h"

namespace skep::catalog {
namespace {

constexpr Oid kByteaOid = 17;
constexpr Oid kInt8Oid = 20;
constexpr int kBinary = 1;

// SET LOCAL, unlike a session's setting, also works through a pooler. The time-out frees the
// writers' lock of a client whose machine has vanished.
constexpr SqlConnection::Dialect kDialect{
    .is_server = true,
    .bytes_type = "BYTEA",
    .document_type = "BYTEA",
    .has_table =
        "SELECT 1 FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n"
        " ON n.oid = c.relnamespace WHERE n.nspname = ANY (current_schemas(false))"
        " AND lower(c.relname) = convert_from(?, 'UTF8')",
    .now = "(extract(epoch FROM clock_timestamp()) * 1000)::BIGINT",
    .begin_write =
        "BEGIN ISOLATION LEVEL READ COMMITTED;"
        " SET LOCAL idle_in_transaction_session_timeout = '120s'",
    .lock_schema = "SELECT pg_advisory_xact_lock(1936418160)",  // "skep"
};

using Result = std::unique_ptr<PGresult, decltype(&PQclear)>;

class PostgreSqlRow final : public SqlConnection::Row {
 public:
  PostgreSqlRow(const PGresult* result, int row) : result_(result), row_(row) {}

  /// A BIGINT, or a smaller integer that is not negative.
  int64_t integer(int column) const override {
    uint64_t value = 0;
    for (const unsigned char byte : bytes(column)) value = value << 8U | byte;
    return static_cast<int64_t>(value);
  }

  std::string_view bytes(int column) const override {
    return {PQgetvalue(result_, row_, column),
            static_cast<size_t>(PQgetlength(result_, row_, column))};
  }

 private:
  const PGresult* result_;
  int row_;
};

std::string numbered(std::string_view sql) {
  std::string text;
  int count = 0;
  for (const char c : sql) {
    if (c == '?') {
      fmt::format_to(std::back_inserter(text), "${}", ++count);
    } else {
      text += c;
    }
  }
  return text;
}

class PostgreSqlConnection final : public SqlConnection {
 public:
  explicit PostgreSqlConnection(const ServerAddress& address) : name_(address.describe()) {
    constexpr const char* kModes[] = {"disable", "prefer", "require", "verify-ca", "verify-full"};
    const auto list = [&](auto member) {
      return fmt::to_string(fmt::join(address.hosts | std::views::transform(member), ","));
    };
    // Empty values leave libpq's defaults.
    const std::pair<const char*, std::string> options[] = {
        {"host", list(&Host::name)},
        {"port", list(&Host::port)},
        {"dbname", address.database},
        {"user", address.user},
        {"password", address.password},
        {"sslmode", kModes[static_cast<size_t>(address.tls)]},
        {"sslrootcert", address.trusted_certificates},
        {"sslcert", address.certificate},
        {"sslkey", address.key},
        {"sslpassword", address.key_password},
        {"channel_binding", address.channel_binding},
        {"gssencmode", "disable"},
        {"connect_timeout", fmt::to_string(address.connect_seconds)},
        {"target_session_attrs", address.hosts.size() > 1 ? "read-write" : ""},
        {"application_name", "skep"},
        {"client_encoding", "UTF8"},
        {"keepalives_idle", "10"},
        {"keepalives_interval", "5"},
        {"tcp_user_timeout", "30000"}};
    std::vector<const char*> keys;
    std::vector<const char*> values;
    for (const auto& [key, value] : options) {
      keys.push_back(key);
      values.push_back(value.c_str());
    }
    keys.push_back(nullptr);
    values.push_back(nullptr);
    connection_.reset(PQconnectdbParams(keys.data(), values.data(), 0));
    if (PQstatus(connection_.get()) != CONNECTION_OK) {
      fail("Cannot connect to the metastore's {}: {}", name_, reason());
    }
    PQsetNoticeProcessor(connection_.get(), [](void*, const char*) {}, nullptr);
    if (!address.schema.empty()) {
      const Argument schema = address.schema;
      execute("SELECT set_config('search_path', convert_from(?, 'UTF8'), false)", {&schema, 1}, {});
    }
  }

  const Dialect& dialect() const override { return kDialect; }

  void execute(std::string_view sql, std::span<const Argument> arguments,
               const RowVisitor& on_row) override {
    const Result result(arguments.empty() && !on_row
                            ? PQexec(connection_.get(), std::string(sql).c_str())
                            : send(sql, arguments),
                        PQclear);
    const ExecStatusType status = PQresultStatus(result.get());
    if (status != PGRES_COMMAND_OK && status != PGRES_TUPLES_OK) {
      // The server says that it is ending the session before it closes it.
      const char* severity = PQresultErrorField(result.get(), PG_DIAG_SEVERITY_NONLOCALIZED);
      lost_ = !severity || std::string_view(severity) != "ERROR" ||
              PQstatus(connection_.get()) != CONNECTION_OK;
      const char* message = PQresultErrorField(result.get(), PG_DIAG_MESSAGE_PRIMARY);
      fail("Cannot use the metastore's {}: {}", name_, message ? message : reason());
    }
    if (!on_row) return;
    for (int row = 0; row < PQntuples(result.get()); ++row)
      on_row(PostgreSqlRow(result.get(), row));
  }

  void roll_back() noexcept override {
    if (lost_) return;
    const Result result(PQexec(connection_.get(), "ROLLBACK"), PQclear);
    lost_ = PQresultStatus(result.get()) != PGRES_COMMAND_OK;
  }

  bool is_lost() const override { return lost_; }

 private:
  PGresult* send(std::string_view sql, std::span<const Argument> arguments) {
    const size_t count = arguments.size();
    std::vector<uint64_t> integers(count);
    std::vector<Oid> types(count, kInt8Oid);
    std::vector<const char*> values(count);
    std::vector<int> lengths(count, sizeof(uint64_t));
    const std::vector<int> formats(count, kBinary);
    for (size_t i = 0; i < count; ++i) {
      if (const auto* bytes = std::get_if<std::string_view>(&arguments[i])) {
        types[i] = kByteaOid;
        values[i] = bytes->empty() ? "" : bytes->data();
        lengths[i] = static_cast<int>(bytes->size());
      } else {
        integers[i] = htobe64(static_cast<uint64_t>(std::get<int64_t>(arguments[i])));
        values[i] = reinterpret_cast<const char*>(&integers[i]);
      }
    }
    return PQexecParams(connection_.get(), numbered(sql).c_str(), static_cast<int>(count),
                        types.data(), values.data(), lengths.data(), formats.data(), kBinary);
  }

  std::string_view reason() const {
    const std::string_view message = PQerrorMessage(connection_.get());
    return message.substr(0, message.find('\n'));
  }

  std::string name_;
  std::unique_ptr<PGconn, decltype(&PQfinish)> connection_{nullptr, PQfinish};
  bool lost_ = false;
};

}  // namespace

extern "C" const ServerConnector skep_connect =
    [](const ServerAddress& address) -> std::unique_ptr<SqlConnection> {
  return std::make_unique<PostgreSqlConnection>(address);
};

}  // namespace skep::catalog
