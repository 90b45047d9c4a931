#include "driver/access/host.h"

#include <algorithm>

#include "common/error.h"
#include "common/settings.h"
#include "formats/class_names.h"

namespace skep::driver::access {
namespace {

// In each list, '*' stands for any text.

constexpr std::string_view kHostFunctions = "in_file java_method reflect reflect2";

constexpr std::string_view kHostPropertyWords =
    "class classes classname classpath dir directory dirs factory handler impl inputformat jar "
    "jars lib location locations outputformat path paths provider uri uris url urls";
constexpr std::string_view kHostProperties =
    "archiving_level dfs.* fs.* hadoop.* is_archived materializedview.* repl.* skep.*";

/// The declared settings that any user may change. Those that cut files into other rows or columns
/// are not among them: they would show what a view leaves out.
constexpr std::string_view kHarmlessSettings =
    "avro.output.codec base64.text.input.format.signature base64.text.output.format.signature "
    "hive.autogen.columnalias.prefix.label hive.avro.proleptic.* hive.avro.timestamp.* hive.cli.* "
    "hive.compat hive.convert.join.* hive.create.as.* hive.datetime.formatter* "
    "hive.decode.partition.name "
    "hive.default.fileformat hive.default.fileformat.managed hive.default.nulls.last "
    "hive.describe.partitionedtable.ignore.stats hive.display.partition.cols.separately "
    "hive.error.on.empty.partition hive.exec.compress.output hive.exec.default.partition.name "
    "hive.exec.drop.ignorenonexistent hive.exec.dynamic.partition hive.exec.dynamic.partition.mode "
    "hive.exec.max.created.files hive.exec.max.dynamic.partitions* hive.exec.schema.evolution "
    "hive.external.table.purge.default hive.fetch.task.conversion "
    "hive.groupby.* hive.int.timestamp.conversion.in.seconds "
    "hive.lazysimple.extended_boolean_literal hive.local.time.zone hive.lock.numretries "
    "hive.lock.sleep.between.retries hive.map.aggr hive.mapred.mode hive.masking.algo "
    "hive.materializedview.fileformat hive.materializedview.re* hive.merge.cardinality.check "
    "hive.metastore.disallow.incompatible.col.type.changes hive.msck.path.validation "
    "hive.orderby.position.alias hive.parquet.date.* hive.parquet.timestamp.* "
    "hive.parquet.write.int64.timestamp hive.query.timeout.seconds "
    "hive.resultset.use.unique.column.names hive.server2.thrift.resultset.default.fetch.size "
    "hive.session.silent hive.stats.autogather hive.strict.checks.* "
    "hive.strict.timestamp.conversion hive.support.quoted.identifiers hive.tez.*.pruning "
    "hive.typecheck.on.insert hive.variable.substitute mapred.output.compression.* "
    "mapred.reduce.tasks mapreduce.job.reduces mapreduce.output.fileoutputformat.compress.* "
    "orc.bloom.filter.* orc.compress orc.compression.strategy orc.create.index "
    "orc.dictionary.key.threshold orc.proleptic.* orc.row.index.stride "
    "orc.stripe.size orc.write.format parquet.block.size parquet.bloom.filter.enabled "
    "parquet.compression parquet.enable.dictionary parquet.page.size "
    "parquet.writer.version skep.cache skep.cli.output.format skep.listings.for.shell";
/// Formats read these too, though they are not declared: other names, and options for one column.
constexpr std::string_view kHarmlessAliases =
    "hive.exec.orc.* parquet.bloom.filter.enabled#* hive.server2.thrift.resultset.*";

/// Undeclared names that others would act on. To keep one inert would mislead its user.
constexpr std::string_view kGuardedSettings =
    "datanucleus.* dfs.* fs.* hadoop.* hive.added.* hive.aux.* hive.conf.* hive.exec.*scratchdir "
    "hive.metastore.* hive.reloadable.* hive.security.* hive.semantic.analyzer.* "
    "hive.server2.authentication* hive.server2.proxy.* hive.users.* ipc.* java.* javax.* "
    "metastore.* orc.encrypt skep.* ssl.* user.name yarn.*";

bool is_listed(std::string_view list, std::string_view name) {
  return std::ranges::any_of(split(list, ' '), [&](std::string_view pattern) {
    const size_t star = pattern.find('*');
    if (star == pattern.npos) return name == pattern;
    return name.starts_with(pattern.substr(0, star)) && name.ends_with(pattern.substr(star + 1));
  });
}

}  // namespace

bool is_host_function(std::string_view name) {
  static const std::vector<std::string_view> names = split(kHostFunctions, ' ');
  return std::ranges::count(names, name) > 0;
}

bool is_host_property(std::string_view key) {
  std::string words = to_lower(trim(key));
  if (is_listed(kHostProperties, words)) return true;
  std::ranges::replace_if(words, [](unsigned char c) { return !std::isalnum(c); }, ' ');
  return std::ranges::any_of(
      split(words, ' '), [](std::string_view word) { return is_listed(kHostPropertyWords, word); });
}

bool is_built_in_class(std::string_view name) {
  return formats::find_serde_class(name) || formats::find_input_format_class(name) ||
         formats::find_output_format_class(name);
}

SettingReach reach_of_setting(std::string_view name) {
  if (Setting::find(name)) {
    return is_listed(kHarmlessSettings, name) ? SettingReach::Harmless : SettingReach::Guarded;
  }
  if (is_listed(kHarmlessAliases, name)) return SettingReach::Harmless;
  return is_listed(kGuardedSettings, name) || name.ends_with(".hooks") ? SettingReach::Guarded
                                                                       : SettingReach::Inert;
}

}  // namespace skep::driver::access
