#pragma once

// Hive's Java class names, with their older and alternative spellings.

#include <optional>
#include <string_view>

#include "catalog/model.h"
#include "common/settings.h"

namespace skep::formats {

enum class FileClass { Text, Base64, SequenceFile, RcFile, Avro, Orc, Parquet };

enum class SerDeClass {
  LazySimple,
  MultiDelimit,
  OpenCsv,
  Json,
  Regex,
  LazyBinary,
  Columnar,
  LazyBinaryColumnar,
  Avro,
  Orc,
  Parquet,
};

/// These give nothing for a class that has no native code.
std::optional<FileClass> find_input_format_class(std::string_view name);
std::optional<FileClass> find_output_format_class(std::string_view name);
std::optional<SerDeClass> find_serde_class(std::string_view name);

/// These fail, by name, unless the class is native or the session can load it.
void check_input_format(std::string_view name, const Settings& settings);
void check_output_format(std::string_view name, const Settings& settings);
void check_serde(std::string_view name, const Settings& settings);

/// Sets both the input format and the output format.
void set_file_classes(catalog::StorageDescriptor& storage, FileClass files);

}  // namespace skep::formats
