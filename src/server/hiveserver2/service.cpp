#include "server/hiveserver2/service.h"

#include "server/hiveserver2/calls.h"
#include "server/http.h"
#include "server/settings.h"
#include "wire/sasl.h"

namespace skep::server::hiveserver2 {
namespace {

constexpr int kTlsHandshake = 0x16;
constexpr size_t kStrangersMessageBytes = size_t{1} << 20;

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

/// A connection outlasts its idle session, whose client is then told why the session ended.
std::chrono::milliseconds connection_timeout(const Settings& settings) {
  using namespace std::chrono_literals;
  const std::chrono::milliseconds session(settings.milliseconds(kIdleSessionTimeout));
  return session > 0ms ? std::min(session, std::chrono::milliseconds::max() - 1min) + 1min : 0ms;
}

class HiveServer2 final : public Service {
 public:
  explicit HiveServer2(Core& core)
      : core_(core),
        handles_(core),
        limits_(core.message_limits()),
        idle_(connection_timeout(core.settings())),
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
      std::optional<Peer> peer;  // Each request signs in anew.
      serve_http(
          socket, limits_.message_bytes,
          [&](const HttpRequest& request) { return answer_http(peer.value(), request); },
          [&](const HttpRequest& request) {
            auto refusal = screen(peer.emplace(core_, socket, Peer::Sessions::OutliveIt), request);
            if (!refusal) socket.set_timeout(idle_);
            return refusal;
          });
    } else {
      serve_binary(socket, first == wire::kSaslStart);
    }
  }

  void serve_binary(wire::Socket& socket, bool sasl) {
    Peer peer(core_, socket, Peer::Sessions::EndWithIt);
    if (sasl) wire::sasl_accept(socket, std::bind_front(&Peer::sign_in, &peer));
    wire::Protocol protocol(
        socket, sasl ? wire::Framing::Sasl : wire::Framing::None,
        {.message_bytes = std::min(kStrangersMessageBytes, limits_.message_bytes)});
    bool trusted = false;
    do {
      if (!trusted && peer.may_call()) {
        trusted = true;
        socket.set_timeout(idle_);
        protocol.transport().set_limits(limits_);
      }
      if (!protocol.transport().peek()) return;
      answer(core_, handles_, peer, protocol);
    } while (peer.may_call());
  }

  std::optional<HttpResponse> screen(Peer& peer, const HttpRequest& request) const {
    // Without passwords, any web page could otherwise have a browser run statements.
    if (request.headers.contains("origin"))
      return HttpResponse{.status = 403, .body = "This port is not for browsers.\n"};
    if (request.method != "POST" || without_slashes(request.path) != http_path_) {
      return HttpResponse{.status = 404,
                          .body = fmt::format("HiveServer2 takes POST /{}.\n", http_path_)};
    }
    try {
      if (const auto credentials = request.basic_credentials()) peer.sign_in(*credentials);
      if (!peer.may_call()) fail("Send a user and a password, with HTTP Basic authentication");
    } catch (const Error& error) {
      return HttpResponse{.status = 401,
                          .headers = {{"WWW-Authenticate", "Basic realm=\"Skep\""}},
                          .body = fmt::format("{}\n", error.what())};
    }
    return {};
  }

  HttpResponse answer_http(Peer& peer, const HttpRequest& request) {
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
