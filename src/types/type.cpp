#include "types/type.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "common/error.h"
#include "common/strings.h"

namespace skep {
namespace {

struct KindInfo {
  std::string_view name;
  Storage storage;
};

// In the order of TypeKind.
constexpr std::array<KindInfo, 22> kKinds{{
    {"void", Storage::Bool},
    {"boolean", Storage::Bool},
    {"tinyint", Storage::Int8},
    {"smallint", Storage::Int16},
    {"int", Storage::Int32},
    {"bigint", Storage::Int64},
    {"float", Storage::Float},
    {"double", Storage::Double},
    {"decimal", Storage::Int128},
    {"string", Storage::Bytes},
    {"char", Storage::Bytes},
    {"varchar", Storage::Bytes},
    {"binary", Storage::Bytes},
    {"date", Storage::Int32},
    {"timestamp", Storage::Int128},
    {"timestamp with local time zone", Storage::Int128},
    {"interval_year_month", Storage::Int32},
    {"interval_day_time", Storage::Int128},
    {"array", Storage::List},
    {"map", Storage::List},
    {"struct", Storage::Struct},
    {"uniontype", Storage::Struct},
}};

/// Reads the metastore's spelling of types, in which field names are not quoted.
class TypeNameParser {
 public:
  explicit TypeNameParser(std::string_view text) : text_(text), rest_(text) {}

  Type parse_all() {
    Type type = parse(0);
    if (!trim(rest_).empty()) reject();
    return type;
  }

 private:
  static constexpr int kMaxDepth = 200;

  Type parse(int depth) {
    const std::string word = to_lower(take_until("<>(),"));
    const auto found = std::ranges::find(kKinds, word, &KindInfo::name);
    if (found == kKinds.end() || depth > kMaxDepth) reject();
    const auto kind = static_cast<TypeKind>(found - kKinds.begin());
    if (kind >= TypeKind::Array) return parse_nested(kind, depth);
    if (kind == TypeKind::TimestampLocalTz && accept('(')) {
      take_until(")");  // Hive may record the writer's zone, which is no part of the value.
      expect(')');
    }
    if (kind != TypeKind::Decimal && kind != TypeKind::Char && kind != TypeKind::Varchar) {
      return kind;
    }
    if (kind == TypeKind::Decimal && !rest_.starts_with('(')) return Type::decimal(10, 0);
    expect('(');
    const int size = number();
    const int scale = kind == TypeKind::Decimal && accept(',') ? number() : 0;
    expect(')');
    if (kind == TypeKind::Decimal) return Type::decimal(size, scale);
    return kind == TypeKind::Char ? Type::fixed_char(size) : Type::varchar(size);
  }

  Type parse_nested(TypeKind kind, int depth) {
    std::vector<Field> fields;
    std::vector<Type> types;
    expect('<');
    if (kind == TypeKind::Struct && accept('>')) return Type::structure({});
    do {
      if (kind == TypeKind::Struct) {
        std::string name(take_until(":"));
        expect(':');
        fields.push_back({std::move(name), parse(depth + 1)});
      } else {
        types.push_back(parse(depth + 1));
      }
    } while (accept(','));
    expect('>');
    if (kind == TypeKind::Struct) return Type::structure(std::move(fields));
    if (kind == TypeKind::Union) return Type::union_of(types);
    if (types.size() != (kind == TypeKind::Map ? 2 : 1)) reject();
    return kind == TypeKind::Map ? Type::map(types[0], types[1]) : Type::array(types[0]);
  }

  int number() {
    const std::string_view digits = take_until(",)");
    int value = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value);
    if (error != std::errc() || end != digits.end()) reject();
    return value;
  }

  std::string_view take_until(std::string_view stops) {
    const std::string_view piece = rest_.substr(0, rest_.find_first_of(stops));
    rest_.remove_prefix(piece.size());
    return trim(piece);
  }

  bool accept(char symbol) {
    rest_ = trim(rest_);
    if (!rest_.starts_with(symbol)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  void expect(char symbol) {
    if (!accept(symbol)) reject();
  }

  [[noreturn]] void reject() const { fail("'{}' is not a type", text_); }

  std::string_view text_;
  std::string_view rest_;
};

}  // namespace

Type::Type(TypeKind kind, std::vector<Field> children)
    : kind_(kind), children_(std::make_shared<const std::vector<Field>>(std::move(children))) {}

Type Type::decimal(int precision, int scale) {
  if (precision < 1 || precision > kMaxPrecision) {
    fail("Decimal precision {} is out of the range 1 to {}", precision, kMaxPrecision);
  }
  if (scale < 0 || scale > precision) {
    fail("Decimal scale {} is out of the range 0 to the precision, {}", scale, precision);
  }
  Type type(TypeKind::Decimal);
  type.precision_ = static_cast<uint8_t>(precision);
  type.scale_ = static_cast<uint8_t>(scale);
  return type;
}

Type Type::fixed_char(int length) {
  if (length < 1 || length > kMaxCharLength) {
    fail("Char length {} is out of the range 1 to {}", length, kMaxCharLength);
  }
  Type type(TypeKind::Char);
  type.length_ = static_cast<uint16_t>(length);
  return type;
}

Type Type::varchar(int length) {
  if (length < 1 || length > kMaxVarcharLength) {
    fail("Varchar length {} is out of the range 1 to {}", length, kMaxVarcharLength);
  }
  Type type(TypeKind::Varchar);
  type.length_ = static_cast<uint16_t>(length);
  return type;
}

Type Type::array(Type element) { return {TypeKind::Array, {{"element", std::move(element)}}}; }

Type Type::map(Type key, Type value) {
  return {TypeKind::Map,
          {{"entry", structure({{"key", std::move(key)}, {"value", std::move(value)}})}}};
}

Type Type::structure(std::vector<Field> fields) { return {TypeKind::Struct, std::move(fields)}; }

Type Type::union_of(const std::vector<Type>& alternatives) {
  std::vector<Field> children{{"tag", TypeKind::TinyInt}};
  for (const Type& alternative : alternatives) {
    children.push_back({fmt::format("tag_{}", children.size() - 1), alternative});
  }
  return {TypeKind::Union, std::move(children)};
}

Storage Type::storage() const {
  if (kind_ == TypeKind::Decimal && precision_ <= kMaxInt64Precision) return Storage::Int64;
  return kKinds[static_cast<size_t>(kind_)].storage;
}

const Type& Type::element() const { return children()[0].type; }
const Type& Type::key() const { return element().children()[0].type; }
const Type& Type::value() const { return element().children()[1].type; }

std::span<const Field> Type::fields() const {
  return children().subspan(kind_ == TypeKind::Union ? 1 : 0);
}

std::span<const Field> Type::children() const {
  return children_ ? std::span<const Field>(*children_) : std::span<const Field>();
}

std::string Type::name() const {
  std::string text(kKinds[static_cast<size_t>(kind_)].name);
  if (kind_ == TypeKind::Decimal) return fmt::format("{}({},{})", text, precision(), scale());
  if (length_ > 0) return fmt::format("{}({})", text, length_);
  if (!is_nested()) return text;
  text += '<';
  for (const Field& field : kind_ == TypeKind::Map ? element().fields() : fields()) {
    if (text.back() != '<') text += ',';
    if (kind_ == TypeKind::Struct) text += field.name + ':';
    text += field.type.name();
  }
  return text + '>';
}

Type Type::in_lower_case() const {
  if (!is_nested()) return *this;
  std::vector<Field> children = *children_;
  for (Field& child : children) {
    child.name = to_lower(child.name);
    child.type = child.type.in_lower_case();
  }
  return {kind_, std::move(children)};
}

bool Type::operator==(const Type& other) const {
  const auto same_field = [](const Field& a, const Field& b) {
    return equals_ignore_case(a.name, b.name) && a.type == b.type;
  };
  return kind_ == other.kind_ && precision_ == other.precision_ && scale_ == other.scale_ &&
         length_ == other.length_ &&
         (children_ == other.children_ ||
          std::ranges::equal(children(), other.children(), same_field));
}

bool same_columns(std::span<const Field> a, std::span<const Field> b) {
  return std::ranges::equal(
      a, b, [](const Field& x, const Field& y) { return x.name == y.name && x.type == y.type; });
}

Type parse_type(std::string_view name) { return TypeNameParser(name).parse_all(); }

}  // namespace skep
