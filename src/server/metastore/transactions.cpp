// Clients may lock, and read transactional tables. Only Skep writes them: its readers take every
// folder that they find as committed, which those of a client's open transaction would not be.

#include "server/metastore/leases.h"
#include "server/metastore/objects.h"
#include "storage/acid_layout.h"
#include "types/text.h"
#include "warehouse/transaction.h"

namespace skep::server::metastore {
namespace {

constexpr int32_t kMaxOpenedAtOnce = 100;

/// `last_visible` is the highest transaction that the client takes as committed.
int64_t highest_write_id(Connection& connection, const TableName& name, int64_t last_visible) {
  // Once no writer is at work, every id so far is in the folders or never will be.
  const warehouse::Transaction still(connection.warehouse(),
                                     {{warehouse::LockMode::Shared, name.database, name.table}});
  const catalog::TablePtr table = table_named(connection, name);
  if (!catalog::is_transactional(*table)) return 0;
  const std::string& top = table->storage.location;
  if (!storage::unfinished_writes(*connection.warehouse().file_system(top), top).empty()) {
    fail("{} holds writes that Hive did not finish, so only Skep can read it",
         table->qualified_name());
  }
  Names locations;
  if (!table->is_partitioned()) locations.push_back(top);
  for (const catalog::PartitionPtr& partition : connection.catalog().partitions(*table)) {
    locations.push_back(partition->storage.location);
  }
  int64_t highest = 0;
  for (const std::string& location : locations) {
    for (const storage::AcidFolder& folder :
         storage::list_acid_folders(*connection.warehouse().file_system(location), location)) {
      if (folder.visibility > last_visible) {
        fail(
            "{} was compacted by a later transaction than this one; try again, and if another "
            "metastore compacted it, run a major compaction in Skep",
            table->qualified_name());
      }
      highest = std::max(highest, folder.last);
    }
  }
  return highest;
}

idl::GetValidWriteIdsResponse get_valid_write_ids(Connection& connection,
                                                  const idl::GetValidWriteIdsRequest& request) {
  // The list starts with its high-water mark.
  int64_t last_visible = 0;
  if (!parse_integer(split(request.valid_txns, ':')[0], last_visible)) last_visible = INT64_MAX;
  idl::GetValidWriteIdsResponse response;
  for (const std::string& full_name : request.tables) {
    const size_t dot = full_name.find('.');
    if (dot == std::string::npos) fail("{:?} is not of the form database.table", full_name);
    idl::TableValidWriteIds& ids = response.tables.emplace_back();
    ids.table = full_name;
    ids.high_water_mark = highest_write_id(
        connection, {full_name.substr(0, dot), full_name.substr(dot + 1)}, last_visible);
  }
  return response;
}

/// None is listed as open, since no open one has anything in a table's folders.
idl::GetOpenTxnsResponse get_open_txns(Connection& connection) {
  return reply_of(&idl::GetOpenTxnsResponse::high_water_mark, connection.leases.high_water_mark());
}

idl::HeartbeatTxnRangeResponse renew_range(Connection& connection,
                                           const idl::HeartbeatTxnRangeRequest& range) {
  if (range.first < 0 || range.last < range.first || range.last - range.first >= kMaxOpenedAtOnce) {
    fail("A heartbeat is for 1 to {} transactions", kMaxOpenedAtOnce);
  }
  idl::HeartbeatTxnRangeResponse response;
  for (int64_t offset = 0; offset <= range.last - range.first; ++offset) {
    const int64_t id = range.first + offset;
    try {
      connection.leases.renew_transaction(id);
    } catch (const idl::Failure& failure) {
      (failure.fault() == Fault::TxnAborted ? response.aborted : response.unknown).insert(id);
    }
  }
  return response;
}

idl::ShowLocksResponse show_locks(Connection& connection, const idl::ShowLocksRequest& request) {
  const TableName name(request.database, request.table);
  std::vector<idl::ShownLock> locks = connection.leases.locks();
  std::erase_if(locks, [&](const idl::ShownLock& lock) {
    return (!name.database.empty() && lock.database != name.database) ||
           (!name.table.empty() && lock.table != name.table) ||
           (!request.partition.empty() && lock.partition != request.partition);
  });
  return reply_of(&idl::ShowLocksResponse::locks, std::move(locks));
}

}  // namespace

void add_transaction_calls(Routes& routes) {
  routes.add(calls::open_txns, [](Connection& connection, const auto& request) {
    if (request.count > kMaxOpenedAtOnce) {
      fail("At most {} transactions can be opened at once", kMaxOpenedAtOnce);
    }
    idl::OpenTxnsResponse response;
    for (int32_t i = 0; i < request.count; ++i) {
      response.ids.push_back(connection.leases.open_transaction(request.user));
    }
    return response;
  });
  routes.add(calls::commit_txn, [](Connection& connection, const auto& request) {
    connection.leases.end_transaction(request.id, true);
  });
  routes.add(calls::abort_txn, [](Connection& connection, const auto& request) {
    connection.leases.end_transaction(request.id, false);
  });
  routes.add(calls::get_open_txns, get_open_txns);
  routes.add(calls::get_open_txns_req,
             [](Connection& connection, auto&) { return get_open_txns(connection); });
  routes.add(calls::get_valid_write_ids, get_valid_write_ids);
  routes.add(calls::allocate_table_write_ids,
             [](Connection&, const auto& request) -> idl::AllocateWriteIdsResponse {
               unsupported("{}.{} is transactional, so only Skep's own statements can write it",
                           request.database, request.table);
             });

  routes.add(calls::lock, [](Connection& connection, const auto& request) {
    return connection.leases.lock(request);
  });
  routes.add(calls::check_lock, [](Connection& connection, const auto& request) {
    return connection.leases.check_lock(request.id);
  });
  routes.add(calls::unlock, [](Connection& connection, const auto& request) {
    connection.leases.unlock(request.id);
  });
  routes.add(calls::show_locks, show_locks);
  routes.add(calls::heartbeat, [](Connection& connection, const auto& request) {
    if (request.txn > 0) connection.leases.renew_transaction(request.txn);
    if (request.lock > 0) connection.leases.check_lock(request.lock);
  });
  routes.add(calls::heartbeat_txn_range, renew_range);
}

}  // namespace skep::server::metastore
