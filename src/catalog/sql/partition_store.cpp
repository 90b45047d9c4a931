#include "catalog/sql/partition_store.h"

#include <algorithm>
#include <chrono>
#include <deque>
#include <map>
#include <unordered_map>
#include <unordered_set>

#include "catalog/partition_names.h"
#include "common/error.h"

namespace skep::catalog {
namespace {

using Row = SqlConnection::Row;
using Argument = SqlConnection::Argument;

// The index holds only the start of a long value, and this for a value that has no number.
constexpr size_t kIndexedBytes = 256;
constexpr int64_t kNoNumber = INT64_MIN;
// More ranges than this are read as one.
constexpr size_t kMaxRanges = 32;
constexpr int64_t kFirstProbe = 32;
constexpr int64_t kProbeGrowth = 8;

std::string_view indexed(std::string_view value) { return value.substr(0, kIndexedBytes); }

/// An inclusive range of one of the three indexes.
struct Range {
  enum class Index { Name, Text, Number };

  Index index = Index::Name;
  size_t key = 0;
  std::string first;
  std::string last;
  NumberRange numbers;
};

/// Ranges that together hold every partition that passes a filter.
using Search = std::vector<Range>;

Range number_range(size_t key, NumberRange numbers) {
  return {.index = Range::Index::Number, .key = key, .numbers = numbers};
}

std::optional<Search> search_by_key(const KeyFilter& filter) {
  const auto texts = [&](std::string_view first, std::string_view last) {
    return Range{Range::Index::Text, filter.key, std::string(indexed(first)),
                 std::string(indexed(last))};
  };
  Search search;
  if (filter.values && filter.values->size() > kMaxRanges) {
    const auto [first, last] = std::ranges::minmax(*filter.values);
    search.push_back(texts(first, last));
  } else if (filter.values) {
    for (const std::string& value : *filter.values) search.push_back(texts(value, value));
  } else if (filter.numbers) {
    const std::vector<NumberRange>& ranges = *filter.numbers;
    if (ranges.size() > kMaxRanges) {
      search.push_back(
          number_range(filter.key, {std::ranges::min(ranges, {}, &NumberRange::min).min,
                                    std::ranges::max(ranges, {}, &NumberRange::max).max}));
    } else {
      for (const NumberRange range : ranges) search.push_back(number_range(filter.key, range));
    }
    search.push_back(number_range(filter.key, {kNoNumber, kNoNumber}));
  } else if (filter.min || filter.max) {
    search.push_back(
        texts(filter.min.value_or(""), filter.max.value_or(std::string(kIndexedBytes, '\xff'))));
  } else {
    return {};
  }
  return search;
}

/// The usual text of the one value that the filter allows.
std::optional<std::string> fixed_value(const KeyFilter& filter, const Type& type) {
  if (filter.values && filter.values->size() == 1) return filter.values->front();
  if (!filter.numbers || filter.numbers->size() != 1) return {};
  const auto [min, max] = filter.numbers->front();
  if (min != max) return {};
  if (!type.is(TypeKind::Date)) return fmt::to_string(min);
  const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(min))};
  return fmt::format("{:04}-{:02}-{:02}", int{date.year()}, unsigned{date.month()},
                     unsigned{date.day()});
}

/// Leading keys that are fixed give a range of names. Nothing if the first is not.
std::optional<Search> search_by_name(const Table& table, const PartitionFilter& filter) {
  Search search;
  PartitionValues leading;
  for (size_t key = 0; key == leading.size() && key < table.partition_keys.size(); ++key) {
    for (const KeyFilter& condition : filter) {
      if (condition.key != key) continue;
      auto value = fixed_value(condition, table.partition_keys[key].type);
      if (!value) continue;
      leading.push_back(std::move(*value));
      if (!condition.values || condition.values->size() != 1) {
        search.push_back(number_range(key, {kNoNumber, kNoNumber}));
      }
      break;
    }
  }
  if (leading.empty()) return {};
  const std::string name = partition_name(table, leading);
  const bool is_whole = leading.size() == table.partition_keys.size();
  search.push_back(
      {.first = is_whole ? name : name + '/', .last = is_whole ? name : prefix_end(name + '/')});
  return search;
}

/// The names that a search finds, unless one of its ranges has `limit` or more.
std::optional<std::vector<std::string>> run_search(SqlSession& sql, const Table& table,
                                                   const Search& search, int64_t limit) {
  std::vector<std::string> names;
  for (const Range& range : search) {
    int64_t count = 0;
    const auto collect = [&](const Row& row) {
      names.emplace_back(row.bytes(0));
      ++count;
    };
    const auto key = static_cast<int64_t>(range.key);
    // The order makes every database choose the index that is meant, with or without statistics.
    if (range.index == Range::Index::Name) {
      sql.execute(
          "SELECT name FROM skep_partitions WHERE table_id = ? AND name BETWEEN ? AND ?"
          " ORDER BY name LIMIT ?",
          {table.id, range.first, range.last, limit}, collect);
    } else if (range.index == Range::Index::Text) {
      sql.execute(
          "SELECT name FROM skep_partition_keys WHERE table_id = ? AND key_index = ?"
          " AND text_value BETWEEN ? AND ? ORDER BY text_value LIMIT ?",
          {table.id, key, range.first, range.last, limit}, collect);
    } else {
      sql.execute(
          "SELECT name FROM skep_partition_keys WHERE table_id = ? AND key_index = ?"
          " AND number_value BETWEEN ? AND ? ORDER BY number_value LIMIT ?",
          {table.id, key, range.numbers.min, range.numbers.max, limit}, collect);
    }
    if (count == limit) return {};
  }
  return names;
}

/// Tries each search under a growing limit, so the cost follows that of the narrowest.
std::vector<std::string> run_narrowest(SqlSession& sql, const Table& table,
                                       const std::vector<Search>& searches) {
  for (int64_t limit = searches.size() == 1 ? INT64_MAX : kFirstProbe;; limit *= kProbeGrowth) {
    for (const Search& search : searches) {
      if (auto names = run_search(sql, table, search, limit)) return std::move(*names);
    }
  }
}

std::string encode_foreign(const Properties& foreign) {
  return foreign.empty() ? std::string() : encode(foreign);
}

}  // namespace

std::vector<PartitionValues> PartitionStore::values(const Table& table,
                                                    const PartitionFilter& filter) {
  if (!table.is_partitioned()) return {};
  std::vector<Search> searches;
  if (auto search = search_by_name(table, filter)) searches.push_back(std::move(*search));
  for (const KeyFilter& condition : filter) {
    if (auto search = search_by_key(condition)) searches.push_back(std::move(*search));
  }
  std::vector<std::string> names;
  if (searches.empty()) {
    names = sql_.column("SELECT name FROM skep_partitions WHERE table_id = ? ORDER BY name",
                        {table.id});
  } else {
    names = run_narrowest(sql_, table, searches);
    std::ranges::sort(names);
    names.erase(std::ranges::unique(names).begin(), names.end());
  }
  std::vector<PartitionValues> found;
  for (const std::string& name : names) {
    PartitionValues values = partition_values_of(name);
    if (passes(filter, values)) found.push_back(std::move(values));
  }
  return found;
}

std::vector<PartitionPtr> PartitionStore::find(const Table& table,
                                               std::span<const PartitionValues> wanted) {
  if (wanted.empty()) return {};
  struct Stored {
    std::string location;
    int64_t descriptor = 0;
    Partition partition;
  };
  std::vector<std::string> names;
  for (const PartitionValues& values : wanted) names.push_back(partition_name(table, values));
  std::unordered_map<std::string, Stored> stored;
  std::map<int64_t, StorageDescriptor> descriptors;
  sql_.execute_batches(
      "SELECT name, location, descriptor_id, create_time, parameters, foreign_fields"
      " FROM skep_partitions WHERE table_id = ? AND name IN ({})",
      {table.id}, "?", std::vector<Argument>(names.begin(), names.end()), [&](const Row& row) {
        Partition partition{.parameters = decode<Properties>(row.bytes(4)),
                            .create_time = row.integer(3)};
        if (!row.bytes(5).empty()) partition.foreign = decode<Properties>(row.bytes(5));
        stored.try_emplace(std::string(row.bytes(0)), std::string(row.bytes(1)), row.integer(2),
                           std::move(partition));
      });

  std::vector<PartitionPtr> found(wanted.size());
  for (size_t i = 0; i < wanted.size(); ++i) {
    const auto entry = stored.find(names[i]);
    if (entry == stored.end()) continue;
    const auto [known, added] = descriptors.try_emplace(entry->second.descriptor);
    if (added) {
      // Descriptors never change, and go only with their table.
      auto descriptor = sql_.document<StorageDescriptor>(
          "SELECT document FROM skep_descriptors WHERE table_id = ? AND id = ?",
          {table.id, known->first});
      if (!descriptor) fail("Table not found {}: it was dropped", table.qualified_name());
      known->second = std::move(*descriptor);
    }
    auto partition = std::make_shared<Partition>(entry->second.partition);
    partition->values = wanted[i];
    partition->storage = known->second;
    partition->storage.location = entry->second.location;
    found[i] = std::move(partition);
  }
  return found;
}

void PartitionStore::add(const Table& table, std::span<const Partition> partitions) {
  const auto exists = [&](std::string_view name) {
    fail("Partition {} of {} already exists", name, table.qualified_name());
  };
  std::vector<std::string> names;
  names.reserve(partitions.size());
  std::unordered_set<std::string_view> distinct;
  for (const Partition& partition : partitions) {
    const std::string& name = names.emplace_back(partition_name(table, partition.values));
    if (partition.values.size() != table.partition_keys.size()) {
      fail("Partition {} lacks some of the keys of {}", name, table.qualified_name());
    }
    if (!distinct.insert(sql_.key(name)).second) exists(name);
  }
  sql_.execute_batches("SELECT name FROM skep_partitions WHERE table_id = ? AND name IN ({})",
                       {table.id}, "?", std::vector<Argument>(names.begin(), names.end()),
                       [&](const Row& row) { exists(row.bytes(0)); });

  std::deque<std::string> texts;  // What `rows` points into.
  std::vector<Argument> rows;
  StorageDescriptor last;
  int64_t descriptor = 0;
  for (size_t i = 0; i < partitions.size(); ++i) {
    const Partition& partition = partitions[i];
    last.location = partition.storage.location;
    if (i == 0 || last != partition.storage) {
      last = partition.storage;
      descriptor = store_descriptor(table, last);
    }
    rows.insert(rows.end(), {table.id, names[i], texts.emplace_back(sql_.place(last.location)),
                             partition.storage.location, descriptor, or_now(partition.create_time),
                             texts.emplace_back(encode(partition.parameters)),
                             texts.emplace_back(encode_foreign(partition.foreign))});
  }
  sql_.execute_batches("INSERT INTO skep_partitions VALUES {}", {}, "(?, ?, ?, ?, ?, ?, ?, ?)",
                       rows);
  index(table.id, names);
}

void PartitionStore::replace(const Table& table, const Partition& partition) {
  const std::string name = partition_name(table, partition.values);
  require(table, name);
  sql_.execute(
      "UPDATE skep_partitions SET place = ?, location = ?, descriptor_id = ?, create_time = ?,"
      " parameters = ?, foreign_fields = ? WHERE table_id = ? AND name = ?",
      {sql_.place(partition.storage.location), partition.storage.location,
       store_descriptor(table, partition.storage), or_now(partition.create_time),
       encode(partition.parameters), encode_foreign(partition.foreign), table.id, name});
}

void PartitionStore::remove(const Table& table, const PartitionValues& values) {
  const std::string name = partition_name(table, values);
  require(table, name);
  sql_.execute("DELETE FROM skep_partitions WHERE table_id = ? AND name = ?", {table.id, name});
  int64_t key = 0;
  for (const std::string& value : partition_values_of(name)) {
    sql_.execute(
        "DELETE FROM skep_partition_keys WHERE table_id = ? AND key_index = ? AND text_value = ?"
        " AND name = ?",
        {table.id, key++, indexed(value), name});
  }
}

void PartitionStore::remove_all(const Table& table) {
  sql_.execute("DELETE FROM skep_partition_keys WHERE table_id = ?", {table.id});
  sql_.execute("DELETE FROM skep_partitions WHERE table_id = ?", {table.id});
  sql_.execute("DELETE FROM skep_descriptors WHERE table_id = ?", {table.id});
}

void PartitionStore::index_all() {
  std::vector<int64_t> tables;
  sql_.execute("SELECT DISTINCT table_id FROM skep_partitions", {},
               [&](const Row& row) { tables.push_back(row.integer(0)); });
  for (const int64_t id : tables) {
    index(id, sql_.column("SELECT name FROM skep_partitions WHERE table_id = ?", {id}));
  }
}

void PartitionStore::index(int64_t table_id, std::span<const std::string> names) {
  std::deque<PartitionValues> values;  // What `rows` points into.
  std::vector<Argument> rows;
  for (const std::string& name : names) {
    int64_t key = 0;
    for (const std::string& value : values.emplace_back(partition_values_of(name))) {
      rows.insert(rows.end(),
                  {table_id, key++, indexed(value), name, key_number(value).value_or(kNoNumber)});
    }
  }
  sql_.execute_batches("INSERT INTO skep_partition_keys VALUES {}", {}, "(?, ?, ?, ?, ?)", rows);
}

void PartitionStore::require(const Table& table, const std::string& name) {
  if (!sql_.has_row("SELECT 1 FROM skep_partitions WHERE table_id = ? AND name = ?",
                    {table.id, name})) {
    fail("Partition not found: {} of {}", name, table.qualified_name());
  }
}

int64_t PartitionStore::store_descriptor(const Table& table, const StorageDescriptor& descriptor) {
  StorageDescriptor shared = descriptor;
  shared.location.clear();
  const std::string encoded = encode(shared);
  if (const auto known =
          sql_.integer("SELECT id FROM skep_descriptors WHERE table_id = ? AND document = ?",
                       {table.id, encoded})) {
    return *known;
  }
  const int64_t id = sql_.next_id();
  sql_.execute("INSERT INTO skep_descriptors VALUES (?, ?, ?)", {table.id, id, encoded});
  return id;
}

}  // namespace skep::catalog
