#include "formats/effective_storage.h"

#include "catalog/catalog.h"
#include "catalog/own_properties.h"
#include "formats/storage_formats.h"

namespace skep::formats {

catalog::TablePtr as_queried(catalog::TablePtr table) {
  if (table->storage.serde != kOpenCsvSerDe) return table;
  const auto queried = std::make_shared<catalog::Table>(*table);
  queried->storage = effective_storage(*table, table->storage);
  return queried;
}

catalog::StorageDescriptor effective_storage(const catalog::Table& table,
                                             catalog::StorageDescriptor storage) {
  Properties& own = storage.serde_parameters;
  if (!catalog::is_true(own, catalog::kOwnSerDeProperties)) {
    for (const char* key : {"skip.header.line.count", "skip.footer.line.count"}) own.erase(key);
    own.insert(table.storage.serde_parameters.begin(), table.storage.serde_parameters.end());
  }
  if (storage.serde == kOpenCsvSerDe) {
    for (Field& column : storage.columns) column.type = TypeKind::String;
  }
  return storage;
}

Properties effective_parameters(const catalog::Table& table,
                                const catalog::StorageDescriptor& effective) {
  Properties parameters = table.parameters;
  // An Avro table's schema is that of all its partitions.
  if (effective.serde == kAvroSerDe) return parameters;
  if (catalog::is_true(effective.serde_parameters, catalog::kOwnSerDeProperties)) return parameters;
  const Properties& shared = table.storage.serde_parameters;
  for (const auto& [key, value] : effective.serde_parameters) {
    const auto found = shared.find(key);
    if (found == shared.end() || found->second != value) parameters.erase(key);
  }
  return parameters;
}

Properties without_bookkeeping(Properties parameters) {
  for (const char* name :
       {"COLUMN_STATS_ACCURATE", "numFiles", "numFilesErasureCoded", "numRows", "rawDataSize",
        "totalSize", "transient_lastDdlTime", "last_modified_by", "last_modified_time"}) {
    parameters.erase(name);
  }
  return parameters;
}

}  // namespace skep::formats
