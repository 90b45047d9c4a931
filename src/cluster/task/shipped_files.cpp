#include "cluster/task/shipped_files.h"

#include <fcntl.h>

#include <filesystem>

#include "cluster/task/archive.h"
#include "common/error.h"
#include "storage/descriptor.h"

namespace skep::cluster {
namespace {

namespace fs = std::filesystem;

struct Entry {
  std::string path;  // The first is the name of the whole.
  bool is_folder = false;
  fs::perms permissions = fs::perms::none;
  std::string content;

  friend void transfer(Archive& archive, Entry& entry) {
    archive(entry.path, entry.is_folder, entry.permissions, entry.content);
  }
};

void add_entries(const fs::path& source, const fs::path& name, std::vector<Entry>& entries) {
  const fs::file_status status = fs::status(source);
  Entry& entry =
      entries.emplace_back(name.string(), fs::is_directory(status), status.permissions());
  if (!entry.is_folder) {
    entry.content = storage::Descriptor(source.string(), O_RDONLY).read_all();
    return;
  }
  for (const fs::path& child : fs::directory_iterator(source)) {
    add_entries(child, name / child.filename(), entries);
  }
}

}  // namespace

std::string pack_file(const std::string& path) {
  std::vector<Entry> entries;
  try {
    add_entries(path, fs::path(path).filename(), entries);
  } catch (const fs::filesystem_error& error) {
    fail("Cannot send {} to the cluster: {}", path, error.code().message());
  }
  return encode(entries);
}

std::string unpack_file(std::string_view packed, const std::string& folder) {
  const fs::path home = fmt::format("{}/file-{:x}", folder, std::hash<std::string_view>()(packed));
  if (fs::create_directories(home)) {
    for (const Entry& entry : decode<std::vector<Entry>>(packed)) {
      const fs::path path = home / entry.path;
      if (entry.is_folder) {
        fs::create_directory(path);
        continue;
      }
      storage::Descriptor(path.string(), O_WRONLY | O_CREAT).write(entry.content);
      fs::permissions(path, entry.permissions | fs::perms::owner_read);
    }
  }
  return fs::directory_iterator(home)->path().string();
}

}  // namespace skep::cluster
