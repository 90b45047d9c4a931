#include "catalog/sql/jdbc_url.h"

#include <algorithm>
#include <optional>

#include "catalog/backend.h"
#include "common/error.h"
#include "common/java_text.h"
#include "types/text.h"

namespace skep::catalog {
namespace {

using Product = ServerAddress::Product;
using Tls = ServerAddress::Tls;

constexpr int kPostgreSqlPort = 5432;
constexpr int kMySqlPort = 3306;

// An option whose name holds one of these is about security or about where to connect.
constexpr std::string_view kWeightyWords[] = {
    "ssl",    "tls",        "gss",  "kerberos",      "jaas",        "auth",         "store",
    "cipher", "credential", "pipe", "socketfactory", "localsocket", "publickeyfile"};

constexpr std::pair<std::string_view, Tls> kTlsModes[] = {
    {"disable", Tls::Disabled},       {"disabled", Tls::Disabled},
    {"allow", Tls::Preferred},        {"prefer", Tls::Preferred},
    {"preferred", Tls::Preferred},    {"require", Tls::Required},
    {"required", Tls::Required},      {"trust", Tls::Required},
    {"verify-ca", Tls::VerifyChain},  {"verify_ca", Tls::VerifyChain},
    {"verify-full", Tls::VerifyHost}, {"verify_identity", Tls::VerifyHost}};

[[noreturn]] void fail_malformed(std::string_view what) {
  fail("{} {}; write it as jdbc:postgresql://host:port/database?option=value", kConnectionUrl.name,
       what);
}

/// A URL's options. Taking one marks it as understood.
class Options {
 public:
  explicit Options(std::string_view query) {
    for (std::string_view option : split(query, '&')) {
      const size_t equals = std::min(option.find('='), option.size());
      const std::string_view name = option.substr(0, equals);
      options_[to_lower(name)] = {std::string(name), equals == option.size()
                                                         ? "true"
                                                         : url_decode(option.substr(equals + 1))};
    }
  }

  std::optional<std::string> take(std::string_view name) {
    auto option = options_.extract(to_lower(name));
    return option ? std::optional(std::move(option.mapped().second)) : std::nullopt;
  }

  std::optional<bool> take_flag(std::string_view name) {
    const auto text = take(name);
    if (!text) return {};
    const std::string word = to_lower(*text);
    if (word == "true" || word == "yes" || word == "1" || word.empty()) return true;
    if (word == "false" || word == "no" || word == "0") return false;
    fail("The option {} in {} must be true or false", name, kConnectionUrl.name);
  }

  std::optional<Tls> take_mode(std::string_view name) {
    const auto text = take(name);
    if (!text) return {};
    for (const auto& [word, mode] : kTlsModes) {
      if (equals_ignore_case(word, *text)) return mode;
    }
    fail("The option {} in {} names no TLS mode", name, kConnectionUrl.name);
  }

  void refuse_weighty(std::string_view advice) const {
    for (const auto& [lower, option] : options_) {
      if (std::ranges::any_of(kWeightyWords, [&](std::string_view word) {
            return lower.find(word) != std::string::npos;
          })) {
        unsupported("The option {} in {} is not supported. {}", option.first, kConnectionUrl.name,
                    advice);
      }
    }
  }

 private:
  std::map<std::string, std::pair<std::string, std::string>> options_;
};

void read_postgresql_options(Options& options, ServerAddress& address) {
  const bool ssl = options.take_flag("ssl").value_or(false);
  address.tls = options.take_mode("sslmode").value_or(ssl ? Tls::VerifyHost : Tls::Preferred);
  if (const auto factory = options.take("sslfactory")) {
    if (*factory == "org.postgresql.ssl.NonValidatingFactory") {
      address.tls = std::min(address.tls, Tls::Required);
    } else if (*factory != "org.postgresql.ssl.LibPQFactory") {
      unsupported("The option sslfactory in {} is not supported. Name a PEM file in sslrootcert",
                  kConnectionUrl.name);
    }
  }
  address.trusted_certificates = options.take("sslrootcert").value_or("");
  address.certificate = options.take("sslcert").value_or("");
  address.key = options.take("sslkey").value_or("");
  address.key_password = options.take("sslpassword").value_or("");
  address.channel_binding = options.take("channelBinding").value_or("");
  address.schema = options.take("currentSchema").value_or("");
  if (options.take("options")) {
    unsupported("The option options in {} is not supported. Name a schema in currentSchema",
                kConnectionUrl.name);
  }
  options.refuse_weighty("Skep takes ssl, sslmode, sslrootcert, sslcert, sslkey and sslpassword");
}

void read_mysql_options(Options& options, bool is_mariadb, ServerAddress& address) {
  const auto use = options.take_flag("useSSL");
  const bool require = options.take_flag("requireSSL").value_or(false);
  const bool verify = options.take_flag("verifyServerCertificate").value_or(false);
  const bool trust = options.take_flag("trustServerCertificate").value_or(false);
  // MariaDB's driver checks the certificate unless told not to; MySQL's only if told to.
  Tls tls = Tls::Preferred;
  if (use == false) {
    tls = Tls::Disabled;
  } else if (verify) {
    tls = Tls::VerifyChain;
  } else if (use || require) {
    tls = is_mariadb && !trust ? Tls::VerifyHost : Tls::Required;
  }
  address.tls = options.take_mode("sslMode").value_or(tls);
  address.trusted_certificates = options.take("serverSslCert").value_or("");
  address.create_database = options.take_flag("createDatabaseIfNotExist").value_or(false);
  options.refuse_weighty(
      "Skep takes sslMode, useSSL, requireSSL, verifyServerCertificate, trustServerCertificate "
      "and, for a PEM file of trusted certificates, serverSslCert");
}

}  // namespace

std::string ServerAddress::describe() const {
  std::string text = fmt::format("{} database {} at",
                                 product == Product::MySql ? "MySQL" : "PostgreSQL", database);
  for (const Host& host : hosts) text += fmt::format(" {}:{},", host.name, host.port);
  text.pop_back();
  return text;
}

ServerAddress parse_jdbc_url(std::string_view url) {
  ServerAddress address;
  const bool is_mariadb = url.starts_with("jdbc:mariadb:");
  if (is_mariadb || url.starts_with("jdbc:mysql:")) {
    address.product = Product::MySql;
  } else if (!url.starts_with("jdbc:postgresql:")) {
    unsupported(
        "{} must start with jdbc:postgresql:, jdbc:mysql: or jdbc:mariadb:. For a Hive metastore "
        "on another database, set {} to its service",
        kConnectionUrl.name, kMetastoreUris.name);
  }
  const bool is_mysql = address.product == Product::MySql;
  url.remove_prefix(url.find(':', std::string_view("jdbc:").size()) + 1);

  const size_t question = std::min(url.find('?'), url.size());
  Options options(url.substr(std::min(question + 1, url.size())));
  std::string_view database = url.substr(0, question);
  std::string_view hosts;
  if (database.starts_with("//")) {
    const size_t slash = std::min(database.find('/', 2), database.size());
    hosts = database.substr(2, slash - 2);
    database.remove_prefix(std::min(slash + 1, database.size()));
  } else if (is_mysql) {
    fail_malformed("must have // after the name of the driver");
  }
  // What is wrong there may be a password, and the name is quoted in messages.
  if (database.empty() || database.find_first_of("/;:@=&") != std::string_view::npos) {
    fail_malformed("names no database");
  }
  address.database = url_decode(database);
  for (const std::string_view text : split(hosts, ',')) {
    auto host = parse_host(text, is_mysql ? kMySqlPort : kPostgreSqlPort);
    if (!host) fail_malformed("has something other than hosts and ports before the database");
    address.hosts.push_back(std::move(*host));
  }

  address.user = options.take("user").value_or("");
  address.password = options.take("password").value_or("");
  if (int timeout = 0; parse_integer(options.take("connectTimeout").value_or(""), timeout)) {
    constexpr int kMilliseconds = 1000;
    address.connect_seconds = is_mysql ? timeout / kMilliseconds + 1 : timeout;
  }
  if (is_mysql) {
    read_mysql_options(options, is_mariadb, address);
  } else {
    read_postgresql_options(options, address);
  }
  return address;
}

}  // namespace skep::catalog
