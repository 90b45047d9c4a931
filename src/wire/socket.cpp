#include "wire/socket.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <poll.h>
#include <unistd.h>

#include "common/error.h"
#include "wire/addresses.h"

namespace skep::wire {
namespace {

std::string system_reason() {
  const bool timed_out = errno == EAGAIN || errno == EINPROGRESS;
  return timed_out ? "timed out" : std::generic_category().message(errno);
}

std::string tls_reason() {
  const unsigned long code = ERR_get_error();
  ERR_clear_error();
  if (ERR_SYSTEM_ERROR(code)) return std::generic_category().message(ERR_GET_REASON(code));
  const char* reason = ERR_reason_error_string(code);
  return reason ? reason : "the peer closed the connection";
}

/// Repeats a system call that a signal interrupted.
template <class Call>
auto retry(Call call) {
  auto result = call();
  while (result < 0 && errno == EINTR) result = call();
  return result;
}

/// OpenSSL's own socket BIO would raise SIGPIPE in programs that load the ODBC driver.
const BIO_METHOD* quiet_socket_method() {
  static const BIO_METHOD* const method = [] {
    BIO_METHOD* made = BIO_meth_new(BIO_TYPE_SOURCE_SINK, "socket");
    static constexpr auto kDescriptor = [](BIO* bio) {
      return *static_cast<const int*>(BIO_get_data(bio));
    };
    BIO_meth_set_write(made, [](BIO* bio, const char* data, int size) {
      return static_cast<int>(
          retry([&] { return send(kDescriptor(bio), data, size, MSG_NOSIGNAL); }));
    });
    BIO_meth_set_read(made, [](BIO* bio, char* data, int size) {
      return static_cast<int>(retry([&] { return recv(kDescriptor(bio), data, size, 0); }));
    });
    BIO_meth_set_ctrl(
        made, [](BIO*, int command, long, void*) -> long { return command == BIO_CTRL_FLUSH; });
    return made;
  }();
  return method;
}

}  // namespace

TlsContext::TlsContext() : context_(SSL_CTX_new(TLS_method()), SSL_CTX_free) {
  if (!context_) fail("cannot start TLS: {}", tls_reason());
  SSL_CTX_set_min_proto_version(get(), TLS1_2_VERSION);
}

TlsContext TlsContext::server(const std::string& certificate_chain,
                              const std::string& private_key) {
  TlsContext context;
  if (SSL_CTX_use_certificate_chain_file(context.get(), certificate_chain.c_str()) != 1) {
    fail("cannot read a PEM certificate from {}: {}", certificate_chain, tls_reason());
  }
  if (SSL_CTX_use_PrivateKey_file(context.get(), private_key.c_str(), SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_check_private_key(context.get()) != 1) {
    fail("cannot read the certificate's PEM key from {}: {}", private_key, tls_reason());
  }
  return context;
}

TlsContext TlsContext::client(const std::string& trusted_certificates) {
  TlsContext context;
  SSL_CTX_set_verify(context.get(), SSL_VERIFY_PEER, nullptr);
  if (trusted_certificates.empty()) {
    SSL_CTX_set_default_verify_paths(context.get());
  } else if (SSL_CTX_load_verify_file(context.get(), trusted_certificates.c_str()) != 1) {
    fail("cannot read PEM certificates from {}: {}", trusted_certificates, tls_reason());
  }
  return context;
}

Socket::Socket(int descriptor) : descriptor_(descriptor) {
  const int on = 1;
  setsockopt(descriptor_, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  setsockopt(descriptor_, SOL_SOCKET, SO_KEEPALIVE, &on, sizeof on);
}

Socket::~Socket() {
  SSL_free(tls_);
  close(descriptor_);
}

std::unique_ptr<Socket> Socket::connect(const std::string& host, int port,
                                        std::chrono::milliseconds timeout) {
  const AddressList addresses = resolve(host, port);
  std::string reason;
  for (const addrinfo* at = addresses.get(); at; at = at->ai_next) {
    if (const int descriptor = socket(at->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
        descriptor < 0) {
      reason = system_reason();
    } else {
      auto made = std::make_unique<Socket>(descriptor);
      made->set_timeout(timeout);
      if (::connect(descriptor, at->ai_addr, at->ai_addrlen) == 0) return made;
      reason = system_reason();
    }
  }
  fail("cannot connect to {}: {}", host_and_port(host, port), reason);
}

void Socket::start_tls(const TlsContext& context) {
  tls_ = SSL_new(context.get());
  BIO* bio = tls_ ? BIO_new(quiet_socket_method()) : nullptr;
  if (!bio) fail("cannot start TLS: {}", tls_reason());
  BIO_set_data(bio, &descriptor_);
  SSL_set_bio(tls_, bio, bio);
}

void Socket::start_tls_as_client(const TlsContext& context, const std::string& host) {
  start_tls(context);
  if (X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(tls_), host.c_str()) != 1) {
    SSL_set_tlsext_host_name(tls_, host.c_str());
    if (SSL_set1_host(tls_, host.c_str()) != 1) fail("'{}' is not a host name", host);
  }
  ERR_clear_error();
  const int result = SSL_connect(tls_);
  if (const long verdict = SSL_get_verify_result(tls_); verdict != X509_V_OK) {
    fail("the certificate of {} is not trusted: {}", host, X509_verify_cert_error_string(verdict));
  }
  if (result != 1) fail_tls("start TLS", result);
}

void Socket::start_tls_as_server(const TlsContext& context) {
  start_tls(context);
  if (const int result = SSL_accept(tls_); result != 1) fail_tls("start TLS", result);
}

void Socket::fail_tls(std::string_view action, int result) const {
  const bool system = SSL_get_error(tls_, result) == SSL_ERROR_SYSCALL && errno != 0;
  fail("cannot {}: {}", action, system ? system_reason() : tls_reason());
}

void Socket::set_timeout(std::chrono::milliseconds timeout) {
  const timeval time{.tv_sec = timeout.count() / 1000, .tv_usec = timeout.count() % 1000 * 1000};
  setsockopt(descriptor_, SOL_SOCKET, SO_RCVTIMEO, &time, sizeof time);
  setsockopt(descriptor_, SOL_SOCKET, SO_SNDTIMEO, &time, sizeof time);
}

size_t Socket::receive(std::span<char> buffer, bool consume) {
  if (tls_) {
    size_t size = 0;
    ERR_clear_error();
    errno = 0;
    const int result =
        (consume ? SSL_read_ex : SSL_peek_ex)(tls_, buffer.data(), buffer.size(), &size);
    if (result == 1) return size;
    // Many peers close without TLS's farewell. Thrift and HTTP notice a cut message themselves.
    const int error = SSL_get_error(tls_, result);
    if (error == SSL_ERROR_ZERO_RETURN || (error == SSL_ERROR_SYSCALL && errno == 0)) return 0;
    fail_tls("read from the connection", result);
  }
  const ssize_t size = retry(
      [&] { return recv(descriptor_, buffer.data(), buffer.size(), consume ? 0 : MSG_PEEK); });
  if (size < 0) fail("cannot read from the connection: {}", system_reason());
  return size;
}

size_t Socket::read_some(std::span<char> buffer) { return receive(buffer, true); }

int Socket::peek() {
  char byte = 0;
  return receive({&byte, 1}, false) == 0 ? -1 : static_cast<unsigned char>(byte);
}

void Socket::write(std::string_view bytes) {
  while (!bytes.empty()) {
    size_t written = 0;
    if (tls_) {
      ERR_clear_error();
      const int result = SSL_write_ex(tls_, bytes.data(), bytes.size(), &written);
      if (result != 1) fail_tls("write to the connection", result);
    } else {
      const ssize_t size =
          retry([&] { return send(descriptor_, bytes.data(), bytes.size(), MSG_NOSIGNAL); });
      if (size < 0) fail("cannot write to the connection: {}", system_reason());
      written = size;
    }
    bytes.remove_prefix(written);
  }
}

bool Socket::peer_closed() const {
  pollfd entry{.fd = descriptor_, .events = POLLRDHUP};
  return poll(&entry, 1, 0) > 0;
}

void Socket::shut_down(bool writes_too) const {
  shutdown(descriptor_, writes_too ? SHUT_RDWR : SHUT_RD);
}

std::string Socket::peer_address() const {
  sockaddr_storage storage{};
  socklen_t size = sizeof storage;
  auto* address = reinterpret_cast<sockaddr*>(&storage);
  return getpeername(descriptor_, address, &size) == 0 ? numeric_address(address, size) : "";
}

bool is_loopback(const std::string& host) {
  const Networks loopback({"127.0.0.0/8", "::1"});
  const AddressList addresses = resolve(host, 0);
  for (const addrinfo* at = addresses.get(); at; at = at->ai_next) {
    if (!loopback.contains(numeric_address(at->ai_addr, at->ai_addrlen))) return false;
  }
  return true;
}

std::string host_and_port(std::string_view host, int port) {
  return host.find(':') == host.npos ? fmt::format("{}:{}", host, port)
                                     : fmt::format("[{}]:{}", host, port);
}

}  // namespace skep::wire
