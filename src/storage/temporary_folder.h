#pragma once

#include <filesystem>
#include <string>

namespace skep::storage {

/// A new local folder that only its owner can read, removed with all that it holds.
class TemporaryFolder {
 public:
  /// In the system's folder for such files, by a path without symbolic links.
  TemporaryFolder();
  /// Its path is `prefix` and some random letters.
  explicit TemporaryFolder(const std::filesystem::path& prefix);
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

}  // namespace skep::storage
