#pragma once

// The end of an ORC file. The library does not read it: loading that takes a tenth of a short
// query, and its footers a third of a scan of small files.

#include "formats/orc/block_codecs.h"
#include "formats/orc/schema.h"
#include "storage/file_system.h"

namespace skep::formats::orc_io {

inline constexpr std::string_view kMagic = "ORC";
inline constexpr std::string_view kCorrupt = "Not a valid ORC file";
inline constexpr size_t kLargestMessage = size_t{256} << 20;

enum PostscriptField : uint16_t {
  FooterLength = 1,
  Codec,
  BlockSize,
  FormatVersion,
  MetadataLength,
  WriterVersion,
  Magic = 8000,
};
enum FooterField : uint8_t {
  HeaderLength = 1,
  ContentLength,
  Stripes,
  Types,
  UserMetadata,
  Rows,
  Statistics,
  IndexStride,
  WriterId,
  CalendarKind = 11,
  SoftwareVersion,
};
enum StripeField : uint8_t { Offset = 1, IndexLength, DataLength, StripeFooterLength, StripeRows };

enum class Calendar : uint8_t { Unknown = 0, Hybrid = 1, Proleptic = 2 };

enum Writers : uint8_t { JavaWriter, CppWriter };
/// Each is named after the ticket that fixed a fault of the writers before it.
enum WriterVersions : uint8_t { Hive8732 = 1, Orc135 = 6, Orc14 = 9 };

struct StripePlace {
  uint64_t offset = 0;
  uint64_t index_length = 0;
  uint64_t data_length = 0;
  uint64_t footer_length = 0;
  uint64_t rows = 0;
};

class Footer {
 public:
  explicit Footer(const storage::InputFile& file);
  Footer(const Footer&) = delete;
  Footer& operator=(const Footer&) = delete;

  std::optional<std::string_view> user_metadata(std::string_view key) const;

  Compression compression;
  uint64_t writer = JavaWriter;
  uint64_t writer_version = 0;
  std::string_view software_version;
  Calendar calendar = Calendar::Unknown;
  uint64_t rows = 0;
  uint64_t index_stride = 0;
  std::vector<StripePlace> stripes;
  Node root;  // A struct.
  size_t node_count = 0;
  std::vector<std::string_view> statistics;  // A message for each node.

 private:
  /// Returns where the footer's message lies.
  std::pair<uint64_t, uint64_t> read_postscript(const storage::InputFile& file);
  void read_message();

  std::string message_;
};

}  // namespace skep::formats::orc_io
