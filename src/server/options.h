#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/strings.h"

namespace skep::server {

/// The command line of `skep serve`. A port of 0 takes a free one.
struct Options {
  std::string host = "127.0.0.1";
  bool hiveserver2 = true;
  int port = 10000;
  std::optional<int> http_port;
  std::optional<int> metastore_port;
  /// The addresses and networks that may use the metastore. With none, it stays on loopback.
  std::vector<std::string> metastore_clients;
  bool web = true;
  int web_port = 10002;
  std::vector<std::string> web_hosts;  // Further names that the Host header may have.
  bool authenticate = true;
  std::string tls_certificate;
  std::string tls_key;
  Properties settings;

  /// The metastore's protocol has none.
  bool takes_passwords() const { return hiveserver2 || web; }
};

/// Serves until SIGTERM or SIGINT, then drains. Call it before any thread has been started.
void serve(const Options& options);

}  // namespace skep::server
