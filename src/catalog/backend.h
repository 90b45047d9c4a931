#pragma once

// Which metastore the settings name.

#include <chrono>
#include <optional>
#include <string>

#include "common/settings.h"

namespace skep::catalog {

struct Backend {
  enum class Kind {
    Home,       // SQLite, in SKEP_HOME.
    SqlServer,  // PostgreSQL or MySQL; see sql_server.h.
    Hive,       // A Hive metastore service; see hive_metastore.h.
  };

  static Backend of(const Settings& settings);

  Kind kind = Kind::Home;
  std::string address;  // It may hold a password.

  bool operator==(const Backend&) const = default;
};

struct Host {
  std::string name;
  int port = 0;
};

/// "name", "name:port" or "[IPv6]:port"; nothing for any other text. No name is `localhost`.
std::optional<Host> parse_host(std::string_view text, int default_port);

/// skep.metastore.lease
std::chrono::milliseconds lease_duration(const Settings& settings);

extern const Setting kMetastoreUris;
extern const Setting kConnectionUrl;
extern const Setting kMetastoreTimeout;

}  // namespace skep::catalog
