#include "common/settings_refused.h"

#include <algorithm>

#include "common/error.h"

namespace skep {
namespace {

constexpr FixedSetting kFixedSettings[] = {
    {"fs.s3a.encryption.algorithm", "", "leaves encryption to the bucket's default"},
    {"fs.s3a.server-side-encryption-algorithm", "", "leaves encryption to the bucket's default"},
    {"hive.autogen.columnalias.prefix.includefuncname", "false",
     "names unnamed columns by position"},
    {"hive.constraint.notnull.enforce", "true", "enforces each enabled NOT NULL constraint"},
    {"hive.ddl.output.format", "text|", "prints SHOW and DESCRIBE as text"},
    {"hive.default.storage.handler.class", "", "has no storage handlers"},
    {"hive.exec.dynamic.partition.type.conversion", "true",
     "converts dynamic partition values to their keys' types"},
    {"hive.exec.orc.skip.corrupt.data", "false", "fails on corrupt files"},
    {"hive.exec.rcfile.use.explicit.header", "true", "writes RCFile's own header"},
    {"hive.exec.script.wrapper", "", "runs scripts as they are given"},
    {"hive.fetch.output.serde", "org.apache.hadoop.hive.serde2.DelimitedJSONSerDe",
     "prints rows as --outputformat says"},
    {"hive.io.exception.handlers", "", "fails on corrupt files"},
    {"hive.io.rcfile.tolerate.corruptions", "false", "fails on corrupt files"},
    {"hive.legacy.schema.for.all.serdes", "false", "takes an Avro table's columns from its schema"},
    {"hive.mapred.partitioner", "org.apache.hadoop.hive.ql.io.DefaultHivePartitioner",
     "distributes rows by Hive's own hash"},
    {"hive.materializedview.serde", "org.apache.hadoop.hive.ql.io.orc.OrcSerde",
     "takes the SerDe from hive.materializedview.fileformat"},
    {"hive.metastore.partition.inherit.table.properties", "",
     "copies no table properties to partitions"},
    {"hive.sample.seednumber", "0", "has no seed for samples"},
    {"hive.script.recordreader", "org.apache.hadoop.hive.ql.exec.TextRecordReader",
     "reads lines from scripts"},
    {"hive.script.recordwriter", "org.apache.hadoop.hive.ql.exec.TextRecordWriter",
     "writes lines to scripts"},
    {"hive.script.serde", "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe",
     "takes a script's SerDe from its ROW FORMAT"},
    {"hive.security.authorization.enabled", "false|true",
     "checks the privileges of every user who has signed in, and of no other"},
    {"hive.test.mode", "false", "never samples or renames tables for a test"},
    {"hive.txn.operational.properties", "1", "writes an update as a delete and an insert"},
    {"hive.use.googleregex.engine", "false", "reads regular expressions in Java's dialect"},
    {"mapred.input.pathFilter.class", "", "reads every file that is not hidden"},
    {"mapreduce.input.pathFilter.class", "", "reads every file that is not hidden"},
    {"orc.skip.corrupt.data", "false", "fails on corrupt files"},
    {"parquet.crypto.factory.class", "", "does not encrypt files"},
};

}  // namespace

std::span<const FixedSetting> fixed_settings() { return kFixedSettings; }

const FixedSetting* find_fixed_setting(std::string_view name) {
  const auto* found = std::ranges::find(kFixedSettings, name, &FixedSetting::name);
  return found == std::end(kFixedSettings) ? nullptr : found;
}

void refuse_if_not_implemented(std::string_view name, std::string_view value) {
  const FixedSetting* setting = find_fixed_setting(name);
  if (!setting) return;
  for (const std::string_view accepted : setting->values()) {
    if (equals_ignore_case(accepted, trim(value))) return;
  }
  unsupported("Skep {}, so {} is supported only as '{}'", setting->behaviour, name,
              setting->values().front());
}

}  // namespace skep
