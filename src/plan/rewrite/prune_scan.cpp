// Chooses the partitions and buckets of one scan.

#include <algorithm>
#include <set>

#include "catalog/catalog.h"
#include "catalog/key_filters.h"
#include "common/error.h"
#include "plan/buckets.h"
#include "plan/partition_values.h"
#include "plan/rewrite/rewrite.h"
#include "plan/settings.h"

namespace skep::plan {
namespace {

const Setting kPruneBuckets{"hive.tez.bucket.pruning", SettingType::Boolean, "true",
                            "Read only the buckets that can hold the keys that a query asks for."};

constexpr size_t kMaxBucketKeys = 10'000;

bool is_column(const ExprPtr& expression, ColumnId id) {
  return expression->as<ColumnRef>() && expression->as<ColumnRef>()->id == id;
}

/// The constants, one of which the column must equal for the condition to hold.
std::optional<Exprs> allowed_values(const ExprPtr& condition, ColumnId id) {
  const Exprs& parts = condition->arguments;
  if (condition->is(Operator::In) || condition->is(Operator::Equal)) {
    if (is_column(parts[0], id) && constant_of(parts[1])) {
      return Exprs(parts.begin() + 1, parts.end());
    }
    if (is_column(parts[1], id) && constant_of(parts[0])) return Exprs{parts[0]};
  } else if (condition->is(Operator::And)) {
    for (const ExprPtr& term : parts) {
      if (auto values = allowed_values(term, id)) return values;
    }
  } else if (condition->is(Operator::Or)) {
    Exprs all;
    for (const ExprPtr& term : parts) {
      const auto values = allowed_values(term, id);
      if (!values) return {};
      all.insert(all.end(), values->begin(), values->end());
    }
    return all;
  }
  return {};
}

/// What the catalog can test of one key, so that it need not list every partition.
catalog::KeyFilter key_filter(const ExprPtr& condition, size_t key, const Column& column) {
  const Exprs& parts = condition->arguments;
  std::vector<catalog::KeyFilter> filters;
  if (condition->is(Operator::And) || condition->is(Operator::Or)) {
    for (const ExprPtr& term : parts) filters.push_back(key_filter(term, key, column));
    return condition->is(Operator::And) ? catalog::all_of(key, filters)
                                        : catalog::any_of(key, filters);
  }
  if (const auto values = allowed_values(condition, column.id)) {
    for (const ExprPtr& item : *values) {
      const Value* value = constant_of(item);
      if (!value) return {key};
      if (value->is_null()) continue;
      filters.push_back(catalog::key_between(key, column.type, *value, *value));
    }
    return catalog::any_of(key, filters);
  }
  const bool less = condition->is(Operator::Less) || condition->is(Operator::LessOrEqual);
  if (!less && !condition->is(Operator::Greater) && !condition->is(Operator::GreaterOrEqual)) {
    return {key};
  }
  const bool column_first = is_column(parts[0], column.id);
  const Value* bound = constant_of(parts[column_first ? 1 : 0]);
  if (!bound || !is_column(parts[column_first ? 0 : 1], column.id)) return {key};
  return less == column_first ? catalog::key_between(key, column.type, {}, *bound)
                              : catalog::key_between(key, column.type, *bound, {});
}

/// A condition that fails with an error is left for the rows, if any reach it.
bool may_hold(const Expr& condition, std::span<const Value> row) {
  try {
    return evaluate(condition, row) == Value::of_bool(true);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::User) throw;
    return true;
  }
}

std::vector<ScanPartition> choose_partitions(const catalog::Table& table,
                                             const std::vector<Column>& keys,
                                             const Exprs& conditions,
                                             const AnalyzerContext& context) {
  const Settings& settings = context.functions.settings;
  const Exprs relevant = conditions_on(conditions, output_ids({.output = keys}));
  const ExprPtr condition = make_predicate(Operator::And, relevant);
  if (is_true(condition)) {
    enforce(kStrictPartitionFilter, settings,
            fmt::format("Strict mode needs a condition on the partition columns of {}; add one",
                        table.qualified_name()));
  } else if (constant_of(condition)) {
    return {};
  }
  catalog::PartitionFilter filter;
  for (size_t key = 0; key < keys.size(); ++key) {
    catalog::KeyFilter test = key_filter(condition, key, keys[key]);
    if (!catalog::lets_all_through(test)) filter.push_back(std::move(test));
  }
  Exprs tests;
  for (const ExprPtr& term : relevant) tests.push_back(by_position(term, keys));

  PartitionCodec codec(context.functions);
  std::vector<ScanPartition> chosen;
  std::vector<catalog::PartitionValues> names;
  std::vector<Value> row(keys.size());
  for (catalog::PartitionValues& texts : context.catalog().partition_values(table, filter)) {
    for (size_t key = 0; key < keys.size(); ++key) {
      row[key] = codec.value(texts[key], keys[key].type);
    }
    if (std::ranges::all_of(tests, [&](const ExprPtr& test) { return may_hold(*test, row); })) {
      chosen.push_back({nullptr, row});
      names.push_back(std::move(texts));
    }
  }
  const auto partitions = context.catalog().find_partitions(table, names);
  for (size_t i = 0; i < chosen.size(); ++i) chosen[i].partition = partitions[i];
  std::erase_if(chosen, [](const ScanPartition& entry) { return !entry.partition; });
  return chosen;
}

std::optional<std::vector<int>> choose_buckets(const catalog::Table& table,
                                               const std::vector<Column>& output,
                                               const Exprs& conditions,
                                               const AnalyzerContext& context) {
  const ExprPtr condition = make_predicate(Operator::And, conditions);
  std::vector<Exprs> combinations(1);
  for (const std::string& name : table.storage.bucket_columns) {
    const auto column = std::ranges::find(output, name, &Column::name);
    // Equal floating-point values, 0.0 and -0.0, have different hashes.
    if (column == output.end() || column->type.is_floating()) return {};
    const std::optional<Exprs> values = allowed_values(condition, column->id);
    if (!values || values->size() * combinations.size() > kMaxBucketKeys) return {};
    for (const Exprs& start : std::exchange(combinations, {})) {
      for (const ExprPtr& value : *values) combinations.emplace_back(start).push_back(value);
    }
  }
  ExprBuilder build(context.functions);
  std::set<int> buckets;
  for (const Exprs& keys : combinations) {
    const Value bucket = evaluate(*bucket_of(table, keys, table.storage.bucket_count, build));
    buckets.insert(static_cast<int>(bucket.as_int64()));
  }
  return std::vector<int>(buckets.begin(), buckets.end());
}

bool shares_table_buckets(const Scan& scan) {
  const catalog::StorageDescriptor& table = scan.table->storage;
  return std::ranges::all_of(scan.partitions, [&](const ScanPartition& entry) {
    return !entry.partition || (entry.partition->storage.bucket_count == table.bucket_count &&
                                entry.partition->storage.bucket_columns == table.bucket_columns);
  });
}

}  // namespace

void prune_scan(Scan& scan, const std::vector<Column>& output, const Exprs& conditions,
                const AnalyzerContext& context) {
  const catalog::Table& table = *scan.table;
  if (table.is_partitioned()) {
    std::vector<Column> keys;
    for (size_t i = 0; i < output.size(); ++i) {
      if (scan.columns[i].kind == ScanColumn::Kind::Partition) keys.push_back(output[i]);
    }
    scan.partitions = choose_partitions(table, keys, conditions, context);
  }
  if (!shares_table_buckets(scan)) {
    scan.buckets.reset();
  } else if (!scan.buckets && table.storage.bucket_count > 1 &&
             !table.storage.bucket_columns.empty() &&
             context.functions.settings.boolean(kPruneBuckets)) {
    scan.buckets = choose_buckets(table, output, conditions, context);
  }
}

}  // namespace skep::plan
