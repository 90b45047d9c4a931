// ANALYZE TABLE, and ALTER TABLE ... UPDATE STATISTICS.

#include "driver/ddl/statistics.h"

#include <fmt/ranges.h>

#include "common/error.h"
#include "driver/ddl/alter.h"
#include "driver/ddl/objects.h"
#include "driver/ddl/partition_spec.h"
#include "driver/ddl/statements.h"
#include "formats/effective_storage.h"
#include "sql/parser.h"
#include "types/text.h"

namespace skep::driver::ddl {
namespace {

using catalog::ColumnStatistics;

/// Counting distinct values holds them all, so a wide table is read a few columns at a time.
constexpr size_t kColumnsPerScan = 16;

/// What was found for an unpartitioned table (no `partition`), or for one partition.
struct Findings {
  catalog::PartitionPtr partition;
  Properties parameters;
  std::vector<ColumnStatistics> columns;
};

void store(warehouse::Transaction& transaction, const catalog::TablePtr& table, Findings findings) {
  transaction.update([table, findings = std::move(findings)](catalog::Catalog& catalog) {
    const auto merged = [&](auto object) {
      for (const auto& [key, value] : findings.parameters) object.parameters[key] = value;
      return object;
    };
    catalog::PartitionValues values;
    if (findings.partition) {
      values = findings.partition->values;
      catalog.alter_partition(*table, values, merged(*findings.partition));
    } else {
      catalog.alter_table(merged(*table));
    }
    if (findings.columns.empty()) return;
    std::vector<ColumnStatistics> columns = findings.columns;
    for (const ColumnStatistics& old : catalog.column_statistics(*table, values)) {
      if (std::ranges::count(findings.columns, old.column, &ColumnStatistics::column) > 0) continue;
      columns.push_back(old);
    }
    catalog.set_column_statistics(*table, values, columns);
  });
}

bool has_length(const Type& type) { return type.is_text() || type.is(TypeKind::Binary); }

/// Four aggregates, the first of which counts the values that are not NULL.
constexpr size_t kAggregatesPerColumn = 4;
std::string aggregates_of(const Field& column) {
  const std::string name = sql::quote_identifier(column.name);
  if (has_length(column.type)) {
    return fmt::format(
        "count({0}), count(DISTINCT {0}), avg(nvl(length({0}), 0)), max(length({0}))", name);
  }
  if (column.type.is(TypeKind::Boolean)) {
    return fmt::format(
        "count({0}), count(DISTINCT {0}), count(if({0}, 1, NULL)), count(if(NOT {0}, 1, NULL))",
        name);
  }
  return fmt::format("count({0}), count(DISTINCT {0}), min({0}), max({0})", name);
}

ColumnStatistics statistics_of(const Field& column, int64_t rows, std::span<const Value> values) {
  const auto count = [&](size_t i) { return values[i].is_null() ? 0 : values[i].as_int64(); };
  ColumnStatistics result{.column = column.name, .nulls = rows - count(0)};
  if (column.type.is(TypeKind::Boolean)) {
    result.trues = count(2);
    result.falses = count(3);
    return result;
  }
  result.distinct = count(1);
  if (has_length(column.type)) {
    result.average_length = values[2].is_null() ? 0 : values[2].as_double();
    result.max_length = count(3);
  } else if (count(0) > 0) {
    result.min = value_to_text(values[2], column.type);
    result.max = value_to_text(values[3], column.type);
  }
  return result;
}

/// Gives each partition's keys, its row count, then the aggregates of each of `columns`.
std::string scan_text(const catalog::Table& table, const sql::PartitionSpec& spec,
                      std::span<const Field> columns) {
  std::vector<std::string> keys;
  std::vector<std::string> terms;
  for (const Field& key : table.partition_keys) {
    const std::string& name = keys.emplace_back(sql::quote_identifier(key.name));
    // A term on every key satisfies strict mode, which is not meant for this statement.
    std::string value = name;
    for (const sql::PartitionValue& item : spec) {
      if (item.column.text != key.name || !item.value) continue;
      value = fmt::format(
          "CAST({} AS {})",
          item.value == catalog::kDefaultPartition ? "NULL" : sql::quote_string(*item.value),
          key.type);
    }
    terms.push_back(fmt::format("{} <=> {}", name, value));
  }
  std::vector<std::string> items = keys;
  items.emplace_back("count(*)");
  std::ranges::transform(columns, std::back_inserter(items), aggregates_of);
  std::string text =
      fmt::format("SELECT {} FROM {}.{}", fmt::join(items, ", "),
                  sql::quote_identifier(table.database), sql::quote_identifier(table.name));
  if (keys.empty()) return text;
  return fmt::format("{} WHERE {} GROUP BY {}", text, fmt::join(terms, " AND "),
                     fmt::join(keys, ", "));
}

void scan(Session& session, const catalog::Table& table, const sql::PartitionSpec& spec,
          std::span<const Field> columns, std::vector<Findings>& parts) {
  const size_t key_count = table.partition_keys.size();
  const sql::QueryPtr query = sql::parse_query(scan_text(table, spec, columns));
  const Result result = session.query([&] { return session.analyzer().query(*query); });
  std::map<std::vector<Value>, std::vector<Value>> groups;
  while (const std::optional<Batch> batch = result.rows->next()) {
    for (size_t row = 0; row < batch->rows; ++row) {
      std::vector<Value> values;
      for (const ColumnView& column : batch->columns) values.push_back(column.value(row));
      groups[{values.begin(), values.begin() + key_count}].assign(values.begin() + key_count,
                                                                  values.end());
    }
  }
  for (Findings& part : parts) {
    std::vector<Value>& values =
        groups[part.partition ? session.analyzer().partition_values(table, part.partition->values)
                              : std::vector<Value>{}];
    values.resize(1 + columns.size() * kAggregatesPerColumn);  // An empty partition has no group.
    const int64_t rows = values[0].is_null() ? 0 : values[0].as_int64();
    part.parameters["numRows"] = std::to_string(rows);
    part.parameters["COLUMN_STATS_ACCURATE"] = R"({"BASIC_STATS":"true"})";
    for (size_t i = 0; i < columns.size(); ++i) {
      part.columns.push_back(
          statistics_of(columns[i], rows, std::span(values).subspan(1 + i * kAggregatesPerColumn)));
    }
  }
}

std::vector<Field> analyzed_columns(const catalog::Table& table, const sql::Analyze& statement) {
  const std::vector<Field>& all = table.storage.columns;
  std::vector<Field> columns;
  if (statement.for_columns && statement.columns.empty()) {
    std::ranges::copy_if(all, std::back_inserter(columns),
                         [](const Field& column) { return !column.type.is_nested(); });
  }
  for (const std::string& name : column_names(all, statement.columns)) {
    columns.push_back(*find_column(all, name));
    if (!columns.back().type.is_nested()) continue;
    fail("Statistics are kept for columns of primitive types, and {} is {}", name,
         columns.back().type);
  }
  return columns;
}

void count_files(Session& session, const catalog::Table& table, std::vector<Findings>& parts) {
  warehouse::Snapshot snapshot(session.warehouse());
  for (Findings& part : parts) {
    const std::vector<storage::FileInfo> files = snapshot.files(table, part.partition.get());
    uint64_t bytes = 0;
    for (const storage::FileInfo& file : files) bytes += file.size;
    part.parameters["numFiles"] = std::to_string(files.size());
    part.parameters["totalSize"] = std::to_string(bytes);
  }
}

int64_t whole_number(const std::string& key, const std::string& text) {
  int64_t number = 0;
  if (!parse_integer(text, number)) fail("{} must be a whole number, not {:?}", key, text);
  return number;
}

void set_statistic(ColumnStatistics& statistics, const Field& column, const std::string& key,
                   const std::string& text) {
  static const std::map<std::string, std::optional<int64_t> ColumnStatistics::*> kCounts = {
      {"numnulls", &ColumnStatistics::nulls},
      {"numdvs", &ColumnStatistics::distinct},
      {"maxcollen", &ColumnStatistics::max_length},
      {"numtrues", &ColumnStatistics::trues},
      {"numfalses", &ColumnStatistics::falses}};
  const std::string name = to_lower(key);
  if (const auto count = kCounts.find(name); count != kCounts.end()) {
    statistics.*(count->second) = whole_number(key, text);
  } else if (name == "avgcollen") {
    if (!parse_double(text, statistics.average_length.emplace())) {
      fail("{} must be a number, not {:?}", key, text);
    }
  } else if ((name == "lowvalue" || name == "highvalue") && !has_length(column.type)) {
    (name == "lowvalue" ? statistics.min : statistics.max) = text;
  } else {
    fail("A column of type {} has no statistic {:?}", column.type, key);
  }
}

template <class T, class Combine>
void merge(std::optional<T>& total, const std::optional<T>& part, Combine combine) {
  if (part) total = total ? combine(*total, *part) : *part;
}

}  // namespace

ColumnStatistics known_statistics(Session& session, const catalog::Table& table,
                                  const catalog::Partition* partition, const Field& column) {
  std::vector<catalog::PartitionValues> parts = {partition ? partition->values
                                                           : catalog::PartitionValues{}};
  if (!partition && table.is_partitioned()) parts = session.catalog().partition_values(table, {});
  std::vector<ColumnStatistics> found;
  for (const catalog::PartitionValues& values : parts) {
    for (ColumnStatistics& part : session.catalog().column_statistics(table, values)) {
      if (part.column == column.name) found.push_back(std::move(part));
    }
  }
  return merged_statistics(found, column);
}

ColumnStatistics merged_statistics(const std::vector<ColumnStatistics>& parts,
                                   const Field& column) {
  const auto value_of = [&](const std::string& text) { return value_from_text(text, column.type); };
  const auto lower = [&](const auto& a, const auto& b) {
    return std::ranges::min(a, b, {}, value_of);
  };
  const auto higher = [&](const auto& a, const auto& b) {
    return std::ranges::max(a, b, {}, value_of);
  };
  ColumnStatistics total{.column = column.name};
  size_t averages = 0;
  for (const ColumnStatistics& part : parts) {
    merge(total.min, part.min, lower);
    merge(total.max, part.max, higher);
    merge(total.nulls, part.nulls, std::plus<>());
    merge(total.distinct, part.distinct, std::ranges::max);
    merge(total.average_length, part.average_length, std::plus<>());
    merge(total.max_length, part.max_length, std::ranges::max);
    merge(total.trues, part.trues, std::plus<>());
    merge(total.falses, part.falses, std::plus<>());
    averages += part.average_length.has_value();
  }
  if (averages > 0) *total.average_length /= static_cast<double>(averages);
  return total;
}

void run(Session& session, const sql::Analyze& statement) {
  warehouse::Transaction transaction(session.warehouse(), {write_lock(session, statement.table)});
  const catalog::TablePtr table = table_named(session, statement.table);
  if (table->type == catalog::TableType::View) {
    fail_at(statement.table.offset, "{} is a view, which has no statistics",
            table->qualified_name());
  }
  const std::vector<Field> columns = analyzed_columns(*formats::as_queried(table), statement);
  std::vector<Findings> parts;
  if (is_full_spec(*table, statement.partition)) {
    parts.push_back({table->is_partitioned()
                         ? existing_partition(session, *table, statement.partition)
                         : nullptr});
  } else {
    for (const auto& partition : matching_partitions(session, *table, statement.partition)) {
      parts.push_back({partition});
    }
  }
  count_files(session, *table, parts);
  try {
    for (size_t done = 0; !statement.no_scan && (done == 0 || done < columns.size());
         done += kColumnsPerScan) {
      scan(session, *table, statement.partition,
           std::span(columns).subspan(done, std::min(kColumnsPerScan, columns.size() - done)),
           parts);
    }
  } catch (Error& error) {
    error.set_offset(statement.table.offset);  // It was a place in the query of the scan.
    throw;
  }
  for (Findings& part : parts) store(transaction, table, std::move(part));
  transaction.commit();
}

void apply(const Alteration& alteration, const sql::alter::UpdateStatistics& action) {
  const catalog::Table& table = *alteration.table;
  Findings findings;
  if (!alteration.partition.empty() || (table.is_partitioned() && !action.column.empty())) {
    findings.partition = existing_partition(alteration.session, table, alteration.partition);
  }
  if (action.column.empty()) {
    for (const auto& [key, text] : action.values) {
      if (key != "numRows" && key != "rawDataSize")
        fail("UPDATE STATISTICS sets numRows and rawDataSize");
      findings.parameters[key] = std::to_string(whole_number(key, text));
    }
  } else {
    const Field& column = table.storage.columns[column_index(table.storage.columns, action.column)];
    ColumnStatistics statistics{.column = column.name};
    for (const ColumnStatistics& old : alteration.session.catalog().column_statistics(
             table, findings.partition ? findings.partition->values : catalog::PartitionValues{})) {
      if (old.column == column.name) statistics = old;
    }
    for (const auto& [key, text] : action.values) set_statistic(statistics, column, key, text);
    findings.columns = {statistics};
  }
  store(alteration.transaction, alteration.table, std::move(findings));
}

}  // namespace skep::driver::ddl
