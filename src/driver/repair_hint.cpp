#include "driver/repair_hint.h"

#include <set>

#include "common/error.h"
#include "common/strings.h"
#include "driver/access/visibility.h"
#include "plan/trees.h"
#include "storage/path.h"

namespace skep::driver {
namespace {

bool has_partition_folder(Session& session, const catalog::Table& table) {
  const std::string& location = table.storage.location;
  const std::string start = to_lower(table.partition_keys.front().name) + "=";
  const auto is_partition = [&](const storage::FileInfo& entry) {
    return entry.is_directory && to_lower(storage::file_name(entry.path)).starts_with(start);
  };
  try {
    return std::ranges::any_of(session.warehouse().file_system(location)->list(location),
                               is_partition);
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::Cancelled) throw;
    return false;  // The statement itself does not need the folder.
  }
}

}  // namespace

void warn_of_unrepaired_tables(Session& session, const plan::Plan& plan) {
  std::set<std::string> seen;
  plan::for_each_node(plan, [&](const plan::Plan& node) {
    const auto* scan = node.as<plan::Scan>();
    if (!scan || !scan->partitions.empty()) return;
    const catalog::Table& table = *scan->table;
    if (table.type != catalog::TableType::External || !table.is_partitioned() ||
        !seen.insert(table.qualified_name()).second || !access::can_see(session, table) ||
        !session.catalog().partition_values(table, {}).empty() ||
        !has_partition_folder(session, table)) {
      return;
    }
    session.warn(
        fmt::format("{0} has no partitions, though its location has folders for some; run MSCK "
                    "REPAIR TABLE {0}",
                    table.qualified_name()));
  });
}

}  // namespace skep::driver
