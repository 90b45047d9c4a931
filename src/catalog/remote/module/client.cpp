#include "catalog/remote/module/client.h"

#include <fmt/ranges.h>

namespace skep::catalog::remote {
namespace {

constexpr std::chrono::seconds kConnectTimeout(10);
constexpr size_t kMaxIdleConnections = 8;
// The names of a million partitions come in one message.
constexpr wire::Limits kLimits{.message_bytes = size_t{1} << 30U};

/// Turns Thrift's exceptions into Errors.
void guarded(const std::function<void()>& body) {
  try {
    body();
  } catch (const apache::thrift::TException& exception) {
    fail("its answer is not a metastore's ({})", exception.what());
  }
}

}  // namespace

struct Client::Connection {
  Connection(size_t index, std::unique_ptr<wire::Socket> connected, bool framed)
      : host(index),
        socket(std::move(connected)),
        // Thrift's frames are those that follow a SASL handshake.
        protocol(*socket, framed ? wire::Framing::Sasl : wire::Framing::None, kLimits) {}

  size_t host;
  std::unique_ptr<wire::Socket> socket;
  wire::Protocol protocol;
};

Client::Client(HiveService service) : service_(std::move(service)) {}

Client::~Client() = default;

bool Client::lacks(std::string_view call) {
  const std::scoped_lock lock(mutex_);
  return unknown_calls_.contains(call);
}

bool Client::means_nothing(const idl::Failure& failure) {
  using enum idl::Fault;
  const idl::Fault fault = failure.fault();
  return fault == NoSuchObject || fault == UnknownDatabase || fault == UnknownMethod;
}

void Client::exchange(std::string_view name, bool repeatable,
                      const std::function<void(wire::Protocol&)>& call) {
  for (size_t retries = repeatable ? service_.hosts.size() : 0;; --retries) {
    std::unique_ptr<Connection> connection = take();
    try {
      guarded([&] { call(connection->protocol); });
      return give_back(std::move(connection));
    } catch (const idl::Failure& failure) {
      give_back(std::move(connection));
      if (failure.fault() != idl::Fault::UnknownMethod) {
        idl::fail_with(failure.fault(), "The Hive metastore refused {}: {}", name, failure.what());
      }
      const std::scoped_lock lock(mutex_);
      unknown_calls_.insert(name);
      idl::fail_with(failure.fault(), "The Hive metastore is too old to have {}", name);
    } catch (const Error& error) {
      const std::scoped_lock lock(mutex_);
      idle_.clear();
      preferred_host_ = (connection->host + 1) % service_.hosts.size();
      if (retries > 0) continue;
      const Host& host = service_.hosts[connection->host];
      throw NoAnswer(fmt::format("The Hive metastore at {} did not answer {}: {}",
                                 wire::host_and_port(host.name, host.port), name, error.what()));
    }
  }
}

std::unique_ptr<Client::Connection> Client::take() {
  std::unique_lock lock(mutex_);
  while (!idle_.empty()) {
    auto connection = std::move(idle_.back());
    idle_.pop_back();
    if (!connection->socket->peer_closed()) return connection;
  }
  const size_t first = preferred_host_;
  lock.unlock();
  std::vector<std::string> reasons;
  for (size_t i = 0; i < service_.hosts.size(); ++i) {
    const size_t index = (first + i) % service_.hosts.size();
    try {
      auto connection = connect(index);
      lock.lock();
      preferred_host_ = index;
      return connection;
    } catch (const Error& error) {
      reasons.emplace_back(error.what());
    }
  }
  throw NoAnswer(fmt::format("Cannot reach the Hive metastore that {} names. {}",
                             kMetastoreUris.name, fmt::join(reasons, ". ")));
}

std::unique_ptr<Client::Connection> Client::connect(size_t host) const {
  const auto& [name, port] = service_.hosts[host];
  auto socket = wire::Socket::connect(name, port, kConnectTimeout);
  if (service_.tls) {
    socket->start_tls_as_client(wire::TlsContext::client(service_.trusted_certificates), name);
  }
  socket->set_timeout(service_.timeout);
  auto connection = std::make_unique<Connection>(host, std::move(socket), service_.framed);
  try {
    guarded([&] { calls::set_ugi(connection->protocol, service_.user, {}); });
  } catch (const Error& error) {
    fail("{} did not answer as a metastore: {}. Does it need TLS, or Kerberos, which Skep lacks?",
         wire::host_and_port(name, port), error.what());
  }
  return connection;
}

void Client::give_back(std::unique_ptr<Connection> connection) {
  const std::scoped_lock lock(mutex_);
  if (idle_.size() < kMaxIdleConnections) idle_.push_back(std::move(connection));
}

}  // namespace skep::catalog::remote
