#include "formats/orc/orc_format.h"

#include <algorithm>

#include "formats/columnar/support.h"
#include "formats/file_kind.h"
#include "formats/orc/footer.h"
#include "formats/orc/options.h"

namespace skep::formats {
namespace {

const Setting kForcePositional{"orc.force.positional.evolution", SettingType::Boolean, "true",
                               "Match an ORC file's columns by position, not by name."};
const Setting kPositionalLevels{"orc.force.positional.evolution.level", SettingType::Integer, "1",
                                "The levels of nesting that match by position, where any do."};
const Setting kProlepticDefault{
    "orc.proleptic.gregorian.default", SettingType::Boolean, "false",
    "Read ORC files that name no calendar as proleptic Gregorian, not as hybrid."};

const Setting kProleptic{"orc.proleptic.gregorian", SettingType::Boolean, "false",
                         "Write ORC files in the proleptic Gregorian calendar, not the hybrid."};
const Setting kCodec{"orc.compress",
                     SettingType::Choice,
                     "ZLIB",
                     "The codec of new ORC files.",
                     {"none", "zlib", "snappy", "lzo", "lz4", "zstd"}};
const Setting kStrategy{"orc.compression.strategy",
                        SettingType::Choice,
                        "SPEED",
                        "What the ORC writer favours.",
                        {"speed", "compression"}};
const Setting kStripeSize{"orc.stripe.size", SettingType::Size, "67108864",
                          "The size of the stripes of new ORC files."};
const Setting kBlockSize{"orc.compress.size", SettingType::Size, "65536",
                         "The bytes of an ORC stream that are compressed together."};
const Setting kCreateIndex{"orc.create.index", SettingType::Boolean, "true",
                           "Write row indexes in ORC files."};
const Setting kIndexStride{"orc.row.index.stride", SettingType::Integer, "10000",
                           "The rows between the entries of an ORC row index."};
const Setting kDictionaryThreshold{
    "orc.dictionary.key.threshold", SettingType::Number, "0.8",
    "The largest share of distinct strings for which ORC uses a dictionary."};
const Setting kBloomColumns{"orc.bloom.filter.columns", SettingType::Text, "",
                            "The columns that get ORC bloom filters, with commas between, or *."};
const Setting kBloomErrorRate{"orc.bloom.filter.fpp", SettingType::Number, "0.01",
                              "The rate of false positives of ORC bloom filters."};
const Setting kVersion{"orc.write.format",
                       SettingType::Choice,
                       "0.12",
                       "The version of new ORC files.",
                       {"0.11", "0.12"}};

const columnar::SettingNames kReadSettings[] = {
    {&kForcePositional}, {&kPositionalLevels}, {&kProlepticDefault}};
const columnar::SettingNames kWriteSettings[] = {
    {&kProleptic},
    {&kCodec, "hive.exec.orc.default.compress"},
    {&kStrategy, "hive.exec.orc.compression.strategy"},
    {&kStripeSize, "hive.exec.orc.default.stripe.size"},
    {&kBlockSize, "hive.exec.orc.default.buffer.size"},
    {&kCreateIndex},
    {&kIndexStride, "hive.exec.orc.default.row.index.stride"},
    {&kDictionaryThreshold, "hive.exec.orc.dictionary.key.size.threshold"},
    {&kBloomColumns},
    {&kBloomErrorRate},
    {&kVersion, "hive.exec.orc.write.format"}};

int64_t within(const Setting& setting, int64_t value, int64_t least, int64_t most) {
  if (value < least || value > most) {
    fail("{} must be from {} to {}, not {}", setting.name, least, most, value);
  }
  return value;
}

class OrcFormat final : public Format {
 public:
  OrcFormat(const catalog::StorageDescriptor& storage, const Properties& parameters,
            const Settings& settings, bool events)
      : columns_(storage.columns),
        write_options_(columnar::table_options(kWriteSettings, storage, parameters, settings)),
        encrypted_(parameters.contains("orc.encrypt") || settings.find("orc.encrypt")) {
    const Settings options = columnar::to_settings(
        columnar::table_options(kReadSettings, storage, parameters, settings));
    read_options_ = {options.boolean(kForcePositional),
                     static_cast<int>(options.integer(kPositionalLevels)),
                     options.boolean(kProlepticDefault), events};
  }

  bool describes_itself() const override { return true; }
  bool is_columnar() const override { return true; }
  bool can_split(const storage::FileInfo& /*file*/) const override { return true; }

  FileEstimate estimate(const storage::InputFile& file) const override {
    return {file.size() == 0 ? 0 : orc_io::Footer(file).rows};
  }

  std::unique_ptr<BatchReader> open(ReadRequest request) const override {
    if (request.file->size() == 0) return columnar::make_empty_reader();
    return orc_io::open_reader(std::move(request), columns_, read_options_);
  }

  std::optional<std::string> mismatch(const storage::InputFile& file) const override {
    return describe_unless(FileKind::Orc, file);
  }

  std::unique_ptr<FileWriter> create(std::unique_ptr<storage::OutputFile> file) const override {
    const orc_io::WriteOptions options = write_options();
    if (!options.events) return orc_io::create_writer(std::move(file), columns_, options);
    return orc_io::create_writer(
        std::move(file), orc_event_fields({columns_.begin(), columns_.end() - kOrcEventColumns}),
        options);
  }

 private:
  // Checked only here, so that a table with a bad property can still be read.
  orc_io::WriteOptions write_options() const {
    if (encrypted_) unsupported("Writing encrypted ORC columns (orc.encrypt) is not supported");
    const Settings options = columnar::to_settings(write_options_);
    constexpr int64_t kLargestBlock = (1 << 23) - 1;  // What a chunk's header can say.
    constexpr int64_t kAny = std::numeric_limits<int32_t>::max();
    const double error_rate = options.number(kBloomErrorRate);
    if (!(error_rate > 0 && error_rate < 1))
      fail("{} must be between 0 and 1", kBloomErrorRate.name);
    const int64_t stride = within(kIndexStride, options.integer(kIndexStride), 0, kAny);
    return {.codec = options.choice(kCodec),
            .stripe_size = static_cast<uint64_t>(std::max<int64_t>(1, options.bytes(kStripeSize))),
            .block_size = static_cast<uint64_t>(
                within(kBlockSize, options.bytes(kBlockSize), 1, kLargestBlock)),
            .index_stride = options.boolean(kCreateIndex) ? static_cast<uint64_t>(stride) : 0,
            .dictionary_threshold = options.number(kDictionaryThreshold),
            .bloom_filter_columns = listed_columns(options.text(kBloomColumns)),
            .bloom_filter_error_rate = error_rate,
            .favour_size = options.choice(kStrategy) == "compression",
            .version_0_11 = options.choice(kVersion) == "0.11",
            .proleptic = options.boolean(kProleptic),
            .events = read_options_.events};
  }

  std::vector<size_t> listed_columns(std::string_view list) const {
    const auto names = split(list, ',');
    std::vector<size_t> listed;
    for (size_t i = 0; i < columns_.size() - (read_options_.events ? kOrcEventColumns : 0); ++i) {
      if (std::ranges::any_of(names, [&](std::string_view name) {
            return trim(name) == "*" || equals_ignore_case(trim(name), columns_[i].name);
          })) {
        listed.push_back(i);
      }
    }
    return listed;
  }

  std::vector<Field> columns_;
  orc_io::ReadOptions read_options_;
  Properties write_options_;
  bool encrypted_;
};

}  // namespace

std::shared_ptr<const Format> make_orc_format(const catalog::StorageDescriptor& storage,
                                              const Properties& table_parameters,
                                              const Settings& settings) {
  return std::make_shared<OrcFormat>(storage, table_parameters, settings, false);
}

std::shared_ptr<const Format> make_orc_event_format(catalog::StorageDescriptor storage,
                                                    const Properties& table_parameters,
                                                    const Settings& settings) {
  const std::vector<Field> fields = orc_event_fields(storage.columns);
  storage.columns.insert(storage.columns.end(), fields.begin() + 1, fields.end() - 1);
  return std::make_shared<OrcFormat>(storage, table_parameters, settings, true);
}

std::vector<Field> orc_event_fields(std::vector<Field> columns) {
  return {{"operation", TypeKind::Int},
          {"originalTransaction", TypeKind::BigInt},
          {"bucket", TypeKind::Int},
          {"rowId", TypeKind::BigInt},
          {"currentTransaction", TypeKind::BigInt},
          {"row", Type::structure(std::move(columns))}};
}

std::vector<Field> orc_file_columns(const storage::InputFile& file) {
  const Type row = orc_io::to_hive_type(orc_io::Footer(file).root);
  return {row.fields().begin(), row.fields().end()};
}

}  // namespace skep::formats
