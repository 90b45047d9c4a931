#pragma once

#include <memory>
#include <string>
#include <vector>

#include "catalog/backend.h"
#include "catalog/sql/connection.h"
#include "common/strings.h"

namespace skep::catalog {

/// How to reach a database server.
struct ServerAddress {
  enum class Product { PostgreSql, MySql };
  enum class Tls {
    Disabled,
    Preferred,    // If the server offers it.
    Required,     // With any certificate.
    VerifyChain,  // With one that a trusted authority has signed,
    VerifyHost,   // for this host.
  };

  Product product = Product::PostgreSql;
  std::vector<Host> hosts;  // Tried in order.
  std::string database;
  std::string schema;  // PostgreSQL's search path.
  std::string user;
  std::string password;
  bool create_database = false;
  int connect_seconds = 10;

  Tls tls = Tls::Preferred;
  std::string trusted_certificates;  // These three are paths.
  std::string certificate;
  std::string key;
  std::string key_password;
  std::string channel_binding;

  /// For messages: "PostgreSQL database d at host:5432".
  std::string describe() const;
};

/// Reads the URLs of PostgreSQL's, MySQL's and MariaDB's JDBC drivers. Options that only tune a
/// driver are passed over; any other about security is refused. No error quotes a value of the URL.
ServerAddress parse_jdbc_url(std::string_view url);

/// What the modules `postgresql` and `mysql` export as `skep_connect`.
using ServerConnector = std::unique_ptr<SqlConnection> (*)(const ServerAddress&);

}  // namespace skep::catalog
