#include "server/web/spool.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstring>

#include "common/error.h"
#include "storage/files.h"

namespace skep::server::web {
namespace {

constexpr size_t kBufferSize = 256 << 10;

}  // namespace

Spool::~Spool() {
  if (descriptor_ >= 0) close(descriptor_);
}

void Spool::spill_if_full() {
  if (buffer_.size() < kBufferSize) return;
  if (descriptor_ < 0) {
    storage::local_file_system()->make_folders(folder_);
    std::string path = folder_ + "/result-XXXXXX";
    descriptor_ = mkostemp(path.data(), O_CLOEXEC);
    if (descriptor_ < 0) fail("cannot keep the result in {}: {}", folder_, std::strerror(errno));
    unlink(path.c_str());
  }
  for (std::string_view rest = buffer_; !rest.empty();) {
    const ssize_t size = write(descriptor_, rest.data(), rest.size());
    if (size < 0) fail("cannot keep the result in {}: {}", folder_, std::strerror(errno));
    rest.remove_prefix(size);
  }
  spilled_ += buffer_.size();
  buffer_.clear();
}

bool Spool::copy_to(const HttpResponse::Write& sink) const {
  std::string piece(std::min<uint64_t>(spilled_, kBufferSize), '\0');
  for (uint64_t at = 0; at < spilled_;) {
    const ssize_t size = pread(descriptor_, piece.data(), piece.size(), static_cast<off_t>(at));
    if (size <= 0) fail("cannot read the kept result: {}", std::strerror(errno));
    if (!sink({piece.data(), static_cast<size_t>(size)})) return false;
    at += size;
  }
  return buffer_.empty() || sink(buffer_);
}

}  // namespace skep::server::web
