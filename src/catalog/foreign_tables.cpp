#include "catalog/foreign_tables.h"

#include "catalog/catalog.h"
#include "common/error.h"

namespace skep::catalog {

std::string foreign_kind(const Table& table) {
  const Properties& parameters = table.parameters;
  const std::string type = to_lower(property_or(parameters, "table_type"));
  const std::string provider = to_lower(property_or(parameters, "spark.sql.sources.provider"));
  if (type == "iceberg" || provider == "iceberg") return "an Iceberg table";
  if (type == "iceberg-view") return "an Iceberg view";
  if (type == "delta" || provider == "delta") return "a Delta Lake table";
  if (type == "paimon") return "a Paimon table";
  if (provider == "hudi") return "a Hudi table";
  if (is_true(parameters, "presto_view")) return "a view of Trino's";
  if (const auto handler = parameters.find("storage_handler"); handler != parameters.end()) {
    return "a table of the storage handler " + handler->second;
  }
  // Where Spark cannot describe its files in Hive's terms, it declares these.
  if (!provider.empty() && provider != "hive" &&
      table.storage.input_format.ends_with(".SequenceFileInputFormat")) {
    return fmt::format("a table in a form of Spark's own (USING {})", provider);
  }
  return {};
}

void require_native(const Table& table) {
  if (const std::string kind = foreign_kind(table); !kind.empty()) {
    unsupported("{} is {}, which Skep cannot read or write", table.qualified_name(), kind);
  }
  for (const auto* columns : {&table.storage.columns, &table.partition_keys}) {
    for (const Field& column : *columns) {
      const auto type = table.storage.foreign_types.find(column.name);
      if (type == table.storage.foreign_types.end() || !column.type.is(TypeKind::Void)) continue;
      unsupported("Column {} of {} is of type {}, which Skep does not know", column.name,
                  table.qualified_name(), type->second);
    }
  }
}

}  // namespace skep::catalog
