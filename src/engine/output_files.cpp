#include "engine/output_files.h"

#include "common/error.h"
#include "storage/concurrently.h"
#include "storage/path.h"

namespace skep::engine {
namespace {

const Setting kMaxPartitions{"hive.exec.max.dynamic.partitions", SettingType::Integer, "1000",
                             "The most dynamic partitions that one INSERT may write."};
const Setting kMaxPartitionsPerNode{
    "hive.exec.max.dynamic.partitions.pernode", SettingType::Integer, "100",
    "A second such limit. Hive counts it for each of many tasks, so it applies only when set."};
const Setting kMaxFiles{"hive.exec.max.created.files", SettingType::Integer, "100000",
                        "The most files that one INSERT may create."};
const Setting kWriteBuffer{"skep.write.buffer.bytes", SettingType::Size, "512MB",
                           "Memory for the unwritten parts of an INSERT's open files. Past it, the "
                           "fullest file is closed and another is begun."};

/// Well under the usual limit of 1,024 descriptors.
constexpr size_t kMostOpenDestinations = 256;

void check_partitions(size_t count, const Setting& limit, const Settings& settings) {
  if (std::cmp_less_equal(count, settings.integer(limit))) return;
  fail("The INSERT makes more than {} dynamic partitions. If that is meant, raise {}",
       settings.integer(limit), limit.name);
}

void check_files(int64_t count, const Settings& settings) {
  if (count <= settings.integer(kMaxFiles)) return;
  fail("The INSERT makes more than {} files. If that is meant, raise {}",
       settings.integer(kMaxFiles), kMaxFiles.name);
}

}  // namespace

struct OutputFiles::Destination {
  size_t index = 0;
  std::vector<std::string> partition_values;
  int bucket = 0;
  bool admitted = false;
  int files_begun = 0;
  std::vector<File*> files;
};

/// A place for one open file at a time.
struct OutputFiles::File {
  Destination* destination = nullptr;
  std::mutex in_use;
  std::unique_ptr<formats::FileWriter> writer;
  WrittenFile record;
  std::atomic<int64_t> buffered = 0;
};

OutputFiles::OutputFiles(const SinkTarget& target, const Settings& settings, bool numbered)
    : target_(target),
      settings_(settings),
      numbered_(numbered),
      format_(formats::make_format(target.storage, target.table_parameters, settings)),
      file_system_(storage::file_system_for(target.folder, settings)) {
  if (target.events) {
    event_format_.emplace(*target.events, target.storage, target.table_parameters, settings);
  }
}

OutputFiles::~OutputFiles() = default;

OutputFiles::Destination& OutputFiles::destination(std::vector<std::string> partition_values,
                                                   int bucket) {
  const std::scoped_lock lock(mutex_);
  Destination*& found = partitions_[partition_values][bucket];
  if (found) return *found;
  if (!partition_values.empty()) {
    check_partitions(partitions_.size(), kMaxPartitions, settings_);
    if (settings_.is_set(kMaxPartitionsPerNode)) {
      check_partitions(partitions_.size(), kMaxPartitionsPerNode, settings_);
    }
  }
  destinations_.push_back(
      std::make_unique<Destination>(destinations_.size(), std::move(partition_values), bucket));
  found = destinations_.back().get();
  return *found;
}

size_t OutputFiles::index_of(const Destination& destination) { return destination.index; }

bool OutputFiles::admit(Destination& destination) {
  const std::scoped_lock lock(mutex_);
  if (!destination.admitted && admitted_ < kMostOpenDestinations) {
    destination.admitted = true;
    ++admitted_;
  }
  return destination.admitted;
}

bool OutputFiles::write(Destination& destination, IfBusy if_busy,
                        const std::function<void(const std::function<void(const Batch&)>&)>& body) {
  std::unique_lock<std::mutex> use;
  File* file = nullptr;
  {
    const std::scoped_lock lock(mutex_);
    for (File* candidate : destination.files) {
      file = candidate;
      use = std::unique_lock(file->in_use, std::try_to_lock);
      if (use) break;
    }
    if (!file || (!use && if_busy == IfBusy::OpenAnother)) {
      file = &add_file(destination);
      use = std::unique_lock(file->in_use, std::try_to_lock);
    }
  }
  if (!use && if_busy == IfBusy::Skip) return false;
  if (!use) use.lock();

  if (!file->writer) open(*file);
  body([&](const Batch& batch) {
    file->writer->write(batch);
    file->record.rows += batch.rows;
  });
  const auto buffered = static_cast<int64_t>(file->writer->buffered_bytes());
  buffered_ += buffered - file->buffered.exchange(buffered);
  use.unlock();
  // A bucket of events has one file only; ORC writers keep to a limit of their own.
  if (buffered_ > settings_.bytes(kWriteBuffer) && !(event_format_ && numbered_)) close_largest();
  return true;
}

OutputFiles::File& OutputFiles::add_file(Destination& destination) {
  File& file = *files_.emplace_back(std::make_unique<File>());
  file.destination = &destination;
  destination.files.push_back(&file);
  return file;
}

void OutputFiles::open(File& file) {
  Destination& destination = *file.destination;
  int number = 0;
  {
    const std::scoped_lock lock(mutex_);
    check_files(++created_, settings_);
    number = numbered_ ? destination.bucket : destination.files_begun++;
    file.record = {.partition_values = destination.partition_values,
                   .path = storage::join(target_.folder, fmt::format("part-{:06}", created_)),
                   .name = fmt::format("{:06}_0{}", number, format_->file_extension())};
  }
  if (event_format_) {
    file.record.name = formats::acid::EventFormat::file_name(number);
    file.writer = event_format_->create(file_system_->create(file.record.path), number);
  } else {
    file.writer = format_->create(file_system_->create(file.record.path));
  }
}

void OutputFiles::close(File& file) {
  if (!file.writer) return;
  file.writer->close();
  file.record.bytes = file.writer->written_bytes();
  file.writer.reset();
  buffered_ -= file.buffered.exchange(0);
  const std::scoped_lock lock(mutex_);
  written_.push_back(std::move(file.record));
}

void OutputFiles::close_largest() {
  std::unique_lock lock(mutex_);
  File& largest =
      **std::ranges::max_element(files_, {}, [](auto& file) { return file->buffered.load(); });
  lock.unlock();
  const std::scoped_lock use(largest.in_use);
  close(largest);
}

void OutputFiles::close_all(size_t threads) {
  // Closing encodes the last rows and waits for the disk, so it is worth doing side by side.
  storage::for_each_on_threads(threads * 2, files_.size(), [&](size_t i) { close(*files_[i]); });

  for (const auto& file : files_) {
    file->destination->files.clear();
    file->destination->admitted = false;
  }
  files_.clear();
  admitted_ = 0;
}

std::vector<WrittenFile> OutputFiles::take_files() {
  settle_files(written_, settings_);
  return std::move(written_);
}

void settle_files(std::vector<WrittenFile>& files, const Settings& settings) {
  std::ranges::sort(files, {}, [](const WrittenFile& file) {
    return std::tie(file.partition_values, file.name, file.path);
  });
  if (files.empty()) return;
  check_files(std::ssize(files), settings);
  size_t partitions = 1;
  for (size_t i = 1; i < files.size(); ++i) {
    if (files[i].partition_values != files[i - 1].partition_values) ++partitions;
  }
  if (!files[0].partition_values.empty()) check_partitions(partitions, kMaxPartitions, settings);
}

}  // namespace skep::engine
