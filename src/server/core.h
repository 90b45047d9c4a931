#pragma once

#include <array>
#include <atomic>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "driver/instance.h"
#include "server/admission.h"
#include "server/client_session.h"
#include "server/options.h"
#include "server/users/users.h"
#include "warehouse/warehouse.h"
#include "wire/listener.h"
#include "wire/protocol.h"

namespace skep::server {

struct Metric {
  std::string name;  // "skep_sessions"; a counter's ends in "_total".
  std::string help;
  bool is_counter = false;
  double value = 0;
};

/// Writes a line to the server's log, which is standard error. Control characters are escaped.
void log_line(std::string_view line);

/// From OpenSSL's generator.
std::string random_bytes(size_t count);
/// 32 random hexadecimal digits.
std::string random_id();

/// What a server's protocols share: users, sessions, the queue and the history. Thread-safe.
class Core {
 public:
  /// Fails on options that would leave the server open to the network.
  Core(Options options, const std::string& home);
  ~Core();

  const Options& options() const { return options_; }
  /// The server's own, with which each session starts.
  const Settings& settings() const { return settings_; }
  driver::Instance& instance() { return instance_; }
  Users& users() { return users_; }

  /// With the server's host, TLS, connection limit and log.
  wire::ListenerOptions listener_options(int port) const;
  wire::Limits message_limits() const;
  bool has_tls() const { return tls_.has_value(); }

  /// Whether the password is the user's, or passwords are not checked. See Users::check.
  bool authenticate(const std::string& user, const std::string& password);

  /// For a user who has signed in. `client` names the protocol. Fails if there are too many
  /// sessions or the server is stopping. The session lasts until it is closed, is idle for too
  /// long, or its user's password changes.
  std::shared_ptr<ClientSession> open_session(const std::string& user, const std::string& client);

  /// Every user's unfinished and recent statements, the newest first.
  std::vector<QueryRecord> history() const;
  /// One of those, by its id, or null.
  std::shared_ptr<Operation> find_in_history(const std::string& id) const;
  std::vector<Metric> metrics() const;

  /// From now on, sessions and statements are refused.
  void start_draining() { draining_ = true; }
  bool draining() const { return draining_; }
  /// Whether a statement is unfinished, or a client is still fetching.
  bool busy() { return tick(); }
  /// Cancels what runs, and waits for the sessions to end.
  void close_sessions();

 private:
  friend class ClientSession;
  friend class Operation;

  void remember(std::shared_ptr<Operation> operation);
  void count(const Status& ended);
  /// Enforces time limits and forgets sessions that have ended. Returns what `busy` does.
  bool tick();

  const Options options_;
  const Settings settings_;
  const std::optional<wire::TlsContext> tls_;
  const std::atomic<bool> never_cancelled_{false};
  warehouse::Warehouse warehouse_;  // Holds the scratch folder into which queries spill.
  driver::Instance instance_;
  Users users_;
  Admission admission_;
  ResultBudget results_;
  const std::chrono::milliseconds idle_session_;
  const std::chrono::milliseconds idle_operation_;

  std::atomic<bool> draining_{false};
  std::atomic<uint64_t> sessions_opened_{0};
  std::atomic<uint64_t> failed_logins_{0};
  std::atomic<uint64_t> open_operations_{0};
  std::atomic<uint64_t> rows_{0};
  std::atomic<uint64_t> microseconds_{0};
  std::array<std::atomic<uint64_t>, static_cast<size_t>(State::TimedOut) + 1> ended_{};

  mutable std::mutex history_mutex_;
  std::deque<std::shared_ptr<Operation>> history_;
  const size_t history_size_;
  mutable std::mutex sessions_mutex_;
  std::vector<std::shared_ptr<ClientSession>> sessions_;
  std::jthread ticker_;
};

}  // namespace skep::server
