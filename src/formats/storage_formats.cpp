#include "formats/storage_formats.h"

#include <algorithm>

#include "common/error.h"
#include "formats/avro/avro_format.h"
#include "formats/codings.h"
#include "formats/file_kind.h"
#include "formats/orc/orc_format.h"
#include "formats/parquet/parquet_format.h"
#include "formats/serdes/serdes.h"
#include "formats/user_formats.h"

namespace skep::formats {
namespace {

const Setting kDefaultFormat{"hive.default.fileformat",
                             SettingType::Choice,
                             "TextFile",
                             "The format of a new table that has no STORED AS.",
                             {"textfile", "sequencefile", "rcfile", "orc", "parquet"}};
const Setting kDefaultManagedFormat{
    "hive.default.fileformat.managed",
    SettingType::Choice,
    "none",
    "Replaces hive.default.fileformat for tables that are not EXTERNAL.",
    {"none", "textfile", "sequencefile", "rcfile", "orc", "parquet"}};
const Setting kDefaultSerDe{"hive.default.serde", SettingType::Text, kLazySimpleSerDe,
                            "The SerDe of a new text or SequenceFile table."};
const Setting kDefaultRcFileSerDe{"hive.default.rcfile.serde", SettingType::Text,
                                  kLazyBinaryColumnarSerDe, "The SerDe of a new RCFile table."};

struct NamedFormat {
  std::string_view name;
  std::string_view input_format;
  std::string_view output_format;
  std::string_view serde;  // Empty where a setting names it.
};

constexpr NamedFormat kNamedFormats[] = {
    {"TEXTFILE", kTextInputFormat, kTextOutputFormat, ""},
    {"SEQUENCEFILE", kSequenceFileInputFormat, kSequenceFileOutputFormat, ""},
    {"RCFILE", kRcFileInputFormat, kRcFileOutputFormat, ""},
    {"ORC", kOrcInputFormat, kOrcOutputFormat, kOrcSerDe},
    {"ORCFILE", kOrcInputFormat, kOrcOutputFormat, kOrcSerDe},
    {"PARQUET", kParquetInputFormat, kParquetOutputFormat, kParquetSerDe},
    {"PARQUETFILE", kParquetInputFormat, kParquetOutputFormat, kParquetSerDe},
    {"AVRO", kAvroInputFormat, kAvroOutputFormat, kAvroSerDe},
    {"AVROFILE", kAvroInputFormat, kAvroOutputFormat, kAvroSerDe},
    {"JSONFILE", kTextInputFormat, kTextOutputFormat, kJsonSerDe},
};

std::string serde_setting(const Settings& settings, const Setting& setting) {
  check_serde(settings.text(setting), settings);
  return std::string(settings.text(setting));
}

}  // namespace

void StorageFormat::apply_to(catalog::StorageDescriptor& storage) const {
  storage.input_format = input_format;
  storage.output_format = output_format;
  storage.serde = serde;
}

StorageFormat storage_format(std::string_view name, const Settings& settings) {
  const std::string wanted = to_upper(trim(name));
  const auto* format = std::ranges::find(kNamedFormats, wanted, &NamedFormat::name);
  if (format == std::end(kNamedFormats)) {
    fail(
        "Unknown file format '{}'; use TEXTFILE, SEQUENCEFILE, RCFILE, ORC, PARQUET, AVRO or "
        "JSONFILE",
        name);
  }
  return {std::string(format->input_format), std::string(format->output_format),
          format->serde.empty()
              ? serde_setting(settings, wanted == "RCFILE" ? kDefaultRcFileSerDe : kDefaultSerDe)
              : std::string(format->serde)};
}

StorageFormat default_storage_format(bool external, const Settings& settings) {
  const std::string managed = settings.choice(kDefaultManagedFormat);
  return storage_format(external || managed == "none" ? settings.choice(kDefaultFormat) : managed,
                        settings);
}

StorageFormat storage_format_of_classes(std::string_view input_format,
                                        std::string_view output_format, const Settings& settings) {
  check_input_format(input_format, settings);
  check_output_format(output_format, settings);
  const std::optional<FileClass> output = find_output_format_class(output_format);
  if (output == FileClass::Text) output_format = kTextOutputFormat;
  if (output == FileClass::SequenceFile) output_format = kSequenceFileOutputFormat;
  return {std::string(input_format), std::string(output_format),
          serde_setting(settings, kDefaultSerDe)};
}

bool is_native(const catalog::StorageDescriptor& storage) {
  return find_serde_class(storage.serde) && find_input_format_class(storage.input_format) &&
         find_output_format_class(storage.output_format);
}

std::optional<std::vector<Field>> serde_columns(const catalog::StorageDescriptor& storage,
                                                const Properties& table_parameters,
                                                const Settings& settings) {
  const TableSpec table(storage, table_parameters, settings);
  check_serde(storage.serde, settings);
  const std::optional<SerDeClass> native = find_serde_class(storage.serde);
  if (!native) return settings.attachment<UserFormats>()->serde_columns(storage, table_parameters);
  const SerDeClass serde = *native;
  if (serde == SerDeClass::Avro) return avro_table_columns(table);
  // Setting a SerDe up checks its columns and properties.
  if (serde == SerDeClass::Columnar) make_columnar_serde(table);
  if (make_row_serde(serde, table)) make_charset_coding(table);
  return {};
}

std::optional<std::string_view> detect_storage_format(const storage::InputFile& file) {
  switch (file_kind(file)) {
    case FileKind::Orc:
      return "ORC";
    case FileKind::Parquet:
      return "PARQUET";
    case FileKind::Avro:
      return "AVRO";
    case FileKind::SequenceFile:
      return "SEQUENCEFILE";
    case FileKind::RcFile:
      return "RCFILE";
    default:
      return {};
  }
}

std::vector<Field> file_columns(const std::shared_ptr<const storage::InputFile>& file,
                                const Settings& settings) {
  switch (const FileKind kind = file_kind(*file)) {
    case FileKind::Orc:
      return orc_file_columns(*file);
    case FileKind::Parquet:
      return parquet_file_columns(*file, settings);
    case FileKind::Avro:
      return avro_file_columns(*file);
    default:
      fail("{} looks like {}; only ORC, Parquet and Avro files list their columns", file->path(),
           describe(kind));
  }
}

}  // namespace skep::formats
