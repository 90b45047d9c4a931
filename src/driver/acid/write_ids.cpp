#include "driver/acid/write_ids.h"

#include <condition_variable>

#include "catalog/hive_metastore.h"
#include "common/error.h"
#include "storage/concurrently.h"
#include "warehouse/journal.h"
#include "warehouse/operations.h"

namespace skep::driver::acid {
namespace {

constexpr std::chrono::milliseconds kWatchPeriod(100);

void watch(const std::stop_token& stop, Session& session,
           const warehouse::OpenTransaction& transaction) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any timer;
  while (!timer.wait_for(lock, stop, kWatchPeriod, [&] { return stop.stop_requested(); })) {
    bool aborted = false;
    warehouse::try_to([&] { aborted = transaction.is_aborted(); });
    if (!aborted) continue;
    session.warn(fmt::format("Transaction {} was aborted", transaction.id()));
    session.progress().cancelled = true;
    return;
  }
}

}  // namespace

WriteIds::WriteIds(Session& session)
    : session_(session),
      transaction_(session.warehouse(), session.user()),
      watcher_(watch, std::ref(session), std::cref(transaction_)) {}

storage::AcidFolder WriteIds::next_delta(const catalog::Table& table,
                                         const catalog::PartitionValues& leading, bool replaces) {
  if (session_.warehouse().uses_hive_metastore()) catalog::require_no_hive_transactions(table);
  const int64_t floor = highest_under(table, leading);
  const auto [entry, is_first] = given_.try_emplace(table.qualified_name());
  Given& given = entry->second;
  if (!is_first && !replaces && !given.replaces && given.delta.last > floor) {
    given.delta.statement = given.delta.statement.value_or(0) + 1;
    return given.delta;
  }
  // Nobody else sees a table that the statement creates.
  const int64_t id = table.id == 0
                         ? std::max(floor, given.delta.last) + 1
                         : warehouse::next_write_id(session_.warehouse(), table, floor, [&] {
                             return leading.empty() ? floor : highest_under(table, {});
                           });
  given = {{.first = id, .last = id, .statement = 0}, replaces};
  return given.delta;
}

void WriteIds::check_unused(const catalog::Table& table, const std::string& location,
                            int64_t write_id) {
  const int64_t highest = highest_in(location);
  if (highest < write_id) return;
  warehouse::next_write_id(session_.warehouse(), table, highest, [] { return 0; });
  fail("{} holds write id {}, but is no partition of {} yet; run MSCK REPAIR TABLE, then try again",
       location, highest, table.qualified_name());
}

int64_t WriteIds::highest_in(const std::string& location) const {
  int64_t highest = 0;
  for (const storage::AcidFolder& folder :
       storage::list_acid_folders(*session_.warehouse().file_system(location), location)) {
    highest = std::max(highest, folder.last);
  }
  return highest;
}

int64_t WriteIds::highest_under(const catalog::Table& table,
                                const catalog::PartitionValues& leading) const {
  std::vector<std::string> locations{table.storage.location};
  if (table.is_partitioned()) {
    locations.clear();
    catalog::PartitionFilter filter;
    for (const std::string& value : leading) {
      filter.push_back(catalog::KeyFilter::equal(filter.size(), value));
    }
    if (table.id != 0) {
      for (const auto& partition : session_.catalog().partitions(table, filter)) {
        locations.push_back(partition->storage.location);
      }
    }
    if (locations.empty() && leading.size() == table.partition_keys.size()) {
      locations.push_back(warehouse::new_partition(table, leading).storage.location);
    }
  }
  std::vector<int64_t> highest(locations.size() + 1);
  storage::for_each_concurrently(table.storage.location, locations.size(),
                                 [&](size_t i) { highest[i] = highest_in(locations[i]); });
  // Readers would pass over a new delta that had the id of one of these.
  const std::set<int64_t> unfinished = storage::unfinished_writes(
      *session_.warehouse().file_system(table.storage.location), table.storage.location);
  if (!unfinished.empty()) highest.back() = *unfinished.rbegin();
  return std::max<int64_t>(0, std::ranges::max(highest));
}

}  // namespace skep::driver::acid
