#include "driver/repair_hint.h"

#include <set>

#include "common/error.h"
#include "common/strings.h"
#include "driver/access/visibility.h"
#include "plan/trees.h"
#include "storage/path.h"

namespace skep::driver {
namespace {

/// Of the first key.
size_t count_partition_folders(Session& session, const catalog::Table& table) {
  const std::string& location = table.storage.location;
  const std::string start = to_lower(table.partition_keys.front().name) + "=";
  const auto is_partition = [&](const storage::FileInfo& entry) {
    return entry.is_directory && to_lower(storage::file_name(entry.path)).starts_with(start);
  };
  try {
    return std::ranges::count_if(session.warehouse().file_system(location)->list(location),
                                 is_partition);
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::Cancelled) throw;
    return 0;  // The statement itself does not need the folder.
  }
}

/// Hive's metastore adds such a table's partitions by itself, so its scripts have no MSCK.
void warn_of_undiscovered_partitions(Session& session, const catalog::Table& table) {
  std::set<std::string> first_values;
  for (catalog::PartitionValues& values : session.catalog().partition_values(table, {})) {
    first_values.insert(std::move(values.front()));
  }
  if (count_partition_folders(session, table) <= first_values.size()) return;
  session.warn(
      fmt::format("{0} has folders that are not partitions yet, and Skep does not act on "
                  "discover.partitions; run MSCK REPAIR TABLE {0}",
                  table.qualified_name()));
}

}  // namespace

void warn_of_unrepaired_tables(Session& session, const plan::Plan& plan) {
  std::set<std::string> seen;
  plan::for_each_node(plan, [&](const plan::Plan& node) {
    const auto* scan = node.as<plan::Scan>();
    if (!scan) return;
    const catalog::Table& table = *scan->table;
    const bool discovers = catalog::is_true(table.parameters, "discover.partitions");
    if ((!discovers && !scan->partitions.empty()) || table.type != catalog::TableType::External ||
        !table.is_partitioned() || !seen.insert(table.qualified_name()).second ||
        !access::can_see(session, table)) {
      return;
    }
    if (discovers) return warn_of_undiscovered_partitions(session, table);
    if (!session.catalog().partition_values(table, {}).empty() ||
        count_partition_folders(session, table) == 0) {
      return;
    }
    session.warn(
        fmt::format("{0} has no partitions, though its location has folders for some; run MSCK "
                    "REPAIR TABLE {0}",
                    table.qualified_name()));
  });
}

}  // namespace skep::driver
