#include "catalog/catalog.h"

#include <algorithm>
#include <charconv>
#include <chrono>
#include <tuple>

#include "common/error.h"
#include "storage/layout.h"

namespace skep::catalog {

namespace {

std::optional<int64_t> whole_number(std::string_view text) {
  int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return {};
  return value;
}

}  // namespace

bool StorageDescriptor::operator==(const StorageDescriptor& other) const {
  const auto field = [](const Field& f) { return std::tie(f.name, f.type, f.comment); };
  const auto rest = [](const StorageDescriptor& d) {
    return std::tie(d.location, d.input_format, d.output_format, d.serde, d.serde_parameters,
                    d.bucket_count, d.bucket_columns, d.sort_columns, d.skew, d.foreign_types,
                    d.foreign);
  };
  return rest(*this) == rest(other) && std::ranges::equal(columns, other.columns, {}, field, field);
}

std::optional<int64_t> key_number(std::string_view text) {
  if (const auto number = whole_number(text)) {
    if (*number == INT64_MIN || fmt::format_int(*number).size() != text.size()) return {};
    return number;
  }
  if (text.size() != 10 || text[4] != '-' || text[7] != '-' || std::ranges::count(text, '-') != 2) {
    return {};
  }
  const auto year = whole_number(text.substr(0, 4));
  const auto month = whole_number(text.substr(5, 2));
  const auto day = whole_number(text.substr(8));
  if (!year || !month || !day) return {};
  const auto date = std::chrono::year(static_cast<int>(*year)) / static_cast<int>(*month) /
                    static_cast<int>(*day);
  if (!date.ok()) return {};
  return std::chrono::sys_days(date).time_since_epoch().count();
}

KeyFilter KeyFilter::equal(size_t key, std::string value) {
  return {.key = key, .values = std::vector{std::move(value)}};
}

bool KeyFilter::matches(std::string_view value) const {
  if (const auto number = numbers ? key_number(value) : std::nullopt) {
    const auto holds = [&](NumberRange range) {
      return range.min <= *number && *number <= range.max;
    };
    if (std::ranges::none_of(*numbers, holds)) return false;
  }
  return (!values || std::ranges::find(*values, value) != values->end()) &&
         (!min || *min <= value) && (!max || value <= *max);
}

Database Catalog::database(const std::string& name) {
  if (auto found = find_database(name)) return std::move(*found);
  fail("Database does not exist: {}{}", name, suggest(name, database_names()));
}

TablePtr Catalog::table(const std::string& database_name, const std::string& name) {
  if (TablePtr found = find_table(database_name, name)) return found;
  database(database_name);
  std::vector<std::string> names;
  for (TableSummary& summary : tables(database_name)) names.push_back(std::move(summary.name));
  // Clients recognise a missing table by these words.
  fail("Table not found {} in database {}{}", name, database_name, suggest(name, names));
}

PartitionPtr Catalog::find_partition(const Table& table, const PartitionValues& values) {
  return find_partitions(table, {&values, 1}).front();
}

std::vector<PartitionPtr> Catalog::partitions(const Table& table, const PartitionFilter& filter) {
  std::vector<PartitionPtr> found = find_partitions(table, partition_values(table, filter));
  std::erase(found, nullptr);  // Dropped meanwhile.
  return found;
}

std::string partition_name(const Table& table, std::span<const std::string> values) {
  if (values.size() > table.partition_keys.size()) {
    internal_error("{} has fewer than {} partition keys", table.qualified_name(), values.size());
  }
  std::vector<std::string> keys;
  keys.reserve(values.size());
  for (const Field& key : table.partition_keys) keys.push_back(key.name);
  return storage::partition_name(keys, values);
}

bool is_true(const Properties& properties, std::string_view key) {
  return equals_ignore_case(property_or(properties, key), "true");
}

bool owns_files(const Table& table) {
  if (table.type == TableType::External) return is_true(table.parameters, "external.table.purge");
  return table.type != TableType::View;
}

bool is_transactional(const Table& table) {
  return is_true(table.parameters, "transactional") || is_true(table.parameters, "TRANSACTIONAL");
}

bool is_fully_transactional(const Table& table) {
  return is_transactional(table) &&
         !equals_ignore_case(property_or(table.parameters, "transactional_properties"),
                             "insert_only");
}

void require_unarchived(const Table& table, const Partition& partition) {
  if (is_true(partition.parameters, kIsArchived)) {
    fail("Partition {} of {} is archived; UNARCHIVE it first",
         partition_name(table, partition.values), table.qualified_name());
  }
}

int64_t current_time() {
  return std::chrono::system_clock::to_time_t(std::chrono::system_clock::now());
}

}  // namespace skep::catalog
