// The library's writer is not used: it keeps a compressor for each stream of each open file, which
// takes over 1 GiB for 84 partitions; it corrupts NULL unions; and it cannot name the calendar.

#include <algorithm>
#include <numeric>

#include "common/error.h"
#include "formats/columnar/memory_share.h"
#include "formats/orc/column_encoder.h"
#include "formats/orc/footer.h"
#include "formats/orc/stripe.h"

namespace skep::formats::orc_io {
namespace {

CodecKind codec_named(std::string_view name) {
  const auto codec = static_cast<CodecKind>(std::ranges::find(kCodecNames, name) - kCodecNames);
  if (codec <= CodecKind::Zstd && codec != CodecKind::Lzo) return codec;
  unsupported("Writing ORC with {} is not supported; set orc.compress to ZLIB, SNAPPY, LZ4 or ZSTD",
              to_upper(name));
}

class Writer final : public OrcWriter {
 public:
  Writer(std::unique_ptr<storage::OutputFile> file, const std::vector<Field>& columns,
         const WriteOptions& options)
      : file_(std::move(file)),
        options_{options, {codec_named(options.codec), options.block_size, options.favour_size}},
        row_type_(Type::structure(columns)) {
    std::vector<Message> types;
    write_schema(row_type_, types);
    for (const Message& type : types) footer_.message(Types, type);
    root_ = make_column_encoder(row_type_, options_);
    ColumnEncoder& row = options.events ? root_->child(kOrcEventColumns + 1) : *root_;
    for (const size_t column : options.bloom_filter_columns) row.child(column).use_bloom_filter();
    file_->write(kMagic);
  }

  void write(const Batch& batch) override {
    const ColumnView row{.type = &row_type_,
                         .children = {batch.columns.begin(), batch.columns.end()}};
    std::vector<size_t> numbers(batch.rows);
    std::iota(numbers.begin(), numbers.end(), 0);
    const uint64_t stride =
        options_.table.index_stride > 0 ? options_.table.index_stride : ~uint64_t{0};
    for (std::span<const size_t> rest = numbers; !rest.empty();) {
      if (stripe_rows_ % stride == 0) root_->start_group();
      const size_t count = std::min<uint64_t>(rest.size(), stride - stripe_rows_ % stride);
      root_->write(row, rest.first(count));
      rest = rest.subspan(count);
      stripe_rows_ += count;
    }
    // As in Hive, so that a stripe is not mostly its footer.
    constexpr uint64_t kLeastRows = 5000;
    const size_t memory = root_->memory();
    if ((memory >= options_.table.stripe_size && stripe_rows_ >= kLeastRows) ||
        share_.is_exceeded(memory)) {
      finish_stripe();
    }
  }

  size_t buffered_bytes() const override { return root_->memory(); }
  uint64_t written_bytes() const override { return file_->position(); }
  size_t stripes() const override { return stripes_; }

  void add_metadata(const std::string& key, const std::string& value) override {
    footer_.message(UserMetadata, Message().bytes(1, key).bytes(2, value));
  }

  void close() override {
    finish_stripe();
    const Calendar calendar = options_.table.proleptic ? Calendar::Proleptic : Calendar::Hybrid;
    footer_.integer(HeaderLength, kMagic.size())
        .integer(ContentLength, file_->position())
        .integer(Rows, rows_)
        .integer(IndexStride, options_.table.index_stride)
        .integer(CalendarKind, static_cast<uint64_t>(calendar))
        .bytes(SoftwareVersion, "Skep " SKEP_VERSION);
    root_->add_file_statistics(Statistics, footer_);

    ByteBuffer tail;
    const size_t metadata_length = append_compressed({&stripe_statistics_}, tail);
    Message postscript;
    postscript.integer(FooterLength, append_compressed({&footer_}, tail))
        .integer(Codec, static_cast<uint64_t>(options_.compression.codec))
        .integer(BlockSize, options_.compression.block_size)
        .packed(FormatVersion, std::array<uint64_t, 2>{0, options_.table.version_0_11 ? 11U : 12U})
        .integer(MetadataLength, metadata_length)
        .integer(WriterVersion, Orc14)  // Has none of the earlier ones' faults.
        .bytes(Magic, kMagic);
    tail.append(postscript.view());
    tail.push_back(static_cast<char>(postscript.view().size()));
    file_->write(tail.view());
    file_->close();
  }

 private:
  // Messages that follow each other read as one. Returns the bytes appended.
  size_t append_compressed(std::initializer_list<const Message*> parts, ByteBuffer& out) const {
    Encoder encoder(options_.compression);
    for (const Message* part : parts) encoder.append(part->view());
    const size_t start = out.size();
    encoder.finish(out);
    return out.size() - start;
  }

  void finish_stripe() {
    if (stripe_rows_ == 0) return;
    StripeParts parts;
    uint64_t id = 0;
    root_->finish_stripe(id, parts);
    parts.encodings.bytes(StripeFooterField::WriterZone, "UTC");

    Message stripe;
    stripe.integer(Offset, file_->position())
        .integer(IndexLength, parts.index.bytes.size())
        .integer(DataLength, parts.data.bytes.size())
        .integer(StripeRows, stripe_rows_);
    stripe.integer(StripeFooterLength,
                   append_compressed({&parts.index.streams, &parts.data.streams, &parts.encodings},
                                     parts.data.bytes));
    file_->write(parts.index.bytes.view());
    file_->write(parts.data.bytes.view());

    footer_.message(Stripes, stripe);
    stripe_statistics_.message(1, parts.statistics);
    rows_ += std::exchange(stripe_rows_, 0);
    ++stripes_;
  }

  std::unique_ptr<storage::OutputFile> file_;
  EncoderOptions options_;
  Type row_type_;
  std::unique_ptr<ColumnEncoder> root_;
  columnar::MemoryShare share_;
  Message footer_;
  Message stripe_statistics_;
  uint64_t rows_ = 0;
  uint64_t stripe_rows_ = 0;
  size_t stripes_ = 0;
};

}  // namespace

std::unique_ptr<OrcWriter> create_writer(std::unique_ptr<storage::OutputFile> file,
                                         const std::vector<Field>& columns,
                                         const WriteOptions& options) {
  return std::make_unique<Writer>(std::move(file), columns, options);
}

}  // namespace skep::formats::orc_io
