#include "warehouse/commit_flag.h"

#include "common/error.h"
#include "common/identity.h"
#include "storage/files.h"
#include "storage/path.h"
#include "warehouse/journal.h"
#include "warehouse/lock_table.h"
#include "warehouse/warehouse.h"

namespace skep::warehouse {
namespace {

constexpr uint64_t kMaxFlagBytes = 4096;

std::string flag_of(const std::string& location) {
  return storage::join(storage::parent(location),
                       fmt::format(".skep-commit-{:.200}", storage::file_name(location)));
}

}  // namespace

void raise_commit_flag(Warehouse& warehouse, Journal& journal, const std::string& table_location) {
  if (!warehouse.locks().hive_locks() || table_location.empty()) return;
  const std::string flag = flag_of(table_location);
  journal.add_staging(flag);
  journal.sync();
  // A user may write in a table's folder and not beside it.
  try_to([&] {
    storage::write_file(*warehouse.file_system(flag), flag,
                        fmt::format("{} on {}", warehouse.home_folder(""), host_name()));
  });
}

void require_no_commit_flag(Warehouse& warehouse, const std::string& table_location) {
  if (!warehouse.locks().hive_locks() || table_location.empty()) return;
  const std::string flag = flag_of(table_location);
  const auto file_system = warehouse.file_system(flag);
  std::optional<storage::FileInfo> file;
  try_to([&] { file = file_system->stat(flag); });
  if (!file || file->size > kMaxFlagBytes) return;
  fail(
      "A commit to {} was cut short. Run any statement on this metastore from the home {}, which "
      "settles it; or remove {} to take the files as they are",
      table_location, storage::read_file(*file_system, *file), flag);
}

}  // namespace skep::warehouse
