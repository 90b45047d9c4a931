#include "formats/class_names.h"

#include <algorithm>
#include <span>

#include "common/error.h"
#include "formats/storage_formats.h"
#include "formats/user_formats.h"

namespace skep::formats {
namespace {

template <class Class>
struct Name {
  std::string_view name;
  Class meaning;
};

constexpr Name<FileClass> kInputFormats[] = {
    {kTextInputFormat, FileClass::Text},
    {kBase64InputFormat, FileClass::Base64},
    {kSequenceFileInputFormat, FileClass::SequenceFile},
    {kRcFileInputFormat, FileClass::RcFile},
    {kAvroInputFormat, FileClass::Avro},
    {kOrcInputFormat, FileClass::Orc},
    {kParquetInputFormat, FileClass::Parquet},
    {"parquet.hive.DeprecatedParquetInputFormat", FileClass::Parquet},
    {"parquet.hive.MapredParquetInputFormat", FileClass::Parquet},
};

constexpr Name<FileClass> kOutputFormats[] = {
    {kTextOutputFormat, FileClass::Text},
    {"org.apache.hadoop.hive.ql.io.IgnoreKeyTextOutputFormat", FileClass::Text},
    {"org.apache.hadoop.mapred.TextOutputFormat", FileClass::Text},
    {kBase64OutputFormat, FileClass::Base64},
    {kSequenceFileOutputFormat, FileClass::SequenceFile},
    {"org.apache.hadoop.mapred.SequenceFileOutputFormat", FileClass::SequenceFile},
    {kRcFileOutputFormat, FileClass::RcFile},
    {kAvroOutputFormat, FileClass::Avro},
    {kOrcOutputFormat, FileClass::Orc},
    {kParquetOutputFormat, FileClass::Parquet},
    {"parquet.hive.DeprecatedParquetOutputFormat", FileClass::Parquet},
    {"parquet.hive.MapredParquetOutputFormat", FileClass::Parquet},
};

constexpr Name<SerDeClass> kSerDes[] = {
    {kLazySimpleSerDe, SerDeClass::LazySimple},
    {kMultiDelimitSerDe, SerDeClass::MultiDelimit},
    {"org.apache.hadoop.hive.contrib.serde2.MultiDelimitSerDe", SerDeClass::MultiDelimit},
    {kOpenCsvSerDe, SerDeClass::OpenCsv},
    {kJsonSerDe, SerDeClass::Json},
    {"org.apache.hive.hcatalog.data.JsonSerDe", SerDeClass::Json},
    {kRegexSerDe, SerDeClass::Regex},
    {"org.apache.hadoop.hive.contrib.serde2.RegexSerDe", SerDeClass::Regex},
    {kLazyBinarySerDe, SerDeClass::LazyBinary},
    {kColumnarSerDe, SerDeClass::Columnar},
    {kLazyBinaryColumnarSerDe, SerDeClass::LazyBinaryColumnar},
    {kAvroSerDe, SerDeClass::Avro},
    {kOrcSerDe, SerDeClass::Orc},
    {kParquetSerDe, SerDeClass::Parquet},
    {"parquet.hive.serde.ParquetHiveSerDe", SerDeClass::Parquet},
};

template <class Class>
std::optional<Class> look_up(std::span<const Name<Class>> known, std::string_view name) {
  const auto found = std::ranges::find(known, name, &Name<Class>::name);
  return found == known.end() ? std::nullopt : std::optional(found->meaning);
}

template <class Class>
void check(std::span<const Name<Class>> known, std::string_view name, std::string_view role,
           const Settings& settings) {
  if (look_up(known, name)) return;
  std::string reason;
  if (const auto own = settings.attachment<UserFormats>()) {
    try {
      return own->check_class(role, name);
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::Cancelled) throw;
      reason = fmt::format("\n{}", error.what());
    }
  }
  std::vector<std::string> names;
  for (const auto& entry : known) names.emplace_back(entry.name);
  unsupported("The {} class '{}' is not supported natively, and cannot be loaded{}{}", role, name,
              suggest(name, names), reason);
}

}  // namespace

std::optional<FileClass> find_input_format_class(std::string_view name) {
  return look_up<FileClass>(kInputFormats, name);
}

std::optional<FileClass> find_output_format_class(std::string_view name) {
  return look_up<FileClass>(kOutputFormats, name);
}

std::optional<SerDeClass> find_serde_class(std::string_view name) {
  return look_up<SerDeClass>(kSerDes, name);
}

void check_input_format(std::string_view name, const Settings& settings) {
  check<FileClass>(kInputFormats, name, "input format", settings);
}

void check_output_format(std::string_view name, const Settings& settings) {
  check<FileClass>(kOutputFormats, name, "output format", settings);
}

void check_serde(std::string_view name, const Settings& settings) {
  check<SerDeClass>(kSerDes, name, "SerDe", settings);
}

void set_file_classes(catalog::StorageDescriptor& storage, FileClass files) {
  storage.input_format = std::ranges::find(kInputFormats, files, &Name<FileClass>::meaning)->name;
  storage.output_format = std::ranges::find(kOutputFormats, files, &Name<FileClass>::meaning)->name;
}

}  // namespace skep::formats
