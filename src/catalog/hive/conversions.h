#pragma once

// Between the catalog's model and the structs of Hive's metastore protocol, for the service and for
// the client alike. What Skep has no use for goes into the model's `foreign` members, so that it
// comes back. Names from the wire are put in lower case.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/model.h"
#include "wire/metastore/metastore_types.h"

namespace skep::catalog::hive {

namespace idl = wire::metastore;

/// Hive's name for the one catalog that Skep has.
inline constexpr char kCatalog[] = "hive";

idl::Parameters to_wire(const Properties& properties);
Properties from_wire(const idl::Parameters& parameters);

idl::Database to_wire(const Database& database);
Database from_wire(const idl::Database& database);

/// "MANAGED_TABLE" and so on.
std::string type_name(TableType type);

/// Constraints travel apart. A type that Skep cannot parse goes into `foreign_types`.
idl::Table to_wire(const Table& table);
Table from_wire(const idl::Table& table);

idl::StorageDescriptor to_wire(const StorageDescriptor& storage);
StorageDescriptor from_wire(const idl::StorageDescriptor& storage);

idl::Partition to_wire(const Table& table, const Partition& partition);
Partition from_wire(const idl::Partition& partition);

idl::Function to_wire(const Function& function);
Function from_wire(const idl::Function& function);

/// The table's constraints. SQLForeignKey::parent_name is left unset.
idl::Constraints constraints_to_wire(const Table& table);
/// Of one table. A key's rows may come in any order; a name may be empty.
std::vector<Constraint> from_wire(const idl::Constraints& constraints);

/// Nothing if the table has no such column, or Hive keeps no statistics for its type.
std::optional<idl::ColumnStatisticsObj> to_wire(const Table& table,
                                                const ColumnStatistics& statistics);
ColumnStatistics from_wire(const idl::ColumnStatisticsObj& statistics);

}  // namespace skep::catalog::hive
