#include "formats/parquet/chunk_writer.h"

#include <bit>
#include <cmath>

#include "formats/columnar/dictionary.h"
#include "formats/parquet/bloom_filter.h"

namespace skep::formats::parquet_io {
namespace {

constexpr size_t kPageLevels = 20'000;
constexpr size_t kLargestDictionary = size_t{1} << 20;
constexpr size_t kTrialValues = 4096;  // After these, a dictionary must have shown its worth.
constexpr size_t kLongestBound = 2048;

// Uses a dictionary until it grows too large for the chunk, or proves useless for the file.
template <class Key>
class ValueWriter final : public TypedChunkWriter<Key> {
 public:
  ValueWriter(const LeafColumn& column, const WriteOptions& options)
      : column_(column),
        leaf_(column.leaf),
        options_(options),
        pages_(column, options),
        tries_dictionary_(options.dictionaries && leaf_.physical != Physical::Boolean),
        uses_dictionary_(tries_dictionary_) {}

  void add(std::span<const uint16_t> repetitions, std::span<const uint16_t> definitions,
           std::span<const Key> values) override {
    pages_.add_levels(repetitions, definitions, values.size());
    if (uses_dictionary_) {
      const size_t first = indexes_.size();
      indexes_.resize(first + values.size());
      for (size_t i = 0; i < values.size(); ++i)
        indexes_[first + i] = dictionary_.number_of(values[i]);
      if (indexes_.size() >= kTrialValues) drop_useless_dictionary();
    } else {
      add_plain(values);
    }
    if (dictionary_.value_bytes() > kLargestDictionary) close_dictionary();
    if (pages_.levels_in_page() >= kPageLevels ||
        std::cmp_greater_equal(plain_.size() + indexes_.size(), options_.page_size)) {
      finish_page();
    }
  }

  WrittenChunk finish(ByteBuffer& out, uint64_t offset) override {
    close_dictionary();
    finish_page();
    const bool has_bounds = least_ && !has_nan_ && leaf_.physical != Physical::Int96;
    std::optional<std::string> min, max;
    if (has_bounds) min = bound(*least_, true), max = bound(*most_, false);
    if (has_bounds && std::max(min->size(), max->size()) > kLongestBound) min.reset();
    least_.reset();
    has_nan_ = false;
    uses_dictionary_ = tries_dictionary_;
    plain_ = {};
    WrittenChunk chunk = pages_.finish_chunk(out, offset, min, max);
    if (column_.has_bloom_filter) chunk.bloom_filter = make_bloom_filter(std::move(hashes_));
    return chunk;
  }

  size_t size() const override {
    return pages_.stored_bytes() + dictionary_.value_bytes() + plain_.size() + indexes_.size();
  }

  size_t memory() const override {
    return pages_.memory() + dictionary_.memory() + std::max(plain_.size(), largest_page_) +
           4 * indexes_.capacity() + 8 * hashes_.size();
  }

 private:
  static constexpr bool kIsText = std::is_same_v<Key, std::string_view>;
  using Owned = std::conditional_t<kIsText, std::string, Key>;

  bool is_real() const {
    return leaf_.physical == Physical::Float || leaf_.physical == Physical::Double;
  }

  double real_of(int64_t bits) const {
    return leaf_.physical == Physical::Float ? std::bit_cast<float>(static_cast<int32_t>(bits))
                                             : std::bit_cast<double>(bits);
  }

  // Booleans get a byte each here, and are packed when their page ends.
  void store(std::span<const Key> values, ByteBuffer& out) const {
    if constexpr (kIsText) {
      size_t bytes = values.size() * sizeof(uint32_t);
      for (const std::string_view text : values) bytes += text.size();
      char* at = out.prepare(bytes);
      for (const std::string_view text : values) {
        const auto size = static_cast<uint32_t>(text.size());
        std::memcpy(at, &size, sizeof size);
        at += sizeof size + text.copy(at + sizeof size, size);
      }
      out.commit_to(at);
    } else {
      const size_t width = std::max(1, leaf_.width);
      const bool is_big_endian = leaf_.physical == Physical::FixedBytes;
      char* at = out.prepare(values.size() * width + sizeof(Key));
      for (Key value : values) {
        if (is_big_endian) {
          value <<= 8 * (sizeof(Key) - width);
          if constexpr (sizeof(Key) > 8) {
            value = static_cast<Int128>(UInt128{reverse_bytes(static_cast<uint64_t>(value))} << 64 |
                                        reverse_bytes(static_cast<uint64_t>(value >> 64)));
          } else {
            value = reverse_bytes(value);
          }
        }
        std::memcpy(at, &value, sizeof value);
        at += width;
      }
      out.commit_to(at);
    }
  }

  std::string bare_bytes(Key value) const {
    ByteBuffer bytes;
    store({&value, 1}, bytes);
    return std::string(bytes.view().substr(kIsText ? sizeof(uint32_t) : 0));
  }

  std::string bound(Key value, bool is_least) const {
    std::string bytes = bare_bytes(value);
    if constexpr (std::is_same_v<Key, int64_t>) {
      // A bound of zero must take in both zeros.
      if (is_real() && real_of(value) == 0) bytes.back() = is_least ? '\x80' : '\0';
    }
    return bytes;
  }

  template <class Less>
  void widen(std::span<const Key> values, const Less& less) {
    Key least = least_ ? Key(*least_) : values[0];
    Key most = least_ ? Key(*most_) : values[0];
    for (const Key value : values) {
      if (less(value, least)) least = value;
      if (less(most, value)) most = value;
    }
    least_ = Owned(least);
    most_ = Owned(most);
  }

  // Adds values to the bounds and the bloom filter.
  void note(std::span<const Key> values) {
    if (values.empty()) return;
    if (column_.has_bloom_filter) {
      for (const Key value : values) hashes_.push_back(bloom_hash(bare_bytes(value)));
    }
    if constexpr (kIsText) {
      // Most strings differ from a bound in their first bytes.
      widen(values, [](std::string_view a, std::string_view b) {
        if (a.size() >= 8 && b.size() >= 8) {
          const auto head = [](auto text) { return reverse_bytes(load<uint64_t>(text)); };
          return head(a) != head(b) ? head(a) < head(b) : a < b;
        }
        if (a.empty() || b.empty() || a[0] == b[0]) return a < b;
        return static_cast<uint8_t>(a[0]) < static_cast<uint8_t>(b[0]);
      });
    } else if (is_real()) {
      for (const Key value : values) has_nan_ |= std::isnan(real_of(value));
      widen(values, [&](Key a, Key b) { return real_of(a) < real_of(b); });
    } else {
      widen(values, std::less<>());
    }
  }

  void add_plain(std::span<const Key> values) {
    note(values);
    store(values, plain_);
  }

  void drop_useless_dictionary() {
    if (pages_.has_pages() || dictionary_.size() * 10 <= indexes_.size() * 9) return;
    std::vector<Key> values(indexes_.size());
    for (size_t i = 0; i < values.size(); ++i) values[i] = dictionary_[indexes_[i]];
    add_plain(values);
    tries_dictionary_ = tries_dictionary_ && values.size() < kTrialValues;
    forget_dictionary();
  }

  void close_dictionary() {
    if (uses_dictionary_) drop_useless_dictionary();
    if (!uses_dictionary_) return;
    finish_page();
    std::vector<Key> entries(dictionary_.size());
    for (size_t i = 0; i < entries.size(); ++i) entries[i] = dictionary_[i];
    note(entries);
    ByteBuffer bytes;
    store(entries, bytes);
    if (!entries.empty()) pages_.set_dictionary(bytes.view(), entries.size());
    forget_dictionary();
  }

  void forget_dictionary() {
    uses_dictionary_ = false;
    dictionary_ = {};
    indexes_ = std::vector<uint32_t>();
  }

  void finish_page() {
    if (!indexes_.empty()) {
      const unsigned width = std::bit_width((dictionary_.size() - 1) | 1);
      plain_.push_back(static_cast<char>(width));
      encode_runs<uint32_t>(indexes_, width, plain_);
    } else if (leaf_.physical == Physical::Boolean) {
      char* bytes = plain_.data();
      for (size_t i = 0; i < plain_.size(); ++i) {
        bytes[i / 8] = static_cast<char>((i % 8 == 0 ? 0 : bytes[i / 8]) | bytes[i] << i % 8);
      }
      plain_.truncate((plain_.size() + 7) / 8);
    }
    pages_.finish_page(plain_.view(), !indexes_.empty());
    largest_page_ = std::max(largest_page_, plain_.size());
    plain_.clear();
    indexes_.clear();
  }

  const LeafColumn& column_;
  const Leaf& leaf_;
  const WriteOptions& options_;
  PageWriter pages_;
  bool tries_dictionary_;
  bool uses_dictionary_;
  columnar::Dictionary<Key> dictionary_;
  std::vector<uint32_t> indexes_;  // The page in the making has these, or else plain values.
  ByteBuffer plain_;
  size_t largest_page_ = 0;

  std::optional<Owned> least_;
  std::optional<Owned> most_;
  bool has_nan_ = false;
  std::vector<uint64_t> hashes_;
};

}  // namespace

template <class Key>
std::unique_ptr<ChunkWriter> TypedChunkWriter<Key>::make(const LeafColumn& column,
                                                         const WriteOptions& options) {
  return std::make_unique<ValueWriter<Key>>(column, options);
}

template class TypedChunkWriter<int64_t>;
template class TypedChunkWriter<Int128>;
template class TypedChunkWriter<std::string_view>;

}  // namespace skep::formats::parquet_io
