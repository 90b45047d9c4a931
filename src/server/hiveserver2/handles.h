#pragma once

// Who is calling, and which sessions are theirs.

#include <wire/hiveserver2_types.h>

#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>
#include <vector>

#include "server/core.h"
#include "server/hiveserver2/row_set.h"
#include "wire/sasl.h"

namespace skep::server::hiveserver2 {

namespace hs2 = wire::hs2;

/// The other end of a binary connection, or of one HTTP request.
class Peer {
 public:
  enum class Sessions { EndWithIt, OutliveIt };

  Peer(Core& core, wire::Socket& socket, Sessions sessions)
      : core_(core), socket_(socket), lifetime_(sessions) {}
  Peer(const Peer&) = delete;
  Peer& operator=(const Peer&) = delete;
  ~Peer();

  /// Fails on a wrong password.
  void sign_in(const wire::Credentials& credentials);
  /// Empty until it has signed in.
  const std::string& user() const { return user_; }
  /// Whether passwords are not checked, or it signed in with one that still holds.
  bool may_call() const;
  /// Fails if it has closed the connection.
  void check_present() const;

  void opened(const std::shared_ptr<ClientSession>& session);

 private:
  Core& core_;
  wire::Socket& socket_;
  Sessions lifetime_;
  std::string user_;
  std::string credential_version_;
  std::vector<std::weak_ptr<ClientSession>> sessions_;
};

/// A handle's secret names its session, and its guid is the id of the session or the operation. It
/// works on any connection of the user who opened the session. Thread-safe.
class Handles {
 public:
  explicit Handles(Core& core) : core_(core) {}

  struct Found {
    std::shared_ptr<ClientSession> session;
    std::shared_ptr<Operation> operation;
    RowLayout layout = RowLayout::Columns;
  };

  hs2::SessionHandle add(const Peer& peer, const std::shared_ptr<ClientSession>& session,
                         RowLayout layout);
  static hs2::HandleId id_of(const Operation& operation, const hs2::SessionHandle& session);

  /// These fail alike on a handle that is unknown, closed or someone else's.
  std::shared_ptr<ClientSession> find(const Peer& peer, const hs2::SessionHandle& handle) const;
  Found find(const Peer& peer, const hs2::OperationHandle& handle) const;

 private:
  struct Entry {
    std::weak_ptr<ClientSession> session;
    std::string owner;
    RowLayout layout;
  };

  Found session_of(const Peer& peer, const hs2::HandleId& id) const;

  Core& core_;
  mutable std::mutex mutex_;
  std::unordered_map<std::string, Entry> by_secret_;
};

}  // namespace skep::server::hiveserver2
