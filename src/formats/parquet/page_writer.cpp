#include "formats/parquet/page_writer.h"

#include <libdeflate.h>

#include <algorithm>
#include <bit>

#include "common/error.h"
#include "formats/codecs/codec.h"
#include "formats/columnar/block_codecs.h"
#include "formats/columnar/varint.h"

namespace skep::formats::parquet_io {
namespace {

// The last group is filled up with zeros.
template <class T>
char* pack(std::span<const T> numbers, unsigned width, char* out) {
  const size_t groups = (numbers.size() + 7) / 8;
  out = columnar::store_varint(out, groups << 1 | 1);
  char* const end = out + groups * width;
  uint64_t word = 0;
  unsigned bits = 0;
  for (const uint64_t number : numbers) {
    word |= number << bits;
    bits += width;
    std::memcpy(out, &word, sizeof word);
    out += bits / 8;
    word >>= bits & ~7U;
    bits %= 8;
  }
  std::fill(out + (bits > 0), end, 0);
  return end;
}

// Valid until `buffer` changes, or the thread's next call.
std::string_view compress(CodecNumber codec, std::string_view input, ByteBuffer& buffer) {
  switch (codec) {
    case Uncompressed:
      return input;
    case Brotli:
      library().compress_brotli(input, buffer);
      return buffer.view();
    case HadoopLz4:
      kLz4Codec.compressor()->compress(input, buffer);
      return buffer.view();
    default:
      return columnar::compress_block(block_codec(codec), true, input);
  }
}

}  // namespace

template <class T>
void encode_runs(std::span<const T> numbers, unsigned width, ByteBuffer& out) {
  constexpr size_t kShortestRepeat = 24;
  constexpr size_t kLongestPacked = 2040;
  char* at = out.prepare(numbers.size() * (width + 8) / 8 + 64);
  size_t done = 0;
  // Packed runs have whole groups of eight, so a repeat can start only after one.
  for (size_t next = 0; next < numbers.size();) {
    const T first = numbers[next];
    size_t end = next + 1;
    if (next + kShortestRepeat <= numbers.size() && numbers[next + kShortestRepeat - 1] == first) {
      while (end < numbers.size() && numbers[end] == first) ++end;
    }
    const bool repeats = end - next >= kShortestRepeat;
    if (!repeats) next = std::min(next + 8, numbers.size());
    if (next > done && (repeats || next - done >= kLongestPacked || next == numbers.size())) {
      at = pack(numbers.subspan(done, next - done), width, at);
      done = next;
    }
    if (!repeats) continue;
    const uint32_t value = first;
    at = columnar::store_varint(at, (end - next) << 1);
    std::memcpy(at, &value, sizeof value);
    at += (width + 7) / 8;
    done = next = end;
  }
  out.commit_to(at);
}

template void encode_runs(std::span<const uint32_t>, unsigned, ByteBuffer&);

void PageWriter::add_levels(std::span<const uint16_t> repetitions,
                            std::span<const uint16_t> definitions, size_t values) {
  if (column_.leaf.max_repetition > 0) {
    repetitions_.insert(repetitions_.end(), repetitions.begin(), repetitions.end());
  }
  definitions_.insert(definitions_.end(), definitions.begin(), definitions.end());
  page_nulls_ += definitions.size() - values;
}

std::string PageWriter::frame(PageType type, const ThriftStruct& details,
                              std::string_view uncompressed_part, std::string_view body) {
  ByteBuffer buffer;
  const std::string_view stored = compress(options_.codec, body, buffer);
  const size_t size = uncompressed_part.size() + body.size();
  if (size > kMaxBlockBytes) fail("A Parquet page would be larger than the 1 GiB limit");
  uint32_t checksum = 0;
  for (const std::string_view part : {uncompressed_part, stored}) {
    if (!part.empty()) checksum = libdeflate_crc32(checksum, part.data(), part.size());
  }
  ThriftStruct header;
  header.int32(HeaderType, type)
      .int32(HeaderSize, static_cast<int64_t>(size))
      .int32(HeaderStoredSize, std::ssize(uncompressed_part) + std::ssize(stored))
      .int32(HeaderChecksum, static_cast<int32_t>(checksum))
      .structure(HeaderData + int{type}, details);
  std::string page = header.encode();
  uncompressed_bytes_ += page.size() + size;
  page.reserve(page.size() + uncompressed_part.size() + stored.size());
  page.append(uncompressed_part).append(stored);
  stored_bytes_ += page.size();
  return page;
}

void PageWriter::finish_page(std::string_view values, bool are_indexes) {
  if (definitions_.empty()) return;
  const int encoding = !are_indexes ? Plain : options_.version_2 ? RunsDictionary : PlainDictionary;
  if (std::ranges::count(encodings_, encoding) == 0) encodings_.push_back(encoding);

  ByteBuffer body;
  const auto add_runs = [&](std::span<const uint16_t> levels, uint32_t max_level) -> int64_t {
    if (max_level == 0) return 0;
    ByteBuffer runs;
    encode_runs(levels, std::bit_width(max_level), runs);
    if (!options_.version_2) put_little_endian(body, static_cast<uint32_t>(runs.size()));
    body.append(runs.view());
    return static_cast<int64_t>(runs.size());
  };
  const int64_t repetition_bytes = add_runs(repetitions_, column_.leaf.max_repetition);
  const int64_t definition_bytes = add_runs(definitions_, column_.leaf.max_definition);

  // The ids are those of the specification's DataPageHeaderV2 and DataPageHeader.
  ThriftStruct details;
  details.int32(1, std::ssize(definitions_));
  if (options_.version_2) {
    const auto rows =
        repetitions_.empty() ? std::ssize(definitions_) : std::ranges::count(repetitions_, 0);
    details.int32(2, static_cast<int64_t>(page_nulls_)).int32(3, rows).int32(4, encoding);
    details.int32(5, definition_bytes)
        .int32(6, repetition_bytes)
        .boolean(7, options_.codec != Uncompressed);
    pages_.push_back(frame(DataPageV2, details, body.view(), values));
  } else {
    body.append(values);
    pages_.push_back(
        frame(DataPage, details.int32(2, encoding).int32(3, Runs).int32(4, Runs), {}, body.view()));
  }
  levels_ += definitions_.size();
  nulls_ += std::exchange(page_nulls_, 0);
  repetitions_.clear();
  definitions_.clear();
}

void PageWriter::set_dictionary(std::string_view values, size_t count) {
  ThriftStruct details;
  details.int32(1, static_cast<int64_t>(count))
      .int32(2, options_.version_2 ? Plain : PlainDictionary);
  dictionary_ = frame(DictionaryPage, details, {}, values);
}

WrittenChunk PageWriter::finish_chunk(ByteBuffer& out, uint64_t offset,
                                      const std::optional<std::string>& min,
                                      const std::optional<std::string>& max) {
  const auto start = static_cast<int64_t>(offset + out.size());
  out.append(dictionary_);
  for (const std::string& page : pages_) out.append(page);

  ThriftStruct statistics;
  // Older readers know only the signed bounds.
  if (min && column_.leaf.physical < Physical::Bytes)
    statistics.bytes(SignedMax, *max).bytes(SignedMin, *min);
  statistics.int64(NullCount, static_cast<int64_t>(nulls_));
  if (min) statistics.bytes(MaxValue, *max).bytes(MinValue, *min);

  encodings_.push_back(Runs);
  const auto uncompressed_bytes = static_cast<int64_t>(uncompressed_bytes_);
  ThriftStruct metadata;
  metadata.int32(ChunkType, static_cast<int>(column_.leaf.physical))
      .list(ChunkEncodings, encodings_)
      .list(ChunkPath, column_.path)
      .int32(ChunkCodec, options_.codec)
      .int64(ChunkLevels, static_cast<int64_t>(levels_))
      .int64(ChunkUncompressedLength, uncompressed_bytes)
      .int64(ChunkLength, static_cast<int64_t>(stored_bytes_))
      .int64(ChunkDataOffset, start + std::ssize(dictionary_));
  if (!dictionary_.empty()) metadata.int64(ChunkDictionaryOffset, start);
  metadata.structure(ChunkBounds, statistics);

  dictionary_ = std::string();
  pages_.clear();
  encodings_.clear();
  levels_ = nulls_ = uncompressed_bytes_ = stored_bytes_ = 0;
  return {std::move(metadata), uncompressed_bytes, ""};
}

}  // namespace skep::formats::parquet_io
