#include "catalog/remote/module/transactions.h"

#include <fmt/ranges.h>

#include "common/identity.h"

namespace skep::catalog::remote {
namespace {

std::string lock_lease(int64_t id) { return fmt::format("L{}", id); }
std::string transaction_lease(int64_t id) { return fmt::format("T{}", id); }

idl::LockId lock_id(int64_t id) {
  idl::LockId request;
  request.id = id;
  return request;
}

/// Sorts `ids` into two sets, by one bit for each.
void sort_out(const std::vector<int64_t>& ids, std::string_view aborted_bits,
              std::set<int64_t>& open, std::set<int64_t>& aborted) {
  for (size_t i = 0; i < ids.size(); ++i) {
    const bool is_aborted = i / 8 < aborted_bits.size() &&
                            (static_cast<unsigned char>(aborted_bits[i / 8]) >> (i % 8) & 1U) != 0;
    (is_aborted ? aborted : open).insert(ids[i]);
  }
}

class ReadTransaction final : public HiveReadTransaction {
 public:
  ReadTransaction(Client& client, Leases& leases) : client_(client), leases_(leases) {
    idl::OpenTxnRequest request;
    request.count = 1;
    request.user = client.service().user;
    request.host = host_name();
    request.__set_agent("skep");
    request.__set_type(idl::TxnType::READ_ONLY);
    leases.start([&] {
      id_ = client.once(calls::open_txns, request).ids.at(0);
      return transaction_lease(id_);
    });
  }

  ~ReadTransaction() override {
    leases_.end(transaction_lease(id_));
    idl::TxnRequest request;
    request.id = id_;
    try {
      client_.once(calls::commit_txn, request);
    } catch (const Error&) {
      return;  // It lapses in time.
    }
  }

  void take_snapshot() {
    idl::GetOpenTxnsResponse others = client_.ask(calls::get_open_txns);
    sort_out(others.open, others.aborted_bits, open_, aborted_);
    for (auto* ids : {&open_, &aborted_}) ids->erase(ids->lower_bound(id_), ids->end());
  }

  WriteIdList write_ids(const Table& table) override {
    idl::GetValidWriteIdsRequest request;
    request.tables = {table.qualified_name()};
    // The high-water mark, the lowest open transaction, the open ones, and the aborted ones.
    request.__set_valid_txns(fmt::format("{}:{}:{}:{}", id_,
                                         open_.empty() ? INT64_MAX : *open_.begin(),
                                         fmt::join(open_, ","), fmt::join(aborted_, ",")));
    const auto found = client_.find(calls::get_valid_write_ids, request);
    if (!found || found->tables.empty()) {
      unsupported(
          "{} is a transactional table in a Hive metastore that has no write ids for it. Skep "
          "reads such tables from Hive 3 on",
          table.qualified_name());
    }
    const idl::TableValidWriteIds& valid = found->tables.front();
    WriteIdList list{.highest = valid.high_water_mark};
    sort_out(valid.invalid, valid.aborted_bits, list.open, list.aborted);
    return list;
  }

  bool sees(int64_t transaction) const override {
    return transaction < id_ && !open_.contains(transaction) && !aborted_.contains(transaction);
  }

 private:
  Client& client_;
  Leases& leases_;
  int64_t id_ = 0;
  std::set<int64_t> open_;
  std::set<int64_t> aborted_;
};

}  // namespace

Transactions::Transactions(const HiveService& service)
    : client_(service),
      leases_(service.lease, [this](const std::string& lease) { return heartbeat(lease); }) {}

HiveMetastore::LockState Transactions::lock(std::span<const HiveLock> locks,
                                            const std::string& agent) {
  idl::LockRequest request;
  request.user = client_.service().user;
  request.host = host_name();
  request.__set_agent(agent);
  for (const HiveLock& lock : locks) {
    idl::LockComponent& component = request.components.emplace_back();
    component.type = lock.exclusive ? idl::LockType::EXCLUSIVE : idl::LockType::SHARED_READ;
    component.__set_operation(lock.exclusive ? idl::DataOperationType::NO_TXN
                                             : idl::DataOperationType::SELECT);
    component.database = lock.database;
    component.level = idl::LockLevel::DB;
    if (lock.table.empty()) continue;
    component.__set_table(lock.table);
    component.level = idl::LockLevel::TABLE;
    if (lock.partition.empty()) continue;
    component.__set_partition(lock.partition);
    component.level = idl::LockLevel::PARTITION;
  }
  idl::LockResponse response;
  try {
    leases_.start([&] {
      response = client_.once(calls::lock, request);
      return lock_lease(response.id);
    });
  } catch (const idl::Failure& failure) {
    fail("{}. If that metastore has no tables for locks, set skep.metastore.locks=false",
         failure.what());
  }
  return {response.id, response.state == idl::LockState::ACQUIRED};
}

bool Transactions::is_granted(int64_t id) {
  return client_.ask(calls::check_lock, lock_id(id)).state == idl::LockState::ACQUIRED;
}

void Transactions::confirm_lock(int64_t id) { leases_.confirm(lock_lease(id)); }

void Transactions::unlock(int64_t id) {
  leases_.end(lock_lease(id));
  client_.ask(calls::unlock, lock_id(id));
}

std::vector<HiveLockOwner> Transactions::lock_owners(const std::string& database) {
  idl::ShowLocksRequest request;
  request.__set_database(database);
  std::vector<HiveLockOwner> owners;
  for (const idl::ShownLock& lock : client_.ask(calls::show_locks, request).locks) {
    owners.push_back(
        {.id = lock.id,
         .lock = {lock.type == idl::LockType::EXCLUSIVE, database, lock.table, lock.partition},
         .granted = lock.state == idl::LockState::ACQUIRED,
         .agent = lock.agent,
         .user = lock.user,
         .host = lock.host});
  }
  return owners;
}

std::unique_ptr<HiveReadTransaction> Transactions::begin_read() {
  auto transaction = std::make_unique<ReadTransaction>(client_, leases_);
  transaction->take_snapshot();
  return transaction;
}

bool Transactions::heartbeat(const std::string& lease) {
  idl::HeartbeatRequest request;
  const int64_t id = std::stoll(lease.substr(1));
  if (lease == lock_lease(id)) {
    request.__set_lock(id);
  } else {
    request.__set_txn(id);
  }
  try {
    client_.ask(calls::heartbeat, request);
    return true;
  } catch (const idl::Failure& failure) {
    if (failure.fault() == idl::Fault::Meta) throw;
    return false;
  }
}

}  // namespace skep::catalog::remote
