#pragma once

// What keeps other sites' pages away from the UI. The checks throw a Refusal.

#include <set>
#include <string>

#include "server/http.h"
#include "server/options.h"

namespace skep::server::web {

class Guards {
 public:
  explicit Guards(const Options& options);

  /// Against DNS rebinding: the host must be a numeric address or one of the server's names.
  void check_host(const HttpRequest& request) const;
  /// Against forged requests, also from another port of this host, which SameSite lets through.
  void check_origin(const HttpRequest& request) const;

 private:
  bool tls_;
  std::set<std::string> names_;
};

/// Styles may also come from an element that has the nonce, unless it is empty.
void add_security_headers(HttpResponse& response, std::string_view style_nonce);

}  // namespace skep::server::web
