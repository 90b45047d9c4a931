#include "engine/group/group_merge.h"

#include "engine/parallel.h"

namespace skep::engine {
namespace {

constexpr size_t kGroupsInPart = 8192;
constexpr size_t kSuspects = 256;

/// Merges the groups of one part of the hashes. Their rows are read only where two hashes agree.
void merge_part(const GroupLayout& layout, std::span<const FinishedGroupsPtr> tables, size_t part,
                unsigned part_bits) {
  std::vector<GroupTable::Entry> entries;
  std::vector<size_t> ends;
  for (const FinishedGroupsPtr& groups : tables) {
    groups->table->entries_in(part, part_bits, entries);
    ends.push_back(entries.size());
  }

  struct Slot {
    uint32_t hash = 0;
    GroupRow row = nullptr;
  };
  const int bits = std::bit_width(entries.size()) + 1;
  std::vector<Slot> slots(size_t{1} << bits);
  const auto home_of = [&](uint32_t hash) {
    return uint64_t{hash} << (32 + part_bits) >> (64 - bits);
  };
  const auto after = [&](size_t at) { return (at + 1) & (slots.size() - 1); };

  std::vector<GroupTable::Entry> suspects;
  std::vector<GroupRow> sources;
  std::vector<GroupRow> targets;
  for (size_t t = 0, i = 0; t < tables.size(); ++t) {
    GroupTable& table = *tables[t]->table;
    while (i < ends[t]) {
      // First by hash alone, so that the rows are on their way when their keys are compared.
      suspects.clear();
      for (; i < ends[t] && suspects.size() < kSuspects; ++i) {
        const auto [hash, number] = entries[i];
        size_t at = home_of(hash);
        while (slots[at].row && slots[at].hash != hash) at = after(at);
        if (!slots[at].row) {
          slots[at] = {hash, table.row(number)};
          continue;
        }
        __builtin_prefetch(slots[at].row);
        __builtin_prefetch(table.row(number));
        suspects.push_back(entries[i]);
      }
      sources.clear();
      targets.clear();
      for (const auto [hash, number] : suspects) {
        GroupRow row = table.row(number);
        size_t at = home_of(hash);
        while (slots[at].row && !(slots[at].hash == hash && table.same_keys(slots[at].row, row))) {
          at = after(at);
        }
        if (!slots[at].row) {
          slots[at] = {hash, row};
          continue;
        }
        tables[t]->absorbed[number - 1] = 1;
        sources.push_back(row);
        targets.push_back(slots[at].row);
      }
      if (!sources.empty()) layout.combine(sources, targets);
    }
  }
}

}  // namespace

void merge_groups(duck::ClientContext& client, const GroupLayout& layout,
                  std::span<const FinishedGroupsPtr> tables) {
  size_t total = 0;
  for (const FinishedGroupsPtr& groups : tables) {
    groups->absorbed.resize(groups->table->size());
    total += groups->table->size();
  }
  if (tables.size() < 2) return;
  const auto bits =
      std::min<unsigned>(std::bit_width(total / kGroupsInPart), GroupTable::kMostPartBits);
  in_parallel(client, size_t{1} << bits,
              [&](size_t part) { merge_part(layout, tables, part, bits); });
}

}  // namespace skep::engine
