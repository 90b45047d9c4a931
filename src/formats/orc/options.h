#pragma once

// What orc_format.cpp asks of the reader and the writer.

#include "formats/orc/orc_format.h"

namespace skep::formats::orc_io {

struct ReadOptions {
  bool force_positional = false;
  int positional_levels = 1;  // The levels of structs that match by position, where any do.
  bool proleptic_by_default = false;
  bool events = false;  // The columns are those of make_orc_event_format.
};

struct WriteOptions {
  std::string codec;  // In lower case.
  uint64_t stripe_size = 0;
  uint64_t block_size = 0;
  uint64_t index_stride = 0;  // 0 for no index.
  double dictionary_threshold = 0;
  std::vector<size_t> bloom_filter_columns;
  double bloom_filter_error_rate = 0;
  bool favour_size = false;
  bool version_0_11 = false;
  bool proleptic = false;
  bool events = false;  // `bloom_filter_columns` are fields of the last column.
};

std::unique_ptr<BatchReader> open_reader(ReadRequest request, const std::vector<Field>& columns,
                                         const ReadOptions& options);
std::unique_ptr<OrcWriter> create_writer(std::unique_ptr<storage::OutputFile> file,
                                         const std::vector<Field>& columns,
                                         const WriteOptions& options);

}  // namespace skep::formats::orc_io
