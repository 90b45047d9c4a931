#include "storage/temporary_folder.h"

#include <cstdlib>
#include <cstring>

#include "common/error.h"

namespace skep::storage {

TemporaryFolder::TemporaryFolder()
    : TemporaryFolder(std::filesystem::canonical(std::filesystem::temp_directory_path()) /
                      "skep-") {}

TemporaryFolder::TemporaryFolder(const std::filesystem::path& prefix)
    : path_(prefix.string() + "XXXXXX") {
  if (!mkdtemp(path_.data())) fail("Cannot create {}: {}", path_, std::strerror(errno));
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace skep::storage
