#include "server/hiveserver2/row_set.h"

#include <wire/hiveserver2_types.h>

#include "common/utf8.h"

namespace skep::server::hiveserver2 {
namespace {

namespace tp = apache::thrift::protocol;

tp::TType thrift_type(Encoding encoding) {
  constexpr tp::TType kTypes[] = {tp::T_BOOL, tp::T_BYTE,   tp::T_I16,    tp::T_I32,
                                  tp::T_I64,  tp::T_DOUBLE, tp::T_STRING, tp::T_STRING};
  return kTypes[static_cast<size_t>(encoding)];
}

/// In the unions of columns and of cells.
int16_t field_of(Encoding encoding) { return static_cast<int16_t>(static_cast<int>(encoding) + 1); }

std::string null_bits(const Page& page, size_t index) {
  std::string bits((page.rows + 7) / 8, '\0');
  size_t first = 0;
  for (const auto& [block, begin, end] : page.ranges) {
    const std::vector<uint8_t>& nulls = block->columns()[index].nulls;
    for (size_t row = begin, at = first; !nulls.empty() && row < end; ++row, ++at) {
      bits[at / 8] = static_cast<char>(bits[at / 8] | nulls[row] << at % 8);
    }
    first += end - begin;
  }
  // Python's clients loop over every byte that is sent.
  bits.resize(bits.find_last_not_of('\0') + 1);
  return bits;
}

void write_column(wire::Protocol& out, Encoding encoding, const Page& page, size_t index) {
  out.writeFieldBegin("", tp::T_STRUCT, field_of(encoding));
  out.writeFieldBegin("values", tp::T_LIST, 1);
  out.writeListBegin(thrift_type(encoding), page.rows);
  for (const auto& [block, begin, end] : page.ranges) {
    out.transport().output() += block->columns()[index].encoded(begin, end);
  }
  out.writeFieldBegin("nulls", tp::T_STRING, 2);
  out.writeBinary(null_bits(page, index));
  out.writeFieldStop();
  out.writeFieldStop();
}

void write_cell(wire::Protocol& out, const RowBlock::Column& column, size_t row) {
  const bool binary = column.encoding == Encoding::Binary;
  out.writeFieldBegin("", tp::T_STRUCT, field_of(binary ? Encoding::Text : column.encoding));
  if (!column.is_null(row)) {
    out.writeFieldBegin("value", thrift_type(column.encoding), 1);
    if (binary) {
      std::string text;
      utf8::append_repaired(text, column.text(row));
      out.writeString(text);
    } else {
      out.transport().output() += column.encoded(row, row + 1);
    }
  }
  out.writeFieldStop();
  out.writeFieldStop();
}

void write_rows(wire::Protocol& out, const Page& page) {
  out.writeListBegin(tp::T_STRUCT, page.rows);
  for (const auto& [block, begin, end] : page.ranges) {
    for (size_t row = begin; row < end; ++row) {
      out.writeFieldBegin("cells", tp::T_LIST, 1);
      out.writeListBegin(tp::T_STRUCT, block->columns().size());
      for (const RowBlock::Column& column : block->columns()) write_cell(out, column, row);
      out.writeFieldStop();
    }
  }
}

}  // namespace

void write_fetched(wire::Protocol& protocol, std::span<const Field> columns, const Page& page,
                   RowLayout layout) {
  protocol.writeFieldBegin("status", tp::T_STRUCT, 1);
  wire::hs2::Status().write(&protocol);
  protocol.writeFieldBegin("has_more_rows", tp::T_BOOL, 2);
  protocol.writeBool(!page.last);
  protocol.writeFieldBegin("results", tp::T_STRUCT, 3);

  protocol.writeFieldBegin("first_row", tp::T_I64, 1);
  protocol.writeI64(static_cast<int64_t>(page.first_row));
  protocol.writeFieldBegin("rows", tp::T_LIST, 2);
  if (layout == RowLayout::Rows) {
    write_rows(protocol, page);
  } else {
    protocol.writeListBegin(tp::T_STRUCT, 0);
    protocol.writeFieldBegin("columns", tp::T_LIST, 3);
    protocol.writeListBegin(tp::T_STRUCT, columns.size());
    for (size_t i = 0; i < columns.size(); ++i) {
      write_column(protocol, encoding_of(columns[i].type), page, i);
    }
  }
  protocol.writeFieldStop();
  protocol.writeFieldStop();
}

}  // namespace skep::server::hiveserver2
