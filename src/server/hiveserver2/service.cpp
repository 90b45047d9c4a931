#include "server/hiveserver2/service.h"

#include "server/hiveserver2/calls.h"
#include "server/http.h"
#include "server/settings.h"
#include "wire/sasl.h"

namespace skep::server::hiveserver2 {
namespace {

constexpr int kTlsHandshake = 0x16;

/// The body of an HTTP request, and that of its response.
class Bodies final : public wire::Stream {
 public:
  Bodies(std::string_view request, std::string& response)
      : request_(request), response_(response) {}

  size_t read_some(std::span<char> buffer) override {
    const size_t size = request_.copy(buffer.data(), buffer.size());
    request_.remove_prefix(size);
    return size;
  }
  void write(std::string_view bytes) override { response_ += bytes; }

 private:
  std::string_view request_;
  std::string& response_;
};

std::string_view without_slashes(std::string_view path) {
  while (path.starts_with('/')) path.remove_prefix(1);
  while (path.ends_with('/')) path.remove_suffix(1);
  return path;
}

class HiveServer2 final : public Service {
 public:
  explicit HiveServer2(Core& core)
      : core_(core),
        handles_(core),
        limits_(core.message_limits()),
        idle_(core.settings().milliseconds(kIdleSessionTimeout)),
        http_path_(without_slashes(core.settings().text(kHttpPath))) {
    const auto handler = std::bind_front(&HiveServer2::serve, this);
    binary_.emplace(core.listener_options(core.options().port), handler);
    if (const auto port = core.options().http_port) {
      http_.emplace(core.listener_options(*port), handler);
    }
  }

  std::vector<Address> addresses() const override {
    const auto url = [&](const wire::Listener& listener) {
      return fmt::format("jdbc:hive2://{}/default{}",
                         wire::host_and_port(core_.options().host, listener.port()),
                         core_.has_tls() ? ";ssl=true" : "");
    };
    std::vector<Address> all{{"HiveServer2", url(*binary_)}};
    if (http_) {
      all.push_back(
          {"HiveServer2 HTTP", url(*http_) + ";transportMode=http;httpPath=" + http_path_});
    }
    return all;
  }

 private:
  void serve(wire::Socket& socket) {
    const int first = socket.peek();
    if (first == kTlsHandshake) fail("it uses TLS, and the server has no --tls-cert");
    if (first >= 'A' && first <= 'Z') {
      serve_http(socket, limits_.message_bytes,
                 [&](const HttpRequest& request) { return answer_http(socket, request); });
    } else {
      serve_binary(socket, first == wire::kSaslStart);
    }
  }

  void serve_binary(wire::Socket& socket, bool sasl) {
    Peer peer(core_, socket, Peer::Sessions::EndWithIt);
    if (sasl) wire::sasl_accept(socket, std::bind_front(&Peer::sign_in, &peer));
    wire::Protocol protocol(socket, sasl ? wire::Framing::Sasl : wire::Framing::None, limits_);
    bool trusted = false;
    do {
      if (!trusted && (trusted = peer.may_call())) socket.set_timeout(idle_);
      if (!protocol.transport().peek()) return;
      answer(core_, handles_, peer, protocol);
    } while (peer.may_call());
  }

  HttpResponse answer_http(wire::Socket& socket, const HttpRequest& request) {
    // Without passwords, any web page could otherwise have a browser run statements.
    if (request.headers.contains("origin"))
      return {.status = 403, .body = "This port is not for browsers.\n"};
    if (request.method != "POST" || without_slashes(request.path) != http_path_) {
      return {.status = 404, .body = fmt::format("HiveServer2 takes POST /{}.\n", http_path_)};
    }
    Peer peer(core_, socket, Peer::Sessions::OutliveIt);
    try {
      if (const auto credentials = request.basic_credentials()) peer.sign_in(*credentials);
      if (!peer.may_call()) fail("Send a user and a password, with HTTP Basic authentication");
    } catch (const Error& error) {
      return {.status = 401,
              .headers = {{"WWW-Authenticate", "Basic realm=\"Skep\""}},
              .body = fmt::format("{}\n", error.what())};
    }
    socket.set_timeout(idle_);
    HttpResponse response{.content_type = "application/x-thrift"};
    Bodies bodies(request.body, response.body);
    wire::Protocol protocol(bodies, wire::Framing::None, limits_);
    try {
      answer(core_, handles_, peer, protocol);
    } catch (const std::exception& error) {
      return {.status = 400,
              .body = fmt::format("The Thrift call is malformed: {}\n", error.what())};
    }
    return response;
  }

  Core& core_;
  Handles handles_;
  const wire::Limits limits_;
  const std::chrono::milliseconds idle_;
  const std::string http_path_;
  std::optional<wire::Listener> binary_;
  std::optional<wire::Listener> http_;
};

}  // namespace

std::unique_ptr<Service> make_service(Core& core) { return std::make_unique<HiveServer2>(core); }

}  // namespace skep::server::hiveserver2
