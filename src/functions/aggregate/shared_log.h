#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

namespace skep::functions {

/// A sequence of byte strings that is cheap to add to and to join. The bytes are written once, into
/// blocks that a thread shares among all its logs; a block is freed when no log uses it.
class SharedLog {
 public:
  SharedLog() = default;
  SharedLog(SharedLog&& other) noexcept { *this = std::move(other); }
  SharedLog& operator=(SharedLog&& other) noexcept;
  ~SharedLog();

  /// The number of strings added.
  size_t size() const { return size_; }

  /// `bytes` is not empty, and counts as so many strings.
  void add(std::string_view bytes, size_t strings = 1);
  /// Copies no bytes.
  void add_all(const SharedLog& other);

  /// Calls `visit(std::string_view)` in order. Neighbouring strings may come as one.
  template <class Visit>
  void for_each_run(Visit visit) const {
    constexpr size_t kLookAhead = 16;
    for (size_t i = 0, fetched = 0; i < runs_; ++i) {
      for (; fetched < runs_ && fetched <= i + kLookAhead; ++fetched) {
        const std::string_view ahead = bytes_of(fetched);
        __builtin_prefetch(&ahead.front());
        __builtin_prefetch(&ahead.back());
      }
      visit(bytes_of(i));
    }
  }

 private:
  class Block;
  class Writer;

  /// Counts as one user of its block.
  struct Run {
    Block* block;
    uint32_t begin;
    uint32_t end;
  };

  // The engine merges partial groups early, so most logs never outgrow these.
  static constexpr size_t kInlineRuns = 3;

  const Run& run(size_t index) const {
    return index < kInlineRuns ? first_[index] : rest_[index - kInlineRuns];
  }
  std::string_view bytes_of(size_t index) const;
  void push(Run added);

  size_t runs_ = 0;
  size_t size_ = 0;
  std::array<Run, kInlineRuns> first_{};
  std::vector<Run> rest_;
};

}  // namespace skep::functions
