#include "engine/group/group_overflow.h"

namespace skep::engine {
namespace {

constexpr int kLeastPartBits = 3;
/// A part's last block may have to be read back for each table that adds to it.
constexpr size_t kLeastBytesForPart = size_t{2} << 20;

duck::vector<duck::LogicalType> stored_types(const GroupLayout& layout) {
  duck::vector<duck::LogicalType> types = layout.key_types();
  types.emplace_back(duck::LogicalType::BLOB);
  return types;
}

}  // namespace

GroupPart::GroupPart(const GroupLayout& layout, duck::BufferManager& buffers)
    : layout_(layout), groups_(buffers, stored_types(layout)) {}

GroupPart::~GroupPart() {
  if (!layout_.states_own_memory()) return;
  try {
    for (auto rows = read(); !rows.empty(); rows = read()) layout_.destroy(rows);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the query has failed already.
  }
}

void GroupPart::append(std::span<const GroupRow> rows) {
  duck::DataChunk chunk;
  chunk.Initialize(duck::Allocator::DefaultAllocator(), groups_.Types());
  layout_.read_keys(rows, chunk);
  const size_t size = layout_.new_states().size();
  auto* states = duck::FlatVector::GetData<duck::string_t>(chunk.data.back());
  for (GroupRow row : rows) {
    *states++ = {reinterpret_cast<const char*>(row + layout_.row_bytes() - size),
                 static_cast<uint32_t>(size)};
  }
  const std::scoped_lock lock(mutex_);
  groups_.Append(chunk);
}

std::span<const GroupRow> GroupPart::read() {
  if (!scan_) {
    groups_.InitializeScan(scan_.emplace());
    groups_.InitializeScanChunk(chunk_);
  }
  groups_.Scan(*scan_, chunk_);
  const size_t width = layout_.row_bytes();
  memory_.resize(chunk_.size() * width);
  rows_.resize(chunk_.size());
  const auto* states = duck::FlatVector::GetData<duck::string_t>(chunk_.data.back());
  for (size_t i = 0; i < rows_.size(); ++i) {
    rows_[i] = memory_.data() + i * width;
    std::memcpy(rows_[i] + width - states[i].GetSize(), states[i].GetData(), states[i].GetSize());
  }
  return rows_;
}

bool GroupPart::move_into(GroupTable& table) {
  const std::span<const GroupRow> rows = read();
  if (rows.empty()) return false;
  layout_.combine(rows, table.find_or_add(chunk_));
  layout_.destroy(rows);
  return true;
}

void GroupOverflow::add(std::unique_ptr<GroupTable> table) {
  std::call_once(started_, [&] {
    bits_ = std::clamp<int>(std::bit_width(table->bytes() / kLeastBytesForPart), kLeastPartBits,
                            GroupTable::kMostPartBits);
    while (parts_.size() < size_t{1} << bits_) {
      parts_.push_back(std::make_unique<GroupPart>(layout_, buffers_));
    }
  });

  table->disown_states();
  // In the order in which they came, the rows are read in one pass, and they compress better.
  std::vector<std::vector<GroupRow>> waiting(parts_.size());
  for (uint32_t number = 0; const uint8_t part : table->part_of_each(bits_)) {
    std::vector<GroupRow>& rows = waiting[part];
    rows.push_back(table->row(++number));
    if (rows.size() < kBatchRows) continue;
    parts_[part]->append(rows);
    rows.clear();
  }
  for (size_t part = 0; part < parts_.size(); ++part) parts_[part]->append(waiting[part]);
}

}  // namespace skep::engine
