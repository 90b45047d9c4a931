#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "server/core.h"
#include "server/http.h"
#include "server/web/visitor.h"

namespace skep::server::web {

/// Who is signed in, by cookie. Where passwords are not checked, everyone is one visitor, the
/// server's own user. Thread-safe.
class SignIns {
 public:
  explicit SignIns(Core& core);

  /// Null if the request has no cookie that is still good.
  std::shared_ptr<Visitor> find(const HttpRequest& request);
  /// Sets the cookie, or refuses.
  std::shared_ptr<Visitor> sign_in(const std::string& user, const std::string& password,
                                   HttpResponse& response);
  void sign_out(const HttpRequest& request, HttpResponse& response);

 private:
  struct Entry {
    std::shared_ptr<Visitor> visitor;
    std::string credential_version;
    Clock::time_point used;
  };

  std::string token_of(const HttpRequest& request) const;
  void set_cookie(HttpResponse& response, const std::string& token) const;

  Core& core_;
  /// Servers on one host share a browser's cookies, so each has a name of its own.
  const std::string cookie_name_;
  const std::shared_ptr<Visitor> everyone_;
  std::mutex mutex_;
  std::map<std::string, Entry> entries_;  // By token.
};

}  // namespace skep::server::web
