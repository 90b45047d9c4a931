#include "server/http.h"

#include <httplib.h>

#include "common/error.h"
#include "formats/io/base64.h"
#include "server/core.h"

namespace skep::server {
namespace {

/// A wire::Socket as httplib sees it. httplib reads headers a byte at a time, hence the buffer.
class Connection final : public httplib::Stream {
 public:
  explicit Connection(wire::Socket& socket) : socket_(socket) {}

  /// Waits for input. A client that closes or goes quiet between requests has done no wrong.
  bool fill() {
    if (!unread_.empty()) return true;
    try {
      unread_ = {buffer_.data(), socket_.read_some(buffer_)};
    } catch (const Error&) {
      broken_ = true;
    }
    return !unread_.empty();
  }

  ssize_t read(char* out, size_t size) override {
    if (!fill()) return broken_ ? -1 : 0;
    const size_t count = unread_.copy(out, size);
    unread_.remove_prefix(count);
    return static_cast<ssize_t>(count);
  }

  ssize_t write(const char* data, size_t size) override {
    try {
      socket_.write({data, size});
      return static_cast<ssize_t>(size);
    } catch (const Error&) {
      broken_ = true;
      return -1;
    }
  }

  bool is_readable() const override { return !unread_.empty(); }
  bool wait_readable() const override { return !broken_; }
  bool wait_writable() const override { return !broken_; }
  void get_remote_ip_and_port(std::string& /*address*/, int& /*port*/) const override {}
  void get_local_ip_and_port(std::string& /*address*/, int& /*port*/) const override {}
  socket_t socket() const override { return INVALID_SOCKET; }
  time_t duration() const override { return 0; }

 private:
  wire::Socket& socket_;
  std::array<char, 16384> buffer_{};
  std::string_view unread_;
  bool broken_ = false;
};

HttpRequest convert(const httplib::Request& from) {
  HttpRequest request{.method = from.method,
                      .path = from.path,
                      .query = {from.params.begin(), from.params.end()},
                      .body = from.body};
  for (const auto& [name, value] : from.headers) {
    const auto [entry, added] = request.headers.emplace(to_lower(name), value);
    if (!added) entry->second += ", " + value;
  }
  return request;
}

void send(HttpResponse response, httplib::Response& to) {
  to.status = response.status;
  for (const auto& [name, value] : response.headers) to.set_header(name, value);
  if (!response.stream) {
    to.set_content(std::move(response.body), response.content_type);
    return;
  }
  to.set_chunked_content_provider(
      response.content_type,
      [stream = std::move(response.stream)](size_t /*offset*/, httplib::DataSink& sink) {
        // An empty chunk would end the body.
        const bool whole = stream([&](std::string_view bytes) {
          return bytes.empty() || sink.write(bytes.data(), bytes.size());
        });
        if (whole) sink.done();
        return whole;
      });
}

/// httplib's parser and writer, without its sockets and threads.
class Responder final : public httplib::Server {
 public:
  Responder(size_t max_body_bytes, const HttpHandler& handler, const HttpScreen& screen) {
    svr_sock_ = 0;  // Anything but INVALID_SOCKET, which would stop chunked responses.
    set_payload_max_length(max_body_bytes);
    const Handler answer = [&handler](const httplib::Request& request, httplib::Response& to) {
      try {
        send(handler(convert(request)), to);
      } catch (const std::exception& error) {
        log_line(fmt::format("{} {} failed: {}", request.method, request.path, error.what()));
        send({.status = 500, .body = "The request failed; the server's log says why.\n"}, to);
      }
    };
    set_pre_routing_handler(
        [this, &screen](const httplib::Request& request, httplib::Response& to) {
          if (auto refusal = screen ? screen(convert(request)) : std::nullopt) {
            send(std::move(*refusal), to);
            return HandlerResponse::Handled;
          }
          // A route for every path would be a regular expression, which recurses on a long one.
          path_ = std::exchange(const_cast<httplib::Request&>(request).path, "/");
          return HandlerResponse::Unhandled;
        });
    const Handler route = [this, answer](const httplib::Request& request, httplib::Response& to) {
      const_cast<httplib::Request&>(request).path = path_;
      answer(request, to);
    };
    Get("/", route).Post("/", route).Put("/", route).Delete("/", route).Options("/", route);
  }

  void serve(wire::Socket& socket) {
    Connection connection(socket);
    bool closed = false;
    while (!closed && connection.fill() &&
           process_request(connection, "", 0, "", 0, false, closed, nullptr)) {
    }
  }

 private:
  std::string path_;
};

}  // namespace

std::optional<wire::Credentials> HttpRequest::basic_credentials() const {
  constexpr std::string_view kScheme = "basic ";
  const std::string_view value = header("authorization");
  if (!equals_ignore_case(value.substr(0, kScheme.size()), kScheme)) return {};
  std::string buffer(value.size(), '\0');
  const auto text = formats::decode_base64(trim(value.substr(kScheme.size())), buffer.data());
  if (!text) return {};
  const size_t colon = text->find(':');
  if (colon == text->npos) return {};
  return wire::Credentials{std::string(text->substr(0, colon)),
                           std::string(text->substr(colon + 1))};
}

void serve_http(wire::Socket& socket, size_t max_body_bytes, const HttpHandler& handler,
                const HttpScreen& screen) {
  Responder(max_body_bytes, handler, screen).serve(socket);
}

}  // namespace skep::server
