#include "warehouse/lock_table.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <set>
#include <thread>

#include "catalog/sql_server.h"
#include "common/error.h"
#include "common/identity.h"
#include "storage/files.h"
#include "storage/path.h"
#include "warehouse/hive_locks.h"
#include "warehouse/journal.h"
#include "warehouse/metastore.h"
#include "warehouse/records.h"
#include "warehouse/warehouse.h"

namespace skep::warehouse {
namespace {

using namespace std::chrono_literals;
using storage::Descriptor;

const Setting kLockRetries{"hive.lock.numretries", SettingType::Integer, "100",
                           "A statement waits for a lock for this many periods, and one more."};
const Setting kLockPeriod{"hive.lock.sleep.between.retries", SettingType::Duration, "60s",
                          "The period that hive.lock.numretries counts."};

constexpr std::chrono::microseconds kShortestPause = 250us;
constexpr std::chrono::microseconds kLongestPause = 50ms;
// A commit leaves a Hive metastore's queue this often, for the readers that it waits for may be
// waiting behind it for another table.
constexpr std::chrono::milliseconds kShortestTurn = 2s;
// Hive does not say how many wait, and each look costs it a transaction.
constexpr size_t kAheadInHive = 40;

int64_t nanoseconds_now() {
  return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
}

/// A session's id starts with this.
std::string_view prefix_of(Party party) {
  constexpr std::string_view kPrefixes[] = {"", "client:", "calls:"};
  return kPrefixes[static_cast<size_t>(party)];
}

bool excludes(LockMode a, LockMode b) {
  using enum LockMode;
  if (a > b) std::swap(a, b);
  switch (a) {
    case Append:
      return b == Write || b == Shared || b == Exclusive;
    case Write:
      return b <= Exclusive;
    case Shared:
      return b == Exclusive;
    case Exclusive:
      return b == Exclusive || b == Read;
    case Read:
    case Publish:
      return b == Publish;
    case Pin:
      break;
  }
  return false;
}

const Lock* find_conflict(const std::vector<Lock>& wanted, const std::vector<Lock>& others) {
  for (const Lock& lock : wanted) {
    for (const Lock& other : others) {
      if (excludes(lock.mode, other.mode) && overlap(lock, other)) return &other;
    }
  }
  return nullptr;
}

struct Blocker {
  const HolderState* holder;
  const Lock* lock;
};

/// Those who hold what `waiter` wants, or asked for it first. A session that has locks already goes
/// ahead of the queue, which may be waiting for it; but commits keep their order.
std::vector<Blocker> find_blockers(const HolderState& waiter,
                                   const std::vector<HolderState>& holders) {
  const auto commits = [](const HolderState& holder) {
    return !holder.awaited.empty() && holder.awaited.front().mode == LockMode::Publish;
  };
  const bool is_call = waiter.session.starts_with(prefix_of(Party::MetastoreCalls));
  const bool has_locks = is_call || std::ranges::any_of(holders, [&](const HolderState& holder) {
                           return holder.session == waiter.session &&
                                  std::ranges::any_of(holder.held, [](const Lock& l) {
                                    return l.mode != LockMode::Pin;
                                  });
                         });
  std::vector<Blocker> blockers;
  for (const HolderState& other : holders) {
    if (other.session == waiter.session) continue;
    if (is_call && other.session.starts_with(prefix_of(Party::MetastoreClient))) continue;
    const Lock* conflict = find_conflict(waiter.awaited, other.held);
    if (!conflict && (!has_locks || (commits(waiter) && commits(other))) &&
        std::tie(other.since, other.id) < std::tie(waiter.since, waiter.id)) {
      conflict = find_conflict(waiter.awaited, other.awaited);
    }
    if (conflict) blockers.push_back({&other, conflict});
  }
  return blockers;
}

bool waits_for_itself(const HolderState& waiter, const std::vector<HolderState>& holders) {
  std::set<std::string_view> reached;
  std::vector<const HolderState*> pending{&waiter};
  while (!pending.empty()) {
    const HolderState& next = *pending.back();
    pending.pop_back();
    for (const Blocker& blocker : find_blockers(next, holders)) {
      if (!reached.insert(blocker.holder->session).second) continue;
      for (const HolderState& holder : holders) {
        if (holder.session == blocker.holder->session && !holder.awaited.empty()) {
          pending.push_back(&holder);
        }
      }
    }
  }
  return reached.contains(waiter.session);
}

std::string encode(const HolderState& holder) {
  std::string text;
  append_record(text, {holder.session, fmt::to_string(holder.process), fmt::to_string(holder.since),
                       holder.host});
  for (const auto* locks : {&holder.held, &holder.awaited}) {
    for (const Lock& lock : *locks) {
      append_record(text, {locks == &holder.held ? "held" : "awaited",
                           fmt::to_string(static_cast<int>(lock.mode)), lock.database, lock.table,
                           lock.partition});
    }
  }
  return text;
}

void add_decoded(const std::string& id, std::string_view text, std::vector<HolderState>& holders) {
  const std::vector<Record> records = parse_records(text);
  if (records.empty()) return;
  const Record& head = records[0];
  HolderState& holder =
      holders.emplace_back(id, head[0], head.integer(1), head.integer(2), head[3]);
  for (const Record& record : std::span(records).subspan(1)) {
    (record[0] == "held" ? holder.held : holder.awaited)
        .push_back({static_cast<LockMode>(record.integer(1)), record[2], record[3], record[4]});
  }
}

std::vector<HolderState> decode(const catalog::SqlServer::Holders& states) {
  std::vector<HolderState> holders;
  for (const auto& [id, text] : states) add_decoded(id, text, holders);
  return holders;
}

std::string describe_process(const HolderState& holder) {
  return fmt::format("process {}{}{}", holder.process, holder.host.empty() ? "" : " on ",
                     holder.host);
}

}  // namespace

Lock path_lock(LockMode mode, const std::string& path) {
  return {.mode = mode, .partition = storage::canonical(path)};
}

bool overlap(const Lock& a, const Lock& b) {
  if (a.database != b.database) return false;
  if (!a.table.empty() && !b.table.empty() && a.table != b.table) return false;
  return a.partition.empty() || b.partition.empty() ||
         storage::is_within(a.partition, b.partition) ||
         storage::is_within(b.partition, a.partition);
}

bool overlap(std::span<const Lock> a, std::span<const Lock> b) {
  return std::ranges::any_of(a, [&](const Lock& first) {
    return std::ranges::any_of(b, [&](const Lock& second) { return overlap(first, second); });
  });
}

std::string describe(const Lock& lock) {
  if (lock.database.empty()) return lock.partition;
  if (lock.table.empty()) return "database " + lock.database;
  if (lock.partition.empty()) return fmt::format("{}.{}", lock.database, lock.table);
  return fmt::format("{}.{} ({})", lock.database, lock.table, lock.partition);
}

/// The time that one request for locks has waited.
class Holder::Wait {
 public:
  explicit Wait(const Warehouse& warehouse)
      : warehouse_(warehouse),
        patience_((static_cast<double>(warehouse.settings().integer(kLockRetries)) + 1) *
                  static_cast<double>(warehouse.settings().milliseconds(kLockPeriod))) {}

  std::chrono::nanoseconds elapsed() const { return std::chrono::steady_clock::now() - start_; }

  /// Sleeps, the longer the more are `ahead`. Fails if the time is up, or on a cancellation.
  void pause(size_t ahead, std::string_view blocker) const {
    if (elapsed() > patience_) {
      fail("Gave up waiting for {}; see SHOW LOCKS, or raise {}", blocker, kLockRetries.name);
    }
    warehouse_.check_cancelled();
    std::this_thread::sleep_for(
        std::min<std::chrono::nanoseconds>(kLongestPause, kShortestPause * ahead + elapsed() / 32));
  }

 private:
  const Warehouse& warehouse_;
  std::chrono::duration<double, std::milli> patience_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

Holder::Holder(LockTable& table)
    : table_(table),
      state_{.id = unique_id(), .session = table.session_, .process = ::getpid()},
      file_(table.create_file(state_.id)) {}

Holder::~Holder() {
  if (table_.hive_locks_ && *table_.hive_locks_) (*table_.hive_locks_)->release(id());
  // If the server cannot be told, the file stays for the next process to find.
  try_to([&] {
    if (is_shared_) table_.warehouse_.metastore().server()->remove_holder(id());
    ::unlink(file_.path().c_str());
  });
}

std::vector<HolderState> Holder::acquire(std::vector<Lock> locks) {
  HiveLocks* hive_locks = table_.hive_locks();
  const bool commits = !locks.empty() && locks.front().mode == LockMode::Publish;
  const size_t held_before = state_.held.size();
  std::vector<HolderState> holders;
  Wait wait(table_.warehouse_);
  try {
    for (bool granted = false; !granted;) {
      state_.held.resize(held_before);
      state_.awaited = locks;
      state_.since = nanoseconds_now();
      wait_for_grant(wait, holders);
      const auto turn_ends = 2 * wait.elapsed() + kShortestTurn;
      granted = !hive_locks || hive_locks->acquire(id(), locks, [&](const std::string& blocker) {
        wait.pause(kAheadInHive, blocker);
        return !commits || wait.elapsed() < turn_ends;
      });
    }
  } catch (const Error&) {
    state_.held.resize(held_before);
    state_.awaited.clear();
    try_to([&] { store(); });
    throw;
  }
  if (catalog::HiveMetastore* hive = table_.warehouse_.metastore().hive()) {
    for (const Lock& lock : locks) hive->forget(lock.database, lock.table);
  }
  return holders;
}

bool Holder::try_acquire(std::vector<Lock> locks) {
  if (state_.awaited.empty()) state_.since = nanoseconds_now();
  state_.awaited = std::move(locks);
  update([&](const std::vector<HolderState>& holders) {
    if (find_blockers(state_, holders).empty()) grant();
    return true;
  });
  return state_.awaited.empty();
}

void Holder::wait_for_grant(Wait& wait, std::vector<HolderState>& holders) {
  for (bool queued = false;; queued = true) {
    std::vector<Blocker> blockers;
    update([&](std::vector<HolderState> live) {
      holders = std::move(live);
      blockers = find_blockers(state_, holders);
      if (blockers.empty()) {
        grant();
      } else if (waits_for_itself(state_, holders)) {
        fail(
            "Deadlock: {} has locked {} and waits for a lock of this session; UNLOCK, then try "
            "again",
            describe_process(*blockers.front().holder), describe(*blockers.front().lock));
      }
      return blockers.empty() || !queued;
    });
    if (blockers.empty()) return;
    const auto [holder, lock] = blockers.front();
    wait.pause(blockers.size(),
               fmt::format("{}, which has locked {}", describe_process(*holder), describe(*lock)));
  }
}

void Holder::grant() {
  std::ranges::move(std::exchange(state_.awaited, {}), std::back_inserter(state_.held));
}

void Holder::release(const std::function<bool(const Lock&)>& which) {
  if (std::erase_if(state_.held, which) == 0) return;
  // Hive deletes files outright, so a query keeps its locks there until it ends.
  if (state_.held.empty() && table_.hive_locks()) table_.hive_locks()->release(id());
  has_stored_locks_ = has_stored_locks_ && !state_.held.empty();
  store();
}

void Holder::confirm() const {
  if (is_shared_) table_.warehouse_.metastore().server()->confirm(id());
  if (const HiveLocks* hive_locks = table_.hive_locks()) hive_locks->confirm(id());
}

void Holder::update(const std::function<bool(std::vector<HolderState>)>& decide) {
  catalog::SqlServer* server = table_.warehouse_.metastore().server();
  if (!server) {
    const Descriptor guard = table_.exclude_others();
    if (decide(table_.read_holders())) write_file();
    return;
  }
  table_.remove_dead_holders();
  is_shared_ = true;
  state_.host = host_name();
  server->update_holder(id(), has_stored_locks_, [&](const catalog::SqlServer::Holders& live) {
    return decide(decode(live)) ? std::optional(encode(state_)) : std::nullopt;
  });
  has_stored_locks_ = !state_.held.empty();
}

void Holder::store() {
  if (is_shared_) return update([](const std::vector<HolderState>&) { return true; });
  const Descriptor guard = table_.exclude_others();
  write_file();
}

void Holder::write_file() const {
  const std::string text = encode(state_);
  ::lseek(file_.get(), 0, SEEK_SET);
  file_.write(text);
  file_.truncate(text.size());
}

LockTable::LockTable(Warehouse& warehouse)
    : warehouse_(warehouse), folder_(warehouse.home_folder("locks")), session_(unique_id()) {
  storage::local_file_system()->make_folders(folder_);
}

void LockTable::act_for(Party party) { session_.insert(0, prefix_of(party)); }

LockTable::~LockTable() = default;

std::vector<HolderState> LockTable::holders() {
  if (catalog::SqlServer* server = warehouse_.metastore().server()) {
    remove_dead_holders();
    return decode(server->holders());
  }
  const Descriptor guard = exclude_others();
  return read_holders();
}

bool LockTable::is_alive(const std::string& holder) const {
  if (is_alive_here(holder)) return true;
  catalog::SqlServer* server = warehouse_.metastore().server();
  if (!server) return false;
  remove_dead_holders();
  return server->is_alive(holder);
}

bool LockTable::is_alive_here(const std::string& holder) const {
  const auto file = Descriptor::open_if_exists(storage::join(folder_, holder), O_RDONLY);
  return file && !file->lock(LOCK_SH | LOCK_NB);
}

HiveLocks* LockTable::hive_locks() {
  if (!hive_locks_) hive_locks_ = HiveLocks::of(warehouse_);
  return hive_locks_->get();
}

Holder& LockTable::session_holder() {
  if (!session_holder_) session_holder_ = std::make_unique<Holder>(*this);
  return *session_holder_;
}

Descriptor LockTable::exclude_others() const {
  Descriptor folder(folder_, O_RDONLY | O_DIRECTORY);
  folder.lock(LOCK_EX);
  return folder;
}

Descriptor LockTable::create_file(const std::string& holder) const {
  const Descriptor guard = exclude_others();
  Descriptor file(storage::join(folder_, holder), O_WRONLY | O_CREAT | O_EXCL);
  file.lock(LOCK_EX);
  return file;
}

std::vector<HolderState> LockTable::read_holders() const {
  std::vector<HolderState> holders;
  for (const std::string& id : folder_names(folder_)) {
    const auto file = Descriptor::open_if_exists(storage::join(folder_, id), O_RDONLY);
    if (!file) continue;
    if (file->lock(LOCK_SH | LOCK_NB)) {
      ::unlink(file->path().c_str());  // Its process died.
      continue;
    }
    add_decoded(id, file->read_all(), holders);
  }
  return holders;
}

void LockTable::remove_dead_holders() const {
  std::vector<std::string> dead;
  {
    const Descriptor guard = exclude_others();
    dead = folder_names(folder_);
    std::erase_if(dead, [&](const std::string& id) { return is_alive_here(id); });
  }
  for (const std::string& id : dead) {
    warehouse_.metastore().server()->remove_holder(id);
    ::unlink(storage::join(folder_, id).c_str());
  }
}

}  // namespace skep::warehouse
