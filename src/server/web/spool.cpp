#include "server/web/spool.h"

namespace skep::server::web {
namespace {

constexpr size_t kBufferSize = 256 << 10;

}  // namespace

void Spool::spill_if_full() {
  if (buffer_.size() < kBufferSize) return;
  if (!file_) file_ = std::make_unique<ScratchFile>(folder_);
  file_->append(buffer_);
  spilled_ += buffer_.size();
  buffer_.clear();
}

bool Spool::copy_to(const HttpResponse::Write& sink) const {
  std::string piece;
  for (uint64_t at = 0; at < spilled_; at += piece.size()) {
    piece.resize(std::min<uint64_t>(spilled_ - at, kBufferSize));
    file_->read(at, piece);
    if (!sink(piece)) return false;
  }
  return sink(buffer_);
}

}  // namespace skep::server::web
