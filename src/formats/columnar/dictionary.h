#pragma once

#include <algorithm>
#include <bit>
#include <string_view>
#include <vector>

#include "formats/io/binary.h"
#include "types/mix.h"

namespace skep::formats::columnar {

/// Numbers values in the order of their first use. Key is an integer type or std::string_view.
template <class Key>
class Dictionary {
 public:
  uint32_t number_of(Key key) {
    if (2 * size() >= slots_.size()) [[unlikely]] {
      grow();
    }
    const Entry entry = entry_of(key);
    uint32_t& slot = find(key, entry);
    if (slot == kEmpty) [[unlikely]] {
      slot = static_cast<uint32_t>(size());
      entries_.push_back(entry);
      if constexpr (kIsText) text_.append(key);
    }
    return slot;
  }

  Key operator[](size_t number) const {
    if constexpr (kIsText) {
      return {text_.data() + entries_[number].offset, entries_[number].size};
    } else {
      return entries_[number];
    }
  }

  size_t size() const { return entries_.size(); }
  /// Of the values, each string with four for its length.
  size_t value_bytes() const { return text_.size() + size() * (kIsText ? 4 : sizeof(Key)); }
  size_t memory() const {
    return text_.size() + sizeof(Entry) * entries_.capacity() + sizeof(uint32_t) * slots_.size();
  }

 private:
  /// A string of up to 16 bytes is known by its size and its two ends, which may overlap.
  struct Extent {
    uint32_t offset = 0;
    uint32_t size = 0;
    uint64_t head = 0;
    uint64_t tail = 0;
  };
  static constexpr size_t kEndsSize = 16;
  static constexpr bool kIsText = std::is_same_v<Key, std::string_view>;
  static constexpr uint32_t kEmpty = ~uint32_t{0};
  using Entry = std::conditional_t<kIsText, Extent, Key>;

  Entry entry_of(Key key) const {
    if constexpr (kIsText) {
      const size_t size = key.size();
      const char* text = key.data();
      Extent entry{static_cast<uint32_t>(text_.size()), static_cast<uint32_t>(size)};
      if (size >= 8) {
        entry.head = load<uint64_t>(text);
        entry.tail = load<uint64_t>(text + size - 8);
      } else if (size >= 4) {
        entry.head = load<uint32_t>(text);
        entry.tail = load<uint32_t>(text + size - 4);
      } else if (size > 0) {
        entry.head = load<uint8_t>(text) | load<uint8_t>(text + size / 2) << 8;
        entry.tail = load<uint8_t>(text + size - 1);
      }
      return entry;
    } else {
      return key;
    }
  }

  bool is_same(uint32_t number, Key key, const Entry& entry) const {
    const Entry& known = entries_[number];
    if constexpr (kIsText) {
      return ((known.size ^ entry.size) | (known.head ^ entry.head) | (known.tail ^ entry.tail)) ==
                 0 &&
             (entry.size <= kEndsSize || (*this)[number] == key);
    } else {
      return known == entry;
    }
  }

  static uint64_t hash(Key key, [[maybe_unused]] const Entry& entry) {
    if constexpr (kIsText) {
      uint64_t bits = mix(entry.head + entry.size);
      for (size_t at = 8; at + 8 < key.size(); at += 8) {
        bits = mix(bits ^ load<uint64_t>(key.data() + at));
      }
      return mix(bits ^ entry.tail);
    } else if constexpr (sizeof(Key) > 8) {
      return mix(mix(static_cast<uint64_t>(key >> 64)) ^ static_cast<uint64_t>(key));
    } else {
      return key;
    }
  }

  // The top bits of this product keep a range of numbers free of collisions.
  uint32_t& find(Key key, const Entry& entry) {
    for (size_t at = hash(key, entry) * kGoldenRatio >> shift_;; ++at) {
      uint32_t& slot = slots_[at & (slots_.size() - 1)];
      if (slot == kEmpty || is_same(slot, key, entry)) return slot;
    }
  }

  void grow() {
    slots_.assign(std::max<size_t>(512, 2 * slots_.size()), kEmpty);
    shift_ = 64 - std::countr_zero(slots_.size());
    for (uint32_t number = 0; number < size(); ++number) {
      find((*this)[number], entries_[number]) = number;
    }
  }

  ByteBuffer text_;
  std::vector<Entry> entries_;
  std::vector<uint32_t> slots_;
  int shift_ = 0;
};

}  // namespace skep::formats::columnar
