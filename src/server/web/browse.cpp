#include "server/web/browse.h"

#include "common/error.h"
#include "common/secrets.h"
#include "driver/access/visibility.h"
#include "sql/parser.h"

namespace skep::server::web {
namespace {

constexpr int kSampleRows = 100;

catalog::TablePtr visible_table(driver::Session& session, const TableName& name) {
  catalog::TablePtr table =
      session.catalog().find_table(to_lower(name.database), to_lower(name.table));
  if (!table || !driver::access::can_see(session, *table)) {
    fail("there is no table {}.{} that you may see", name.database, name.table);
  }
  return table;
}

std::string_view type_name(catalog::TableType type) {
  switch (type) {
    case catalog::TableType::External:
      return "external table";
    case catalog::TableType::View:
      return "view";
    case catalog::TableType::MaterializedView:
      return "materialized view";
    default:
      return "table";
  }
}

std::string shown_value(std::string_view name, std::string_view value) {
  return is_secret(name) ? std::string(kHidden) : hide_secrets(value);
}

Json details(const catalog::Table& table) {
  const catalog::StorageDescriptor& storage = table.storage;
  Json pairs = Json::array();
  const auto add = [&](std::string_view name, std::string_view value) {
    if (!value.empty()) pairs.push_back(Json::array({name, shown_value(name, value)}));
  };
  add("Owner", table.owner);
  add("Location", storage.location);
  add("Input format", storage.input_format);
  add("SerDe", storage.serde);
  for (const auto& [name, value] : storage.serde_parameters) add("SerDe: " + name, value);
  if (storage.bucket_count > 0) {
    add("Buckets",
        fmt::format("{}, by {}", storage.bucket_count, fmt::join(storage.bucket_columns, ", ")));
  }
  return pairs;
}

Json describe_partition(const catalog::Table& table, const catalog::Partition& partition) {
  const auto statistic = [&](std::string_view key) {
    return property_or(partition.parameters, key, "-1");
  };
  return {{"name", catalog::partition_name(table, partition.values)},
          {"values", partition.values},
          {"location", hide_secrets(partition.storage.location)},
          {"created", partition.create_time},
          {"rows", statistic("numRows")},
          {"files", statistic("numFiles")},
          {"size", statistic("totalSize")}};
}

}  // namespace

Json list_tables(driver::Session& session, const std::string& database) {
  Json tables = Json::array();
  for (const auto& table : driver::access::visible_tables(session, to_lower(database))) {
    tables.push_back({{"name", table.name}, {"type", type_name(table.type)}});
  }
  return tables;
}

Json describe_table(driver::Session& session, const TableName& name) {
  const catalog::TablePtr table = visible_table(session, name);
  Json columns = Json::array();
  for (const auto* fields : {&table->storage.columns, &table->partition_keys}) {
    for (const Field& field : *fields) {
      columns.push_back({{"name", field.name},
                         {"type", field.type.name()},
                         {"comment", field.comment},
                         {"partitionKey", fields == &table->partition_keys}});
    }
  }
  Json properties = Json::object();
  for (const auto& [key, value] : table->parameters) properties[key] = shown_value(key, value);
  return {
      {"type", type_name(table->type)},      {"created", table->create_time},
      {"columns", std::move(columns)},       {"details", details(*table)},
      {"properties", std::move(properties)}, {"viewText", hide_secrets(table->view_original_text)}};
}

Json list_partitions(driver::Session& session, const TableName& name, const std::string& filter,
                     size_t offset, size_t limit) {
  const catalog::TablePtr table = visible_table(session, name);
  std::vector<catalog::PartitionValues> all = session.catalog().partition_values(*table, {});
  if (const std::string wanted = to_lower(filter); !wanted.empty()) {
    std::erase_if(all, [&](const catalog::PartitionValues& values) {
      const auto matches = [&](std::string_view text) {
        return to_lower(text).find(wanted) != std::string::npos;
      };
      return std::ranges::none_of(values, matches) &&
             !matches(catalog::partition_name(*table, values));
    });
  }
  offset = std::min(offset, all.size());
  const auto page = std::span(all).subspan(offset, std::min(limit, all.size() - offset));
  Json partitions = Json::array();
  for (const catalog::PartitionPtr& partition : session.catalog().find_partitions(*table, page)) {
    if (partition) partitions.push_back(describe_partition(*table, *partition));
  }
  return {{"total", all.size()}, {"partitions", std::move(partitions)}};
}

std::string sample_query(driver::Session& session, const TableName& name,
                         const std::vector<std::string>& partition) {
  const catalog::TablePtr table = visible_table(session, name);
  if (partition.size() > table->partition_keys.size()) {
    fail("{} has only {} partition keys", table->qualified_name(), table->partition_keys.size());
  }
  std::string text = fmt::format("SELECT * FROM {}.{}", sql::quote_identifier(table->database),
                                 sql::quote_identifier(table->name));
  for (size_t i = 0; i < partition.size(); ++i) {
    const Field& key = table->partition_keys[i];
    text += fmt::format(" {} {} ", i == 0 ? "WHERE" : "AND", sql::quote_identifier(key.name));
    text += partition[i] == catalog::kDefaultPartition && !key.type.is_text()
                ? "IS NULL"
                : fmt::format("= CAST({} AS {})", sql::quote_string(partition[i]),
                              sql::quote_type(key.type));
  }
  return fmt::format("{} LIMIT {}", text, kSampleRows);
}

}  // namespace skep::server::web
