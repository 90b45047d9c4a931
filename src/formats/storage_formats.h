#pragma once

// What DDL needs to know of formats: Hive's class names, and columns that the table does not list.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/model.h"
#include "common/settings.h"
#include "formats/class_names.h"
#include "storage/file_system.h"

namespace skep::formats {

// clang-format off
inline constexpr std::string_view kTextInputFormat = "org.apache.hadoop.mapred.TextInputFormat";
inline constexpr std::string_view kTextOutputFormat = "org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat";
inline constexpr std::string_view kSequenceFileInputFormat = "org.apache.hadoop.mapred.SequenceFileInputFormat";
inline constexpr std::string_view kSequenceFileOutputFormat = "org.apache.hadoop.hive.ql.io.HiveSequenceFileOutputFormat";
inline constexpr std::string_view kRcFileInputFormat = "org.apache.hadoop.hive.ql.io.RCFileInputFormat";
inline constexpr std::string_view kRcFileOutputFormat = "org.apache.hadoop.hive.ql.io.RCFileOutputFormat";
inline constexpr std::string_view kOrcInputFormat = "org.apache.hadoop.hive.ql.io.orc.OrcInputFormat";
inline constexpr std::string_view kOrcOutputFormat = "org.apache.hadoop.hive.ql.io.orc.OrcOutputFormat";
inline constexpr std::string_view kParquetInputFormat = "org.apache.hadoop.hive.ql.io.parquet.MapredParquetInputFormat";
inline constexpr std::string_view kParquetOutputFormat = "org.apache.hadoop.hive.ql.io.parquet.MapredParquetOutputFormat";
inline constexpr std::string_view kAvroInputFormat = "org.apache.hadoop.hive.ql.io.avro.AvroContainerInputFormat";
inline constexpr std::string_view kAvroOutputFormat = "org.apache.hadoop.hive.ql.io.avro.AvroContainerOutputFormat";
inline constexpr std::string_view kBase64InputFormat = "org.apache.hadoop.hive.contrib.fileformat.base64.Base64TextInputFormat";
inline constexpr std::string_view kBase64OutputFormat = "org.apache.hadoop.hive.contrib.fileformat.base64.Base64TextOutputFormat";

inline constexpr std::string_view kLazySimpleSerDe = "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe";
inline constexpr std::string_view kLazyBinarySerDe = "org.apache.hadoop.hive.serde2.lazybinary.LazyBinarySerDe";
inline constexpr std::string_view kColumnarSerDe = "org.apache.hadoop.hive.serde2.columnar.ColumnarSerDe";
inline constexpr std::string_view kLazyBinaryColumnarSerDe = "org.apache.hadoop.hive.serde2.columnar.LazyBinaryColumnarSerDe";
inline constexpr std::string_view kOrcSerDe = "org.apache.hadoop.hive.ql.io.orc.OrcSerde";
inline constexpr std::string_view kParquetSerDe = "org.apache.hadoop.hive.ql.io.parquet.serde.ParquetHiveSerDe";
inline constexpr std::string_view kAvroSerDe = "org.apache.hadoop.hive.serde2.avro.AvroSerDe";
inline constexpr std::string_view kJsonSerDe = "org.apache.hadoop.hive.serde2.JsonSerDe";
inline constexpr std::string_view kOpenCsvSerDe = "org.apache.hadoop.hive.serde2.OpenCSVSerde";
inline constexpr std::string_view kMultiDelimitSerDe = "org.apache.hadoop.hive.serde2.MultiDelimitSerDe";
inline constexpr std::string_view kRegexSerDe = "org.apache.hadoop.hive.serde2.RegexSerDe";
// clang-format on

/// The three classes that a STORED AS name stands for.
struct StorageFormat {
  std::string input_format;
  std::string output_format;
  std::string serde;  // ROW FORMAT SERDE replaces it.

  void apply_to(catalog::StorageDescriptor& storage) const;
};

/// For `STORED AS name`, in any case. Fails on an unknown name.
StorageFormat storage_format(std::string_view name, const Settings& settings);

/// For a table with no STORED AS: hive.default.fileformat, or hive.default.fileformat.managed.
StorageFormat default_storage_format(bool external, const Settings& settings);

/// For `INPUTFORMAT a OUTPUTFORMAT b`, with hive.default.serde. The output format gets the name
/// that Hive records for it. Fails on a class that is not native and cannot be loaded.
StorageFormat storage_format_of_classes(std::string_view input_format,
                                        std::string_view output_format, const Settings& settings);

/// Whether no Java class reads or writes such files.
bool is_native(const catalog::StorageDescriptor& storage);

/// The table's columns where its SerDe overrules the declared ones: those of avro.schema.literal or
/// avro.schema.url, or a user's SerDe's. Also fails on columns or properties that the SerDe
/// rejects, so call it for every CREATE and every ALTER of either.
std::optional<std::vector<Field>> serde_columns(const catalog::StorageDescriptor& storage,
                                                const Properties& table_parameters,
                                                const Settings& settings);

/// The STORED AS name that a file's first bytes show: "ORC", "PARQUET", "AVRO", "SEQUENCEFILE" or
/// "RCFILE". None for anything else, such as text.
std::optional<std::string_view> detect_storage_format(const storage::InputFile& file);

/// The columns of an ORC, Parquet or Avro file. Fails for any other.
std::vector<Field> file_columns(const std::shared_ptr<const storage::InputFile>& file,
                                const Settings& settings);

}  // namespace skep::formats
