#pragma once

// What the service holds now, in the catalog's model.

#include <map>

#include "catalog/remote/module/client.h"

namespace skep::catalog::remote {

/// The most partitions or tables in one call.
inline constexpr size_t kBatchSize = 500;

std::optional<Database> fetch_database(Client& client, const std::string& name);
std::optional<Function> fetch_function(Client& client, const std::string& database,
                                       const std::string& name);

std::vector<TableSummary> fetch_table_summaries(Client& client, const std::string& database);
/// These give no constraints. Before Hive 4, an id is made up from the name and creation time.
std::optional<Table> fetch_table(Client& client, const std::string& database,
                                 const std::string& name);
std::vector<Table> fetch_tables(Client& client, const std::string& database,
                                std::span<const std::string> names);
std::vector<Constraint> fetch_constraints(Client& client, const Table& table);

/// All that pass the filter, and maybe others.
std::vector<PartitionValues> fetch_partition_values(Client& client, const Table& table,
                                                    const PartitionFilter& filter);
/// Those that exist.
std::map<PartitionValues, Partition> fetch_partitions(Client& client, const Table& table,
                                                      std::span<const PartitionValues> wanted);

/// By the names of the partitions that have any; the name "" is the table itself.
std::map<std::string, std::vector<ColumnStatistics>> fetch_statistics(
    Client& client, const Table& table, const std::vector<std::string>& partitions);

/// Calls `body` with each run of at most kBatchSize.
template <class Item, class Body>
void in_batches(std::span<const Item> items, const Body& body) {
  for (size_t done = 0; done < items.size(); done += kBatchSize) {
    body(items.subspan(done, std::min(kBatchSize, items.size() - done)));
  }
}

}  // namespace skep::catalog::remote
