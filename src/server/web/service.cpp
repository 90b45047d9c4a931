#include "server/web/service.h"

#include "server/web/api.h"
#include "server/web/assets.h"
#include "server/web/guards.h"
#include "server/web/refusal.h"

namespace skep::server::web {
namespace {

constexpr size_t kMaxBodyBytes = 4 << 20;
constexpr std::string_view kNoncePlace = "@NONCE@";  // In index.html.

const Asset& asset(std::string_view name) {
  const auto found = std::ranges::find(assets(), name, &Asset::name);
  if (found == assets().end()) throw Refusal(HttpStatus::NotFound, "There is no such page.");
  return *found;
}

std::string content_type(std::string_view name) {
  if (name.ends_with(".js")) return "text/javascript; charset=utf-8";
  if (name.ends_with(".css")) return "text/css; charset=utf-8";
  if (name.ends_with(".svg")) return "image/svg+xml";
  return "text/plain; charset=utf-8";
}

HttpResponse page(std::string_view nonce) {
  std::string html(asset("index.html").content);
  html.replace(html.find(kNoncePlace), kNoncePlace.size(), nonce);
  return {.content_type = "text/html; charset=utf-8", .body = std::move(html)};
}

HttpResponse static_file(const HttpRequest& request) {
  const Asset& file = asset(request.path.starts_with('/') ? request.path.substr(1) : "");
  const std::string tag = fmt::format("\"{}\"", file.digest);
  const bool is_known = request.header("if-none-match") == tag;
  return {.status = is_known ? 304 : 200,
          .content_type = content_type(file.name),
          .headers = {{"ETag", tag}, {"Cache-Control", "no-cache"}},
          .body = std::string(is_known ? "" : file.content)};
}

HttpResponse prometheus_text(const std::vector<Metric>& metrics) {
  HttpResponse response{.content_type = "text/plain; version=0.0.4; charset=utf-8"};
  for (const Metric& metric : metrics) {
    response.body +=
        fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n{0} {3}\n", metric.name, metric.help,
                    metric.is_counter ? "counter" : "gauge", metric.value);
  }
  return response;
}

HttpResponse refuse(const HttpRequest& request, HttpStatus status, const std::string& message) {
  HttpResponse response{.status = static_cast<int>(status), .body = message + "\n"};
  if (request.path.starts_with("/api/")) {
    response.content_type = "application/json";
    response.body = to_text({{"error", message}});
  }
  return response;
}

class WebService final : public Service {
 public:
  explicit WebService(Core& core)
      : core_(core),
        guards_(core.options()),
        api_(core),
        listener_(core.listener_options(core.options().web_port), [this](wire::Socket& socket) {
          serve_http(socket, kMaxBodyBytes, std::bind_front(&WebService::answer, this));
        }) {}

  std::vector<Address> addresses() const override {
    return {{"Web UI", fmt::format("{}://{}/", core_.has_tls() ? "https" : "http",
                                   wire::host_and_port(core_.options().host, listener_.port()))}};
  }

 private:
  HttpResponse answer(const HttpRequest& request) {
    const std::string nonce = request.path == "/" ? random_id() : "";
    HttpResponse response;
    try {
      response = route(request, nonce);
    } catch (const Refusal& refusal) {
      response = refuse(request, refusal.status(), refusal.what());
    } catch (const Error& error) {
      const bool is_ours = error.kind() == ErrorKind::Internal;
      response = refuse(request, is_ours ? HttpStatus::InternalError : HttpStatus::BadRequest,
                        error.what());
    }
    const auto sets_caching = [](const auto& header) { return header.first == "Cache-Control"; };
    if (std::ranges::none_of(response.headers, sets_caching)) {
      response.headers.emplace_back("Cache-Control", "no-store");
    }
    add_security_headers(response, nonce);
    return response;
  }

  HttpResponse route(const HttpRequest& request, std::string_view nonce) {
    const bool reads = request.method == "GET" || request.method == "HEAD";
    // A load balancer's probe may name any host, and learns nothing else.
    if (reads && request.path == "/healthz") {
      if (core_.draining()) throw Refusal(HttpStatus::Unavailable, "draining");
      return {.body = "ok\n"};
    }
    guards_.check_host(request);
    if (request.path.starts_with("/api/")) {
      guards_.check_origin(request);
      return api_.answer(request);
    }
    if (!reads) throw Refusal(HttpStatus::NotFound, "There is no such call.");
    if (request.path == "/metrics") return prometheus_text(core_.metrics());
    return request.path == "/" ? page(nonce) : static_file(request);
  }

  Core& core_;
  const Guards guards_;
  Api api_;
  wire::Listener listener_;  // Last, so that its threads end first.
};

}  // namespace

std::unique_ptr<Service> make_service(Core& core) { return std::make_unique<WebService>(core); }

}  // namespace skep::server::web
