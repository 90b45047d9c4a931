#include "driver/ddl/partition_spec.h"

#include <fmt/ranges.h>

#include "common/error.h"
#include "common/regex.h"
#include "driver/ddl/listing.h"
#include "driver/ddl/objects.h"
#include "types/text.h"

namespace skep::driver {
namespace {

const Setting kPartitionNamePattern{
    "hive.metastore.partition.name.whitelist.pattern", SettingType::Text, "",
    "A regular expression that the values of a new partition must match."};

size_t key_index(const catalog::Table& table, const sql::PartitionValue& item) {
  if (!table.is_partitioned()) {
    fail_at(item.column.offset, "{} is not partitioned", table.qualified_name());
  }
  return column_index(table.partition_keys, item.column, "partition column");
}

std::string normalized(Session& session, const Field& key, const sql::PartitionValue& item) {
  if (item.value == catalog::kDefaultPartition) return *item.value;
  return locate_errors(item.column.offset, [&] {
    return session.analyzer().normalize_partition_value(key, *item.value);
  });
}

catalog::PartitionValues normalized_values(Session& session, const catalog::Table& table,
                                           const sql::PartitionSpec& full_spec) {
  catalog::PartitionValues values(full_spec.size());
  for (const sql::PartitionValue& item : full_spec) {
    const size_t key = key_index(table, item);
    values[key] = normalized(session, table.partition_keys[key], item);
  }
  return values;
}

void check_full(const catalog::Table& table, const sql::PartitionSpec& spec) {
  if (is_full_spec(table, spec)) return;
  std::vector<std::string> keys;
  keys.reserve(table.partition_keys.size());
  for (const Field& key : table.partition_keys) keys.push_back(key.name);
  throw Error(ErrorKind::User,
              fmt::format("Give a value for every partition column of {}: {}",
                          table.qualified_name(), fmt::join(keys, ", ")),
              spec.empty() ? std::nullopt : std::optional(spec[0].column.offset));
}

}  // namespace

bool is_full_spec(const catalog::Table& table, const sql::PartitionSpec& spec) {
  std::set<size_t> given;
  for (const sql::PartitionValue& item : spec) {
    const size_t key = key_index(table, item);
    if (item.value && item.comparison == "=") given.insert(key);
  }
  return given.size() == table.partition_keys.size() && given.size() == spec.size();
}

catalog::PartitionValues full_partition_values(Session& session, const catalog::Table& table,
                                               const sql::PartitionSpec& spec) {
  check_full(table, spec);
  for (const sql::PartitionValue& item : spec) {
    if (!item.value->empty()) continue;
    fail_at(item.column.offset, "Partition column {} cannot be empty", item.column.text);
  }
  return normalized_values(session, table, spec);
}

void check_new_partition(const Settings& settings, const catalog::PartitionValues& values) {
  const std::string_view reserved_texts[] = {
      settings.find("hive.exec.default.partition.name").value_or(catalog::kDefaultPartition),
      "_INTERMEDIATE_ORIGINAL", "_INTERMEDIATE_ARCHIVED", "_INTERMEDIATE_EXTRACTED"};
  const std::string_view pattern = settings.text(kPartitionNamePattern);
  for (const std::string& value : values) {
    for (const std::string_view reserved : reserved_texts) {
      if (value.find(reserved) == std::string::npos) continue;
      fail("A partition value cannot hold {}, which is reserved", reserved);
    }
    if (!pattern.empty() && !Regex(pattern).matches(value)) {
      fail("The partition value {:?} does not match {}", value, kPartitionNamePattern.name);
    }
  }
}

PartitionCondition::PartitionCondition(Session& session, const catalog::Table& table,
                                       const sql::PartitionSpec& spec)
    : session_(session) {
  for (const sql::PartitionValue& item : spec) {
    const size_t key = key_index(table, item);
    if (!item.value) continue;
    const Field& column = table.partition_keys[key];
    Term term{key, column.type, item.comparison, *item.value};
    if (term.text == catalog::kDefaultPartition) {
      if (term.comparison != "=" && term.comparison != "<>") {
        fail_at(item.column.offset, "The default partition is compared only with = or <>");
      }
    } else if (term.comparison != "like") {
      term.text = normalized(session, column, item);
      term.value = value_from_text(term.text, column.type);
    }
    // Other types have several spellings of one value, such as 1 and 01.
    if (term.comparison == "=" && column.type.is(TypeKind::String)) {
      filter_.push_back(catalog::KeyFilter::equal(key, term.text));
    }
    terms_.push_back(std::move(term));
  }
}

bool PartitionCondition::holds(const Term& term, const std::string& text) const {
  const std::string& comparison = term.comparison;
  if (comparison == "like") {
    return text != catalog::kDefaultPartition && ddl::like_matcher(session_, term.text)(text);
  }
  if (text == term.text) return comparison.find('=') != std::string::npos;
  if (term.value.is_null()) return comparison == "<>";
  if (text == catalog::kDefaultPartition) return false;
  const Value value = value_from_text(text, term.type);
  if (value.is_null()) return false;
  const std::weak_ordering order = value <=> term.value;
  return comparison.find(order < 0 ? '<' : (order > 0 ? '>' : '=')) != std::string::npos;
}

bool PartitionCondition::matches(const catalog::PartitionValues& values) const {
  return std::ranges::all_of(terms_,
                             [&](const Term& term) { return holds(term, values[term.key]); });
}

std::vector<catalog::PartitionValues> matching_values(Session& session, const catalog::Table& table,
                                                      const sql::PartitionSpec& spec) {
  const PartitionCondition condition(session, table, spec);
  if (!spec.empty() && is_full_spec(table, spec)) {
    // Spares a listing of every partition for each clause of a long DROP PARTITION.
    catalog::PartitionValues exact = normalized_values(session, table, spec);
    if (session.catalog().find_partition(table, exact)) return {std::move(exact)};
  }
  std::vector<catalog::PartitionValues> values =
      session.catalog().partition_values(table, condition.filter());
  std::erase_if(values, [&](const auto& partition) { return !condition.matches(partition); });
  return values;
}

std::vector<catalog::PartitionPtr> matching_partitions(Session& session,
                                                       const catalog::Table& table,
                                                       const sql::PartitionSpec& spec) {
  std::vector<catalog::PartitionPtr> partitions =
      session.catalog().find_partitions(table, matching_values(session, table, spec));
  std::erase(partitions, nullptr);
  return partitions;
}

std::vector<catalog::PartitionPtr> existing_partitions(Session& session,
                                                       const catalog::Table& table,
                                                       const sql::PartitionSpec& spec) {
  std::vector<catalog::PartitionPtr> partitions = matching_partitions(session, table, spec);
  if (!partitions.empty()) return partitions;
  std::vector<std::string> terms;
  for (const sql::PartitionValue& item : spec) {
    terms.push_back(item.column.text + (item.value ? item.comparison + *item.value : ""));
  }
  fail_at(spec.empty() ? 0 : spec[0].column.offset, "Partition not found: {} has no partition ({})",
          table.qualified_name(), fmt::to_string(fmt::join(terms, ", ")));
}

catalog::PartitionPtr existing_partition(Session& session, const catalog::Table& table,
                                         const sql::PartitionSpec& spec) {
  const catalog::PartitionValues values = full_partition_values(session, table, spec);
  catalog::PartitionPtr partition = session.catalog().find_partition(table, values);
  return partition ? partition : existing_partitions(session, table, spec).front();
}

}  // namespace skep::driver
