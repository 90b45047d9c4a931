#include <algorithm>

#include "driver/ddl/objects.h"
#include "driver/ddl/statistics.h"
#include "server/metastore/changes.h"
#include "storage/layout.h"

namespace skep::server::metastore {
namespace {

using catalog::ColumnStatistics;
using catalog::PartitionValues;

bool has_name(const Names& names, const std::string& column) {
  return std::ranges::any_of(
      names, [&](const std::string& name) { return equals_ignore_case(name, column); });
}

std::vector<idl::ColumnStatisticsObj> statistics_of(Connection& connection,
                                                    const catalog::Table& table,
                                                    const PartitionValues& values,
                                                    const Names& columns) {
  std::vector<idl::ColumnStatisticsObj> result;
  for (const ColumnStatistics& stored : connection.catalog().column_statistics(table, values)) {
    if (!has_name(columns, stored.column)) continue;
    if (auto sent = hive::to_wire(table, stored)) result.push_back(std::move(*sent));
  }
  return result;
}

/// The values of a partition that exists or, for an empty name, none.
PartitionValues subject_named(Connection& connection, const catalog::Table& table,
                              const std::string& partition) {
  if (partition.empty()) return {};
  return partition_of(connection, table, required_values_in(table, partition))->values;
}

void set_statistics(Connection& connection, const idl::ColumnStatistics& sent, bool merge) {
  const catalog::TablePtr table = table_named(connection, name_in(sent.subject));
  const PartitionValues values =
      subject_named(connection, *table, sent.subject.of_table ? "" : sent.subject.partition);
  std::vector<ColumnStatistics> all = connection.catalog().column_statistics(*table, values);
  for (const idl::ColumnStatisticsObj& object : sent.columns) {
    ColumnStatistics statistics = hive::from_wire(object);
    const Field* column = driver::find_column(table->storage.columns, statistics.column);
    if (!column) {
      fail_with(Fault::InvalidObject, "{} has no column {}", table->qualified_name(),
                object.column);
    }
    const auto old = std::ranges::find(all, statistics.column, &ColumnStatistics::column);
    if (old == all.end()) {
      all.push_back(std::move(statistics));
    } else {
      *old = merge ? driver::ddl::merged_statistics({{*old, statistics}}, *column)
                   : std::move(statistics);
    }
  }
  connection.catalog().set_column_statistics(*table, values, all);
}

bool update_one(Connection& connection, const idl::ColumnStatistics& sent) {
  connection.catalog().atomically([&] { set_statistics(connection, sent, false); });
  return true;
}

bool update_all(Connection& connection, const idl::SetStatsRequest& request) {
  connection.catalog().atomically([&] {
    for (const auto& sent : request.statistics) set_statistics(connection, sent, request.merge);
  });
  return true;
}

/// With no `columns`, of all.
bool delete_statistics(Connection& connection, const TableName& name, const Names& partitions,
                       const Names& columns) {
  connection.catalog().atomically([&] {
    const catalog::TablePtr table = table_named(connection, name);
    for (const std::string& partition : partitions) {
      const PartitionValues values = subject_named(connection, *table, partition);
      std::vector<ColumnStatistics> kept = connection.catalog().column_statistics(*table, values);
      std::erase_if(kept, [&](const ColumnStatistics& stored) {
        return columns.empty() || has_name(columns, stored.column);
      });
      connection.catalog().set_column_statistics(*table, values, kept);
    }
  });
  return true;
}

Names one_or_all(const std::string& column) { return column.empty() ? Names() : Names{column}; }

}  // namespace

void count_files(Connection& connection, const idl::EnvironmentContext& context,
                 const std::string& location, Properties& parameters) {
  constexpr char kLeaveAlone[] = "DO_NOT_UPDATE_STATS";
  const bool leave_alone = catalog::is_true(parameters, kLeaveAlone);
  parameters.erase(kLeaveAlone);
  if (leave_alone || is_set_in(context, kLeaveAlone) || location.empty()) return;
  const auto files =
      storage::list_data_files(*connection.warehouse().file_system(location), location);
  uint64_t bytes = 0;
  for (const storage::FileInfo& file : files) bytes += file.size;
  for (const auto& [key, count] :
       {std::pair<const char*, uint64_t>("numFiles", files.size()), {"totalSize", bytes}}) {
    // The recorded count of rows is not of these files.
    if (std::exchange(parameters[key], std::to_string(count)) != std::to_string(count)) {
      parameters.erase("COLUMN_STATS_ACCURATE");
    }
  }
}

void add_statistics_calls(Routes& routes) {
  routes.add(calls::get_table_statistics_req, [](Connection& connection, const auto& request) {
    const catalog::TablePtr table = table_named(connection, name_in(request));
    return reply_of(&idl::TableStatsResult::columns,
                    statistics_of(connection, *table, {}, request.columns));
  });
  routes.add(calls::get_partitions_statistics_req, [](Connection& connection, const auto& request) {
    const catalog::TablePtr table = table_named(connection, name_in(request));
    idl::PartitionsStatsResult result;
    for (const std::string& name : request.partitions) {
      const std::optional<PartitionValues> values = values_in(*table, name);
      if (!values) continue;
      auto found = statistics_of(connection, *table, *values, request.columns);
      if (!found.empty()) result.partitions[name] = std::move(found);
    }
    return result;
  });

  routes.add(calls::update_table_column_statistics, update_one);
  routes.add(calls::update_partition_column_statistics, update_one);
  routes.add(calls::set_aggr_stats_for, update_all);
  for (const auto* call : {&calls::update_table_column_statistics_req,
                           &calls::update_partition_column_statistics_req}) {
    routes.add(*call, [](Connection& connection, const auto& request) {
      return reply_of(&idl::SetStatsResponse::done, update_all(connection, request));
    });
  }

  routes.add(calls::delete_table_column_statistics,
             [](Connection& connection, auto& database, auto& table, auto& column, auto&) {
               return delete_statistics(connection, {database, table}, {""}, one_or_all(column));
             });
  routes.add(calls::delete_partition_column_statistics, [](Connection& connection, auto& database,
                                                           auto& table, auto& partition,
                                                           auto& column, auto&) {
    return delete_statistics(connection, {database, table}, {partition}, one_or_all(column));
  });
  routes.add(calls::delete_column_statistics_req, [](Connection& connection, auto& request) {
    const TableName name = name_in(request);
    const catalog::TablePtr table = table_named(connection, name);
    if (request.of_table || !table->is_partitioned()) {
      request.partitions = {""};
    } else if (request.partitions.empty()) {
      for (const PartitionValues& values : connection.catalog().partition_values(*table, {})) {
        request.partitions.push_back(catalog::partition_name(*table, values));
      }
    }
    return delete_statistics(connection, name, request.partitions, request.columns);
  });
}

}  // namespace skep::server::metastore
