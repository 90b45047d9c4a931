#pragma once

#include <memory>
#include <string>
#include <vector>

#include "formats/format.h"
#include "formats/orc/footer.h"
#include "formats/orc/stream.h"
#include "types/calendar.h"

namespace skep::formats::orc_io {

/// The fields of a stripe's footer, and of the messages in it.
enum StripeFooterField : uint8_t { Streams = 1, Encodings, WriterZone };
enum StreamField : uint8_t { StreamKindField = 1, StreamColumn, StreamLength };
enum EncodingField : uint8_t { EncodingKind = 1, DictionarySize, BloomFilterVersion };
/// The fields of an entry of a row index.
enum EntryField : uint8_t { EntryPositions = 1, EntryStatistics };

enum class StreamKind : uint8_t {
  Present,
  Data,
  Length,
  DictionaryData,
  DictionaryCount,
  Secondary,
  RowIndex,
  BloomFilter,
  BloomFilterUtf8,
};
enum ColumnEncoding : uint8_t {
  DirectEncoding,
  DictionaryEncoding,
  Direct2Encoding,
  Dictionary2Encoding
};

/// Timestamps count from the start of this day, in the writer's time zone.
inline constexpr int32_t kEpochDay = days_from_civil({2015, 1, 1});

/// Where a stripe's streams are, and how they are encoded.
class Stripe {
 public:
  /// Checks the stripe's footer against the file's.
  Stripe(const ReadRequest& request, const Footer& footer, uint64_t index, bool proleptic);

  bool has_stream(const Node& column, StreamKind kind) const;
  /// Empty if the stripe has none: writers leave out streams without values.
  std::unique_ptr<Stream> stream(const Node& column, StreamKind kind) const;
  IntegerDecoder integers(const Node& column, StreamKind kind, bool is_signed) const;

  /// The message for each row group in a column's row index or bloom filters; none if it has none.
  std::vector<std::string> group_entries(const Node& column, StreamKind kind) const;

  /// None if the column is stored directly.
  std::optional<uint32_t> dictionary_size(const Node& column) const;
  /// Empty in early files.
  const std::string& writer_zone() const { return writer_zone_; }
  bool is_proleptic() const { return proleptic_; }

 private:
  static constexpr size_t kStreamKinds = static_cast<size_t>(StreamKind::BloomFilterUtf8) + 1;

  struct Extent {
    uint64_t offset = 0;
    uint64_t length = 0;
  };
  struct Encoding {
    uint64_t kind = 0;
    uint32_t dictionary_size = 0;
  };

  const storage::InputFile& file_;
  KeptBlocks* kept_;
  Compression compression_;
  bool proleptic_;
  std::vector<std::array<Extent, kStreamKinds>> streams_;  // By column and kind.
  std::vector<Encoding> encodings_;
  std::string writer_zone_;
};

}  // namespace skep::formats::orc_io
