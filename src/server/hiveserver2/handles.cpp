#include "server/hiveserver2/handles.h"

#include <boost/algorithm/hex.hpp>

namespace skep::server::hiveserver2 {
namespace {

constexpr size_t kSecretSize = 16;

hs2::HandleId make_id(const std::string& id, std::string secret) {
  hs2::HandleId handle;
  handle.guid = boost::algorithm::unhex(id);
  handle.secret = std::move(secret);
  return handle;
}

}  // namespace

Peer::~Peer() {
  for (const auto& opened : sessions_) {
    if (const auto session = opened.lock()) session->close();
  }
}

void Peer::sign_in(const wire::Credentials& credentials) {
  // Taken first: a change during the slow check must not pass for the password that was checked.
  std::string version;
  if (core_.options().authenticate) version = core_.users().credential_version(credentials.user);
  if (!core_.authenticate(credentials.user, credentials.password)) {
    log_line(fmt::format("{} gave a wrong user or password", socket_.peer_address()));
    fail("Error validating the login: the user or the password is wrong");
  }
  user_ = credentials.user;
  credential_version_ = std::move(version);
}

bool Peer::may_call() const {
  return !core_.options().authenticate ||
         (!user_.empty() && core_.users().credential_version(user_) == credential_version_);
}

void Peer::check_present() const {
  if (socket_.peer_closed()) throw Error(ErrorKind::Cancelled, "the client has gone");
}

void Peer::opened(const std::shared_ptr<ClientSession>& session) {
  if (lifetime_ == Sessions::OutliveIt) return;
  std::erase_if(sessions_, [](const auto& earlier) { return earlier.expired(); });
  sessions_.push_back(session);
}

hs2::SessionHandle Handles::add(const Peer& peer, const std::shared_ptr<ClientSession>& session,
                                RowLayout layout) {
  hs2::SessionHandle handle;
  handle.id = make_id(session->id(), random_bytes(kSecretSize));
  const std::scoped_lock lock(mutex_);
  std::erase_if(by_secret_, [](const auto& entry) { return entry.second.session.expired(); });
  by_secret_.emplace(handle.id.secret, Entry{session, peer.user(), layout});
  return handle;
}

hs2::HandleId Handles::id_of(const Operation& operation, const hs2::SessionHandle& session) {
  return make_id(operation.id(), session.id.secret);
}

Handles::Found Handles::session_of(const Peer& peer, const hs2::HandleId& id) const {
  if (!peer.may_call()) return {};
  const std::scoped_lock lock(mutex_);
  const auto found = by_secret_.find(id.secret);
  if (found == by_secret_.end()) return {};
  if (core_.options().authenticate && found->second.owner != peer.user()) return {};
  return {.session = found->second.session.lock(), .layout = found->second.layout};
}

// Connection pools know a lost session by the first two words of these messages.

std::shared_ptr<ClientSession> Handles::find(const Peer& peer,
                                             const hs2::SessionHandle& handle) const {
  auto session = session_of(peer, handle.id).session;
  if (!session || session->closed()) {
    fail("Invalid SessionHandle: the session was closed or was idle for too long; connect again");
  }
  return session;
}

Handles::Found Handles::find(const Peer& peer, const hs2::OperationHandle& handle) const {
  Found found = session_of(peer, handle.id);
  if (found.session)
    found.operation = found.session->find(boost::algorithm::hex_lower(handle.id.guid));
  if (!found.operation) {
    fail("Invalid OperationHandle: the statement was closed or was idle for too long");
  }
  return found;
}

}  // namespace skep::server::hiveserver2
