#pragma once

// HTTP/1.1 on a connection of a wire::Listener, which supplies the thread, TLS and limits.

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "common/strings.h"
#include "wire/sasl.h"
#include "wire/socket.h"

namespace skep::server {

struct HttpRequest {
  std::string method;
  std::string path;    // Decoded, without the query.
  Properties query;    // Decoded.
  Properties headers;  // By lower-case name. Repeated ones are joined with ", ".
  std::string_view body;

  /// Empty if it is absent. `name` is in lower case.
  std::string_view header(std::string_view name) const { return property_or(headers, name); }
  /// From `Authorization: Basic`.
  std::optional<wire::Credentials> basic_credentials() const;
};

struct HttpResponse {
  /// Returns false if the client has gone.
  using Write = std::function<bool(std::string_view)>;

  int status = 200;
  std::string content_type = "text/plain; charset=utf-8";
  std::vector<std::pair<std::string, std::string>> headers;
  std::string body;
  /// If set, it writes the body in chunks. If it returns false or throws, the connection is cut,
  /// so that the client does not take a part for the whole.
  std::function<bool(const Write&)> stream;
};

using HttpHandler = std::function<HttpResponse(const HttpRequest&)>;
/// Sees a request before its body is read. If it responds, the body is dropped as it arrives.
using HttpScreen = std::function<std::optional<HttpResponse>(const HttpRequest&)>;

/// Answers requests until the client closes. A larger body gets 413, and an exception 500.
void serve_http(wire::Socket& socket, size_t max_body_bytes, const HttpHandler& handler,
                const HttpScreen& screen = {});

}  // namespace skep::server
