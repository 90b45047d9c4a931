#include "formats/orc/block_codecs.h"

#include "common/module.h"
#include "formats/columnar/block_codecs.h"
#include "formats/columnar/support.h"

namespace skep::formats::orc_io {
namespace {

columnar::BlockCodec block_codec(CodecKind codec) {
  if (codec == CodecKind::Zlib) return columnar::BlockCodec::Deflate;
  if (codec == CodecKind::Snappy) return columnar::BlockCodec::Snappy;
  return codec == CodecKind::Lz4 ? columnar::BlockCodec::Lz4 : columnar::BlockCodec::Zstd;
}

}  // namespace

std::optional<size_t> decompress(CodecKind codec, std::string_view input, std::span<char> output) {
  if (codec != CodecKind::Lzo) return columnar::decompress_block(block_codec(codec), input, output);
  static auto& lzo = module_entry<decltype(skep_decompress_lzo)>("orc", "skep_decompress_lzo");
  return columnar::translate_errors("An LZO block is corrupt", [&] { return lzo(input, output); });
}

std::string_view compress(const Compression& compression, std::string_view input) {
  const std::string_view result =
      columnar::compress_block(block_codec(compression.codec), compression.favour_size, input);
  return result.size() < input.size() ? result : std::string_view();
}

}  // namespace skep::formats::orc_io
