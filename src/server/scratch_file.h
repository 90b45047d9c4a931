#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace skep::server {

/// A file for rows that has no name, and so goes with this object or the process. Any threads may
/// read it at once.
class ScratchFile {
 public:
  /// Makes the local `folder` if need be.
  explicit ScratchFile(const std::string& folder);
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;
  ~ScratchFile();

  void append(std::string_view bytes) const;
  /// Fills `out`, or fails.
  void read(uint64_t offset, std::span<char> out) const;

 private:
  int descriptor_;
};

}  // namespace skep::server
