#include "client/thrift/row_reader.h"

#include <algorithm>
#include <bit>

namespace skep::client {
namespace {

namespace tp = apache::thrift::protocol;
using wire::Protocol;

/// By the number of the Column union's field, less one.
constexpr std::pair<TypeKind, tp::TType> kColumnKinds[] = {
    {TypeKind::Boolean, tp::T_BOOL},  {TypeKind::TinyInt, tp::T_BYTE},
    {TypeKind::SmallInt, tp::T_I16},  {TypeKind::Int, tp::T_I32},
    {TypeKind::BigInt, tp::T_I64},    {TypeKind::Double, tp::T_DOUBLE},
    {TypeKind::String, tp::T_STRING}, {TypeKind::Binary, tp::T_STRING}};

/// Valid until the next read.
const char* take(wire::Transport& transport, uint32_t size) {
  const uint8_t* bytes = transport.borrow(nullptr, &size);
  transport.consume(size);
  return reinterpret_cast<const char*>(bytes);
}

template <class T>
T load_big_endian(const char* bytes) {
  std::array<char, sizeof(T)> reversed{};
  std::reverse_copy(bytes, bytes + sizeof(T), reversed.begin());
  return std::bit_cast<T>(reversed);
}

std::string_view take_string(wire::Transport& transport) {
  const auto size = load_big_endian<uint32_t>(take(transport, sizeof(uint32_t)));
  return {take(transport, size), size};
}

void read_values(wire::Transport& transport, ColumnBuffer& column, uint32_t count) {
  with_storage(column.type().storage(), [&]<class T>(std::type_identity<T>) {
    if constexpr (std::is_same_v<T, std::string_view>) {
      for (size_t row = 0; row < count; ++row) column.set(row, take_string(transport));
    } else {
      using Sent = std::conditional_t<std::is_same_v<T, bool>, int8_t,
                                      std::conditional_t<std::is_same_v<T, float>, double, T>>;
      const char* bytes = take(transport, count * sizeof(Sent));
      for (size_t row = 0; row < count; ++row) {
        column.set(row, static_cast<T>(load_big_endian<Sent>(bytes + row * sizeof(Sent))));
      }
    }
  });
}

void mark_nulls(ColumnBuffer& column, size_t count, std::string_view mask) {
  for (size_t byte = 0; byte < mask.size(); ++byte) {
    for (unsigned bits = static_cast<uint8_t>(mask[byte]); bits != 0; bits &= bits - 1) {
      const size_t row = byte * 8 + std::countr_zero(bits);
      if (row < count) column.set_null(row);
    }
  }
}

}  // namespace

void FetchedRows::read_column(Protocol& protocol) {
  const size_t index = rows.buffers.size();
  if (index == columns_.size()) fail("the rows have more columns than their description");
  protocol.read_fields([&](int16_t variant, tp::TType variant_type) {
    if (variant < 1 || variant > std::ssize(kColumnKinds) || variant_type != tp::T_STRUCT) {
      return false;
    }
    const auto [sent, element] = kColumnKinds[variant - 1];
    const bool is_float = sent == TypeKind::Double && columns_[index].kind == TypeKind::Float;
    std::unique_ptr<ColumnBuffer> column;
    std::string nulls;
    protocol.read_fields([&](int16_t id, tp::TType type) {
      if (id == 1 && type == tp::T_LIST) {
        const uint32_t count = protocol.begin_list(element);
        if (index > 0 && count != rows.size) fail("the result's columns differ in length");
        rows.size = count;
        column = std::make_unique<ColumnBuffer>(is_float ? TypeKind::Float : sent, count);
        read_values(protocol.transport(), *column, count);
        return true;
      }
      if (id != 2 || type != tp::T_STRING) return false;
      nulls = take_string(protocol.transport());
      return true;
    });
    if (!column) return true;
    mark_nulls(*column, rows.size, nulls);
    rows.columns.push_back(column->view());
    rows.buffers.push_back(std::move(column));
    return true;
  });
  if (rows.buffers.size() != index + 1) fail("a column of the result is of an unknown kind");
}

uint32_t FetchedRows::read(tp::TProtocol* base) {
  auto& protocol = static_cast<Protocol&>(*base);
  const auto read_columns = [&](int16_t id, tp::TType type) {
    if (id != 3 || type != tp::T_LIST) return false;
    for (uint32_t left = protocol.begin_list(tp::T_STRUCT); left > 0; --left) {
      read_column(protocol);
    }
    return true;
  };
  protocol.read_fields([&](int16_t id, tp::TType type) {
    if (type != tp::T_STRUCT) return false;
    if (id == 1) status.read(base);
    if (id == 3) protocol.read_fields(read_columns);
    return id == 1 || id == 3;
  });
  if (rows.size > 0 && rows.columns.size() != columns_.size()) {
    fail("the rows have fewer columns than their description");
  }
  return 0;
}

uint32_t FetchedRows::write(tp::TProtocol*) const { internal_error("a client sends no rows"); }

}  // namespace skep::client
