#pragma once

#include <condition_variable>
#include <functional>
#include <list>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "wire/addresses.h"
#include "wire/socket.h"

namespace skep::wire {

struct ListenerOptions {
  std::string host = "127.0.0.1";
  int port = 0;  // 0 takes a free one.
  std::optional<TlsContext> tls;
  /// If given, peers elsewhere are dropped before anything is read.
  std::optional<Networks> allowed;
  /// Further ones are dropped.
  size_t max_connections = 1024;
  /// Each socket's time-out until its handler sets another.
  std::chrono::milliseconds timeout = std::chrono::seconds(30);
  /// Takes a line about a connection that was refused or that failed. Called from any thread.
  std::function<void(const std::string&)> log = [](const std::string&) {};
};

/// Accepts connections, and runs a handler for each on a thread of its own. A Thrift server's is:
///
///   Protocol protocol(socket);
///   while (protocol.transport().peek()) answer(IncomingCall(protocol));
class Listener {
 public:
  /// What a handler throws ends its connection, and is logged.
  using Handler = std::function<void(Socket&)>;

  /// Binds, or fails, and starts to accept.
  Listener(ListenerOptions options, Handler handler);
  /// Ends every connection's input, lets calls in progress reply, and waits for the handlers.
  ~Listener();

  int port() const { return port_; }

 private:
  struct Connection {
    std::unique_ptr<Socket> socket;
    std::jthread thread;
  };

  void accept_all(const std::stop_token& stop);
  void admit(std::unique_ptr<Socket> socket);
  void serve(std::list<Connection>::iterator connection, const std::string& peer);

  ListenerOptions options_;
  Handler handler_;
  int descriptor_ = -1;
  int port_ = 0;

  std::mutex mutex_;
  std::condition_variable ended_;
  std::list<Connection> connections_;
  std::jthread last_ended_;  // Each thread that ends joins the one before it.
  std::jthread acceptor_;
};

}  // namespace skep::wire
