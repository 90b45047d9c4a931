#pragma once

// The streams of a stripe that is being written: compression, and the run-length encodings.

#include <array>
#include <span>
#include <string>
#include <vector>

#include "formats/io/byte_buffer.h"
#include "formats/orc/stream.h"

namespace skep::formats::orc_io {

/// Bytes as they are. Its subclasses encode values into them.
class Encoder {
 public:
  explicit Encoder(const Compression& compression) : compression_(compression) {}
  virtual ~Encoder() = default;

  void append(std::string_view bytes);
  /// Room for `size` bytes, to be taken with `commit`.
  char* prepare(size_t size) { return pending_.prepare(size); }
  void commit(const char* end);

  /// Notes that a row group starts here.
  void mark();
  /// What a row index needs to seek to a marked place.
  std::span<const uint64_t> positions(size_t group) const;

  /// Appends the whole stream to `out`, and starts another.
  void finish(ByteBuffer& out);
  size_t memory() const { return chunk_bytes_ + pending_peak_; }

 protected:
  /// Writes out the values that wait for their run to end.
  virtual void end_run(bool /*ends_stream*/) {}
  /// Adds where in the next run a reader must start.
  virtual void add_run_positions(std::vector<uint64_t>& /*positions*/) const {}

 private:
  void add_chunk(std::string_view block);

  Compression compression_;
  ByteBuffer pending_;  // Less than a block.
  size_t pending_peak_ = 0;
  std::vector<std::string> chunks_;
  size_t chunk_bytes_ = 0;
  std::vector<uint64_t> positions_;
  size_t marks_ = 0;
};

class ByteEncoder : public Encoder {
 public:
  using Encoder::Encoder;

  void put(uint8_t value) {
    values_[size_++] = value;
    if (size_ == values_.size()) ByteEncoder::end_run(false);
  }

 protected:
  void end_run(bool ends_stream) override;
  void add_run_positions(std::vector<uint64_t>& positions) const override {
    positions.push_back(0);
  }

 private:
  std::array<uint8_t, kLongestRun> values_{};
  size_t size_ = 0;
};

class BitEncoder final : public ByteEncoder {
 public:
  using ByteEncoder::ByteEncoder;

  void put_bit(bool value) {
    byte_ = byte_ << 1 | unsigned{value};
    if (++bits_ % 8 == 0) put(static_cast<uint8_t>(byte_));
  }
  void put_ones(size_t count);

 private:
  void end_run(bool ends_stream) override;
  void add_run_positions(std::vector<uint64_t>& positions) const override;

  unsigned byte_ = 0;
  size_t bits_ = 0;
};

class IntegerEncoder final : public Encoder {
 public:
  IntegerEncoder(const Compression& compression, bool version_2, bool is_signed)
      : Encoder(compression), version_2_(version_2), signed_(is_signed) {}

  void put(int64_t value) {
    values_[size_++] = value;
    if (size_ == values_.size()) end_run(false);
  }

 private:
  void end_run(bool ends_stream) override;
  void add_run_positions(std::vector<uint64_t>& positions) const override {
    positions.push_back(0);
  }

  bool version_2_;
  bool signed_;
  std::array<int64_t, kLongestRun> values_{};
  size_t size_ = 0;
};

}  // namespace skep::formats::orc_io
