#include "engine/group/group_overflow.h"

namespace skep::engine {
namespace {

constexpr int kLeastPartBits = 3;
/// A part's last block may have to be read back for each table that adds to it.
constexpr size_t kLeastBytesForPart = size_t{2} << 20;

}  // namespace

void GroupOverflow::add(const GroupTable& table) {
  duck::vector<duck::LogicalType> types = layout_.key_types();
  types.emplace_back(duck::LogicalType::BLOB);
  std::call_once(started_, [&] {
    bits_ = std::clamp<int>(std::bit_width(table.bytes() / kLeastBytesForPart), kLeastPartBits,
                            GroupTable::kMostPartBits);
    locks_.resize(size_t{1} << bits_);
    while (parts_.size() < locks_.size()) {
      parts_.push_back(std::make_unique<duck::ColumnDataCollection>(buffers_, types));
    }
  });

  const size_t key_bytes = layout_.key_words() * sizeof(uint64_t);
  duck::DataChunk chunk;
  chunk.Initialize(duck::Allocator::DefaultAllocator(), types);
  std::vector<GroupTable::Entry> entries;
  std::vector<GroupRow> rows;
  for (size_t part = 0; part < parts_.size(); ++part) {
    entries.clear();
    table.entries_in(part, bits_, entries);
    for (size_t first = 0; first < entries.size(); first += kBatchRows) {
      rows.resize(std::min(kBatchRows, entries.size() - first));
      for (size_t i = 0; i < rows.size(); ++i) rows[i] = table.row(entries[first + i].number);
      chunk.Reset();
      layout_.read_keys(rows, chunk);
      auto* states = duck::FlatVector::GetData<duck::string_t>(chunk.data.back());
      for (size_t i = 0; i < rows.size(); ++i) {
        states[i] = {reinterpret_cast<const char*>(rows[i] + key_bytes),
                     static_cast<uint32_t>(layout_.new_states().size())};
      }
      const std::scoped_lock lock(locks_[part]);
      parts_[part]->Append(chunk);
    }
  }
}

void GroupOverflow::merge(duck::DataChunk& chunk, GroupTable& table) const {
  // Rows with only their states, which must be aligned.
  std::vector<std::byte> memory(chunk.size() * layout_.row_bytes());
  std::vector<GroupRow> sources(chunk.size());
  const auto* states = duck::FlatVector::GetData<duck::string_t>(chunk.data.back());
  for (size_t i = 0; i < sources.size(); ++i) {
    sources[i] = memory.data() + i * layout_.row_bytes();
    std::memcpy(sources[i] + layout_.key_words() * sizeof(uint64_t), states[i].GetData(),
                states[i].GetSize());
  }
  layout_.combine(sources, table.find_or_add(chunk));
}

}  // namespace skep::engine
