#pragma once

#include <string>

#include "catalog/hive_metastore.h"
#include "storage/acid_layout.h"

namespace skep::warehouse {

/// Whether a base or delta in `location` counts for a reader, by what a Hive metastore knows of its
/// transactions. Refuses `table` by name if only some of the folder's rows do.
bool is_visible(const storage::AcidFolder& folder, const catalog::WriteIdList& ids,
                const catalog::HiveReadTransaction& reader, const catalog::Table& table,
                storage::FileSystem& file_system, const std::string& location);

}  // namespace skep::warehouse
