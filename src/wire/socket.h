#pragma once

// TCP and TLS. Everything here reports failure, a time-out included, as an Error.

#include <chrono>
#include <memory>
#include <span>
#include <string>
#include <string_view>

struct ssl_st;
struct ssl_ctx_st;

namespace skep::wire {

/// Bytes in both directions.
class Stream {
 public:
  virtual ~Stream() = default;
  /// Waits for at least one byte. Returns 0 once the peer has closed.
  virtual size_t read_some(std::span<char> buffer) = 0;
  virtual void write(std::string_view bytes) = 0;
};

/// TLS 1.2 or later. Cheap to copy.
class TlsContext {
 public:
  /// From PEM files.
  static TlsContext server(const std::string& certificate_chain, const std::string& private_key);
  /// Trusts the certificates in a PEM file, or the system's if the path is empty.
  static TlsContext client(const std::string& trusted_certificates);

  ssl_ctx_st* get() const { return context_.get(); }

 private:
  TlsContext();

  std::shared_ptr<ssl_ctx_st> context_;
};

/// A connection, with TCP_NODELAY and keep-alive. It never raises SIGPIPE.
class Socket final : public Stream {
 public:
  /// Takes over a connected descriptor.
  explicit Socket(int descriptor);
  Socket(const Socket&) = delete;
  Socket& operator=(const Socket&) = delete;
  ~Socket() override;

  /// `timeout` is for connecting, and stays as the socket's.
  static std::unique_ptr<Socket> connect(const std::string& host, int port,
                                         std::chrono::milliseconds timeout);

  /// Checks that the peer's certificate is trusted, and is for `host`, a name or an address.
  void start_tls_as_client(const TlsContext& context, const std::string& host);
  void start_tls_as_server(const TlsContext& context);

  /// For each read and write. Zero is no limit.
  void set_timeout(std::chrono::milliseconds timeout);

  size_t read_some(std::span<char> buffer) override;
  void write(std::string_view bytes) override;
  /// Waits for the next byte and leaves it unread. -1 once the peer has closed.
  int peek();

  /// Whether the peer has closed, without waiting.
  bool peer_closed() const;
  /// From any thread: reads give 0 from now on, and with `writes_too`, writes fail.
  void shut_down(bool writes_too = true) const;

  /// Numeric. An IPv4 peer of an IPv6 socket is given in IPv4's form.
  std::string peer_address() const;

 private:
  void start_tls(const TlsContext& context);
  size_t receive(std::span<char> buffer, bool consume);
  [[noreturn]] void fail_tls(std::string_view action, int result) const;

  int descriptor_;
  ssl_st* tls_ = nullptr;
};

/// Whether every address of a name, or a numeric address, is a loopback one.
bool is_loopback(const std::string& host);

/// "host:port", with brackets around an IPv6 address.
std::string host_and_port(std::string_view host, int port);

}  // namespace skep::wire
