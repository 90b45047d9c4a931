#include "cluster/exchange/arrow_ipc.h"

#include <arrow/array/data.h>
#include <arrow/io/memory.h>
#include <arrow/ipc/reader.h>
#include <arrow/ipc/writer.h>
#include <arrow/memory_pool.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <arrow/util/compression.h>

#include <stdexcept>

namespace skep::cluster {
namespace {

void check(const arrow::Status& status) {
  if (!status.ok()) throw std::runtime_error(status.ToString());
}

template <class T>
T checked(arrow::Result<T> result) {
  check(result.status());
  return std::move(result).ValueUnsafe();
}

arrow::FieldVector fields_of(std::span<const ArrowColumn> columns);

std::shared_ptr<arrow::DataType> type_of(const ArrowColumn& column) {
  switch (column.storage) {
    case Storage::Bool:
      return arrow::uint8();
    case Storage::Int8:
      return arrow::int8();
    case Storage::Int16:
      return arrow::int16();
    case Storage::Int32:
      return arrow::int32();
    case Storage::Int64:
      return arrow::int64();
    case Storage::Int128:
      return arrow::fixed_size_binary(sizeof(Int128));
    case Storage::Float:
      return arrow::float32();
    case Storage::Double:
      return arrow::float64();
    case Storage::Bytes:
      return arrow::binary();
    case Storage::List:
      return arrow::list(type_of(column.children[0]));
    case Storage::Struct:
      break;
  }
  return arrow::struct_(fields_of(column.children));
}

arrow::FieldVector fields_of(std::span<const ArrowColumn> columns) {
  arrow::FieldVector fields;
  for (const ArrowColumn& column : columns) fields.push_back(arrow::field("", type_of(column)));
  return fields;
}

bool has_offsets(Storage storage) { return storage == Storage::Bytes || storage == Storage::List; }
bool has_data(Storage storage) { return storage < Storage::List; }

std::shared_ptr<arrow::ArrayData> wrap(const ArrowColumn& column) {
  const auto buffer = [](std::string_view bytes) { return std::make_shared<arrow::Buffer>(bytes); };
  arrow::BufferVector buffers{column.nulls > 0 ? buffer(column.validity) : nullptr};
  if (has_offsets(column.storage)) buffers.push_back(buffer(column.offsets));
  if (has_data(column.storage)) buffers.push_back(buffer(column.data));
  arrow::ArrayDataVector children;
  for (const ArrowColumn& child : column.children) children.push_back(wrap(child));
  return arrow::ArrayData::Make(type_of(column), static_cast<int64_t>(column.rows),
                                std::move(buffers), std::move(children),
                                static_cast<int64_t>(column.nulls));
}

void unwrap(const arrow::ArrayData& array, ArrowColumn& column) {
  const auto bytes = [](const std::shared_ptr<arrow::Buffer>& buffer) {
    return buffer ? std::string_view(*buffer) : std::string_view();
  };
  column.rows = array.length;
  column.nulls = array.GetNullCount();
  column.validity = column.nulls > 0 ? bytes(array.buffers[0]) : "";
  if (has_offsets(column.storage)) column.offsets = bytes(array.buffers[1]);
  if (has_data(column.storage)) column.data = bytes(array.buffers.back());
  for (size_t i = 0; i < column.children.size(); ++i) {
    unwrap(*array.child_data[i], column.children[i]);
  }
}

/// Skep's own limit on the nesting of types is lower.
constexpr int kDeepestType = 100'000;

void write(std::span<const ArrowColumn> columns, size_t rows, std::string& out) {
  arrow::ArrayDataVector arrays;
  for (const ArrowColumn& column : columns) arrays.push_back(wrap(column));
  const auto batch = arrow::RecordBatch::Make(arrow::schema(fields_of(columns)),
                                              static_cast<int64_t>(rows), std::move(arrays));
  auto options = arrow::ipc::IpcWriteOptions::Defaults();
  options.codec = checked(arrow::util::Codec::Create(arrow::Compression::LZ4_FRAME));
  options.use_threads = false;
  options.max_recursion_depth = kDeepestType;

  arrow::ipc::IpcPayload payload;
  check(arrow::ipc::GetRecordBatchPayload(*batch, options, &payload));
  const size_t start = out.size();
  const int64_t size = arrow::ipc::GetPayloadSize(payload, options);
  out.resize(start + size);
  arrow::io::FixedSizeBufferWriter stream(
      std::make_shared<arrow::MutableBuffer>(reinterpret_cast<uint8_t*>(&out[start]), size));
  int32_t metadata_size = 0;
  check(arrow::ipc::WriteIpcPayload(payload, options, &stream, &metadata_size));
}

std::shared_ptr<void> read(std::string_view message, std::span<ArrowColumn> columns) {
  auto options = arrow::ipc::IpcReadOptions::Defaults();
  options.use_threads = false;
  options.max_recursion_depth = kDeepestType;
  // Arrow's own pool keeps a huge page for each size of buffer that it has met, so a driver would
  // grow with the number of tasks whose rows it reads.
  options.memory_pool = arrow::system_memory_pool();
  arrow::io::BufferReader stream(std::make_shared<arrow::Buffer>(message));
  auto batch = checked(
      arrow::ipc::ReadRecordBatch(arrow::schema(fields_of(columns)), nullptr, options, &stream));
  check(batch->ValidateFull());
  for (size_t i = 0; i < columns.size(); ++i) {
    unwrap(*batch->column_data(static_cast<int>(i)), columns[i]);
  }
  return batch;
}

}  // namespace

extern "C" [[gnu::visibility("default")]] const ArrowIpc skep_arrow_ipc{write, read};

}  // namespace skep::cluster
