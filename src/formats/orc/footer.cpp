#include "formats/orc/footer.h"

#include "common/error.h"
#include "formats/columnar/support.h"
#include "formats/orc/stream.h"

namespace skep::formats::orc_io {
namespace {

constexpr uint64_t kDefaultBlockSize = uint64_t{256} << 10;
constexpr uint64_t kLargestBlockSize = uint64_t{1} << 24;

StripePlace read_place(std::string_view message) {
  const auto part = [&](StripeField number) { return find_field(message, number).integer; };
  return {part(Offset), part(IndexLength), part(DataLength), part(StripeFooterLength),
          part(StripeRows)};
}

}  // namespace

Footer::Footer(const storage::InputFile& file) {
  if (!columnar::has_magic(file, 0, kMagic)) fail("{}: it does not start with 'ORC'", kCorrupt);
  const auto [offset, length] = read_postscript(file);
  message_ = Stream(file, offset, length, compression).peek(kLargestMessage);
  read_message();
  if (root.kind != NodeKind::Struct) {
    fail("The ORC file's rows are of type {}, not structs", to_hive_type(root));
  }
  UInt128 counted = 0;
  for (const StripePlace& stripe : stripes) counted += stripe.rows;
  if (counted != rows) fail("{}: its stripes do not add up to its {} rows", kCorrupt, rows);
}

std::pair<uint64_t, uint64_t> Footer::read_postscript(const storage::InputFile& file) {
  std::string tail(std::min<uint64_t>(file.size(), 256), '\0');
  columnar::read_exactly(file, file.size() - tail.size(), tail);
  const size_t size = static_cast<uint8_t>(tail.back());
  uint64_t length = 0;
  uint64_t codec = 0;
  std::vector<uint64_t> version;
  compression.block_size = kDefaultBlockSize;
  try {
    ByteReader message(std::string_view(tail).substr(tail.size() - 1 - size, size));
    while (!message.at_end()) {
      const MessageField field = next_field(message);
      if (field.number == FooterLength) length = field.integer;
      if (field.number == Codec) codec = field.integer;
      if (field.number == BlockSize) compression.block_size = field.integer;
      if (field.number == WriterVersion) writer_version = field.integer;
      if (field.number == FormatVersion && version.empty()) version = integers_of(field);
    }
  } catch (const std::exception&) {
    length = 0;
  }
  const uint64_t end = file.size() - 1 - size;
  if (length == 0 || length > end) fail("{}, or a truncated one: it ends in no footer", kCorrupt);
  if (!version.empty() && version[0] != 0) {
    unsupported("Version {} of ORC is not supported", version[0]);
  }
  if (codec > static_cast<uint64_t>(CodecKind::Zstd)) {
    unsupported("The ORC codec numbered {} is not supported", codec);
  }
  compression.codec = static_cast<CodecKind>(codec);
  if (compression.enabled() && compression.block_size > kLargestBlockSize) {
    fail("{}: it claims blocks of {} bytes", kCorrupt, compression.block_size);
  }
  return {end - length, length};
}

void Footer::read_message() {
  std::vector<std::string_view> types;
  for (ByteReader message(message_); !message.at_end();) {
    const MessageField field = next_field(message);
    if (field.number == Stripes) stripes.push_back(read_place(field.bytes));
    if (field.number == Types) types.push_back(field.bytes);
    if (field.number == Rows) rows = field.integer;
    if (field.number == Statistics) statistics.push_back(field.bytes);
    if (field.number == IndexStride) index_stride = field.integer;
    if (field.number == WriterId) writer = field.integer;
    if (field.number == CalendarKind) calendar = static_cast<Calendar>(field.integer);
    if (field.number == SoftwareVersion) software_version = field.bytes;
  }
  root = read_schema(types);
  for (const Node* last = &root; last;
       last = last->children.empty() ? nullptr : &last->children.back()) {
    node_count = last->id + 1;
  }
}

std::optional<std::string_view> Footer::user_metadata(std::string_view key) const {
  for (const std::string_view entry : repeated_field(message_, UserMetadata)) {
    if (find_field(entry, 1).bytes == key) return find_field(entry, 2).bytes;
  }
  return {};
}

}  // namespace skep::formats::orc_io
