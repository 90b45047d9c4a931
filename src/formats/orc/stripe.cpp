#include "formats/orc/stripe.h"

#include "common/error.h"
#include "formats/orc/footer.h"
#include "formats/orc/message.h"

namespace skep::formats::orc_io {

Stripe::Stripe(const ReadRequest& request, const Footer& footer, uint64_t index, bool proleptic)
    : file_(*request.file),
      kept_(request.kept_blocks),
      compression_(footer.compression),
      proleptic_(proleptic),
      streams_(footer.node_count) {
  const StripePlace& place = footer.stripes[index];
  const uint64_t columns = footer.node_count;
  const uint64_t end = place.offset + place.index_length + place.data_length;
  Stream bytes(file_, end, place.footer_length, compression_);
  uint64_t offset = place.offset;
  for (ByteReader message(bytes.peek(kLargestMessage)); !message.at_end();) {
    const MessageField field = next_field(message);
    const bool is_entry = field.number == Streams || field.number == Encodings;
    std::array<uint64_t, 4> parts{};
    for (ByteReader entry(field.bytes); is_entry && !entry.at_end();) {
      const MessageField part = next_field(entry);
      if (part.number < parts.size()) parts[part.number] = part.integer;
    }
    if (field.number == Streams) {
      const uint64_t length = parts[StreamLength];
      if (parts[StreamColumn] >= columns || offset > end || length > end - offset) {
        fail("{}: a stream lies outside stripe {}", kCorrupt, index);
      }
      if (parts[StreamKindField] < kStreamKinds) {
        streams_[parts[StreamColumn]][parts[StreamKindField]] = {offset, length};
      }
      offset += length;
    } else if (field.number == Encodings) {
      encodings_.push_back({parts[EncodingKind], static_cast<uint32_t>(parts[DictionarySize])});
    } else if (field.number == WriterZone) {
      writer_zone_ = field.bytes;
    }
  }
  if (offset != end || encodings_.size() < columns) {
    fail("{}: the footer of stripe {} does not fit it", kCorrupt, index);
  }
}

bool Stripe::has_stream(const Node& column, StreamKind kind) const {
  return streams_[column.id][static_cast<size_t>(kind)].length > 0;
}

std::unique_ptr<Stream> Stripe::stream(const Node& column, StreamKind kind) const {
  const Extent extent = streams_[column.id][static_cast<size_t>(kind)];
  return std::make_unique<Stream>(file_, extent.offset, extent.length, compression_, kept_);
}

IntegerDecoder Stripe::integers(const Node& column, StreamKind kind, bool is_signed) const {
  const bool is_second = encodings_[column.id].kind >= Direct2Encoding;
  return {stream(column, kind),
          is_second ? IntegerDecoder::Encoding::Version2 : IntegerDecoder::Encoding::Version1,
          is_signed};
}

std::vector<std::string> Stripe::group_entries(const Node& column, StreamKind kind) const {
  const auto bytes = stream(column, kind);
  const auto entries = repeated_field(bytes->peek(kLargestMessage), 1);
  return {entries.begin(), entries.end()};
}

std::optional<uint32_t> Stripe::dictionary_size(const Node& column) const {
  const auto [kind, size] = encodings_[column.id];
  const bool has_one = kind == DictionaryEncoding || kind == Dictionary2Encoding;
  return has_one ? std::optional(size) : std::nullopt;
}

}  // namespace skep::formats::orc_io
