#include "cluster/task/archive.h"

#include "common/error.h"

namespace skep::cluster {
namespace {

Type with_parameters(TypeKind kind, int precision, int scale, int length,
                     std::vector<Field> fields) {
  std::vector<Type> types;
  types.reserve(fields.size());
  for (const Field& field : fields) types.push_back(field.type);
  switch (kind) {
    case TypeKind::Decimal:
      return Type::decimal(precision, scale);
    case TypeKind::Char:
      return Type::fixed_char(length);
    case TypeKind::Varchar:
      return Type::varchar(length);
    case TypeKind::Array:
      return Type::array(types.at(0));
    case TypeKind::Map:
      return Type::map(types.at(0), types.at(1));
    case TypeKind::Struct:
      return Type::structure(std::move(fields));
    case TypeKind::Union:
      return Type::union_of(types);
    default:
      return kind;
  }
}

template <class T, class Make>
void transfer_as(Archive& archive, Value& value, T held, Make make) {
  archive(held);
  if (archive.reading()) value = make(std::move(held));
}

}  // namespace

const functions::Context& Archive::context() const {
  if (!context_) internal_error("A plan came where none was expected");
  return *context_;
}

void Archive::number(int64_t& value) {
  if (!reading_) return formats::put_zigzag(out_, value);
  value = in_.zigzag();
}

void Archive::text(std::string& value) {
  if (!reading_) return formats::put_zigzag_prefixed(out_, value);
  value = in_.zigzag_prefixed();
}

size_t Archive::count(size_t items) {
  (*this)(items);
  if (reading_ && items > in_.remaining()) internal_error("A task's message is cut short");
  return items;
}

void transfer(Archive& archive, Int128& value) {
  auto low = static_cast<int64_t>(value);
  auto high = static_cast<int64_t>(value >> 64);
  archive(low, high);
  if (archive.reading()) value = static_cast<Int128>(UInt128(high) << 64 | uint64_t(low));
}

void transfer(Archive& archive, double& value) {
  auto bits = std::bit_cast<int64_t>(value);
  archive(bits);
  if (archive.reading()) value = std::bit_cast<double>(bits);
}

void transfer(Archive& archive, std::string& value) { archive.text(value); }

void transfer(Archive& archive, Properties& properties) {
  std::vector<std::string> texts;
  for (const auto& [name, value] : properties) texts.insert(texts.end(), {name, value});
  archive(texts);
  for (size_t i = 0; archive.reading() && i + 1 < texts.size(); i += 2) {
    properties[texts[i]] = texts[i + 1];
  }
}

void transfer(Archive& archive, Field& field) { archive(field.name, field.type); }

void transfer(Archive& archive, Type& type) {
  TypeKind kind = type.kind();
  int precision = type.precision();
  int scale = type.scale();
  int length = type.length();
  std::vector<Field> fields;
  if (type.is_nested()) {
    const auto parts = type.is(TypeKind::Array) ? type.children()
                       : type.is(TypeKind::Map) ? type.element().fields()
                                                : type.fields();
    fields.assign(parts.begin(), parts.end());
  }
  archive(kind, precision, scale, length, fields);
  if (archive.reading()) type = with_parameters(kind, precision, scale, length, std::move(fields));
}

void transfer_value(Archive& archive, Value& value, const Type& type) {
  bool null = value.is_null();
  archive(null);
  if (null) return;
  const bool reading = archive.reading();
  if (type.is_nested()) {
    std::vector<Value> items = reading ? std::vector<Value>() : value.items();
    items.resize(archive.count(items.size()));
    const bool list = type.storage() == Storage::List;
    if (!list && items.size() > type.children().size()) internal_error("A struct is too long");
    for (size_t i = 0; i < items.size(); ++i) {
      transfer_value(archive, items[i], type.children()[list ? 0 : i].type);
    }
    if (reading) value = Value::of_items(std::move(items));
  } else if (type.storage() == Storage::Bytes) {
    transfer_as(archive, value, reading ? std::string() : value.as_bytes(), Value::of_bytes);
  } else if (type.is_floating()) {
    transfer_as(archive, value, reading ? 0.0 : value.as_double(), Value::of_double);
  } else {
    transfer_as(archive, value, reading ? 0 : value.as_int128(), Value::of_integer);
  }
}

void transfer_rows(Archive& archive, std::vector<std::vector<Value>>& rows,
                   std::span<const Type> types) {
  rows.resize(archive.count(rows.size()));
  for (std::vector<Value>& row : rows) {
    row.resize(std::min(archive.count(row.size()), types.size()));
    for (size_t i = 0; i < row.size(); ++i) transfer_value(archive, row[i], types[i]);
  }
}

}  // namespace skep::cluster
