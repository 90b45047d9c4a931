#include "formats/orc/stream.h"

#include <algorithm>

#include "common/error.h"
#include "formats/orc/footer.h"

namespace skep::formats::orc_io {
namespace {

// The bytes of one run. Whole words may be loaded past their end, as the stream pads them.
class RunBytes : public ByteReader {
 public:
  // A header, 512 varints of 10 bytes, and patches.
  static constexpr size_t kMostBytes = 8192;

  using ByteReader::ByteReader;

  uint8_t unsigned_byte() { return static_cast<uint8_t>(byte()); }

  uint64_t number(size_t size) {
    const auto word = load<uint64_t>(position());
    take(size);
    return reverse_bytes(word) >> (64 - size * 8);
  }

  uint64_t any_varint(bool is_signed) { return is_signed ? zigzag() : varint(); }

  // Numbers of `width` bits, most significant first. Widths over 32 are whole bytes.
  void unpack(unsigned width, size_t count, uint64_t* __restrict out) {
    const char* bytes = take((count * width + 7) / 8).data();
    size_t i = 0;
    if (width == 8) {
      for (; i < count; ++i) out[i] = static_cast<uint8_t>(bytes[i]);
    } else if (width <= 16) {  // Four at a time; an even number of them starts on a half byte.
      for (; i + 4 <= count; i += 4) {
        const size_t bit = i * width;
        const uint64_t word = reverse_bytes(load<uint64_t>(bytes + bit / 8)) << (bit % 8);
        for (unsigned j = 0; j < 4; ++j) out[i + j] = word << (j * width) >> (64 - width);
      }
    }
    for (; i < count; ++i) {
      const size_t bit = i * width;
      out[i] = reverse_bytes(load<uint64_t>(bytes + bit / 8)) << (bit % 8) >> (64 - width);
    }
  }
};

size_t decode_bytes(RunBytes& in, uint8_t* out) {
  const uint8_t header = in.unsigned_byte();
  if (header < 0x80) {
    std::fill_n(out, header + 3, in.unsigned_byte());
    return header + 3;
  }
  const size_t count = 0x100 - header;
  std::memcpy(out, in.take(count).data(), count);
  return count;
}

size_t decode_version_1(RunBytes& in, bool is_signed, uint64_t* out) {
  const uint8_t header = in.unsigned_byte();
  if (header >= 0x80) {
    const size_t count = 0x100 - header;
    for (size_t i = 0; i < count; ++i) out[i] = in.any_varint(is_signed);
    return count;
  }
  const size_t count = header + 3;
  const auto step = static_cast<uint64_t>(static_cast<int8_t>(in.unsigned_byte()));
  const uint64_t base = in.any_varint(is_signed);
  for (size_t i = 0; i < count; ++i) out[i] = base + i * step;
  return count;
}

void decode_patched(RunBytes& in, unsigned width, size_t count, uint64_t* out) {
  const uint8_t sizes = in.unsigned_byte();
  const uint8_t patches = in.unsigned_byte();
  const size_t base_size = (sizes >> 5) + 1;
  const unsigned patch_width = kWidths[sizes & 31];
  const unsigned entry_width = patch_width + (patches >> 5) + 1;
  const size_t patch_count = patches & 31;
  if (entry_width > 64 || width == 64) fail("{}: a run's patches are too wide", kCorrupt);

  const uint64_t sign = uint64_t{1} << (base_size * 8 - 1);
  uint64_t base = in.number(base_size);
  if (base & sign) base = -(base & ~sign);
  in.unpack(width, count, out);
  std::array<uint64_t, 32> entries;
  in.unpack(*std::ranges::lower_bound(kWidths, entry_width), patch_count, entries.data());
  size_t at = 0;
  for (size_t i = 0; i < patch_count; ++i) {
    at += entries[i] >> patch_width;
    if (at >= count) fail("{}: a patch lies outside its run", kCorrupt);
    out[at] |= (entries[i] & ((uint64_t{1} << patch_width) - 1)) << width;
  }
  for (size_t i = 0; i < count; ++i) out[i] += base;
}

// A `width` of 0 means that every step is the same.
void decode_deltas(RunBytes& in, unsigned width, bool is_signed, size_t count, uint64_t* out) {
  uint64_t value = in.any_varint(is_signed);
  const uint64_t step = in.zigzag();
  if (width == 0) {
    for (size_t i = 0; i < count; ++i, value += step) out[i] = value;
    return;
  }
  if (count < 2) fail("{}: a run of differences is too short", kCorrupt);
  out[0] = value;
  out[1] = value += step;
  in.unpack(width, count - 2, out + 2);
  if (static_cast<int64_t>(step) < 0) {
    for (size_t i = 2; i < count; ++i) out[i] = value -= out[i];
  } else {
    for (size_t i = 2; i < count; ++i) out[i] = value += out[i];
  }
}

size_t decode_version_2(RunBytes& in, bool is_signed, uint64_t* out) {
  const uint8_t header = in.unsigned_byte();
  const auto kind = static_cast<RunKind>(header >> 6);
  if (kind == RunKind::ShortRepeat) {
    const uint64_t value = in.number((header >> 3) + 1);
    std::fill_n(out, 10, is_signed ? unzigzag(value) : value);  // The most, to spare a branch.
    return (header & 7) + 3;
  }
  const unsigned width_code = (header >> 1) & 31;
  const size_t count = ((header & 1) << 8 | in.unsigned_byte()) + 1;
  if (kind == RunKind::Direct) {
    in.unpack(kWidths[width_code], count, out);
    if (is_signed) std::transform(out, out + count, out, unzigzag);
  } else if (kind == RunKind::Patched) {
    decode_patched(in, kWidths[width_code], count, out);
  } else {
    decode_deltas(in, width_code == 0 ? 0 : kWidths[width_code], is_signed, count, out);
  }
  return count;
}

}  // namespace

Stream::Stream(const storage::InputFile& file, uint64_t offset, uint64_t length,
               Compression compression, KeptBlocks* kept)
    : file_(file),
      offset_(offset),
      source_(file, offset, length),
      compression_(compression),
      kept_(kept) {}

void Stream::seek(Positions& positions) {
  const uint64_t chunk = positions.varint();
  const uint64_t within = compression_.enabled() ? positions.varint() : 0;
  if (chunk_size_ > 0 && chunk == chunk_position_ && chunk_size_ <= buffer_.size()) {
    position_ = buffer_.size() - chunk_size_;
  } else {
    source_.seek(chunk);
    buffer_.clear();
    position_ = chunk_size_ = 0;
  }
  take(within);
}

bool Stream::append(size_t missing) {
  const uint64_t position = source_.tell();
  std::string_view chunk = source_.peek(1);
  if (chunk.empty()) return false;
  bool compressed = false;
  if (!compression_.enabled()) {
    constexpr size_t kLeastRead = size_t{32} << 10;
    chunk = source_.peek(std::max(missing, kLeastRead));
    source_.advance(chunk.size());
  } else {
    const uint32_t header = load<uint32_t>(source_.take(3)) & 0xFF'FFFF;
    chunk = {source_.take(header >> 1), header >> 1};
    compressed = (header & 1) == 0;
  }
  chunk_size_ = compressed ? inflate(chunk, position)
                           : chunk.copy(buffer_.prepare(chunk.size()), chunk.size());
  chunk_position_ = position;
  buffer_.commit(chunk_size_);
  return true;
}

size_t Stream::inflate(std::string_view chunk, uint64_t position) {
  const std::span<char> output{buffer_.prepare(compression_.block_size), compression_.block_size};
  const auto place = [&] {
    return KeptBlocks::Place(file_.path(), offset_ + position, chunk.size());
  };
  if (const auto known = kept_ ? kept_->find(place()) : std::nullopt) {
    return known->copy(output.data(), output.size());
  }
  const auto size = decompress(compression_.codec, chunk, output);
  if (!size) {
    fail("{}: a block does not decompress with {}", kCorrupt,
         kCodecNames[static_cast<size_t>(compression_.codec)]);
  }
  if (kept_) kept_->add(place(), {output.data(), *size});
  return *size;
}

template <class T>
size_t RunDecoder<T>::decode_run(T* out) {
  const std::string_view bytes = stream_->peek(RunBytes::kMostBytes);
  RunBytes in(bytes);
  size_t count = 0;
  if constexpr (std::is_same_v<T, uint8_t>) {
    count = decode_bytes(in, out);
  } else if (encoding_ == Encoding::Version2) {
    count = decode_version_2(in, signed_, reinterpret_cast<uint64_t*>(out));
  } else {
    count = decode_version_1(in, signed_, reinterpret_cast<uint64_t*>(out));
  }
  stream_->advance(bytes.size() - in.remaining());
  return count;
}

template <class T>
void RunDecoder<T>::read(T* out, size_t count) {
  while (count > 0) {
    size_t done = 0;
    if (run_position_ < run_size_) {
      done = std::min(count, run_size_ - run_position_);
      std::copy_n(run_.data() + run_position_, done, out);
      run_position_ += done;
    } else if (count >= kLongestRun) {
      done = decode_run(out);
    } else {
      run_size_ = decode_run(run_.data());
      run_position_ = 0;
    }
    out += done;
    count -= done;
  }
}

template <class T>
void RunDecoder<T>::seek(Positions& positions) {
  stream_->seek(positions);
  run_position_ = run_size_ = 0;
  // The values that the writer had buffered may have become several runs.
  for (uint64_t skip = positions.varint(); skip > 0; skip -= run_position_) {
    run_size_ = decode_run(run_.data());
    run_position_ = std::min<uint64_t>(skip, run_size_);
  }
}

template class RunDecoder<uint8_t>;
template class RunDecoder<int64_t>;

void BitDecoder::read(uint8_t* out, size_t count) {
  for (; count > 0 && bits_left_ > 0; --count) *out++ = (byte_ >> --bits_left_) & 1;
  while (count >= 8) {
    std::array<uint8_t, 1024> packed;
    const size_t size = std::min(packed.size(), count / 8);
    bytes_.read(packed.data(), size);
    for (size_t i = 0; i < size; ++i, out += 8) {
      const uint64_t spread =
          (uint64_t{packed[i]} * 0x8040'2010'0804'0201 >> 7) & 0x0101'0101'0101'0101;
      std::memcpy(out, &spread, sizeof spread);
    }
    count -= size * 8;
  }
  if (count == 0) return;
  bytes_.read(&byte_, 1);
  bits_left_ = 8;
  read(out, count);
}

void BitDecoder::seek(Positions& positions) {
  bytes_.seek(positions);
  bits_left_ = 0;
  std::array<uint8_t, 8> skipped;
  const uint64_t skip = positions.varint();
  if (skip > skipped.size()) fail("{}: a row index names bit {} of a byte", kCorrupt, skip);
  read(skipped.data(), skip);
}

}  // namespace skep::formats::orc_io
