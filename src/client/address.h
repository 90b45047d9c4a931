#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

#include "common/strings.h"

namespace skep::client {

inline constexpr std::string_view kUrlPrefix = "jdbc:hive2://";

/// Where a HiveServer2 is, how to speak to it, and what the session starts with.
struct Address {
  std::string host;  // Empty in the URL of an embedded Hive. An IPv6 address has no brackets.
  int port = 10000;
  std::string database = "default";
  std::optional<std::string> user;
  std::optional<std::string> password;

  bool sasl = true;
  bool http = false;
  std::string http_path = "/";
  Properties http_headers;
  Properties http_cookies;
  bool keep_cookies = true;
  bool tls = false;
  std::string trust_store;  // A PEM file. If empty, the system's authorities are trusted.

  int attempts = 1;
  std::chrono::milliseconds retry_interval{1000};
  std::chrono::milliseconds login_timeout{60'000};  // For both time-outs, 0 is no limit.
  std::chrono::milliseconds reply_timeout{0};
  int fetch_rows = 50'000;
  std::string init_file;

  Properties settings;
  Properties variables;

  /// "host:port"
  std::string endpoint() const;
};

/// Reads `jdbc:hive2://host:port/database;parameters?settings#variables`. Refuses by name what the
/// client cannot do. No error quotes anything that could be part of a password.
Address parse_url(std::string_view url);

void set_host(Address& address, std::string_view host);

/// Applies one of a URL's parameters, whose name may be in any case. False if there is none such.
bool set_parameter(Address& address, std::string_view name, std::string_view value);

}  // namespace skep::client
