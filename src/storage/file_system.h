#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/settings.h"

namespace skep::storage {

struct FileInfo {
  std::string path;  // A URI, such as file:/warehouse/t/000000_0.
  uint64_t size = 0;
  bool is_directory = false;
  int64_t modified = 0;   // Nanoseconds from 1970.
  uint64_t identity = 0;  // Tells a file from a later one of the same path; 0 if unknown.
  uint32_t permissions = 0;
  std::string owner;
  std::string group;
  int64_t changed = 0;  // As `modified`, where the system keeps a time that no program can set.
};

class InputFile {
 public:
  virtual ~InputFile() = default;
  virtual const std::string& path() const = 0;
  virtual uint64_t size() const = 0;
  /// Fills `buffer` from `offset`; returns less only at the end of the file. Thread-safe.
  virtual size_t read(uint64_t offset, std::span<char> buffer) const = 0;
};

/// Not buffered: write large pieces.
class OutputFile {
 public:
  virtual ~OutputFile() = default;
  virtual const std::string& path() const = 0;
  virtual void write(std::string_view bytes) = 0;
  virtual uint64_t position() const = 0;
  /// Makes the file complete and durable. Without it, the content is undefined.
  virtual void close() = 0;
};

/// One kind of storage. Paths are URIs in Hadoop's form, without percent-encoding. Every failure is
/// an Error that names the path and the cause. Thread-safe.
class FileSystem {
 public:
  virtual ~FileSystem() = default;

  virtual std::optional<FileInfo> stat(const std::string& path) = 0;
  /// A folder's entries, hidden ones too, sorted by name; none if it does not exist.
  virtual std::vector<FileInfo> list(const std::string& folder) = 0;
  virtual std::unique_ptr<InputFile> open(const FileInfo& file) = 0;
  /// Creates missing parents; fails if the file exists.
  virtual std::unique_ptr<OutputFile> create(const std::string& path) = 0;
  virtual void make_folders(const std::string& path) = 0;
  /// Fails if `to` exists.
  virtual void rename(const std::string& from, const std::string& to) = 0;
  /// Removes a file or a whole folder, if it exists.
  virtual void remove(const std::string& path) = 0;
  virtual void set_permissions(const std::string& path, uint32_t permissions) = 0;
  /// Makes changes to a folder's entries durable.
  virtual void sync_folder(const std::string& path) = 0;
};

/// The file system that serves a URI's scheme and authority.
std::shared_ptr<FileSystem> file_system_for(std::string_view path, const Settings& settings);

}  // namespace skep::storage
