#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace skep {

__extension__ using Int128 = __int128;
__extension__ using UInt128 = unsigned __int128;

enum class TypeKind : uint8_t {
  Void,  // The type of an untyped NULL.
  Boolean,
  TinyInt,
  SmallInt,
  Int,
  BigInt,
  Float,
  Double,
  Decimal,
  String,
  Char,
  Varchar,
  Binary,
  Date,
  Timestamp,
  TimestampLocalTz,
  IntervalYearMonth,
  IntervalDayTime,
  Array,
  Map,
  Struct,
  Union,
};

/// How a type lies in a column. Equality and order of the stored form are Hive's for the type.
enum class Storage : uint8_t {
  Bool,    // BOOLEAN; VOID, which is always NULL
  Int8,    // TINYINT
  Int16,   // SMALLINT
  Int32,   // INT; DATE as days from 1970 (proleptic Gregorian); year-month intervals as months
  Int64,   // BIGINT; DECIMAL of up to 18 digits, unscaled
  Int128,  // Wider DECIMAL, unscaled; both TIMESTAMPs and day-time intervals as nanoseconds
  Float,
  Double,
  Bytes,   // STRING, VARCHAR, BINARY; CHAR without trailing spaces. Any bytes, UTF-8 or not.
  List,    // ARRAY; MAP as a list of STRUCT<key, value>
  Struct,  // STRUCT; UNIONTYPE as a TINYINT tag, then one child for each alternative
};

struct Field;

/// A Hive type. Immutable and cheap to copy.
class Type {
 public:
  static constexpr int kMaxPrecision = 38;
  static constexpr int kMaxInt64Precision = 18;
  static constexpr int kMaxCharLength = 255;
  static constexpr int kMaxVarcharLength = 65535;

  /// For the kinds that take no parameters.
  Type(TypeKind kind = TypeKind::Void) : kind_(kind) {}

  /// These fail on a precision, scale or length that Hive rejects.
  static Type decimal(int precision, int scale);
  static Type fixed_char(int length);
  static Type varchar(int length);

  static Type array(Type element);
  static Type map(Type key, Type value);
  static Type structure(std::vector<Field> fields);
  static Type union_of(const std::vector<Type>& alternatives);

  TypeKind kind() const { return kind_; }
  bool is(TypeKind kind) const { return kind_ == kind; }
  Storage storage() const;

  int precision() const { return precision_; }
  int scale() const { return scale_; }
  int length() const { return length_; }

  const Type& element() const;  // Of an ARRAY; of a MAP, its STRUCT<key, value> entry.
  const Type& key() const;
  const Type& value() const;
  std::span<const Field> fields() const;  // A STRUCT's fields, or a UNIONTYPE's alternatives.

  /// The child columns of the stored form.
  std::span<const Field> children() const;

  bool is_integer() const { return between(TypeKind::TinyInt, TypeKind::BigInt); }
  bool is_floating() const { return between(TypeKind::Float, TypeKind::Double); }
  bool is_numeric() const { return between(TypeKind::TinyInt, TypeKind::Decimal); }
  bool is_text() const { return between(TypeKind::String, TypeKind::Varchar); }
  bool is_datetime() const { return between(TypeKind::Date, TypeKind::TimestampLocalTz); }
  bool is_interval() const {
    return between(TypeKind::IntervalYearMonth, TypeKind::IntervalDayTime);
  }
  bool is_nested() const { return kind_ >= TypeKind::Array; }

  /// As the metastore spells it: `map<string,decimal(10,2)>`.
  std::string name() const;

  /// The same type, with its fields' names in lower case at every depth.
  Type in_lower_case() const;

  /// Field names are compared without regard to case.
  bool operator==(const Type& other) const;

 private:
  Type(TypeKind kind, std::vector<Field> children);
  bool between(TypeKind first, TypeKind last) const { return kind_ >= first && kind_ <= last; }

  TypeKind kind_;
  uint8_t precision_ = 0;
  uint8_t scale_ = 0;
  uint16_t length_ = 0;
  std::shared_ptr<const std::vector<Field>> children_;
};

/// A column of a table or a result, or a field of a STRUCT.
struct Field {
  std::string name;
  Type type;
  std::string comment;
};

/// By names and types, in order.
bool same_columns(std::span<const Field> a, std::span<const Field> b);

/// The inverse of Type::name.
Type parse_type(std::string_view name);

/// Lets fmt print a Type.
inline std::string format_as(const Type& type) { return type.name(); }

}  // namespace skep
