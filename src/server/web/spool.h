#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "server/http.h"
#include "server/scratch_file.h"

namespace skep::server::web {

/// Bytes that are written once and then read any number of times, by any threads. All but the last
/// few lie in a file that has no name.
class Spool {
 public:
  /// `folder` is local, and is used only if the bytes outgrow the buffer.
  explicit Spool(std::string folder) : folder_(std::move(folder)) {}

  /// Append to it, and call `spill_if_full` now and then.
  std::string& buffer() { return buffer_; }
  void spill_if_full();

  uint64_t size() const { return spilled_ + buffer_.size(); }
  /// Returns false if `sink` did.
  bool copy_to(const HttpResponse::Write& sink) const;

 private:
  std::string folder_;
  std::string buffer_;
  std::unique_ptr<ScratchFile> file_;
  uint64_t spilled_ = 0;
};

}  // namespace skep::server::web
