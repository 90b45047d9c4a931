#include "server/result_buffer.h"

#include "common/error.h"
#include "server/settings.h"

namespace skep::server {
namespace {

/// How far a query runs ahead of its client, and how much of a result is kept for `rewind`.
constexpr uint64_t kWindowBytes = uint64_t{4} << 20;
constexpr uint64_t kServerMemoryBytes = uint64_t{256} << 20;
constexpr size_t kPageBytes = size_t{32} << 20;

}  // namespace

ResultBuffer::~ResultBuffer() {
  while (!entries_.empty()) drop_first();
  budget_.on_disk -= file_size_;
}

bool ResultBuffer::full() const {
  return bytes_added_ - bytes_taken_ >= kWindowBytes || budget_.in_memory >= kServerMemoryBytes;
}

void ResultBuffer::add(RowBlock block, const std::function<std::string()>& folder) {
  Entry entry{.bytes = block.bytes()};
  if (full()) {
    spill(entry, block, folder);
  } else {
    entry.block = std::make_shared<const RowBlock>(std::move(block));
    budget_.in_memory += entry.bytes;
  }
  bytes_added_ += entry.bytes;
  entries_.push_back(std::move(entry));
}

void ResultBuffer::spill(Entry& entry, const RowBlock& block,
                         const std::function<std::string()>& folder) {
  if (!file_) file_ = std::make_unique<ScratchFile>(folder());
  const std::string saved = block.save();
  entry.file_offset = file_size_;
  entry.file_bytes = saved.size();
  file_size_ += saved.size();
  budget_.on_disk += saved.size();
  if (budget_.on_disk > budget_.disk_limit) {
    fail("the rows that clients have not fetched exceed {}; fetch sooner, or raise it",
         kMaxSpilledResults.name);
  }
  file_->append(saved);
}

std::shared_ptr<const RowBlock> ResultBuffer::load(const Entry& entry) const {
  if (entry.block) return entry.block;
  std::string saved(entry.file_bytes, '\0');
  file_->read(entry.file_offset, saved);
  return std::make_shared<const RowBlock>(saved);
}

bool ResultBuffer::take(Page& page, size_t max_rows) {
  if (page.rows == 0) page.first_row = rows_taken_;
  while (page.rows < max_rows && page.bytes < kPageBytes) {
    if (empty()) return false;
    if (!current_) current_ = load(entries_[next_]);
    const size_t rows = std::min(max_rows - page.rows, current_->rows() - next_row_);
    page.ranges.push_back({current_, next_row_, next_row_ + rows});
    page.rows += rows;
    page.bytes += entries_[next_].bytes * rows / current_->rows();
    rows_taken_ += rows;
    next_row_ += rows;
    if (next_row_ == current_->rows()) finish_entry();
  }
  return true;
}

void ResultBuffer::finish_entry() {
  bytes_taken_ += entries_[next_++].bytes;
  next_row_ = 0;
  current_.reset();
  if (bytes_taken_ <= kWindowBytes) return;
  for (; next_ > 0; --next_) drop_first();
}

void ResultBuffer::drop_first() {
  if (entries_.front().block) budget_.in_memory -= entries_.front().bytes;
  entries_.pop_front();
}

void ResultBuffer::rewind() {
  if (bytes_taken_ > kWindowBytes) {
    unsupported("cannot go back to the first row after {} MB of a result; run the query again",
                kWindowBytes >> 20);
  }
  next_ = next_row_ = rows_taken_ = bytes_taken_ = 0;
  current_.reset();
}

}  // namespace skep::server
