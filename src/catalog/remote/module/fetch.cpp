#include "catalog/remote/module/fetch.h"

#include <algorithm>

#include "catalog/hive/conversions.h"
#include "catalog/partition_names.h"

namespace skep::catalog::remote {
namespace {

constexpr int16_t kNoLimit = -1;

/// Without this, the service refuses to show insert-only tables. Hive 2.3 has none.
idl::ClientCapabilities capabilities() {
  idl::ClientCapabilities capabilities;
  capabilities.values = {idl::ClientCapability::INSERT_ONLY_TABLES};
  return capabilities;
}

Table with_id(const idl::Table& stored) {
  Table table = hive::from_wire(stored);
  if (table.id <= 0) {
    const std::string identity = fmt::format("{} {}", table.qualified_name(), table.create_time);
    table.id = static_cast<int64_t>(std::hash<std::string>()(identity) >> 1U | 1U);
  }
  return table;
}

/// The service makes a pattern of the values, and the database matches it in its own collation.
/// For these characters that finds at least the equal ones.
bool is_plain(std::string_view value) {
  return std::ranges::all_of(
      value, [](unsigned char c) { return std::isalnum(c) != 0 || c == '-' || c == '_'; });
}

}  // namespace

std::optional<Database> fetch_database(Client& client, const std::string& name) {
  // A leading @ would name a catalog.
  const auto stored = name.starts_with('@') ? std::nullopt : client.find(calls::get_database, name);
  return stored ? std::optional(hive::from_wire(*stored)) : std::nullopt;
}

std::optional<Function> fetch_function(Client& client, const std::string& database,
                                       const std::string& name) {
  try {
    const auto stored = client.find(calls::get_function, database, name);
    return stored ? std::optional(hive::from_wire(*stored)) : std::nullopt;
  } catch (const idl::Failure& failure) {
    // Before Hive 3 the exception comes wrapped in another.
    if (std::string_view(failure.what()).find("NoSuchObjectException") == std::string::npos) throw;
    return {};
  }
}

std::vector<TableSummary> fetch_table_summaries(Client& client, const std::string& database) {
  std::vector<TableSummary> tables;
  for (const idl::TableMeta& meta :
       client.ask(calls::get_table_meta, database, "*", idl::Names())) {
    if (to_lower(meta.database) != database) continue;  // The name is taken as a pattern.
    TableSummary& summary = tables.emplace_back(to_lower(meta.name), TableType::External);
    for (const auto type : {TableType::Managed, TableType::View, TableType::MaterializedView}) {
      if (hive::type_name(type) == meta.type) summary.type = type;
    }
  }
  std::ranges::sort(tables, {}, &TableSummary::name);
  return tables;
}

std::optional<Table> fetch_table(Client& client, const std::string& database,
                                 const std::string& name) {
  idl::GetTableRequest request;
  request.database = database;
  request.table = name;
  request.__set_capabilities(capabilities());
  const auto found = client.find(calls::get_table_req, request);
  if (client.lacks(calls::get_table_req.name)) {
    unsupported("The Hive metastore is older than version 2.3, the oldest that Skep works with");
  }
  return found ? std::optional(with_id(found->table)) : std::nullopt;
}

std::vector<Table> fetch_tables(Client& client, const std::string& database,
                                std::span<const std::string> names) {
  std::vector<Table> tables;
  in_batches(names, [&](std::span<const std::string> batch) {
    idl::GetTablesRequest request;
    request.database = database;
    request.__set_tables({batch.begin(), batch.end()});
    request.__set_capabilities(capabilities());
    for (const idl::Table& table :
         client.ask(calls::get_table_objects_by_name_req, request).tables) {
      tables.push_back(with_id(table));
    }
  });
  return tables;
}

std::vector<Constraint> fetch_constraints(Client& client, const Table& table) {
  if (table.type == TableType::View) return {};
  idl::TableThenCatalog request;
  request.database = table.database;
  request.table = table.name;
  if (const auto all = client.find(calls::get_all_table_constraints, request)) {
    return hive::from_wire(all->constraints);
  }

  // Hive 3 has a call for each kind, and 2.3 only the first two.
  idl::ForeignKeysRequest keys;
  keys.__set_database(table.database);
  keys.__set_table(table.name);
  keys.__set_catalog(hive::kCatalog);
  idl::CatalogThenTable others;
  others.database = table.database;
  others.table = table.name;
  idl::Constraints constraints;
  const auto fill = [&](auto& rows, const auto& call, const auto& argument) {
    if (auto found = client.find(call, argument)) rows = std::move(found->rows);
  };
  fill(constraints.primary_keys, calls::get_primary_keys, request);
  fill(constraints.foreign_keys, calls::get_foreign_keys, keys);
  fill(constraints.uniques, calls::get_unique_constraints, others);
  if (!client.lacks(calls::get_unique_constraints.name)) {
    fill(constraints.not_nulls, calls::get_not_null_constraints, others);
    fill(constraints.defaults, calls::get_default_constraints, others);
    fill(constraints.checks, calls::get_check_constraints, others);
  }
  return hive::from_wire(constraints);
}

std::vector<PartitionValues> fetch_partition_values(Client& client, const Table& table,
                                                    const PartitionFilter& filter) {
  idl::Names fixed(table.partition_keys.size());  // An empty one matches all.
  for (const KeyFilter& condition : filter) {
    if (condition.values && condition.values->size() == 1 && is_plain(condition.values->front())) {
      fixed.at(condition.key) = condition.values->front();
    }
  }
  const idl::Names names =
      std::ranges::all_of(fixed, &std::string::empty)
          ? client.ask(calls::get_partition_names, table.database, table.name, kNoLimit)
          : client.ask(calls::get_partition_names_ps, table.database, table.name, fixed, kNoLimit);
  std::vector<PartitionValues> found;
  for (const std::string& name : names) {
    if (found.emplace_back(partition_values_of(name)).size() != fixed.size()) {
      fail("The Hive metastore has a partition {} that does not fit the keys of {}", name,
           table.qualified_name());
    }
  }
  return found;
}

std::map<PartitionValues, Partition> fetch_partitions(Client& client, const Table& table,
                                                      std::span<const PartitionValues> wanted) {
  std::map<PartitionValues, Partition> found;
  in_batches(wanted, [&](std::span<const PartitionValues> batch) {
    idl::Names names;
    for (const PartitionValues& values : batch) names.push_back(partition_name(table, values));
    for (const idl::Partition& partition :
         client.ask(calls::get_partitions_by_names, table.database, table.name, names)) {
      found.emplace(partition.values, hive::from_wire(partition));
    }
  });
  return found;
}

std::map<std::string, std::vector<ColumnStatistics>> fetch_statistics(
    Client& client, const Table& table, const std::vector<std::string>& partitions) {
  std::map<std::string, std::vector<ColumnStatistics>> found;
  const auto keep = [&](const std::string& name, const auto& columns) {
    for (const idl::ColumnStatisticsObj& column : columns) {
      found[name].push_back(hive::from_wire(column));
    }
  };
  const auto about_table = [&](auto request) {
    request.database = table.database;
    request.table = table.name;
    for (const Field& column : table.storage.columns) request.columns.push_back(column.name);
    return request;
  };
  if (table.storage.columns.empty()) return found;
  auto request = about_table(idl::PartitionsStatsRequest());
  request.partitions = partitions;
  if (std::erase(request.partitions, "") > 0) {
    keep(
        "",
        client.ask(calls::get_table_statistics_req, about_table(idl::TableStatsRequest())).columns);
  }
  if (request.partitions.empty()) return found;
  for (const auto& [name, columns] :
       client.ask(calls::get_partitions_statistics_req, request).partitions) {
    keep(name, columns);
  }
  return found;
}

}  // namespace skep::catalog::remote
