#include "engine/table_files.h"

#include <algorithm>

#include "catalog/catalog.h"
#include "common/error.h"
#include "formats/effective_storage.h"
#include "formats/orc/orc_format.h"
#include "formats/storage_formats.h"
#include "storage/layout.h"
#include "storage/path.h"

namespace skep::engine {
namespace {

const Setting kSplitBytes{"skep.scan.split.bytes", SettingType::Size, "0",
                          "The size of the pieces of a file that threads read. 0 chooses one "
                          "between 1 MiB and 32 MiB by the size of the table."};

constexpr uint64_t kSmallestSplit = uint64_t{1} << 20;
constexpr uint64_t kLargestSplit = uint64_t{16} << 20;
constexpr uint64_t kSplitsPerThread = 16;
/// Each split of a columnar file decodes the footer, dictionaries and its edges' blocks again.
constexpr uint64_t kCostlySplitsPerThread = 2;
constexpr uint64_t kLargestCostlySplit = uint64_t{32} << 20;

bool read_alike(const catalog::StorageDescriptor& a, const catalog::StorageDescriptor& b) {
  return a.serde == b.serde && a.input_format == b.input_format &&
         a.serde_parameters == b.serde_parameters && same_columns(a.columns, b.columns);
}

int bucket_of(const storage::FileInfo& file) {
  return storage::bucket_of_file(storage::file_name(file.path)).value_or(INT32_MAX);
}

/// A name tells a file's bucket only if every name there does, under the table's own bucketing.
bool are_bucket_files(std::span<const storage::FileInfo> files, const catalog::Table& table,
                      const catalog::StorageDescriptor& storage) {
  if (storage.bucket_count <= 0 || storage.bucket_count != table.storage.bucket_count ||
      storage.bucket_columns != table.storage.bucket_columns) {
    return false;
  }
  if (storage.bucket_count > formats::acid::kBucketLimit &&
      catalog::is_fully_transactional(table)) {
    return false;  // A compaction names files after ROW__ID, which cannot tell so many apart.
  }
  return std::ranges::all_of(files,
                             [&](auto& file) { return bucket_of(file) < storage.bucket_count; });
}

/// A scan's ranges are in the order of the files, one at most for each. So two partitions can share
/// a file.
std::vector<Split> parts_to_read(std::span<const TableFile> files, const plan::Scan& scan) {
  std::vector<Split> parts;
  for (const TableFile& file : files) {
    if (!scan.ranges) {
      parts.push_back({&file, 0, file.info.size});
    } else if (parts.size() < scan.ranges->size()) {
      const plan::FileRange& range = (*scan.ranges)[parts.size()];
      if (range.path == file.info.path) parts.push_back({&file, range.begin, range.end});
    }
  }
  if (scan.ranges && parts.size() < scan.ranges->size()) {
    internal_error("{} is not among the files of its scan", (*scan.ranges)[parts.size()].path);
  }
  return parts;
}

}  // namespace

void reading_file(const std::string& path, const std::function<void()>& body) {
  try {
    body();
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::Cancelled ||
        std::string_view(error.what()).find(path) != std::string_view::npos) {
      throw;
    }
    throw Error(error.kind(), fmt::format("Cannot read {}: {}", path, error.what()));
  }
}

std::unique_ptr<storage::InputFile> open_file(const TableFile& file, const RunContext& context) {
  return file.directory ? file.directory->open(file.info) : context.open_file(file.info);
}

TableFiles::TableFiles(const plan::Scan& scan, const RunContext& context, size_t threads)
    : context_(context) {
  for (size_t i = 0; i < scan.partitions.size(); ++i) {
    if (context.progress.cancelled) throw_cancelled();
    const catalog::Partition* partition = scan.partitions[i].partition.get();
    const catalog::StorageDescriptor& storage =
        partition ? partition->storage : scan.table->storage;
    std::vector<storage::FileInfo> listed = context.list_files(*scan.table, partition);
    const Properties& parameters = partition ? partition->parameters : scan.table->parameters;
    const formats::acid::Directory* directory = nullptr;
    if (catalog::is_fully_transactional(*scan.table) && !listed.empty()) {
      directory =
          &directories_.emplace_back(*scan.table, storage.location, std::move(listed),
                                     *schema_for(*scan.table, storage).format, context.open_file);
      listed = directory->data_files();
    }
    if (parameters.contains(catalog::kBucketsUnverified) ||
        !are_bucket_files(listed, *scan.table, storage)) {
      names_tell_buckets_ = false;
    } else if (scan.buckets) {
      std::erase_if(listed, [&](const storage::FileInfo& file) {
        return std::ranges::count(*scan.buckets, bucket_of(file)) == 0;
      });
    }
    std::erase_if(listed, [](const storage::FileInfo& file) { return file.size == 0; });
    if (listed.empty()) continue;
    const FileSchema& schema = schema_for(*scan.table, storage);
    for (storage::FileInfo& file : listed)
      files_.push_back({std::move(file), i, &schema, directory});
  }
  cut_splits(scan, threads);
}

const FileSchema& TableFiles::schema_for(const catalog::Table& table,
                                         const catalog::StorageDescriptor& storage) {
  for (const auto& [known, schema] : schemas_) {
    if (read_alike(*known, storage)) return schema;
  }
  const Settings& settings = context_.functions.settings;
  if (catalog::is_fully_transactional(table)) {
    if (storage.input_format != formats::kOrcInputFormat) {
      fail("{} is transactional, but {} is not STORED AS ORC", table.qualified_name(),
           storage.location);
    }
    FileSchema events{formats::make_orc_event_format(table.storage, table.parameters, settings),
                      &table.storage.columns};
    return schemas_.emplace_back(&storage, std::move(events)).second;
  }
  const catalog::StorageDescriptor& effective =
      storages_.emplace_back(formats::effective_storage(table, storage));
  FileSchema schema{
      formats::make_format(effective, formats::effective_parameters(table, effective), settings),
      &effective.columns};
  if (schema.format->describes_itself() && &storage != &table.storage) {
    catalog::StorageDescriptor current = storage;
    current.columns = table.storage.columns;
    // They may hold the schema, as Avro's do.
    if (storage.serde == table.storage.serde)
      current.serde_parameters = table.storage.serde_parameters;
    schema = {formats::make_format(current, table.parameters, settings), &table.storage.columns};
  }
  return schemas_.emplace_back(&storage, std::move(schema)).second;
}

void TableFiles::cut_splits(const plan::Scan& scan, size_t threads) {
  uint64_t total = 0;
  const std::vector<Split> wanted_parts = parts_to_read(files_, scan);
  for (const Split& part : wanted_parts) total += part.end - part.begin;
  const uint64_t chosen = context_.functions.settings.bytes(kSplitBytes);
  const auto size_for = [&](const formats::Format& format) {
    if (chosen) return chosen;
    return format.describes_itself()
               ? std::clamp(total / (threads * kCostlySplitsPerThread), kSmallestSplit,
                            kLargestCostlySplit)
               : std::clamp(total / (threads * kSplitsPerThread), kSmallestSplit, kLargestSplit);
  };

  // As in Hive, a sample by size is made of whole splits.
  double wanted = std::numeric_limits<double>::infinity();
  if (scan.sample && scan.sample->unit == plan::Sample::Unit::Bytes) wanted = scan.sample->amount;
  if (scan.sample && scan.sample->unit == plan::Sample::Unit::Percent) {
    wanted = static_cast<double>(total) * scan.sample->amount / 100;
  }

  for (const Split& part : wanted_parts) {
    const TableFile& file = *part.file;
    const uint64_t length = part.end - part.begin;
    const uint64_t size = size_for(*file.schema->format);
    const uint64_t pieces = file.schema->format->can_split(file.info) ? (length - 1) / size + 1 : 1;
    const uint64_t step = (length - 1) / pieces + 1;
    for (uint64_t begin = part.begin; begin < part.end; begin += step) {
      if (!splits_.empty() && static_cast<double>(bytes_) >= wanted) return;
      splits_.push_back({&file, begin, std::min(begin + step, part.end)});
      bytes_ += splits_.back().end - begin;
    }
  }
}

uint64_t TableFiles::estimate_rows() const {
  if (files_.empty()) return 0;
  // Small files are mostly footer, so the one that stands for all is that of the median byte.
  std::vector<const TableFile*> by_size;
  uint64_t total = 0;
  for (const TableFile& file : files_) total += by_size.emplace_back(&file)->info.size;
  std::ranges::stable_sort(by_size, {}, [](const TableFile* file) { return file->info.size; });
  size_t median = 0;
  for (uint64_t below = 0; (below += by_size[median]->info.size) < total / 2;) ++median;
  const TableFile& typical = *by_size[median];
  uint64_t rows = 0;
  reading_file(typical.info.path, [&] {
    rows = typical.schema->format->estimate(*open_file(typical, context_)).rows;
  });
  return static_cast<uint64_t>(UInt128{rows} * bytes_ / typical.info.size) + 1;
}

}  // namespace skep::engine
