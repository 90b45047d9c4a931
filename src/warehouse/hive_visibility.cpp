#include "warehouse/hive_visibility.h"

#include <algorithm>

#include "common/error.h"
#include "storage/path.h"

namespace skep::warehouse {
namespace {

// Hive 3's compactor writes this into a base, whose name does not yet tell who wrote it.
constexpr char kCompactorsFile[] = "_metadata_acid";

int64_t count_between(const std::set<int64_t>& ids, int64_t first, int64_t last) {
  return first > last ? 0 : std::distance(ids.lower_bound(first), ids.upper_bound(last));
}

}  // namespace

bool is_visible(const storage::AcidFolder& folder, const catalog::WriteIdList& ids,
                const catalog::HiveReadTransaction& reader, const catalog::Table& table,
                storage::FileSystem& file_system, const std::string& location) {
  // A compactor has left out the rows of aborted writes.
  if (folder.visibility > 0) return reader.sees(folder.visibility);

  const auto path = [&] { return storage::join(location, folder.name()); };
  if (folder.kind == storage::AcidFolder::Kind::Base) {
    if (folder.last > ids.highest || ids.open.contains(folder.last)) return false;
    const bool follows_open = !ids.open.empty() && *ids.open.begin() < folder.last;
    if (!follows_open && !ids.aborted.contains(folder.last)) return true;
    const bool is_compacted = file_system.stat(storage::join(path(), kCompactorsFile)).has_value();
    return is_compacted ? !follows_open : !ids.aborted.contains(folder.last);
  }

  const int64_t last = std::min(folder.last, ids.highest);
  const int64_t invalid =
      count_between(ids.open, folder.first, last) + count_between(ids.aborted, folder.first, last);
  if (last - folder.first < invalid) return false;
  if (invalid == 0 && last == folder.last) return true;
  unsupported(
      "{} cannot be read now: {} mixes committed writes with open or aborted ones, as streaming "
      "ingest leaves them. Compact the table in Hive",
      table.qualified_name(), path());
}

}  // namespace skep::warehouse
