#include "formats/orc/block_codecs.h"

namespace orc {
// The library exports this, but installs no header for it.
uint64_t lzoDecompress(const char* input, const char* input_end, char* output, char* output_end);
}  // namespace orc

size_t skep::formats::orc_io::skep_decompress_lzo(std::string_view input, std::span<char> output) {
  return orc::lzoDecompress(input.data(), input.data() + input.size(), output.data(),
                            output.data() + output.size());
}
