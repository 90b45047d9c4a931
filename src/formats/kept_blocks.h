#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

namespace skep::formats {

/// Decompressed blocks that one scan leaves for others of its statement. Thread-safe.
class KeptBlocks {
 public:
  /// A file's path, and the offset and size of the block as it is stored.
  using Place = std::tuple<std::string, uint64_t, uint64_t>;

  explicit KeptBlocks(uint64_t capacity) : room_(static_cast<int64_t>(capacity)) {}

  /// The result lasts as long as this object.
  std::optional<std::string_view> find(const Place& place) const {
    const std::scoped_lock lock(mutex_);
    const auto found = blocks_.find(place);
    if (found == blocks_.end()) return {};
    return found->second;
  }

  /// Does nothing once it is full: the next scan starts where this one did.
  void add(Place place, std::string_view block) {
    constexpr int64_t kOverhead = 256;
    const int64_t size = std::ssize(block) + kOverhead;
    if (room_.fetch_sub(size) < size) return;
    std::string copy(block);
    const std::scoped_lock lock(mutex_);
    blocks_.try_emplace(std::move(place), std::move(copy));
  }

 private:
  std::atomic<int64_t> room_;
  mutable std::mutex mutex_;
  std::map<Place, std::string> blocks_;
};

}  // namespace skep::formats
