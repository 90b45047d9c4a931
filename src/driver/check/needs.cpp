#include "driver/check/needs.h"

#include <algorithm>

#include "storage/files.h"
#include "storage/path.h"

namespace skep::driver::check {

std::optional<bool> exists(const std::string& path) {
  if (!storage::is_local(path)) return std::nullopt;
  storage::FileSystem& files = *storage::local_file_system();
  return files.stat(path) || !storage::glob(files, path).empty();
}

std::optional<bool> has_class(std::span<const std::string> jars, std::string_view class_name) {
  // A zip file ends with the names of its entries, which are not compressed.
  constexpr uint64_t kMaxDirectorySize = 32 << 20;
  std::string entry(class_name);
  std::ranges::replace(entry, '.', '/');
  entry += ".class";
  storage::FileSystem& files = *storage::local_file_system();
  for (const std::string& jar : jars) {
    const auto file = storage::is_local(jar) ? files.stat(jar) : std::nullopt;
    if (!file || file->is_directory) continue;
    std::string tail(std::min(file->size, kMaxDirectorySize), '\0');
    files.open(*file)->read(file->size - tail.size(), tail);
    if (tail.find(entry) != std::string::npos) return true;
  }
  return std::nullopt;
}

}  // namespace skep::driver::check
