#pragma once

// The numbers that Parquet's specification gives to its enumerations and to the fields of its
// Thrift structs, as far as Skep uses them.

#include <array>
#include <cstdint>

#include "formats/columnar/block_codecs.h"

namespace skep::formats::parquet_io {

enum class Physical : uint8_t { Boolean, Int32, Int64, Int96, Float, Double, Bytes, FixedBytes };
enum class Repetition : uint8_t { Required, Optional, Repeated };
enum PageType : uint8_t { DataPage, IndexPage, DictionaryPage, DataPageV2 };
enum EncodingNumber : uint8_t { Plain, PlainDictionary = 2, Runs, BitPacked, RunsDictionary = 8 };
enum CodecNumber : uint8_t { Uncompressed, Snappy, Gzip, Lzo, Brotli, HadoopLz4, Zstd, Lz4 };

/// For Snappy, Gzip, Zstd and both kinds of LZ4.
inline columnar::BlockCodec block_codec(int codec) {
  using columnar::BlockCodec;
  if (codec == Snappy) return BlockCodec::Snappy;
  if (codec == Gzip) return BlockCodec::Gzip;
  return codec == Zstd ? BlockCodec::Zstd : BlockCodec::Lz4;
}

/// The older way to annotate a node. Integers come in 8, 16, 32 and 64 bits.
enum ConvertedType : uint8_t {
  ConvertedUtf8,
  ConvertedMap,
  ConvertedMapKeyValue,
  ConvertedList,
  ConvertedEnum,
  ConvertedDecimal,
  ConvertedDate,
  ConvertedTimestampMillis = 9,
  ConvertedTimestampMicros,
  ConvertedUnsigned8,
  ConvertedSigned8 = 15,
  ConvertedJson = 19,
};

/// The newer way: the members of a union, which hold the parameters.
enum LogicalType : uint8_t {
  LogicalString = 1,
  LogicalMap,
  LogicalList,
  LogicalEnum,
  LogicalDecimal,
  LogicalDate,
  LogicalTimestamp = 8,
  LogicalInteger = 10,
  LogicalUnknown,
  LogicalJson,
};

/// The nanoseconds in each member of the union of units.
inline constexpr std::array<int64_t, 4> kTimeUnits = {0, 1'000'000, 1'000, 1};

enum FooterId : uint8_t {
  FooterVersion = 1,
  FooterNodes,
  FooterRows,
  FooterRowGroups,
  FooterMetadata,
  FooterWriter,
  FooterOrders
};
enum NodeId : uint8_t {
  NodeType = 1,
  NodeWidth,
  NodeRepetition,
  NodeName,
  NodeChildren,
  NodeConvertedType,
  NodeScale,
  NodePrecision,
  NodeLogicalType = 10
};
enum GroupId : uint8_t { GroupChunks = 1, GroupBytes, GroupRows };
enum ColumnId : uint8_t { ColumnPath = 1, ColumnOffset, ColumnMetadata, ColumnEncryption = 8 };
enum ChunkId : uint8_t {
  ChunkType = 1,
  ChunkEncodings,
  ChunkPath,
  ChunkCodec,
  ChunkLevels,
  ChunkUncompressedLength,
  ChunkLength,
  ChunkDataOffset = 9,
  ChunkDictionaryOffset = 11,
  ChunkBounds,
  ChunkBloomFilterOffset = 14
};
enum StatisticsId : uint8_t { SignedMax = 1, SignedMin, NullCount, MaxValue = 5, MinValue };
/// A page's details are at HeaderData plus its PageType.
enum HeaderId : uint8_t {
  HeaderType = 1,
  HeaderSize,
  HeaderStoredSize,
  HeaderChecksum,
  HeaderData
};

}  // namespace skep::formats::parquet_io
