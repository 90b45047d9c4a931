#include "engine/cache/column_cache.h"

#include <list>

#include "catalog/catalog.h"
#include "common/error.h"
#include "engine/cache/packed_column.h"
#include "formats/effective_storage.h"
#include "formats/kept_blocks.h"
#include "formats/storage_formats.h"

namespace skep::engine {

struct SiblingScans {
  explicit SiblingScans(uint64_t capacity) : blocks(capacity) {}

  std::atomic<int> count = 0;
  formats::KeptBlocks blocks;
};

namespace {

using namespace std::chrono_literals;

const Setting kPolicy{"skep.cache",
                      SettingType::Choice,
                      "repeated",
                      "Which decoded columns stay in memory for later statements: those that a "
                      "second statement reads, all, or none.",
                      {"repeated", "all", "none"}};
const Setting kCapacity{"skep.cache.size", SettingType::Size, "0",
                        "Memory for decoded columns. 0 means an eighth of skep.memory.limit."};

/// Of a split as it is stored, and of its decoded columns, which are all in memory while it fills.
constexpr uint64_t kLargestSplit = uint64_t{32} << 20;
constexpr size_t kMostSplitValues = size_t{16} << 20;
constexpr uint64_t kMostKeptBlocks = uint64_t{256} << 20;
constexpr size_t kPrefetchedRows = 64;
constexpr size_t kEntryOverhead = 256;
/// Filling takes about as long as this many scans that skip the rows that they do not need.
constexpr int kSharingScans = 4;

struct CachedColumn {
  Int128 first_statement = 0;  // The time of the one that first read it to its end.
  std::shared_ptr<const PackedColumn> values;
  std::optional<Type> stored_type;
  bool refused = false;  // It is too large, or reading it warns or fails.
};

struct CachedSplit {
  std::optional<uint64_t> rows;
  std::map<size_t, CachedColumn> columns;  // By declared column. Any that are here are wanted.
  Int128 first_statement = 0;
};

/// Splits by key, least recently used last. A running scan keeps the columns that it is reading.
class Store {
 public:
  static Store& instance() {
    static Store& store = *new Store;  // Freeing it at exit would only take time.
    return store;
  }

  /// With those of `columns` that it has.
  std::optional<CachedSplit> find(const std::string& key, std::span<const size_t> columns) {
    const std::scoped_lock lock(mutex_);
    const auto found = index_.find(key);
    if (found == index_.end()) return {};
    entries_.splice(entries_.begin(), entries_, found->second);
    const CachedSplit& split = found->second->split;
    CachedSplit part{split.rows, {}, split.first_statement};
    for (const size_t column : columns) {
      if (const auto at = split.columns.find(column); at != split.columns.end()) {
        part.columns.insert(*at);
      }
    }
    return part;
  }

  void merge(const std::string& key, const CachedSplit& news, uint64_t capacity) {
    const std::scoped_lock lock(mutex_);
    auto found = index_.find(key);
    if (found == index_.end()) {
      entries_.push_front({key, {.first_statement = news.first_statement}});
      found = index_.emplace(entries_.front().key, entries_.begin()).first;
    }
    Entry& entry = *found->second;
    if (news.rows) entry.split.rows = news.rows;
    for (const auto& [index, column] : news.columns) {
      const auto [at, added] = entry.split.columns.emplace(index, column);
      if (!added && (column.values || column.refused)) at->second = column;
    }
    bytes_ -= std::exchange(entry.bytes, kEntryOverhead + key.size());
    for (const auto& [index, column] : entry.split.columns) {
      entry.bytes += kEntryOverhead + (column.values ? column.values->bytes() : 0);
    }
    bytes_ += entry.bytes;
    trim(capacity);
  }

  /// The same object for all who ask by one name while it lives.
  std::shared_ptr<SiblingScans> siblings(const std::string& name, uint64_t capacity) {
    const std::scoped_lock lock(mutex_);
    std::erase_if(scans_, [](const auto& entry) { return entry.second.expired(); });
    auto scans = scans_[name].lock();
    if (!scans) scans_[name] = scans = std::make_shared<SiblingScans>(capacity);
    return scans;
  }

 private:
  struct Entry {
    std::string key;
    CachedSplit split;
    size_t bytes = 0;
  };

  void trim(uint64_t capacity) {
    while (bytes_ > capacity) {
      bytes_ -= entries_.back().bytes;
      index_.erase(entries_.back().key);
      entries_.pop_back();
    }
  }

  std::mutex mutex_;
  std::list<Entry> entries_;
  std::unordered_map<std::string_view, std::list<Entry>::iterator> index_;
  size_t bytes_ = 0;
  std::unordered_map<std::string, std::weak_ptr<SiblingScans>> scans_;
};

class CachedReader final : public formats::BatchReader {
 public:
  CachedReader(CachedSplit split, std::vector<formats::ColumnFilter> filters)
      : split_(std::move(split)), filters_(std::move(filters)) {
    std::erase_if(filters_, [&](const auto& bounds) { return stored_type(bounds.column); });
  }

  std::optional<Type> stored_type(size_t column) const override {
    return split_.columns.at(column).stored_type;
  }

  size_t next_batch() override {
    const auto may_match = [&](const formats::ColumnFilter& bounds) {
      return split_.columns.at(bounds.column).values->may_match(batch_, bounds);
    };
    while (next_ * kBatchRows < *split_.rows) {
      batch_ = next_++;
      prefetched_ = false;
      rows_ = std::min<uint64_t>(kBatchRows, *split_.rows - batch_ * kBatchRows);
      if (std::ranges::all_of(filters_, may_match)) return rows_;
    }
    return 0;
  }

  void read(size_t column, formats::Selection selection, ColumnWriter& out) override {
    // Few rows miss the processor's caches in every column, and all can wait at once.
    if (selection.count <= kPrefetchedRows && !std::exchange(prefetched_, true)) {
      for (const auto& [index, other] : split_.columns) other.values->prefetch(batch_, selection);
    }
    split_.columns.at(column).values->read(batch_, rows_, selection, out);
  }

  int64_t block_offset(size_t) const override { internal_error("The cache has no offsets"); }

 private:
  CachedSplit split_;
  std::vector<formats::ColumnFilter> filters_;
  size_t next_ = 0;
  size_t batch_ = 0;
  size_t rows_ = 0;
  bool prefetched_ = false;
};

/// Reads the file, and says so if it gets to the end of a split that it did not skip whole.
class WatchedReader final : public formats::BatchReader {
 public:
  WatchedReader(std::unique_ptr<formats::BatchReader> reader, std::function<void()> on_end)
      : reader_(std::move(reader)), on_end_(std::move(on_end)) {}

  std::optional<Type> stored_type(size_t column) const override {
    return reader_->stored_type(column);
  }
  size_t next_batch() override {
    const size_t rows = reader_->next_batch();
    if (rows == 0 && had_rows_) on_end_();
    had_rows_ = rows > 0;
    return rows;
  }
  void read(size_t column, formats::Selection selection, ColumnWriter& out) override {
    reader_->read(column, selection, out);
  }
  int64_t block_offset(size_t row) const override { return reader_->block_offset(row); }

 private:
  std::unique_ptr<formats::BatchReader> reader_;
  std::function<void()> on_end_;
  bool had_rows_ = false;
};

/// Decodes every row of the request's columns into `split`. False if they may not be kept.
bool fill(const FileSchema& schema, formats::ReadRequest request, const Progress& progress,
          CachedSplit& split) {
  const std::vector<size_t> columns = request.columns;
  bool clean = true;
  request.filters.clear();
  request.on_unparsed = [&](size_t, std::string_view) { clean = false; };
  const auto reader = schema.format->open(std::move(request));

  std::vector<std::unique_ptr<ColumnBuffer>> batches;
  std::vector<std::unique_ptr<ColumnBuffer>> whole;
  for (const size_t column : columns) {
    const auto& stored = split.columns[column].stored_type = reader->stored_type(column);
    const Type type = stored.value_or((*schema.columns)[column].type);
    batches.push_back(std::make_unique<ColumnBuffer>(type));
    whole.push_back(std::make_unique<ColumnBuffer>(type, split.rows.value_or(0) + 1));
  }
  size_t total = 0;
  while (const size_t rows = reader->next_batch()) {
    if (progress.cancelled) throw_cancelled();
    for (size_t i = 0; i < columns.size(); ++i) {
      batches[i]->clear();
      reader->read(columns[i], {nullptr, rows}, *batches[i]);
      whole[i]->reserve(total + rows);
      copy_rows(batches[i]->view(), 0, rows, *whole[i], total, Strings::Copy);
    }
    total += rows;
    if (!clean || total * columns.size() > kMostSplitValues) return false;
  }
  for (size_t i = 0; i < columns.size(); ++i) {
    split.columns[columns[i]].values = PackedColumn::pack(std::move(whole[i]), total);
  }
  split.rows = total;
  return true;
}

/// Stands for all that decides, beside a file's bytes, which rows it gives. Empty if some of that
/// lies elsewhere: in a user's class, or in a schema file.
std::string fingerprint(const catalog::Table& table, const catalog::StorageDescriptor& storage,
                        const std::vector<Field>& columns, const Settings& settings) {
  if (!formats::is_native(storage)) return {};
  std::string all = fmt::format("{:?}{:?}{}", storage.serde, storage.input_format,
                                catalog::is_transactional(table));
  for (const Field& column : columns)
    all += fmt::format("{:?}{:?}", column.name, column.type.name());
  for (const Properties* properties :
       {&storage.serde_parameters, &table.storage.serde_parameters, &table.parameters}) {
    if (properties->contains("avro.schema.url")) return {};
    all += '/';
    for (const auto& [name, value] : formats::without_bookkeeping(*properties)) {
      all += fmt::format("{:?}{:?}", name, value);
    }
  }
  for (const auto& [name, value] : settings.values()) {
    // Others are a script's variables.
    if (name.find('.') != std::string::npos) all += fmt::format("{:?}{:?}", name, value);
  }
  return fmt::format("{:x}", std::hash<std::string>()(all));
}

/// A file that changes again within one tick of its clock keeps its times. This is how much longer
/// that can happen.
std::chrono::nanoseconds unsettled_for(const storage::FileInfo& file) {
  const std::chrono::nanoseconds stamp(file.changed ? file.changed : file.modified);
  const bool fine_clock = file.changed != 0 && stamp % 1s != 0s;
  return stamp + (fine_clock ? 20ms : 2s) - std::chrono::system_clock::now().time_since_epoch();
}

}  // namespace

ScanCache::ScanCache(const plan::Scan& scan, const TableFiles& files, const RunContext& context,
                     uint64_t memory_limit, bool feeds_write)
    : scan_(scan), context_(context), feeds_write_(feeds_write) {
  const Settings& settings = context.functions.settings;
  const std::string policy = settings.choice(kPolicy);
  const uint64_t capacity =
      settings.bytes(kCapacity) ? settings.bytes(kCapacity) : memory_limit / 8;
  eager_ = policy == "all";
  // A scan that cannot fit would push everything out, its own start too.
  const size_t declared = std::max<size_t>(scan.table->storage.columns.size(), 1);
  const uint64_t share = files.bytes() / declared * scan.columns.size();
  if (policy != "none" && share <= capacity / 2) capacity_ = capacity;
  siblings_ = Store::instance().siblings(fmt::format("{} {} {}", fmt::ptr(&context.progress),
                                                     files.bytes(), scan.table->qualified_name()),
                                         std::min(capacity / 2, kMostKeptBlocks));
  ++siblings_->count;
}

std::string ScanCache::key_of(const TableFile& file, uint64_t begin, uint64_t end) {
  const storage::FileInfo& info = file.info;
  if (capacity_ == 0 || end - begin > kLargestSplit || info.modified == 0) return {};
  const std::scoped_lock lock(mutex_);
  auto [reading, added] = readings_.try_emplace(file.schema);
  if (added) {
    const catalog::PartitionPtr& partition = scan_.partitions[file.partition].partition;
    reading->second =
        fingerprint(*scan_.table, partition ? partition->storage : scan_.table->storage,
                    *file.schema->columns, context_.functions.settings);
  }
  if (reading->second.empty()) return {};
  return fmt::format("{} {} {} {} {} {} {} {}", reading->second, info.identity, info.size,
                     info.modified, info.changed, begin, end, info.path);
}

std::optional<uint64_t> ScanCache::estimate_rows(const TableFiles& files) {
  constexpr size_t kCountedSplits = 64;
  UInt128 rows = 0;
  uint64_t bytes = 0;
  for (const Split& split : files.splits() | std::views::take(kCountedSplits)) {
    const auto known = Store::instance().find(key_of(*split.file, split.begin, split.end), {});
    if (!known || !known->rows) return {};
    rows += *known->rows;
    bytes += split.end - split.begin;
  }
  if (rows == 0) return {};
  return static_cast<uint64_t>(rows * files.bytes() / bytes);
}

std::unique_ptr<formats::BatchReader> ScanCache::open(const TableFile& file,
                                                      formats::ReadRequest request) {
  const std::string key = key_of(file, request.begin, request.end);
  const Int128 now = context_.functions.statement_time;
  Store& store = Store::instance();
  CachedSplit split =
      store.find(key, request.columns).value_or(CachedSplit{.first_statement = now});

  std::vector<size_t> missing;
  const bool eager = eager_ || siblings_->count >= kSharingScans;
  const bool pays = !feeds_write_ || !file.schema->format->is_columnar();
  bool fills = !key.empty() && (eager || (pays && split.first_statement != now));
  for (const size_t index : request.columns) {
    const CachedColumn& column = split.columns.try_emplace(index, now).first->second;
    if (column.values) continue;
    missing.push_back(index);
    fills = fills && !column.refused && (eager || column.first_statement != now);
  }
  if (missing.empty() && split.rows) {
    return std::make_unique<CachedReader>(std::move(split), std::move(request.filters));
  }

  if (const auto wait = unsettled_for(file.info); fills && eager_ && wait <= 20ms) {
    std::this_thread::sleep_for(wait);
  }
  request.file = open_file(file, context_);
  if (fills && unsettled_for(file.info) <= 0s) {
    formats::ReadRequest whole = request;
    whole.columns = missing;
    bool filled = false;
    try {
      filled = fill(*file.schema, std::move(whole), context_.progress, split);
    } catch (const Error& error) {
      // The fault may lie in rows that the query would never decode.
      if (error.kind() == ErrorKind::Cancelled) throw;
    }
    for (const size_t index : missing) split.columns[index].refused = !filled;
    store.merge(key, split, capacity_);
    if (filled) return std::make_unique<CachedReader>(std::move(split), std::move(request.filters));
  }
  if (capacity_ > 0 && siblings_->count > 1) request.kept_blocks = &siblings_->blocks;
  auto reader = file.schema->format->open(std::move(request));
  if (key.empty()) return reader;
  return std::make_unique<WatchedReader>(std::move(reader), [key, split = std::move(split), this] {
    Store::instance().merge(key, split, capacity_);
  });
}

}  // namespace skep::engine
