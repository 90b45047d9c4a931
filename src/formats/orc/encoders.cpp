#include "formats/orc/encoders.h"

#include <algorithm>
#include <bit>

#include "formats/orc/message.h"

namespace skep::formats::orc_io {
namespace {

// Cuts `values` into runs of `shortest` or more equal ones, and the literals between them.
template <class T, class Literals, class Repeat>
void find_runs(std::span<const T> values, size_t shortest, const Literals& literals,
               const Repeat& repeat) {
  size_t done = 0;
  // A run that is long enough covers two neighbours at any step of `shortest` - 1.
  for (size_t probe = 1; probe < values.size(); probe += shortest - 1) {
    if (values[probe - 1] != values[probe]) continue;
    size_t first = probe - 1;
    size_t end = probe + 1;
    while (first > done && values[first - 1] == values[probe]) --first;
    while (end < values.size() && values[end] == values[probe]) ++end;
    if (end - first < shortest) continue;
    if (first > done) literals(values.subspan(done, first - done));
    repeat(values[probe], end - first);
    done = end;
    probe = end + 2 - shortest;
  }
  if (done < values.size()) literals(values.subspan(done));
}

// The byte encoding and the first integer encoding differ only in how they store a value.
template <class T, class Store>
char* encode_simple_runs(std::span<const T> values, bool has_step, char* out, const Store& store) {
  constexpr size_t kMost = 128;
  constexpr size_t kLeastRepeat = 3;
  for (; !values.empty(); values = values.subspan(std::min(kMost, values.size()))) {
    find_runs(
        values.first(std::min(kMost, values.size())), 2 * kLeastRepeat,
        [&](std::span<const T> literals) {
          *out++ = static_cast<char>(-literals.size());
          for (const T value : literals) out = store(out, value);
        },
        [&](T value, size_t count) {
          *out++ = static_cast<char>(count - kLeastRepeat);
          if (has_step) *out++ = 0;
          out = store(out, value);
        });
  }
  return out;
}

// Widths that divide a byte or are whole bytes compress better, and are faster to read.
unsigned aligned_width(uint64_t all_bits) {
  const unsigned bits = std::bit_width(all_bits | 1);
  return bits <= 8 ? std::bit_ceil(bits) : (bits + 7) / 8 * 8;
}

// A `width` of 0 is for differences that are all the same.
char* store_header(char* out, RunKind kind, unsigned width, size_t count) {
  const auto code = static_cast<size_t>(std::ranges::lower_bound(kWidths, width) - kWidths.begin());
  *out++ = static_cast<char>(static_cast<size_t>(kind) << 6 | code << 1 | (count - 1) >> 8);
  *out++ = static_cast<char>(count - 1);
  return out;
}

char* pack(std::span<const uint64_t> numbers, unsigned width, char* out) {
  if (width >= 8) {
    for (const uint64_t number : numbers) {
      const uint64_t word = reverse_bytes(number << (64 - width));
      std::memcpy(out, &word, sizeof word);
      out += width / 8;
    }
    return out;
  }
  for (size_t i = 0; i < numbers.size();) {
    uint64_t byte = 0;
    for (unsigned bits = 0; bits < 8; bits += width, ++i) {
      byte = byte << width | (i < numbers.size() ? numbers[i] : 0);
    }
    *out++ = static_cast<char>(byte);
  }
  return out;
}

uint64_t stored(int64_t value, bool is_signed) { return is_signed ? zigzag(value) : value; }

// Null unless the values only rise or only fall, by steps that need fewer than `limit` bits.
char* encode_steps(std::span<const int64_t> values, bool is_signed, unsigned limit, char* out) {
  int64_t first_step = 0;
  if (values.size() < 4 || __builtin_sub_overflow(values[1], values[0], &first_step))
    return nullptr;
  std::array<uint64_t, kLongestRun> steps;
  uint64_t all_bits = 0;
  bool all_same = true;
  for (size_t i = 2; i < values.size(); ++i) {
    int64_t step = 0;
    if (__builtin_sub_overflow(values[i], values[i - 1], &step) ||
        (first_step < 0 ? step > 0 : step < 0)) {
      return nullptr;
    }
    all_same &= step == first_step;
    all_bits |= steps[i - 2] = step < 0 ? -static_cast<uint64_t>(step) : step;
  }
  const unsigned width = all_same ? 0 : std::max(2U, aligned_width(all_bits));
  if (width >= limit) return nullptr;
  out = store_header(out, RunKind::Delta, width, values.size());
  out = store_varint(store_varint(out, stored(values[0], is_signed)), zigzag(first_step));
  return all_same ? out : pack({steps.data(), values.size() - 2}, width, out);
}

char* encode_literals(std::span<const int64_t> values, bool is_signed, char* out) {
  std::array<uint64_t, kLongestRun> numbers;
  uint64_t all_bits = 0;
  for (size_t i = 0; i < values.size(); ++i) all_bits |= numbers[i] = stored(values[i], is_signed);
  const unsigned width = aligned_width(all_bits);
  if (char* end = encode_steps(values, is_signed, width, out)) return end;
  return pack({numbers.data(), values.size()}, width,
              store_header(out, RunKind::Direct, width, values.size()));
}

}  // namespace

void Encoder::append(std::string_view bytes) {
  while (!bytes.empty()) {
    const size_t size = std::min(bytes.size(), compression_.block_size - pending_.size());
    commit(std::copy_n(bytes.begin(), size, prepare(size)));
    bytes.remove_prefix(size);
  }
}

void Encoder::commit(const char* end) {
  pending_.commit_to(end);
  pending_peak_ = std::max(pending_peak_, pending_.size());
  size_t done = 0;
  for (; pending_.size() - done >= compression_.block_size; done += compression_.block_size) {
    add_chunk(pending_.view().substr(done, compression_.block_size));
  }
  if (done > 0) pending_.drop_front(done);
}

void Encoder::add_chunk(std::string_view block) {
  std::string& chunk = chunks_.emplace_back();
  if (compression_.enabled()) {
    const std::string_view smaller = compress(compression_, block);
    if (!smaller.empty()) block = smaller;
    const size_t header = block.size() << 1 | size_t{smaller.empty()};
    chunk.reserve(3 + block.size());
    chunk.assign(reinterpret_cast<const char*>(&header), 3);
  }
  chunk += block;
  chunk_bytes_ += chunk.size();
}

void Encoder::mark() {
  end_run(false);
  if (compression_.enabled()) positions_.push_back(chunk_bytes_);
  positions_.push_back(pending_.size() + (compression_.enabled() ? 0 : chunk_bytes_));
  add_run_positions(positions_);
  ++marks_;
}

std::span<const uint64_t> Encoder::positions(size_t group) const {
  if (marks_ == 0) return {};
  const size_t size = positions_.size() / marks_;
  return std::span(positions_).subspan(group * size, size);
}

void Encoder::finish(ByteBuffer& out) {
  end_run(true);
  if (!pending_.empty()) add_chunk(pending_.view());
  for (const std::string& chunk : chunks_) out.append(chunk);
  pending_ = {};
  chunks_.clear();
  positions_.clear();
  pending_peak_ = chunk_bytes_ = marks_ = 0;
}

void ByteEncoder::end_run(bool /*ends_stream*/) {
  const std::span<const uint8_t> values(values_.data(), std::exchange(size_, 0));
  commit(
      encode_simple_runs(values, false, prepare(2 * values.size()), [](char* out, uint8_t value) {
        *out = static_cast<char>(value);
        return out + 1;
      }));
}

void BitEncoder::put_ones(size_t count) {
  for (; count > 0 && bits_ % 8 != 0; --count) put_bit(true);
  for (; count >= 8; count -= 8) put(0xFF);
  for (; count > 0; --count) put_bit(true);
}

void BitEncoder::end_run(bool ends_stream) {
  while (ends_stream && bits_ % 8 != 0) put_bit(false);
  ByteEncoder::end_run(ends_stream);
}

void BitEncoder::add_run_positions(std::vector<uint64_t>& positions) const {
  positions.insert(positions.end(), {0, bits_ % 8});
}

void IntegerEncoder::end_run(bool /*ends_stream*/) {
  const std::span<const int64_t> values(values_.data(), std::exchange(size_, 0));
  char* out = prepare(12 * values.size() + 32);
  const auto store = [&](char* at, int64_t value) {
    return store_varint(at, stored(value, signed_));
  };
  if (!version_2_) return commit(encode_simple_runs(values, true, out, store));
  // Shorter runs save little once compressed, and are slow to read.
  constexpr size_t kShortestRepeat = 16;
  find_runs(
      values, kShortestRepeat,
      [&](std::span<const int64_t> literals) { out = encode_literals(literals, signed_, out); },
      [&](int64_t value, size_t count) {
        out = store(store_header(out, RunKind::Delta, 0, count), value);
        *out++ = 0;
      });
  commit(out);
}

}  // namespace skep::formats::orc_io
