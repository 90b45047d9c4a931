#include "warehouse/lock_table.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <random>
#include <set>
#include <thread>

#include "common/error.h"
#include "storage/files.h"
#include "storage/path.h"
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

std::string unique_id() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}{:08x}", random(), random(), random());
}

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

Holder::Holder(LockTable& table)
    : table_(table),
      state_{.id = unique_id(), .session = table.session_, .process = ::getpid()},
      file_(table.create_file(state_.id)) {}

Holder::~Holder() { ::unlink(file_.path().c_str()); }

std::vector<HolderState> Holder::acquire(std::vector<Lock> locks) {
  state_.awaited = std::move(locks);
  state_.since = nanoseconds_now();
  std::vector<HolderState> holders;
  const size_t held_before = state_.held.size();
  try {
    wait_for_grant(holders);
  } catch (const Error&) {
    state_.held.resize(held_before);
    state_.awaited.clear();
    const Descriptor guard = table_.exclude_others();
    store();
    throw;
  }
  return holders;
}

bool Holder::try_acquire(std::vector<Lock> locks) {
  if (state_.awaited.empty()) state_.since = nanoseconds_now();
  state_.awaited = std::move(locks);
  const Descriptor guard = table_.exclude_others();
  const bool granted = find_blockers(state_, table_.read_holders()).empty();
  if (granted) {
    std::ranges::move(std::exchange(state_.awaited, {}), std::back_inserter(state_.held));
  }
  store();
  return granted;
}

void Holder::wait_for_grant(std::vector<HolderState>& holders) {
  const Settings& settings = table_.warehouse_.settings();
  const std::chrono::duration<double, std::milli> patience(
      (static_cast<double>(settings.integer(kLockRetries)) + 1) *
      static_cast<double>(settings.milliseconds(kLockPeriod)));
  const auto start = std::chrono::steady_clock::now();
  for (bool queued = false;; queued = true) {
    const auto waited = std::chrono::steady_clock::now() - start;
    size_t ahead = 0;
    {
      const Descriptor guard = table_.exclude_others();
      holders = table_.read_holders();
      const std::vector<Blocker> blockers = find_blockers(state_, holders);
      if (blockers.empty()) {
        std::ranges::move(std::exchange(state_.awaited, {}), std::back_inserter(state_.held));
        return store();
      }
      const auto [holder, lock] = blockers.front();
      if (waits_for_itself(state_, holders)) {
        fail(
            "Deadlock: process {} has locked {} and waits for a lock of this session; UNLOCK, then "
            "try again",
            holder->process, describe(*lock));
      }
      if (waited > patience) {
        fail("Gave up waiting for process {}, which has locked {}; see SHOW LOCKS, or raise {}",
             holder->process, describe(*lock), kLockRetries.name);
      }
      if (!queued) store();
      ahead = blockers.size();
    }
    table_.warehouse_.check_cancelled();
    std::this_thread::sleep_for(
        std::min<std::chrono::nanoseconds>(kLongestPause, kShortestPause * ahead + waited / 32));
  }
}

void Holder::release(const std::function<bool(const Lock&)>& which) {
  if (std::erase_if(state_.held, which) == 0) return;
  const Descriptor guard = table_.exclude_others();
  store();
}

void Holder::store() const {
  std::string text;
  append_record(text,
                {state_.session, fmt::to_string(state_.process), fmt::to_string(state_.since)});
  for (const auto* locks : {&state_.held, &state_.awaited}) {
    for (const Lock& lock : *locks) {
      append_record(text, {locks == &state_.held ? "held" : "awaited",
                           fmt::to_string(static_cast<int>(lock.mode)), lock.database, lock.table,
                           lock.partition});
    }
  }
  ::lseek(file_.get(), 0, SEEK_SET);
  file_.write(text);
  file_.truncate(text.size());
}

LockTable::LockTable(Warehouse& warehouse)
    : warehouse_(warehouse), folder_(warehouse.home_folder("locks")), session_(unique_id()) {
  storage::local_file_system()->make_folders(folder_);
}

void LockTable::act_for(Party party) { session_.insert(0, prefix_of(party)); }

std::vector<HolderState> LockTable::holders() {
  const Descriptor guard = exclude_others();
  return read_holders();
}

bool LockTable::is_alive(const std::string& holder) const {
  const auto file = Descriptor::open_if_exists(storage::join(folder_, holder), O_RDONLY);
  return file && !file->lock(LOCK_SH | LOCK_NB);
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
    const std::vector<Record> records = parse_records(file->read_all());
    if (records.empty()) continue;
    HolderState& holder =
        holders.emplace_back(id, records[0][0], records[0].integer(1), records[0].integer(2));
    for (const Record& record : std::span(records).subspan(1)) {
      (record[0] == "held" ? holder.held : holder.awaited)
          .push_back({static_cast<LockMode>(record.integer(1)), record[2], record[3], record[4]});
    }
  }
  return holders;
}

}  // namespace skep::warehouse
