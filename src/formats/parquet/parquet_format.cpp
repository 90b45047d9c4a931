#include "formats/parquet/parquet_format.h"

#include <algorithm>

#include "common/module.h"
#include "formats/columnar/support.h"
#include "formats/file_kind.h"
#include "formats/parquet/column_plan.h"

namespace skep::formats {
namespace {

const Setting kByPosition{"parquet.column.index.access", SettingType::Boolean, "false",
                          "Match a Parquet file's columns by position, not by name."};
const Setting kProlepticDefault{
    "hive.parquet.date.proleptic.gregorian.default", SettingType::Boolean, "false",
    "Read dates in Parquet files that name no calendar as proleptic Gregorian, not as hybrid."};
const Setting kLegacyZonesDefault{
    "hive.parquet.timestamp.legacy.conversion.enabled", SettingType::Boolean, "true",
    "Use the time zone rules of Hive 2 for Parquet files that do not say which they used."};
const Setting kSkipConversion{
    "hive.parquet.timestamp.skip.conversion", SettingType::Boolean, "true",
    "Do not shift INT96 timestamps from UTC in files that the Java library did not write."};
const Setting kInferBinaryAs{"hive.parquet.infer.binary.as",
                             SettingType::Choice,
                             "binary",
                             "The type that LIKE FILE gives Parquet's plain byte arrays.",
                             {"binary", "string"}};

const Setting kCodec{"parquet.compression",
                     SettingType::Choice,
                     "UNCOMPRESSED",
                     "The codec of new Parquet files.",
                     {"uncompressed", "snappy", "gzip", "lzo", "brotli", "lz4", "zstd", "lz4_raw"}};
const Setting kRowGroupSize{"parquet.block.size", SettingType::Size, "134217728",
                            "The size of the row groups of new Parquet files."};
const Setting kPageSize{"parquet.page.size", SettingType::Size, "1048576",
                        "The size of the pages of new Parquet files."};
const Setting kDictionaries{"parquet.enable.dictionary", SettingType::Boolean, "true",
                            "Use dictionaries in new Parquet files."};
const Setting kBloomFilters{
    "parquet.bloom.filter.enabled", SettingType::Boolean, "false",
    "Write Parquet bloom filters; with #COLUMN after the name, for one column."};
const Setting kVersion{"parquet.writer.version",
                       SettingType::Choice,
                       "v1",
                       "The version of the data pages of new Parquet files.",
                       {"v1", "v2", "parquet_1_0", "parquet_2_0"}};
const Setting kProleptic{
    "hive.parquet.date.proleptic.gregorian", SettingType::Boolean, "false",
    "Write Parquet dates in the proleptic Gregorian calendar, not the hybrid."};
const Setting kLegacyZones{"hive.parquet.timestamp.write.legacy.conversion.enabled",
                           SettingType::Boolean, "false",
                           "Write INT96 timestamps with the time zone rules of Hive 2."};
const Setting kInt64Timestamps{"hive.parquet.write.int64.timestamp", SettingType::Boolean, "false",
                               "Write Parquet timestamps as INT64, not as INT96."};
const Setting kTimestampUnit{"hive.parquet.timestamp.time.unit",
                             SettingType::Choice,
                             "micros",
                             "The unit of INT64 timestamps in new Parquet files.",
                             {"nanos", "micros", "millis"}};

const columnar::SettingNames kReadSettings[] = {
    {&kByPosition}, {&kProlepticDefault}, {&kLegacyZonesDefault}, {&kSkipConversion}};
const columnar::SettingNames kWriteSettings[] = {
    {&kCodec},   {&kRowGroupSize}, {&kPageSize},    {&kDictionaries},    {&kBloomFilters},
    {&kVersion}, {&kProleptic},    {&kLegacyZones}, {&kInt64Timestamps}, {&kTimestampUnit}};

// The setting's choices are in the order of their numbers.
parquet_io::CodecNumber codec_named(std::string_view name) {
  if (name == "lzo") {
    unsupported(
        "Writing Parquet with LZO is not supported; set parquet.compression to SNAPPY or ZSTD");
  }
  return static_cast<parquet_io::CodecNumber>(std::ranges::find(kCodec.choices, name) -
                                              kCodec.choices.begin());
}

class ParquetFormat final : public Format {
 public:
  ParquetFormat(const catalog::StorageDescriptor& storage, const Properties& parameters,
                const Settings& settings)
      : columns_(storage.columns),
        write_options_(columnar::table_options(kWriteSettings, storage, parameters, settings)) {
    const Settings options = columnar::to_settings(
        columnar::table_options(kReadSettings, storage, parameters, settings));
    read_options_ = {options.boolean(kByPosition), options.boolean(kProlepticDefault),
                     options.boolean(kLegacyZonesDefault), options.boolean(kSkipConversion)};
    const auto find = [&](std::string_view name, std::string_view fallback = {}) {
      return property_or(parameters, name, settings.find(name).value_or(fallback));
    };
    encrypted_ = !find("parquet.encryption.footer.key").empty();
    for (const Field& column : columns_) {
      const std::string name = fmt::format("{}#{}", kBloomFilters.name, column.name);
      if (equals_ignore_case(find(name, find(kBloomFilters.name)), "true")) {
        bloom_filter_columns_.push_back(column.name);
      }
    }
  }

  bool describes_itself() const override { return true; }
  bool is_columnar() const override { return true; }
  bool can_split(const storage::FileInfo& /*file*/) const override { return true; }

  FileEstimate estimate(const storage::InputFile& file) const override {
    return {file.size() == 0 ? 0 : parquet_io::read_footer(file)->rows};
  }

  std::unique_ptr<BatchReader> open(ReadRequest request) const override {
    if (request.file->size() == 0) return columnar::make_empty_reader();
    return parquet_io::open_reader(std::move(request), columns_, read_options_);
  }

  std::optional<std::string> mismatch(const storage::InputFile& file) const override {
    return describe_unless(FileKind::Parquet, file);
  }

  std::unique_ptr<FileWriter> create(std::unique_ptr<storage::OutputFile> file) const override {
    return parquet_io::create_writer(std::move(file), columns_, write_options());
  }

 private:
  // Checked only here, so that a table with a bad property can still be read.
  parquet_io::WriteOptions write_options() const {
    if (encrypted_) {
      unsupported("Writing encrypted Parquet (parquet.encryption.footer.key) is not supported");
    }
    const Settings options = columnar::to_settings(write_options_);
    const std::string unit = options.choice(kTimestampUnit);
    const int64_t nanos = unit == "nanos" ? 1 : unit == "micros" ? 1'000 : 1'000'000;
    return {.codec = codec_named(options.choice(kCodec)),
            .row_group_size = static_cast<uint64_t>(options.bytes(kRowGroupSize)),
            .page_size = options.bytes(kPageSize),
            .dictionaries = options.boolean(kDictionaries),
            .bloom_filter_columns = bloom_filter_columns_,
            .version_2 = options.choice(kVersion).find('2') != std::string::npos,
            .proleptic = options.boolean(kProleptic),
            .legacy_zones = options.boolean(kLegacyZones),
            .timestamp_unit = options.boolean(kInt64Timestamps) ? nanos : 0};
  }

  std::vector<Field> columns_;
  parquet_io::ReadOptions read_options_;
  Properties write_options_;
  std::vector<std::string> bloom_filter_columns_;
  bool encrypted_ = false;
};

}  // namespace

const parquet_io::Library& parquet_io::library() {
  static const auto& entry = module_entry<const Library>("parquet", "skep_parquet_module");
  return entry;
}

std::shared_ptr<const Format> make_parquet_format(const catalog::StorageDescriptor& storage,
                                                  const Properties& table_parameters,
                                                  const Settings& settings) {
  return std::make_shared<ParquetFormat>(storage, table_parameters, settings);
}

std::vector<Field> parquet_file_columns(const storage::InputFile& file, const Settings& settings) {
  return parquet_io::infer_columns(*parquet_io::read_footer(file),
                                   settings.choice(kInferBinaryAs) == "string");
}

}  // namespace skep::formats
