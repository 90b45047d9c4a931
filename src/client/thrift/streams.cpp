#include "client/thrift/streams.h"

#include <openssl/evp.h>

#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <fstream>

#include "client/connection.h"

namespace skep::client {
namespace {

namespace http = boost::beast::http;

void refuse_java_trust_store(const std::string& path) {
  std::string head(4, '\0');
  std::ifstream(path, std::ios::binary).read(head.data(), std::ssize(head));
  const bool is_jks = head == "\xFE\xED\xFE\xED" || head == "\xCE\xCE\xCE\xCE";
  if (!is_jks && !head.starts_with("\x30\x82")) return;
  unsupported(
      "a {} trust store (sslTrustStore={}) is not supported; make a PEM file of it with "
      "keytool -list -rfc -keystore {}",
      is_jks ? "JKS" : "PKCS12 or DER", path, path);
}

std::string base64(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4, '\0');
  EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()),
                  reinterpret_cast<const unsigned char*>(bytes.data()), std::ssize(bytes));
  return text;
}

class HttpStream final : public wire::Stream {
 public:
  explicit HttpStream(const Address& address) : address_(address), cookies_(address.http_cookies) {
    const std::string login =
        address.user.value_or(kAnonymous) + ":" + address.password.value_or(kAnonymous);
    head_ = fmt::format(
        "POST {} HTTP/1.1\r\nHost: {}\r\nAuthorization: Basic {}\r\nX-XSRF-HEADER: true\r\n"
        "X-CSRF-TOKEN: true\r\nContent-Type: application/x-thrift\r\n"
        "Accept: application/x-thrift\r\n",
        address.http_path, address.endpoint(), base64(login));
    for (const auto& [name, value] : address.http_headers) {
      head_ += fmt::format("{}: {}\r\n", name, value);
    }
  }

  void write(std::string_view message) override {
    if (!socket_ || socket_->peer_closed()) socket_ = open_socket(address_);
    if (logged_in_) socket_->set_timeout(address_.reply_timeout);
    std::string request = head_;
    const char* separator = "Cookie: ";
    for (const auto& [name, value] : cookies_) {
      request += fmt::format("{}{}={}", std::exchange(separator, "; "), name, value);
    }
    socket_->write(fmt::format("{}{}Content-Length: {}\r\n\r\n{}", request,
                               cookies_.empty() ? "" : "\r\n", message.size(), message));
    http::response<http::string_body> response = read_response();
    if (!response.keep_alive()) socket_.reset();
    check_status(response.result_int());
    if (address_.keep_cookies) keep_cookies(response);
    logged_in_ = true;
    body_ = std::move(response.body());
    unread_ = body_;
  }

  size_t read_some(std::span<char> buffer) override {
    const size_t size = unread_.copy(buffer.data(), buffer.size());
    unread_.remove_prefix(size);
    return size;
  }

 private:
  http::response<http::string_body> read_response() {
    constexpr size_t kMostHead = 64 << 10;
    constexpr size_t kMostBody = size_t{1} << 30;
    http::response_parser<http::string_body> parser;
    parser.header_limit(kMostHead);
    parser.body_limit(kMostBody);
    parser.eager(true);
    input_.resize(4 * kMostHead);
    size_t held = 0;
    while (!parser.is_done()) {
      const size_t size = socket_->read_some(std::span(input_).subspan(held));
      if (size == 0 && !parser.got_some()) fail("the server closed the connection");
      boost::beast::error_code error;
      if (size == 0) {
        parser.put_eof(error);
      } else {
        const size_t used = parser.put(boost::asio::buffer(input_.data(), held + size), error);
        held = held + size - used;
        std::memmove(input_.data(), input_.data() + used, held);
      }
      if (error && error != http::error::need_more) {
        fail("the reply is not valid HTTP ({})", error.message());
      }
    }
    return parser.release();
  }

  void check_status(unsigned status) const {
    if (status == 401 || status == 403) {
      throw SqlError(SqlError::kLoginRefused,
                     fmt::format("the server refused the login (HTTP {})", status));
    }
    if (status == 404) {
      fail("the server has nothing at {} (HTTP 404); the usual httpPath is cliservice",
           address_.http_path);
    }
    if (status != 200) fail("the server answered with HTTP {}", status);
  }

  /// Hive's spares a password check on each request, and a load balancer's keeps to one server.
  void keep_cookies(const http::fields& fields) {
    for (auto [at, end] = fields.equal_range(http::field::set_cookie); at != end; ++at) {
      const std::string_view cookie = split(std::string_view(at->value()), ';')[0];
      const size_t equals = cookie.find('=');
      if (equals != cookie.npos) {
        cookies_[std::string(trim(cookie.substr(0, equals)))] = cookie.substr(equals + 1);
      }
    }
  }

  const Address& address_;
  std::string head_;
  Properties cookies_;
  std::unique_ptr<wire::Socket> socket_;
  bool logged_in_ = false;
  std::string input_;
  std::string body_;
  std::string_view unread_;
};

}  // namespace

std::unique_ptr<wire::Socket> open_socket(const Address& address) {
  std::optional<wire::TlsContext> tls;
  if (address.tls) {
    refuse_java_trust_store(address.trust_store);
    tls = wire::TlsContext::client(address.trust_store);
  }
  auto socket = wire::Socket::connect(address.host, address.port, address.login_timeout);
  if (tls) socket->start_tls_as_client(*tls, address.host);
  return socket;
}

std::unique_ptr<wire::Stream> open_http_stream(const Address& address) {
  return std::make_unique<HttpStream>(address);
}

}  // namespace skep::client
