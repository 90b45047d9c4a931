#pragma once

#include <deque>
#include <map>
#include <mutex>

#include "engine/engine.h"
#include "formats/acid/event_writer.h"
#include "formats/format.h"

namespace skep::engine {

/// The files of one write, by destination: a partition, and a bucket of it. It keeps them few, and
/// their open count and buffered bytes bounded. Thread-safe.
class OutputFiles {
 public:
  struct Destination;

  /// With `numbered`, a destination's bucket is its file's name.
  OutputFiles(const SinkTarget& target, const Settings& settings, bool numbered);
  ~OutputFiles();

  /// Fails once there are more partitions than Hive's limits allow.
  Destination& destination(std::vector<std::string> partition_values, int bucket);
  static size_t index_of(const Destination& destination);

  /// Whether `destination` may have a file open now. If not, it may after the next `close_all`.
  bool admit(Destination& destination);

  enum class IfBusy { Skip, Wait, OpenAnother };

  /// Lends `body` one of an admitted destination's files. False if skipped.
  bool write(Destination& destination, IfBusy if_busy,
             const std::function<void(const std::function<void(const Batch&)>&)>& body);

  /// No write may be under way.
  void close_all(size_t threads);

  std::vector<WrittenFile> take_files();

 private:
  struct File;

  File& add_file(Destination& destination);
  void open(File& file);
  void close(File& file);
  void close_largest();

  const SinkTarget& target_;
  const Settings& settings_;
  bool numbered_;
  std::shared_ptr<const formats::Format> format_;
  std::optional<formats::acid::EventFormat> event_format_;
  std::shared_ptr<storage::FileSystem> file_system_;

  std::mutex mutex_;
  std::map<std::vector<std::string>, std::map<int, Destination*>> partitions_;
  std::vector<std::unique_ptr<Destination>> destinations_;
  std::vector<std::unique_ptr<File>> files_;  // Of the admitted destinations.
  std::vector<WrittenFile> written_;
  size_t admitted_ = 0;
  int64_t created_ = 0;
  std::atomic<int64_t> buffered_ = 0;
};

/// Sorts the files of several writers as those of one are, and applies the limits to all of them.
void settle_files(std::vector<WrittenFile>& files, const Settings& settings);

}  // namespace skep::engine
