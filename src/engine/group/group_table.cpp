#include "engine/group/group_table.h"

#include <boost/container_hash/hash.hpp>

#include "types/mix.h"

namespace skep::engine {
namespace {

constexpr size_t kAny = SIZE_MAX;
constexpr unsigned kCachedSlotBits = 15;
constexpr size_t kSampledRows = 48;
constexpr size_t kLargestMemo = size_t{1} << 17;
/// A memo up to this size pays even if its dictionaries last for one batch.
constexpr size_t kCheapMemo = kBatchRows / 2;

/// Of the two words of a Bytes.
bool is_long(const uint64_t* text) { return static_cast<uint32_t>(text[0]) > Bytes::kInlineSize; }
std::string_view long_text(const uint64_t* text) {
  return {std::bit_cast<const char*>(text[1]), static_cast<uint32_t>(text[0])};
}

[[gnu::always_inline]] inline uint32_t hash_keys(const uint64_t* keys, size_t strings, size_t words,
                                                 uint64_t seed) {
  uint64_t hash = seed;
  for (size_t i = 0; i < 2 * strings; i += 2) {
    uint64_t rest = keys[i + 1];
    if (is_long(keys + i)) rest = boost::hash_value(long_text(keys + i));
    hash = mix(hash ^ keys[i], rest ^ seed);
  }
  size_t at = 2 * strings;
  for (; at + 1 < words; at += 2) hash = mix(hash ^ keys[at], keys[at + 1] ^ seed);
  if (at < words) hash ^= keys[at];
  return static_cast<uint32_t>(mix(hash, words == 1 ? mix(hash, seed) : 0) >> 32);
}

[[gnu::always_inline]] inline bool equal_keys(const uint64_t* a, const uint64_t* b, size_t strings,
                                              size_t words) {
  uint64_t differs = 0;
  for (size_t i = 2 * strings; i < words; ++i) differs |= a[i] ^ b[i];
  if (differs) return false;
  for (size_t i = 0; i < 2 * strings; i += 2) {
    if (a[i] != b[i]) return false;
    if (a[i + 1] != b[i + 1] && (!is_long(a + i) || long_text(a + i) != long_text(b + i))) {
      return false;
    }
  }
  return true;
}

const uint64_t* words_of(const std::byte* row) { return reinterpret_cast<const uint64_t*>(row); }

}  // namespace

GroupTable::GroupTable(const GroupLayout& layout, duck::Allocator& allocator, uint64_t seed)
    : layout_(layout),
      allocator_(allocator),
      seed_(mix(mix(seed), 1)),
      row_bytes_(layout.row_bytes()) {}

GroupTable::~GroupTable() {
  for (size_t first = 0; first < to_destroy_; first += kBatchRows) {
    const size_t count = std::min(kBatchRows, to_destroy_ - first);
    for (size_t i = 0; i < count; ++i) found_[i] = row(first + i + 1);
    layout_.destroy({found_.data(), count});
  }
}

size_t GroupTable::bytes() const {
  return blocks_.size() * kBatchRows * row_bytes_ + string_bytes_ + 3 * slot_memory_.GetSize();
}

bool GroupTable::same_keys(const std::byte* a, const std::byte* b) const {
  return equal_keys(words_of(a), words_of(b), layout_.string_keys(), layout_.key_words());
}

void GroupTable::entries_in(size_t part, unsigned bits, std::vector<Entry>& out) const {
  if (size_ == 0) return;
  const size_t all = size_t{1} << slot_bits_;
  const size_t own = all >> bits;
  const size_t first = part * own;
  // Groups that found their place taken lie after it, up to the next free slot.
  size_t end = first + own;
  while (end < first + all && slots_[end & (all - 1)].number != 0) ++end;
  size_t count = out.size();
  out.resize(count + end - first);
  for (size_t at = first; at < end; ++at) {
    const Entry entry = out[count] = slots_[at & (all - 1)];
    count += static_cast<size_t>(entry.number != 0) & (uint64_t{entry.hash} >> (32 - bits) == part);
  }
  out.resize(count);
}

std::vector<uint8_t> GroupTable::part_of_each(unsigned bits) const {
  std::vector<uint8_t> parts(size_);
  for (const Entry entry : std::span(slots_, slots_ ? size_t{1} << slot_bits_ : 0)) {
    if (entry.number != 0) parts[entry.number - 1] = entry.hash >> (32 - bits);
  }
  return parts;
}

std::span<const GroupRow> GroupTable::find_or_add(duck::DataChunk& input) {
  if (!find_by_memo(input)) find_by_hash(input, nullptr, input.size(), found_.data());
  if (layout_.states_own_memory()) {
    for (; to_destroy_ < size_; ++to_destroy_) layout_.initialize(row(to_destroy_ + 1));
  }
  return {found_.data(), input.size()};
}

bool GroupTable::find_by_memo(duck::DataChunk& input) {
  const size_t rows = input.size();
  std::string dictionaries;
  std::vector<std::pair<const duck::sel_t*, uint32_t>> digits;  // Indexes, and their weight.
  size_t size = 1;
  for (size_t i = 0; i < layout_.keys().size(); ++i) {
    duck::Vector& key = input.data[i];
    if (key.GetVectorType() == duck::VectorType::CONSTANT_VECTOR) {
      const duck::Value value = key.GetValue(0);
      dictionaries += value.IsNull() ? "null" : fmt::format("{:?}", value.ToString());
      continue;
    }
    if (key.GetVectorType() != duck::VectorType::DICTIONARY_VECTOR) return false;
    const duck::optional_idx entries = duck::DictionaryVector::DictionarySize(key);
    const std::string& id = duck::DictionaryVector::DictionaryId(key);
    const duck::sel_t* indexes = duck::DictionaryVector::SelVector(key).data();
    if (!entries.IsValid() || id.empty() || !indexes) return false;
    // Columns from one side of a join have the same indexes.
    const auto twin = std::ranges::find_if(digits, [&](const auto& digit) {
      return std::equal(indexes, indexes + rows, digit.first);
    });
    dictionaries += fmt::format("{} {} ", id, twin - digits.begin());
    if (twin != digits.end()) continue;
    digits.emplace_back(indexes, size);
    size *= entries.GetIndex();
    if (size > kLargestMemo) return false;
  }
  if (dictionaries != memo_.dictionaries) {
    memo_.dictionaries = std::move(dictionaries);
    memo_.rows.clear();
    if (size > kCheapMemo) return false;
  }
  memo_.rows.resize(size);

  std::array<uint32_t, kBatchRows> codes;
  std::fill_n(codes.begin(), rows, 0);
  for (const auto [indexes, weight] : digits) {
    for (size_t row = 0; row < rows; ++row) codes[row] += indexes[row] * weight;
  }
  std::array<duck::sel_t, kBatchRows> firsts;  // The first row of each code that is new.
  size_t count = 0;
  GroupRow* known = memo_.rows.data();
  std::byte awaited{};
  for (size_t row = 0; row < rows; ++row) {
    found_[row] = known[codes[row]];
    if (found_[row]) continue;
    known[codes[row]] = &awaited;
    firsts[count++] = row;
  }
  if (count == 0) return true;
  find_by_hash(input, firsts.data(), count, found_.data());
  for (size_t i = 0; i < count; ++i) known[codes[firsts[i]]] = found_[i];
  for (size_t row = 0; row < rows; ++row) found_[row] = known[codes[row]];
  return true;
}

void GroupTable::pack_keys(duck::DataChunk& input, const duck::sel_t* picked, size_t count) {
  const size_t stride = layout_.key_words() * sizeof(uint64_t);
  if (packed_.size() < count * layout_.key_words()) packed_.resize(count * layout_.key_words());
  auto* const out = reinterpret_cast<std::byte*>(packed_.data());
  std::fill_n(out, count * stride, std::byte{0});
  for (size_t i = 0; const GroupLayout::Key key : layout_.keys()) {
    duck::UnifiedVectorFormat format;
    input.data[i++].ToUnifiedFormat(input.size(), format);
    const duck::sel_t* slots = format.sel->data();
    const duck::const_data_ptr_t values = format.data;
    with_slot_size(key.size, [&](auto size) {
      std::byte* at = out + key.offset;
      const auto copy_all = [=](auto slot_of) {
        for (size_t row = 0; row < count; ++row) {
          std::memcpy(at + row * stride, values + slot_of(row) * size, size);
        }
      };
      if (!picked && format.validity.AllValid()) {
        return slots ? copy_all([=](size_t row) { return size_t{slots[row]}; })
                     : copy_all(std::identity());
      }
      const uint64_t* validity = format.validity.GetData();
      for (size_t n = 0; n < count; ++n, at += stride) {
        const size_t row = picked ? picked[n] : n;
        const size_t slot = slots ? slots[row] : row;
        if (!validity || (validity[slot / 64] >> (slot % 64)) & 1) {
          std::memcpy(at, values + slot * size, size);
        } else {
          at[key.null_offset - key.offset] = std::byte{1};
        }
      }
    });
  }
}

void GroupTable::find_by_hash(duck::DataChunk& input, const duck::sel_t* picked, size_t count,
                              GroupRow* out) {
  pack_keys(input, picked, count);
  const std::pair shape(layout_.string_keys(), layout_.key_words());
  const auto attempt = [&]<size_t Strings, size_t Words>() {
    return shape == std::pair(Strings, Words) && (find_packed<Strings, Words>(count, out), true);
  };
  const bool done = attempt.operator()<0, 1>() || attempt.operator()<0, 2>() ||
                    attempt.operator()<0, 3>() || attempt.operator()<1, 3>() ||
                    attempt.operator()<1, 4>() || attempt.operator()<2, 5>();
  if (!done) find_packed<kAny, kAny>(count, out);
}

template <size_t Strings, size_t Words>
void GroupTable::find_packed(size_t count, GroupRow* out) {
  const size_t words = Words == kAny ? layout_.key_words() : Words;
  uint64_t* const packed = packed_.data();
  const auto differs = [&](size_t row) {
    uint64_t bits = 0;
    for (size_t i = row * words; i < (row + 1) * words; ++i) bits |= packed[i] ^ packed[i - words];
    return bits != 0;
  };
  size_t repeats = 0;
  for (size_t row = 1; row < std::min(count, kSampledRows); ++row) repeats += !differs(row);
  if (repeats < kSampledRows / 3) return probe<Strings, Words>(count, out);

  // Sorted or clustered keys come in runs, and each run is looked up once.
  std::array<uint16_t, kBatchRows> run_of;
  run_of[0] = 0;
  for (size_t row = 1, run = 0; row < count; ++row) run_of[row] = run += differs(row);
  for (size_t row = 1; row < count; ++row) {
    std::memmove(packed + run_of[row] * words, packed + row * words, words * sizeof(uint64_t));
  }
  probe<Strings, Words>(run_of[count - 1] + 1, out);
  for (size_t row = count; row-- > 0;) out[row] = out[run_of[row]];
}

template <size_t Strings, size_t Words>
void GroupTable::probe(size_t count, GroupRow* out) {
  const size_t strings = Strings == kAny ? layout_.string_keys() : Strings;
  const size_t words = Words == kAny ? layout_.key_words() : Words;
  reserve(size_ + count);
  const uint64_t* const packed = packed_.data();
  Entry* const slots = slots_;
  const unsigned shift = 32 - slot_bits_;
  const size_t mask = (size_t{1} << slot_bits_) - 1;

  std::array<uint32_t, kBatchRows> hashes;
  for (size_t i = 0; i < count; ++i)
    hashes[i] = hash_keys(packed + i * words, strings, words, seed_);

  constexpr size_t kAhead = 16;
  const size_t fetched =
      slot_bits_ > kCachedSlotBits ? std::max(count, 2 * kAhead) - 2 * kAhead : 0;
  for (size_t i = 0; i < count; ++i) {
    if (i < fetched) {
      __builtin_prefetch(slots + (hashes[i + 2 * kAhead] >> shift));
      const Entry next = slots[hashes[i + kAhead] >> shift];
      if (next.hash == hashes[i + kAhead] && next.number) __builtin_prefetch(row(next.number));
    }
    const uint64_t* keys = packed + i * words;
    for (size_t at = hashes[i] >> shift;; at = (at + 1) & mask) {
      const Entry entry = slots[at];
      if (entry.number == 0) {
        out[i] = add(keys, strings, words);
        slots[at] = {hashes[i], static_cast<uint32_t>(size_)};
        break;
      }
      if (entry.hash != hashes[i]) continue;
      out[i] = row(entry.number);
      if (equal_keys(keys, words_of(out[i]), strings, words)) break;
    }
  }
}

[[gnu::always_inline]] inline GroupRow GroupTable::add(const uint64_t* keys, size_t strings,
                                                       size_t words) {
  if (size_ % kBatchRows == 0) add_block();
  GroupRow added = row(++size_);
  auto* own = reinterpret_cast<uint64_t*>(added);
  std::memcpy(own, keys, words * sizeof(uint64_t));
  for (size_t i = 0; i < 2 * strings; i += 2) {
    if (is_long(own + i)) own[i + 1] = std::bit_cast<uint64_t>(keep(long_text(own + i)));
  }
  return added;
}

/// Its rows start with new states.
void GroupTable::add_block() {
  block_memory_.push_back(allocator_.Allocate(kBatchRows * row_bytes_));
  GroupRow block = blocks_.emplace_back(reinterpret_cast<GroupRow>(block_memory_.back().get()));
  const std::span<const std::byte> states = layout_.new_states();
  if (states.empty()) return;
  std::memset(block, 0, row_bytes_);
  std::ranges::copy(states, block + row_bytes_ - states.size());
  for (size_t done = row_bytes_; done < kBatchRows * row_bytes_; done *= 2) {
    std::memcpy(block + done, block, done);
  }
}

const char* GroupTable::keep(std::string_view text) {
  if (text.size() > free_text_.size()) {
    const size_t size = std::max(text.size(), std::clamp<size_t>(string_bytes_, 4096, 1 << 18));
    string_memory_.push_back(allocator_.Allocate(size));
    free_text_ = {reinterpret_cast<char*>(string_memory_.back().get()), size};
    string_bytes_ += size;
  }
  char* copy = free_text_.data();
  free_text_ = free_text_.subspan(text.copy(copy, text.size()));
  return copy;
}

void GroupTable::reserve(size_t groups) {
  // A table that fits the caches is kept emptier, which saves mispredicted branches.
  const auto holds = [&](unsigned bits) {
    return groups << (bits <= kCachedSlotBits ? 2 : 1) <= size_t{1} << bits;
  };
  if (slots_ && holds(slot_bits_)) return;
  unsigned bits = kMostPartBits;
  while (!holds(bits)) ++bits;

  const size_t count = size_t{1} << bits;
  duck::AllocatedData memory = allocator_.Allocate(count * sizeof(Entry));
  auto* slots = reinterpret_cast<Entry*>(memory.get());
  std::memset(static_cast<void*>(slots), 0, memory.GetSize());
  std::array<Entry, kBatchRows> moving;
  const size_t old_count = slots_ ? size_t{1} << slot_bits_ : 0;
  for (size_t first = 0; first < old_count; first += moving.size()) {
    size_t used = 0;  // Gathered without a branch, since half of the slots are free.
    for (size_t i = first; i < std::min(first + moving.size(), old_count); ++i) {
      moving[used] = slots_[i];
      used += slots_[i].number != 0;
    }
    for (const Entry entry : std::span(moving).first(used)) {
      size_t at = entry.hash >> (32 - bits);
      while (slots[at].number != 0) at = (at + 1) & (count - 1);
      slots[at] = entry;
    }
  }
  slot_memory_ = std::move(memory);
  slots_ = slots;
  slot_bits_ = bits;
}

}  // namespace skep::engine
