#pragma once

// What a Scan reads: its partitions' files, their formats, and the splits that threads take.

#include <deque>

#include "engine/engine.h"
#include "formats/acid/directory.h"
#include "formats/format.h"

namespace skep::engine {

/// A format, and the columns that it was set up with: the table's, or a partition's older ones.
struct FileSchema {
  std::shared_ptr<const formats::Format> format;
  const std::vector<Field>* columns = nullptr;
};

struct TableFile {
  storage::FileInfo info;
  size_t partition = 0;  // An index into Scan::partitions.
  const FileSchema* schema = nullptr;
  const formats::acid::Directory* directory = nullptr;  // In a fully transactional table.
};

struct Split {
  const TableFile* file = nullptr;
  uint64_t begin = 0;
  uint64_t end = 0;
};

class TableFiles {
 public:
  /// Lists the files now.
  TableFiles(const plan::Scan& scan, const RunContext& context, size_t threads);
  TableFiles(const TableFiles&) = delete;
  TableFiles& operator=(const TableFiles&) = delete;

  std::span<const Split> splits() const { return splits_; }
  uint64_t bytes() const { return bytes_; }
  uint64_t estimate_rows() const;
  /// Whether each file holds the one bucket of the table that its name says.
  bool names_tell_buckets() const { return names_tell_buckets_; }

 private:
  const FileSchema& schema_for(const catalog::Table& table,
                               const catalog::StorageDescriptor& storage);
  void cut_splits(const plan::Scan& scan, size_t threads);

  const RunContext& context_;
  std::deque<catalog::StorageDescriptor> storages_;  // Those that `schemas_` point into.
  std::deque<std::pair<const catalog::StorageDescriptor*, FileSchema>> schemas_;
  std::deque<formats::acid::Directory> directories_;
  std::vector<TableFile> files_;
  std::vector<Split> splits_;
  uint64_t bytes_ = 0;
  bool names_tell_buckets_ = true;
};

std::unique_ptr<storage::InputFile> open_file(const TableFile& file, const RunContext& context);

/// Runs `body`, and makes sure that any Error from it names the file.
void reading_file(const std::string& path, const std::function<void()>& body);

}  // namespace skep::engine
