#include "server/web/guards.h"

#include <arpa/inet.h>
#include <fmt/format.h>
#include <unistd.h>

#include <array>

#include "server/web/refusal.h"

namespace skep::server::web {
namespace {

std::string without_port(std::string_view host) {
  const size_t colon = host.rfind(':');
  const bool has_port =
      colon != host.npos && host.find_first_not_of("0123456789", colon + 1) == host.npos;
  return to_lower(has_port ? host.substr(0, colon) : host);
}

bool is_numeric_address(const std::string& host) {
  in6_addr address{};
  if (host.starts_with('[') && host.ends_with(']')) {
    return inet_pton(AF_INET6, host.substr(1, host.size() - 2).c_str(), &address) == 1;
  }
  return inet_pton(AF_INET, host.c_str(), &address) == 1;
}

std::string machine_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

}  // namespace

Guards::Guards(const Options& options)
    : tls_(!options.tls_certificate.empty()), names_{"localhost", to_lower(options.host)} {
  // Whoever answers for this name in the DNS could rebind it, but could not show a certificate.
  if (tls_) names_.insert(to_lower(machine_name()));
  for (const std::string& name : options.web_hosts) names_.insert(without_port(name));
}

void Guards::check_host(const HttpRequest& request) const {
  const std::string host = without_port(request.header("host"));
  if (is_numeric_address(host) || names_.contains(host)) return;
  throw Refusal(HttpStatus::Forbidden,
                "The Host header is not a name of this server. Add the name with --web-host.");
}

void Guards::check_origin(const HttpRequest& request) const {
  const std::string_view site = request.header("sec-fetch-site");
  const std::string_view origin = request.header("origin");
  const auto is_from = [&](std::string_view scheme) {
    return equals_ignore_case(origin, fmt::format("{}://{}", scheme, request.header("host")));
  };
  // A proxy may have added TLS.
  const bool is_own_origin = origin.empty() || is_from("https") || (!tls_ && is_from("http"));
  if (!is_own_origin || (!site.empty() && site != "same-origin" && site != "none")) {
    throw Refusal(HttpStatus::Forbidden, "The request comes from another site's page.");
  }
  // No form can send this type.
  if (request.method == "POST" &&
      trim(split(request.header("content-type"), ';').front()) != "application/json") {
    throw Refusal(HttpStatus::UnsupportedMediaType, "The body must be application/json.");
  }
}

void add_security_headers(HttpResponse& response, std::string_view style_nonce) {
  const std::string policy = fmt::format(
      "default-src 'none'; script-src 'self'; style-src 'self'{}; img-src 'self'; "
      "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
      "require-trusted-types-for 'script'",
      style_nonce.empty() ? "" : fmt::format(" 'nonce-{}'", style_nonce));
  response.headers.insert(response.headers.end(), {{"Content-Security-Policy", policy},
                                                   {"Cross-Origin-Opener-Policy", "same-origin"},
                                                   {"Cross-Origin-Resource-Policy", "same-origin"},
                                                   {"Referrer-Policy", "same-origin"},
                                                   {"X-Content-Type-Options", "nosniff"}});
}

}  // namespace skep::server::web
