#include "server/scratch_file.h"

#include <fcntl.h>
#include <unistd.h>

#include "common/error.h"
#include "storage/files.h"

namespace skep::server {
namespace {

[[noreturn]] void fail_to_keep() {
  fail("cannot keep rows in the scratch folder: {}", std::generic_category().message(errno));
}

int open_nameless(const std::string& folder) {
  storage::local_file_system()->make_folders(folder);
  std::string path = folder + "/result-XXXXXX";
  const int descriptor = mkostemp(path.data(), O_CLOEXEC);
  if (descriptor < 0) fail_to_keep();
  unlink(path.c_str());
  return descriptor;
}

}  // namespace

ScratchFile::ScratchFile(const std::string& folder) : descriptor_(open_nameless(folder)) {}

ScratchFile::~ScratchFile() { close(descriptor_); }

void ScratchFile::append(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t size = write(descriptor_, bytes.data(), bytes.size());
    if (size < 0) fail_to_keep();
    bytes.remove_prefix(size);
  }
}

void ScratchFile::read(uint64_t offset, std::span<char> out) const {
  while (!out.empty()) {
    const ssize_t size = pread(descriptor_, out.data(), out.size(), static_cast<off_t>(offset));
    if (size <= 0) fail_to_keep();
    offset += size;
    out = out.subspan(size);
  }
}

}  // namespace skep::server
