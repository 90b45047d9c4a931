#include "formats/columnar/leaves.h"

namespace skep::formats::columnar {

void spread_values(ColumnWriter& out, size_t first, std::span<const uint8_t> present,
                   size_t values) {
  with_slot_size(slot_size(out.type().storage()), [&](auto size) {
    char* slots = out.slots<char>() + first * size;
    for (size_t row = present.size(); row > values;) {
      if (present[--row]) {
        std::memcpy(slots + row * size, slots + --values * size, size);
      } else {
        out.set_null(first + row);
      }
    }
  });
}

void reject_values(ColumnWriter& out, size_t first, const uint8_t* present,
                   std::span<const size_t> rejected) {
  for (size_t row = 0, value = 0; !rejected.empty(); ++row) {
    if (present && !present[row]) continue;
    if (value++ == rejected.front()) {
      out.set_null(first + row);
      rejected = rejected.subspan(1);
    }
  }
}

void set_nulls(ColumnWriter& out, size_t first, size_t count) {
  for (size_t row = first; row < first + count; ++row) out.set_null(row);
}

void gather_slots(const void* dictionary, size_t slot_size, std::span<const uint32_t> indexes,
                  void* out) {
  with_slot_size(slot_size, [=](auto size) {
    const auto* entries = static_cast<const char*>(dictionary);
    auto* slots = static_cast<char*>(out);
#pragma GCC unroll 4
    for (size_t i = 0; i < indexes.size(); ++i) {
      std::memcpy(slots + i * size, entries + indexes[i] * size, size);
    }
  });
}

void gather_picked_slots(const void* dictionary, size_t slot_size, const uint32_t* indexes,
                         std::span<const uint32_t> rows, void* out) {
  with_slot_size(slot_size, [=](auto size) {
    for (const size_t row : rows) {
      std::memcpy(static_cast<char*>(out) + row * size,
                  static_cast<const char*>(dictionary) + indexes[row] * size, size);
    }
  });
}

void set_spread_dictionary(ColumnWriter& out, const std::shared_ptr<const ColumnBuffer>& dictionary,
                           size_t size, std::vector<uint32_t>& indexes, size_t values,
                           const uint8_t* present, size_t rows) {
  if (indexes.size() < rows) indexes.resize(rows);
  for (size_t row = rows; row > values;) {
    --row;
    indexes[row] = present[row] ? indexes[--values] : static_cast<uint32_t>(size);
  }
  out.set_dictionary(dictionary, size + 1, {indexes.data(), rows});
}

Type with_children(const Type& shape, std::span<const Type> children) {
  switch (shape.kind()) {
    case TypeKind::Array:
      return Type::array(children[0]);
    case TypeKind::Map:
      return Type::map(children[0], children[1]);
    case TypeKind::Union:
      return Type::union_of({children.begin(), children.end()});
    default: {
      std::vector<Field> fields(shape.fields().begin(), shape.fields().end());
      for (size_t i = 0; i < fields.size(); ++i) fields[i].type = children[i];
      return Type::structure(std::move(fields));
    }
  }
}

}  // namespace skep::formats::columnar
