// Binds the scan of a stored table, with its virtual columns and TABLESAMPLE.

#include <algorithm>

#include "catalog/catalog.h"
#include "common/error.h"
#include "formats/acid/row_id.h"
#include "formats/class_names.h"
#include "plan/bind/expression_binder.h"
#include "plan/buckets.h"

namespace skep::plan {
namespace {

/// The condition for rows to be in the sample. Sets the buckets whose files can hold them.
ExprPtr sample_buckets(const sql::Sample& sample, Scan& scan, const Scope& scope,
                       const Environment& environment) {
  const catalog::StorageDescriptor& storage = scan.table->storage;
  if (sample.bucket < 1 || sample.bucket > sample.buckets || sample.buckets > INT32_MAX) {
    fail("There is no bucket {} out of {}", sample.bucket, sample.buckets);
  }
  Exprs bucket_keys;
  for (const std::string& name : storage.bucket_columns) {
    if (const Named* column = scope.find("", to_lower(name))) bucket_keys.push_back(column->value);
  }
  Exprs keys = ExprBinder(environment, {"TABLESAMPLE", &scope}).bind_all(sample.on);
  if (keys.empty() && bucket_keys.empty()) {
    fail("{} has no buckets, so TABLESAMPLE needs ON and what to hash", scan.table->name);
  }
  if (keys.empty() || std::ranges::is_permutation(keys, bucket_keys, ExprEqual{})) {
    keys = bucket_keys;
    const int64_t count = storage.bucket_count;
    if (count > 0 && (count % sample.buckets == 0 || sample.buckets % count == 0)) {
      scan.buckets.emplace();
      for (int64_t i = (sample.bucket - 1) % count; i < count; i += sample.buckets) {
        scan.buckets->push_back(static_cast<int>(i));
      }
    }
  }
  ExprBuilder& build = environment.analysis.build;
  return build.compare(Operator::Equal,
                       bucket_of(*scan.table, keys, static_cast<int>(sample.buckets), build),
                       make_bigint(sample.bucket - 1));
}

Sample sample_by_size(const sql::Sample& sample) {
  if (sample.kind == sql::Sample::Kind::Percent) {
    if (!(sample.percent >= 0 && sample.percent <= 100)) {
      fail("A sample's percentage must be from 0 to 100");
    }
    return {Sample::Unit::Percent, sample.percent};
  }
  return {sample.kind == sql::Sample::Kind::Rows ? Sample::Unit::Rows : Sample::Unit::Bytes,
          static_cast<double>(sample.amount)};
}

}  // namespace

Relation bind_table(const catalog::TablePtr& table, const std::string& alias,
                    const std::optional<sql::Sample>& sample, const Environment& environment) {
  using Kind = ScanColumn::Kind;
  Scan scan{table};
  std::vector<Column> output;
  Scope scope;
  // Hive's other SerDes give a struct's field names in lower case.
  const auto serde = formats::find_serde_class(table->storage.serde);
  const bool keeps_spelling =
      serde == formats::SerDeClass::Orc || serde == formats::SerDeClass::Parquet;
  const auto add = [&](const Field& field, Kind kind, size_t index) {
    const bool stored = kind == Kind::Data || kind == Kind::Partition;
    if (!stored && scope.find("", field.name)) return;
    scan.columns.push_back({kind, index});
    output.push_back(environment.analysis.new_column(
        field.name, keeps_spelling ? field.type : field.type.in_lower_case()));
    scope.add({alias, field.name, make_reference(output.back()),
               stored ? Named::Visibility::Normal : Named::Visibility::Virtual});
  };
  for (size_t i = 0; i < table->storage.columns.size(); ++i) {
    add(table->storage.columns[i], Kind::Data, i);
  }
  for (size_t i = 0; i < table->partition_keys.size(); ++i) {
    add(table->partition_keys[i], Kind::Partition, i);
  }
  add({"input__file__name", TypeKind::String}, Kind::FileName, 0);
  add({"block__offset__inside__file", TypeKind::BigInt}, Kind::BlockOffset, 0);
  if (catalog::is_transactional(*table)) {
    add({"row__id", formats::acid::row_id_type()}, Kind::RowId, 0);
    add({"row__is__deleted", TypeKind::Boolean}, Kind::RowId, 1);  // The index tells the two apart.
  }
  if (!table->is_partitioned()) scan.partitions.emplace_back();

  ExprPtr in_sample = make_boolean(true);
  if (sample) {
    locate_errors(sample->offset, [&] {
      if (sample->kind == sql::Sample::Kind::Bucket) {
        in_sample = sample_buckets(*sample, scan, scope, environment);
      } else {
        scan.sample = sample_by_size(*sample);
      }
    });
  }
  return {make_filter(make_plan({std::move(scan), {}, std::move(output)}), in_sample),
          std::move(scope)};
}

}  // namespace skep::plan
