#include "jvm/values.h"

#include <bit>

#include "common/error.h"
#include "types/calendar.h"

namespace skep::jvm {
namespace {

static_assert(std::endian::native == std::endian::little);

bool counts_nanoseconds(const Type& type) {
  return type.storage() == Storage::Int128 && !type.is(TypeKind::Decimal);
}

/// Whether a value that is not NULL crosses as the bytes of its slot, or as text.
bool is_plain(const Type& type) { return !type.is_nested() && !counts_nanoseconds(type); }

}  // namespace

FieldWriter& FieldWriter::texts(std::span<const std::string> values) {
  count(values.size());
  for (const std::string& value : values) text(value);
  return *this;
}

FieldWriter& FieldWriter::properties(const Properties& values) {
  count(values.size());
  for (const auto& [name, value] : values) text(name).text(value);
  return *this;
}

FieldWriter& FieldWriter::type(const Type& type) {
  number(type.kind());
  switch (type.kind()) {
    case TypeKind::Decimal:
      return count(type.precision()).count(type.scale());
    case TypeKind::Char:
    case TypeKind::Varchar:
      return count(type.length());
    case TypeKind::Array:
      return this->type(type.element());
    case TypeKind::Map:
      return this->type(type.key()).type(type.value());
    case TypeKind::Struct:
      count(type.fields().size());
      for (const Field& field : type.fields()) text(field.name);
      [[fallthrough]];
    case TypeKind::Union:
      count(type.fields().size());
      for (const Field& field : type.fields()) this->type(field.type);
      return *this;
    default:
      return *this;
  }
}

FieldWriter& FieldWriter::value(const Value& value, const Type& type) {
  ColumnBuffer buffer(type, 1);
  buffer.set_value(0, value);
  return column(buffer.view(), 1);
}

FieldWriter& FieldWriter::column(const ColumnView& column, size_t rows) {
  if (!is_plain(*column.type)) {
    for (size_t row = 0; row < rows; ++row) cell(column, row);
    return *this;
  }
  with_storage(column.type->storage(), [&]<class T>(std::type_identity<T>) {
    for (size_t row = 0; row < rows; ++row) {
      const bool present = !column.is_null(row);
      number(present);
      if (!present) continue;
      if constexpr (std::is_same_v<T, std::string_view>) {
        text(column.get<T>(row));
      } else {
        number(column.get<T>(row));
      }
    }
  });
  return *this;
}

void FieldWriter::cell(const ColumnView& column, size_t row) {
  const bool present = !column.is_null(row);
  number(present);
  if (!present) return;
  const Storage storage = column.type->storage();
  if (storage == Storage::List) {
    const auto list = column.get<ListEntry>(row);
    count(list.length);
    for (size_t i = 0; i < list.length; ++i) cell(column.children[0], list.offset + i);
  } else if (storage == Storage::Struct) {
    for (const ColumnView& child : column.children) cell(child, row);
  } else if (storage == Storage::Bytes) {
    text(column.get<std::string_view>(row));
  } else if (counts_nanoseconds(*column.type)) {
    const auto [seconds, nanos] = split_seconds(column.get<Int128>(row));
    number<int64_t>(seconds).number<int32_t>(nanos);
  } else {
    const size_t size = slot_size(storage);
    append({static_cast<const char*>(column.data) + column.slot(row) * size, size});
  }
}

void FieldReader::refuse() { internal_error("A message from Java ends too soon"); }

std::vector<std::string> FieldReader::texts() {
  std::vector<std::string> values;
  for (size_t left = count(); left > 0; --left) values.emplace_back(text());
  return values;
}

std::vector<Type> FieldReader::types() {
  std::vector<Type> values;
  for (size_t left = count(); left > 0; --left) values.push_back(type());
  return values;
}

Type FieldReader::type() {
  switch (const auto kind = number<TypeKind>()) {
    case TypeKind::Decimal: {
      const auto precision = number<int32_t>();
      return Type::decimal(precision, number<int32_t>());
    }
    case TypeKind::Char:
      return Type::fixed_char(number<int32_t>());
    case TypeKind::Varchar:
      return Type::varchar(number<int32_t>());
    case TypeKind::Array:
      return Type::array(type());
    case TypeKind::Map: {
      Type key = type();
      return Type::map(std::move(key), type());
    }
    case TypeKind::Struct: {
      const std::vector<std::string> names = texts();
      if (names.empty()) fail("The Java class gives a struct with no fields");
      std::vector<Field> fields;
      for (Type& field : types()) fields.push_back({names.at(fields.size()), std::move(field)});
      return Type::structure(std::move(fields));
    }
    case TypeKind::Union:
      return Type::union_of(types());
    default:
      return kind;
  }
}

void FieldReader::column(ColumnWriter& out, size_t first_row, size_t rows) {
  const size_t end = first_row + rows;
  if (!is_plain(out.type())) {
    for (size_t row = first_row; row < end; ++row) cell(out, row);
    return;
  }
  with_storage(out.type().storage(), [&]<class T>(std::type_identity<T>) {
    constexpr bool kText = std::is_same_v<T, std::string_view>;
    FieldReader in = *this;  // A local can stay in registers.
    if (kText && !rest_.empty()) {
      char* copy = out.allocate(rest_.size());
      in.rest_ = {copy, rest_.copy(copy, rest_.size())};
    }
    for (size_t row = first_row; row < end; ++row) {
      if (!in.boolean()) {
        out.set_null(row);
      } else if constexpr (kText) {
        out.set_view(row, in.text());
      } else {
        out.set(row, in.number<T>());
      }
    }
  });
}

void FieldReader::cell(ColumnWriter& out, size_t row) {
  if (!boolean()) return out.set_null(row);
  const Storage storage = out.type().storage();
  if (storage == Storage::List) {
    const size_t length = count();
    if (length > rest_.size()) refuse();
    const size_t first = out.set_list(row, length);
    for (size_t i = 0; i < length; ++i) cell(out.child(0), first + i);
  } else if (storage == Storage::Struct) {
    for (size_t i = 0; i < out.type().children().size(); ++i) cell(out.child(i), row);
  } else if (storage == Storage::Bytes) {
    out.set(row, text());
  } else if (counts_nanoseconds(out.type())) {
    const Int128 seconds = number<int64_t>();
    out.set(row, seconds * kNanosPerSecond + number<int32_t>());
  } else {
    const size_t size = slot_size(storage);
    take(size).copy(out.slots<char>() + row * size, size);
  }
}

}  // namespace skep::jvm
