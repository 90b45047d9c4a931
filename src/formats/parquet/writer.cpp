#include "formats/columnar/memory_share.h"
#include "formats/parquet/schema_writer.h"
#include "formats/parquet/shredder.h"
#include "types/time_zone.h"

namespace skep::formats::parquet_io {
namespace {

constexpr std::string_view kMagic = "PAR1";

class Writer final : public FileWriter {
 public:
  Writer(std::unique_ptr<storage::OutputFile> file, const std::vector<Field>& columns,
         WriteOptions options)
      : file_(std::move(file)),
        options_(std::move(options)),
        schema_(make_schema(columns, options_)) {
    for (const LeafColumn& leaf : schema_.leaves)
      chunks_.push_back(make_chunk_writer(leaf, options_));
    file_->write(kMagic);
  }

  void write(const Batch& batch) override {
    shred(batch, options_, chunks_);
    group_rows_ += static_cast<int64_t>(batch.rows);
    if (total(&ChunkWriter::size) >= options_.row_group_size ||
        share_.is_exceeded(buffered_bytes())) {
      finish_row_group();
    }
  }

  size_t buffered_bytes() const override { return total(&ChunkWriter::memory); }
  uint64_t written_bytes() const override { return file_->position(); }

  void close() override {
    finish_row_group();
    const auto entry = [](std::string_view key, const std::string& value) {
      return ThriftStruct().bytes(1, key).bytes(2, value);
    };
    const std::array metadata = {entry(kZoneKey, TimeZone().id()),
                                 entry(kProlepticKey, options_.proleptic ? "true" : "false"),
                                 entry(kLegacyZonesKey, options_.legacy_zones ? "true" : "false")};
    // Bounds follow the order of each leaf's type.
    const std::vector orders(chunks_.size(), ThriftStruct().structure(1, {}));
    ThriftStruct footer;
    footer.int32(FooterVersion, 1)
        .list(FooterNodes, schema_.nodes)
        .int64(FooterRows, rows_)
        .list(FooterRowGroups, row_groups_)
        .list(FooterMetadata, metadata)
        .bytes(FooterWriter,
               std::string(kJavaWriter) + "-skep version " SKEP_VERSION " (build n/a)")
        .list(FooterOrders, orders);
    ByteBuffer tail(footer.encode());
    put_little_endian(tail, static_cast<uint32_t>(tail.size()));
    tail.append(kMagic);
    file_->write(tail.view());
    file_->close();
  }

 private:
  size_t total(size_t (ChunkWriter::*measure)() const) const {
    size_t sum = 0;
    for (const auto& chunk : chunks_) sum += (*chunk.*measure)();
    return sum;
  }

  void finish_row_group() {
    if (group_rows_ == 0) return;
    std::vector<WrittenChunk> finished;
    ByteBuffer bytes;
    for (const auto& chunk : chunks_) {
      finished.push_back(chunk->finish(bytes, file_->position()));
      file_->write(bytes.view());
      bytes.clear();
    }
    int64_t size = 0;
    std::vector<ThriftStruct> chunks;
    for (auto& [metadata, uncompressed_bytes, bloom_filter] : finished) {
      size += uncompressed_bytes;
      if (!bloom_filter.empty()) {
        metadata.int64(ChunkBloomFilterOffset, static_cast<int64_t>(file_->position()));
        file_->write(bloom_filter);
      }
      chunks.emplace_back().int64(ColumnOffset, 0).structure(ColumnMetadata, metadata);
    }
    row_groups_.emplace_back()
        .list(GroupChunks, chunks)
        .int64(GroupBytes, size)
        .int64(GroupRows, group_rows_);
    rows_ += std::exchange(group_rows_, 0);
  }

  std::unique_ptr<storage::OutputFile> file_;
  WriteOptions options_;
  WrittenSchema schema_;
  std::vector<std::unique_ptr<ChunkWriter>> chunks_;
  columnar::MemoryShare share_;
  std::vector<ThriftStruct> row_groups_;
  int64_t rows_ = 0;
  int64_t group_rows_ = 0;
};

}  // namespace

std::unique_ptr<FileWriter> create_writer(std::unique_ptr<storage::OutputFile> file,
                                          const std::vector<Field>& columns, WriteOptions options) {
  return std::make_unique<Writer>(std::move(file), columns, std::move(options));
}

}  // namespace skep::formats::parquet_io
