#include "storage/file_slice.h"

#include <algorithm>

#include "common/error.h"

namespace skep::storage {
namespace {

class FileSlice final : public InputFile {
 public:
  FileSlice(std::unique_ptr<InputFile> whole, uint64_t offset, uint64_t size, std::string path)
      : whole_(std::move(whole)), offset_(offset), size_(size), path_(std::move(path)) {}

  const std::string& path() const override { return path_; }
  uint64_t size() const override { return size_; }

  size_t read(uint64_t offset, std::span<char> buffer) const override {
    if (offset >= size_) return 0;
    return whole_->read(offset_ + offset, buffer.first(std::min(buffer.size(), size_ - offset)));
  }

 private:
  std::unique_ptr<InputFile> whole_;
  uint64_t offset_;
  uint64_t size_;
  std::string path_;
};

}  // namespace

std::unique_ptr<InputFile> slice_of(std::unique_ptr<InputFile> whole, uint64_t offset,
                                    uint64_t size, std::string path) {
  if (offset > whole->size() || size > whole->size() - offset) {
    fail("Cannot read {}: {} is cut short", path, whole->path());
  }
  return std::make_unique<FileSlice>(std::move(whole), offset, size, std::move(path));
}

}  // namespace skep::storage
