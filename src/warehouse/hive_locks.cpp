#include "warehouse/hive_locks.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "common/error.h"
#include "warehouse/journal.h"
#include "warehouse/lock_table.h"
#include "warehouse/metastore.h"
#include "warehouse/warehouse.h"

namespace skep::warehouse {
namespace {

using catalog::HiveLock;
using catalog::HiveLockOwner;

const Setting kUseLocks{
    "skep.metastore.locks", SettingType::Boolean, "true",
    "Take locks in a Hive metastore, so that Hive and other homes never see half "
    "of a commit."};

constexpr std::string_view kWritersPrefix = "skep#";
constexpr int kLooksBetweenSurveys = 32;

std::optional<HiveLock> in_hive(const Lock& lock) {
  if (lock.database.empty()) return {};
  switch (lock.mode) {
    case LockMode::Append:
    case LockMode::Write:
      // Hive knows no locks on the partitions under a partial name; the first key's value will do.
      return HiveLock{lock.mode == LockMode::Write, std::string(kWritersPrefix) + lock.database,
                      lock.table, lock.partition.substr(0, lock.partition.find('/'))};
    case LockMode::Read:
    case LockMode::Publish:
      return HiveLock{lock.mode == LockMode::Publish, lock.database, lock.table};
    case LockMode::Shared:
    case LockMode::Exclusive:
      unsupported("LOCK is not supported with {}, as in Hive with transactions",
                  catalog::kMetastoreUris.name);
    case LockMode::Pin:
      break;
  }
  return {};
}

bool conflict(const HiveLock& a, const HiveLock& b) {
  const auto plain = [](const HiveLock& lock) {
    return Lock{.database = lock.database, .table = lock.table, .partition = lock.partition};
  };
  return (a.exclusive || b.exclusive) && overlap(plain(a), plain(b));
}

std::string agent_prefix(Warehouse& warehouse) {
  return fmt::format("skep {} ", warehouse.metastore().home_id());
}

}  // namespace

std::unique_ptr<HiveLocks> HiveLocks::of(Warehouse& warehouse) {
  catalog::HiveMetastore* hive = warehouse.metastore().hive();
  if (!hive || !warehouse.settings().boolean(kUseLocks)) return nullptr;
  return std::make_unique<HiveLocks>(warehouse, *hive);
}

bool HiveLocks::acquire(const std::string& holder, std::span<const Lock> locks, const Wait& wait) {
  Request request{holder};
  for (const Lock& lock : locks) {
    if (auto wanted = in_hive(lock)) request.locks.push_back(std::move(*wanted));
  }
  make_way(request.locks);
  if (request.locks.empty()) return true;

  auto [id, granted] = hive_.lock(request.locks, agent_prefix(warehouse_) + holder);
  request.id = id;
  requests_.push_back(request);
  const auto withdraw = [&] { release_if([&](const Request& r) { return r.id == request.id; }); };
  try {
    std::string blocker;
    for (int look = 0; !granted || is_overtaken(request); ++look, granted = hive_.is_granted(id)) {
      if (look % kLooksBetweenSurveys == 0) blocker = look_at_blockers(request);
      if (wait(blocker)) continue;
      withdraw();
      return false;
    }
  } catch (const Error&) {
    withdraw();
    throw;
  }
  return true;
}

/// A session never waits for itself, but Hive knows no sessions. So an open query gives up its lock
/// to a commit, and what the session holds alone needs no second lock.
void HiveLocks::make_way(std::vector<HiveLock>& wanted) {
  const auto conflicts = [](const Request& request, const HiveLock& lock, bool exclusive) {
    return std::ranges::any_of(request.locks, [&](const HiveLock& held) {
      return held.exclusive == exclusive && conflict(held, lock);
    });
  };
  std::erase_if(wanted, [&](const HiveLock& lock) {
    return std::ranges::any_of(requests_, [&](auto& held) { return conflicts(held, lock, true); });
  });
  release_if([&](const Request& held) {
    return std::ranges::any_of(wanted, [&](auto& lock) { return conflicts(held, lock, false); });
  });
}

/// The locks that are held, or were asked for first, and do not go with the request.
std::vector<HiveLockOwner> HiveLocks::blockers(const Request& request) const {
  std::set<std::string> databases;
  for (const HiveLock& lock : request.locks) databases.insert(lock.database);
  std::vector<HiveLockOwner> found;
  for (const std::string& database : databases) {
    for (HiveLockOwner& owner : hive_.lock_owners(database)) {
      if (owner.id == request.id || (owner.id > request.id && !owner.granted)) continue;
      if (std::ranges::any_of(request.locks, [&](const HiveLock& lock) {
            // To Hive, a shared lock on a database says nothing of its tables.
            const bool is_above = owner.lock.table.empty() && !lock.table.empty();
            return conflict(lock, owner.lock) && (owner.lock.exclusive || !is_above);
          })) {
        found.push_back(std::move(owner));
      }
    }
  }
  return found;
}

/// Before version 4, Hive lets a shared lock pass an exclusive one that waits, and then grants that
/// one too, for it looks only at older requests. No more can pass once it is granted.
bool HiveLocks::is_overtaken(const Request& request) const {
  return std::ranges::any_of(request.locks, &HiveLock::exclusive) &&
         std::ranges::any_of(blockers(request), [&](auto& owner) { return owner.id > request.id; });
}

/// Frees the locks that dead processes of this home have left, and names another holder.
std::string HiveLocks::look_at_blockers(const Request& request) {
  const std::string ours = agent_prefix(warehouse_);
  std::string blocker = "a lock in the Hive metastore";
  for (const HiveLockOwner& owner : blockers(request)) {
    if (owner.agent.starts_with(ours) &&
        !warehouse_.locks().is_alive(owner.agent.substr(ours.size()))) {
      recover(warehouse_, {});
      try_to([&] { hive_.unlock(owner.id); });
    } else {
      blocker = fmt::format("lock {} in the Hive metastore, of {} on {}", owner.id, owner.user,
                            owner.host);
    }
  }
  return blocker;
}

void HiveLocks::release(const std::string& holder) {
  release_if([&](const Request& request) { return request.holder == holder; });
}

void HiveLocks::release_if(const std::function<bool(const Request&)>& which) {
  for (const Request& request : requests_ | std::views::reverse) {
    if (which(request)) try_to([&] { hive_.unlock(request.id); });
  }
  std::erase_if(requests_, which);
}

void HiveLocks::confirm(const std::string& holder) const {
  for (const Request& request : requests_) {
    if (request.holder == holder) hive_.confirm_lock(request.id);
  }
}

}  // namespace skep::warehouse
