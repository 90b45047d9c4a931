#include "server/metastore/leases.h"

#include "driver/instance.h"
#include "server/core.h"
#include "server/metastore/objects.h"
#include "server/settings.h"
#include "warehouse/acid_registry.h"
#include "warehouse/journal.h"
#include "warehouse/lock_table.h"

namespace skep::server::metastore {
namespace {

using Clock = std::chrono::steady_clock;
using warehouse::LockMode;

constexpr std::chrono::milliseconds kCheckPeriod(250);
constexpr size_t kMaxLeases = 500;  // Each keeps a file open.

/// A reader of Hive's counts on old files staying where they are, so it holds off writers.
LockMode mode_of(idl::LockType::type type) {
  switch (type) {
    case idl::LockType::SHARED_READ:
      return LockMode::Shared;
    case idl::LockType::SHARED_WRITE:
      return LockMode::Append;
    case idl::LockType::EXCL_WRITE:
      return LockMode::Write;
    default:
      return LockMode::Exclusive;
  }
}

std::vector<warehouse::Lock> locks_in(const idl::LockRequest& request) {
  std::vector<warehouse::Lock> locks;
  for (const idl::LockComponent& component : request.components) {
    const TableName name(component.database, component.table);
    if (name.database.empty()) fail("A lock must name a database");
    // Hive's readers take this beside their tables' locks, only to keep the database from going.
    if (name.table.empty() && component.type == idl::LockType::SHARED_READ) continue;
    locks.push_back({mode_of(component.type), name.database, name.table, component.partition});
  }
  return locks;
}

template <class Unit>
int64_t time_since_1970() {
  return std::chrono::duration_cast<Unit>(std::chrono::system_clock::now().time_since_epoch())
      .count();
}

}  // namespace

/// A transaction, or a lock outside any. Its locks never wait for each other.
struct Leases::Owner {
  explicit Owner(warehouse::Warehouse& warehouse) : locks(warehouse) {
    locks.act_for(warehouse::Party::MetastoreClient);
  }

  warehouse::LockTable locks;
  std::optional<warehouse::OpenTransaction> transaction;
  Clock::time_point renewed = Clock::now();
};

struct Leases::ClientLock {
  ClientLock(std::shared_ptr<Owner> by, idl::LockRequest asked)
      : owner(std::move(by)), holder(owner->locks), request(std::move(asked)) {}

  idl::LockState::type state() const {
    return granted ? idl::LockState::ACQUIRED : idl::LockState::WAITING;
  }

  idl::LockResponse poll(int64_t id, warehouse::Warehouse& warehouse) {
    owner->renewed = Clock::now();
    if (!granted && holder.try_acquire(locks_in(request))) {
      warehouse::recover(warehouse, holder.held());  // The client goes straight to the files.
      granted = true;
    }
    idl::LockResponse response;
    response.id = id;
    response.state = state();
    return response;
  }

  std::shared_ptr<Owner> owner;
  warehouse::Holder holder;
  idl::LockRequest request;
  bool granted = false;
};

Leases::Leases(driver::Instance& instance, const Settings& settings)
    : session_(instance, settings, driver::default_user(), log_line),
      timeout_(settings.milliseconds(kLeaseTimeout)),
      last_lock_id_(time_since_1970<std::chrono::microseconds>()),  // Unlike any of an earlier run.
      expirer_([this](const std::stop_token& stop) { expire(stop); }) {
  if (session_.warehouse().uses_hive_metastore()) {
    fail("--metastore-port cannot be used with hive.metastore.uris; point clients at that one");
  }
}

Leases::~Leases() = default;

int64_t Leases::open_transaction(const std::string& user) {
  const std::scoped_lock guard(mutex_);
  if (transactions_.size() >= kMaxLeases) fail("Clients have {} transactions open", kMaxLeases);
  const auto owner = std::make_shared<Owner>(session_.warehouse());
  const int64_t id = owner->transaction.emplace(session_.warehouse(), user).id();
  transactions_[id] = owner;
  return id;
}

void Leases::end_transaction(int64_t id, bool commit) {
  const std::scoped_lock guard(mutex_);
  const auto found = transactions_.find(id);
  forget(commit || found == transactions_.end() ? &transaction(id) : found->second.get());
}

void Leases::renew_transaction(int64_t id) {
  const std::scoped_lock guard(mutex_);
  transaction(id).renewed = Clock::now();
}

int64_t Leases::high_water_mark() {
  const std::scoped_lock guard(mutex_);
  return warehouse::OpenTransaction(session_.warehouse(), session_.user()).id();
}

idl::LockResponse Leases::lock(const idl::LockRequest& request) {
  const std::scoped_lock guard(mutex_);
  if (locks_.size() >= kMaxLeases) fail("Clients hold or wait for {} locks", kMaxLeases);
  if (request.txn > 0) transaction(request.txn);
  auto added =
      std::make_unique<ClientLock>(request.txn > 0 ? transactions_.at(request.txn)
                                                   : std::make_shared<Owner>(session_.warehouse()),
                                   request);
  idl::LockResponse response = added->poll(++last_lock_id_, session_.warehouse());
  locks_[response.id] = std::move(added);
  return response;
}

idl::LockResponse Leases::check_lock(int64_t id) {
  const std::scoped_lock guard(mutex_);
  return lock_of(id).poll(id, session_.warehouse());
}

void Leases::unlock(int64_t id) {
  const std::scoped_lock guard(mutex_);
  if (const ClientLock& found = lock_of(id); found.granted && found.owner->transaction) {
    fail_with(Fault::TxnOpen, "Lock {} ends with its transaction, {}", id, found.request.txn);
  }
  locks_.erase(id);
}

std::vector<idl::ShownLock> Leases::locks() {
  const std::scoped_lock guard(mutex_);
  std::vector<idl::ShownLock> shown;
  for (const auto& [id, held] : locks_) {
    const auto idle =
        std::chrono::duration_cast<std::chrono::milliseconds>(Clock::now() - held->owner->renewed);
    for (const idl::LockComponent& component : held->request.components) {
      const TableName name(component.database, component.table);
      idl::ShownLock& row = shown.emplace_back();
      row.id = id;
      row.database = name.database;
      if (!name.table.empty()) row.__set_table(name.table);
      if (!component.partition.empty()) row.__set_partition(component.partition);
      row.state = held->state();
      row.type = component.type;
      row.__set_txn(held->request.txn);
      row.last_heartbeat = time_since_1970<std::chrono::milliseconds>() - idle.count();
      row.user = held->request.user;
      row.host = held->request.host;
      row.__set_agent(held->request.agent);
    }
  }
  return shown;
}

Leases::Owner& Leases::transaction(int64_t id) {
  const auto found = transactions_.find(id);
  if (found == transactions_.end()) {
    fail_with(Fault::NoSuchTxn, "Transaction {} is not open: it has ended, or timed out", id);
  }
  if (found->second->transaction->is_aborted()) {
    fail_with(Fault::TxnAborted, "Transaction {} was aborted", id);
  }
  return *found->second;
}

Leases::ClientLock& Leases::lock_of(int64_t id) {
  const auto found = locks_.find(id);
  if (found != locks_.end()) return *found->second;
  fail_with(Fault::NoSuchLock, "There is no lock {}: it was released, or timed out", id);
}

void Leases::forget(const Owner* owner) {
  std::erase_if(locks_, [&](const auto& entry) { return entry.second->owner.get() == owner; });
  std::erase_if(transactions_, [&](const auto& entry) { return entry.second.get() == owner; });
}

void Leases::expire(const std::stop_token& stop) {
  std::unique_lock guard(mutex_);
  std::condition_variable_any timer;
  while (!timer.wait_for(guard, stop, kCheckPeriod, [&] { return stop.stop_requested(); })) {
    const auto is_silent = [&](const Owner& owner) {
      return timeout_.count() > 0 && Clock::now() - owner.renewed > timeout_;
    };
    // An aborted transaction loses its locks at once, and stays so that its client is told.
    warehouse::try_to([&] {
      std::erase_if(locks_, [&](const auto& entry) {
        const Owner& owner = *entry.second->owner;
        return is_silent(owner) || (owner.transaction && owner.transaction->is_aborted());
      });
    });
    std::erase_if(transactions_, [&](const auto& entry) { return is_silent(*entry.second); });
  }
}

}  // namespace skep::server::metastore
