#pragma once

// Encodes columns into the streams of a stripe.

#include <memory>
#include <optional>
#include <vector>

#include "formats/orc/encoders.h"
#include "formats/orc/options.h"
#include "formats/orc/stripe.h"
#include "formats/orc/summaries.h"

namespace skep::formats::orc_io {

/// A finished stripe, put together a column at a time.
struct StripeParts {
  /// Streams one after another, and the entries of the stripe's footer that list them.
  struct Section {
    ByteBuffer bytes;
    Message streams;

    void add(uint64_t column, StreamKind kind, Encoder& encoder);
  };

  Section index;
  Section data;
  Message encodings;
  Message statistics;
};

struct EncoderOptions {
  WriteOptions table;
  Compression compression;
};

/// Encodes one column, and through it the columns nested in it.
class ColumnEncoder {
 public:
  /// `options` must outlive the encoder.
  ColumnEncoder(Type type, const EncoderOptions& options)
      : type_(std::move(type)), options_(options), present_(options.compression) {}
  virtual ~ColumnEncoder() = default;

  ColumnEncoder& child(size_t index) { return *children_[index]; }
  /// Does nothing for a type that has none.
  void use_bloom_filter();

  void start_group();
  /// `rows` are those in which the enclosing columns have a value.
  void write(const ColumnView& column, std::span<const size_t> rows);
  /// `id` is this column's, and is moved past its children's.
  void finish_stripe(uint64_t& id, StripeParts& stripe);
  void add_file_statistics(uint64_t field, Message& footer) const;
  size_t memory() const;

 protected:
  virtual void write_values(const ColumnView& column, std::span<const size_t> rows) = 0;
  virtual void mark_streams();
  /// Writes values that were held back, and returns the size of the dictionary, if there is one.
  virtual std::optional<size_t> complete_streams() { return {}; }
  virtual size_t held_bytes() const { return 0; }

  IntegerEncoder integers(bool is_signed) const {
    return {options_.compression, !options_.table.version_0_11, is_signed};
  }

  Type type_;
  const EncoderOptions& options_;
  std::vector<std::pair<StreamKind, Encoder*>> streams_;  // In the order of the row index.
  std::vector<std::unique_ptr<ColumnEncoder>> children_;
  Summary group_;
  std::optional<BloomFilter> bloom_filter_;

 private:
  void end_group();
  void add_index(uint64_t id, StripeParts& stripe);
  Message encoding(std::optional<size_t> dictionary_size) const;

  BitEncoder present_;
  bool in_group_ = false;
  std::vector<Message> group_statistics_;
  Message bloom_filters_;
  Summary stripe_;
  Summary file_;
};

std::unique_ptr<ColumnEncoder> make_column_encoder(const Type& type, const EncoderOptions& options);
std::unique_ptr<ColumnEncoder> make_string_encoder(const Type& type, const EncoderOptions& options);

}  // namespace skep::formats::orc_io
