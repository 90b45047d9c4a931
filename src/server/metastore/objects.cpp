#include "server/metastore/objects.h"

#include <set>

#include "common/regex.h"
#include "driver/ddl/objects.h"
#include "storage/files.h"
#include "storage/layout.h"
#include "storage/path.h"

namespace skep::server::metastore {

void check_catalog(std::string_view name) {
  if (name.empty() || equals_ignore_case(name, hive::kCatalog)) return;
  fail_with(Fault::NoSuchObject, "There is no catalog {}; the only one is {}", name,
            hive::kCatalog);
}

std::string_view without_catalog(std::string_view text) {
  const size_t end = text.find('#');
  if (!text.starts_with('@') || end == std::string_view::npos) return text;
  check_catalog(text.substr(1, end - 1));
  text.remove_prefix(end + 1);
  return text == "!" ? "" : text;  // The mark of an empty name.
}

std::string database_name(std::string_view text) { return to_lower(trim(without_catalog(text))); }

TableName::TableName(std::string_view database_text, std::string_view table_text)
    : database(database_name(database_text)), table(to_lower(trim(table_text))) {}

warehouse::Lock write_lock(const TableName& name) {
  return warehouse::write_lock(name.database, name.table);
}

catalog::Database database_named(Connection& connection, std::string_view name) {
  const std::string wanted = database_name(name);
  if (auto found = connection.catalog().find_database(wanted)) return std::move(*found);
  fail_with(Fault::NoSuchObject, "Database does not exist: {}", wanted);
}

catalog::TablePtr table_named(Connection& connection, const TableName& name) {
  if (auto found = connection.catalog().find_table(name.database, name.table)) return found;
  fail_with(Fault::NoSuchObject, "{}.{} table not found", name.database, name.table);
}

catalog::PartitionPtr partition_of(Connection& connection, const catalog::Table& table,
                                   const catalog::PartitionValues& values) {
  if (values.size() != table.partition_keys.size() || values.empty()) {
    fail("{} has {} partition keys, but {} values were given", table.qualified_name(),
         table.partition_keys.size(), values.size());
  }
  if (auto found = connection.catalog().find_partition(table, values)) return found;
  fail_with(Fault::NoSuchObject, "Partition not found: {} of {}",
            catalog::partition_name(table, values), table.qualified_name());
}

std::optional<catalog::PartitionValues> values_in(const catalog::Table& table,
                                                  std::string_view name) {
  auto parts = storage::parse_partition_name(name);
  if (!parts || parts->empty() || parts->size() != table.partition_keys.size()) return {};
  catalog::PartitionValues values;
  for (auto& [key, value] : *parts) {
    if (!equals_ignore_case(key, table.partition_keys[values.size()].name)) return {};
    values.push_back(std::move(value));
  }
  return values;
}

catalog::PartitionValues required_values_in(const catalog::Table& table, std::string_view name) {
  if (auto values = values_in(table, name)) return std::move(*values);
  fail_with(Fault::NoSuchObject, "{:?} does not name a partition of {}", name,
            table.qualified_name());
}

std::vector<catalog::PartitionPtr> partitions_named(Connection& connection,
                                                    const catalog::Table& table,
                                                    const Names& names) {
  std::vector<catalog::PartitionValues> wanted;
  std::set<catalog::PartitionValues> seen;
  for (const std::string& name : names) {
    auto values = values_in(table, name);
    if (values && seen.insert(*values).second) wanted.push_back(std::move(*values));
  }
  std::vector<catalog::PartitionPtr> found = connection.catalog().find_partitions(table, wanted);
  std::erase(found, nullptr);
  return found;
}

catalog::PartitionFilter leading_filter(const catalog::Table& table, const Names& values) {
  if (values.size() > table.partition_keys.size()) {
    fail("{} has {} partition keys, but {} values were given", table.qualified_name(),
         table.partition_keys.size(), values.size());
  }
  catalog::PartitionFilter filter;
  for (size_t key = 0; key < values.size(); ++key) {
    if (!values[key].empty()) filter.push_back(catalog::KeyFilter::equal(key, values[key]));
  }
  return filter;
}

std::vector<idl::Partition> partitions_to_wire(const catalog::Table& table,
                                               std::span<const catalog::PartitionPtr> partitions) {
  std::vector<idl::Partition> result;
  result.reserve(partitions.size());
  for (const catalog::PartitionPtr& partition : partitions) {
    if (partition) result.push_back(hive::to_wire(table, *partition));
  }
  return result;
}

Names names_like(Names names, std::string_view pattern) {
  if (trim(pattern).empty()) return names;
  std::string expression;
  for (const char c : trim(pattern)) {
    if (c == '*') expression += '.';
    expression += c;
  }
  Regex regex(expression, {.ignore_case = true});
  std::erase_if(names, [&](const std::string& name) { return !regex.matches(name); });
  return names;
}

void check_new_name(std::string_view name) {
  if (name.empty()) fail_with(Fault::InvalidObject, "A name cannot be empty");
  try {
    driver::check_object_name(name, 0);
  } catch (const Error& error) {
    throw idl::Failure(Fault::InvalidObject, error.what());
  }
}

void qualify(Connection& connection, std::string& location) {
  if (location.empty()) return;
  location = storage::qualify(location, connection.session.settings());
  const auto file =
      storage::is_local(location) ? storage::local_file_system()->stat(location) : std::nullopt;
  // Dropping a table there would take the roles, the grants or the users with it.
  if (file && !file->is_directory &&
      storage::parent(storage::canonical(location)) ==
          storage::canonical(connection.warehouse().home())) {
    fail_with(Fault::InvalidObject, "{} is one of Skep's own files", location);
  }
}

bool is_set_in(const idl::EnvironmentContext& context, const std::string& key) {
  const auto found = context.properties.find(key);
  return found != context.properties.end() && equals_ignore_case(found->second, "true");
}

}  // namespace skep::server::metastore
