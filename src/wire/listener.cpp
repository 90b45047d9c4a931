#include "wire/listener.h"

#include <netinet/in.h>
#include <unistd.h>

#include "common/error.h"

namespace skep::wire {

using namespace std::chrono_literals;

Listener::Listener(ListenerOptions options, Handler handler)
    : options_(std::move(options)), handler_(std::move(handler)) {
  const AddressList address = resolve(options_.host, options_.port);
  descriptor_ = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const int on = 1;
  if (descriptor_ < 0 || setsockopt(descriptor_, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) != 0 ||
      bind(descriptor_, address->ai_addr, address->ai_addrlen) != 0 ||
      listen(descriptor_, SOMAXCONN) != 0) {
    const int error = errno;
    std::string reason = std::generic_category().message(error);
    if (error == EADDRINUSE) reason += "; stop the program that has the port, or choose another";
    close(descriptor_);
    fail("cannot listen on {}: {}", host_and_port(options_.host, options_.port), reason);
  }
  sockaddr_in6 bound{};  // The port lies at the same place for IPv4.
  socklen_t size = sizeof bound;
  getsockname(descriptor_, reinterpret_cast<sockaddr*>(&bound), &size);
  port_ = ntohs(bound.sin6_port);
  acceptor_ = std::jthread(std::bind_front(&Listener::accept_all, this));
}

Listener::~Listener() {
  acceptor_.request_stop();
  shutdown(descriptor_, SHUT_RDWR);
  acceptor_.join();
  close(descriptor_);

  std::unique_lock lock(mutex_);
  const auto none_left = [&] { return connections_.empty(); };
  for (const Connection& connection : connections_) connection.socket->shut_down(false);
  if (ended_.wait_for(lock, 2s, none_left)) return;
  for (const Connection& connection : connections_) connection.socket->shut_down();
  ended_.wait(lock, none_left);
}

void Listener::accept_all(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    const int descriptor = accept4(descriptor_, nullptr, nullptr, SOCK_CLOEXEC);
    if (descriptor >= 0) {
      admit(std::make_unique<Socket>(descriptor));
    } else if (errno == EMFILE || errno == ENFILE || errno == ENOMEM || errno == ENOBUFS) {
      options_.log("cannot accept a connection: " + std::generic_category().message(errno));
      std::this_thread::sleep_for(1s);
    }
  }
}

void Listener::admit(std::unique_ptr<Socket> socket) {
  const std::string peer = socket->peer_address();
  const auto refuse = [&](std::string_view reason) {
    options_.log(fmt::format("refused {} on port {}: {}", peer, port_, reason));
  };
  if (options_.allowed && !options_.allowed->contains(peer)) {
    refuse("it is not an allowed address");
    return;
  }
  const std::scoped_lock lock(mutex_);
  if (connections_.size() >= options_.max_connections) {
    refuse(fmt::format("{} connections are open", connections_.size()));
    return;
  }
  const auto connection = connections_.insert(connections_.end(), {std::move(socket)});
  try {
    connection->thread = std::jthread([this, connection, peer] { serve(connection, peer); });
  } catch (const std::system_error& error) {
    connections_.erase(connection);
    refuse(error.what());
  }
}

void Listener::serve(std::list<Connection>::iterator connection, const std::string& peer) {
  try {
    Socket& socket = *connection->socket;
    socket.set_timeout(options_.timeout);
    if (socket.peek() >= 0) {  // A check that the port is open is not worth a line in the log.
      if (options_.tls) socket.start_tls_as_server(*options_.tls);
      handler_(socket);
    }
  } catch (const std::exception& error) {
    options_.log(fmt::format("dropped {} on port {}: {}", peer, port_, error.what()));
  }
  std::jthread previous;
  const std::scoped_lock lock(mutex_);
  previous = std::exchange(last_ended_, std::move(connection->thread));
  connections_.erase(connection);
  ended_.notify_all();
}

}  // namespace skep::wire
