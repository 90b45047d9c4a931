#include "functions/aggregate/shared_log.h"

#include <algorithm>
#include <atomic>
#include <new>
#include <utility>

#include "common/error.h"

namespace skep::functions {

/// A count of users, followed by the bytes.
class SharedLog::Block {
 public:
  static constexpr size_t kLargestSize = size_t{1} << 20;

  /// `size` includes the count.
  static Block* create(size_t size, size_t users) {
    // Large allocations are aligned alike, so unshifted counts would all share one cache set.
    thread_local size_t created = 0;
    const size_t shift = created++ % 64 * 64;
    char* const memory = static_cast<char*>(operator new(shift + size));
    return new (memory + shift) Block(memory, users);
  }

  char* bytes() { return reinterpret_cast<char*>(this + 1); }
  void add_user() { users_.fetch_add(1, std::memory_order_relaxed); }
  void drop_users(size_t count) {
    if (users_.fetch_sub(count, std::memory_order_acq_rel) == count) operator delete(memory_);
  }

 private:
  Block(void* memory, size_t users) : memory_(memory), users_(users) {}

  void* memory_;
  std::atomic<size_t> users_;
};

/// A thread's newest block. It is counted in advance as having more users than it has room for, so
/// that writing to it takes no atomic operation.
class SharedLog::Writer {
 public:
  Writer() = default;
  Writer(const Writer&) = delete;
  Writer& operator=(const Writer&) = delete;
  ~Writer() { close(); }

  /// Adds the bytes to the log's last run if they follow it.
  void write(std::string_view bytes, SharedLog& log) {
    if (bytes.size() > capacity_ - used_) open(bytes.size());
    const uint32_t begin = used_;
    used_ += static_cast<uint32_t>(bytes.copy(block_->bytes() + begin, bytes.size()));
    // Looking at any other log's last run would only cost a cache miss.
    if (std::exchange(last_log_, &log) == &log && log.runs_ > 0) {
      Run& last = log.rest_.empty() ? log.first_[log.runs_ - 1] : log.rest_.back();
      if (last.block == block_ && last.end == begin) {
        last.end = used_;
        return;
      }
    }
    log.push({block_, begin, used_});
    --spare_users_;
  }

 private:
  void open(size_t size) {
    if (size > UINT32_MAX) fail("A value to collect is larger than the 4 GiB limit");
    const size_t capacity = std::max(size, next_size_ - sizeof(Block));
    next_size_ = std::min(2 * next_size_, Block::kLargestSize);
    Block* const block = Block::create(sizeof(Block) + capacity, capacity + 1);
    close();
    block_ = block;
    capacity_ = capacity;
    spare_users_ = capacity + 1;
    used_ = 0;
  }

  void close() {
    if (block_) block_->drop_users(spare_users_);
  }

  const SharedLog* last_log_ = nullptr;
  Block* block_ = nullptr;
  size_t next_size_ = size_t{64} << 10;
  size_t capacity_ = 0;
  size_t spare_users_ = 0;
  uint32_t used_ = 0;
};

SharedLog& SharedLog::operator=(SharedLog&& other) noexcept {
  std::swap(runs_, other.runs_);
  std::swap(size_, other.size_);
  std::swap(first_, other.first_);
  std::swap(rest_, other.rest_);
  return *this;
}

SharedLog::~SharedLog() {
  for (size_t i = 0; i < runs_; ++i) run(i).block->drop_users(1);
}

void SharedLog::add(std::string_view bytes, size_t strings) {
  thread_local Writer writer;
  writer.write(bytes, *this);
  size_ += strings;
}

void SharedLog::add_all(const SharedLog& other) {
  for (size_t i = 0; i < other.runs_; ++i) {
    push(other.run(i));
    other.run(i).block->add_user();
  }
  size_ += other.size_;
}

std::string_view SharedLog::bytes_of(size_t index) const {
  const auto [block, begin, end] = run(index);
  return {block->bytes() + begin, end - begin};
}

void SharedLog::push(Run added) {
  if (runs_ < kInlineRuns) {
    first_[runs_] = added;
  } else {
    if (rest_.empty()) rest_.reserve(8);
    rest_.push_back(added);
  }
  ++runs_;
}

}  // namespace skep::functions
