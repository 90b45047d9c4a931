#include "server/hiveserver2/type_facts.h"

namespace skep::server::hiveserver2 {
namespace {

namespace hs2 = wire::hs2;
using Id = hs2::TypeId;

constexpr int kOther = 1111;

constexpr TypeFacts kFacts[] = {
    {TypeKind::Void, Id::Null, "VOID", 0},
    {TypeKind::Boolean, Id::Boolean, "BOOLEAN", 16, {}, 0},
    {TypeKind::TinyInt, Id::TinyInt, "TINYINT", -6, 3, 0},
    {TypeKind::SmallInt, Id::SmallInt, "SMALLINT", 5, 5, 0},
    {TypeKind::Int, Id::Int, "INT", 4, 10, 0},
    {TypeKind::BigInt, Id::BigInt, "BIGINT", -5, 19, 0},
    {TypeKind::Float, Id::Float, "FLOAT", 6, 7, 7},
    {TypeKind::Double, Id::Double, "DOUBLE", 8, 15, 15},
    {TypeKind::String, Id::String, "STRING", 12, INT32_MAX},
    {TypeKind::Char, Id::Char, "CHAR", 1},
    {TypeKind::Varchar, Id::Varchar, "VARCHAR", 12},
    {TypeKind::Date, Id::Date, "DATE", 91, 10},
    {TypeKind::Timestamp, Id::Timestamp, "TIMESTAMP", 93, 29, 9},
    {TypeKind::TimestampLocalTz, Id::TimestampLocalTz, "TIMESTAMP WITH LOCAL TIME ZONE", kOther,
     31},
    {TypeKind::IntervalYearMonth, Id::IntervalYearMonth, "INTERVAL_YEAR_MONTH", kOther},
    {TypeKind::IntervalDayTime, Id::IntervalDayTime, "INTERVAL_DAY_TIME", kOther},
    {TypeKind::Binary, Id::Binary, "BINARY", -2, INT32_MAX},
    {TypeKind::Decimal, Id::Decimal, "DECIMAL", 3, Type::kMaxPrecision},
    {TypeKind::Array, Id::Array, "ARRAY", 2003},
    {TypeKind::Map, Id::Map, "MAP", 2000},
    {TypeKind::Struct, Id::Struct, "STRUCT", 2002},
    {TypeKind::Union, Id::Union, "UNIONTYPE", kOther},
};

hs2::PrimitiveType describe(const Type& type) {
  hs2::PrimitiveType described;
  described.id = facts_of(type).id;
  const auto qualify = [&](const char* name, int value) {
    described.__isset.qualifiers = true;
    described.qualifiers.values[name].__set_number(value);
  };
  if (type.is(TypeKind::Decimal)) {
    qualify("precision", type.precision());
    qualify("scale", type.scale());
  } else if (type.is(TypeKind::Char) || type.is(TypeKind::Varchar)) {
    qualify("characterMaximumLength", type.length());
  }
  return described;
}

}  // namespace

std::span<const TypeFacts> all_type_facts() { return kFacts; }

const TypeFacts& facts_of(const Type& type) {
  return *std::ranges::find(kFacts, type.kind(), &TypeFacts::kind);
}

hs2::Schema schema_of(std::span<const Field> columns) {
  hs2::Schema schema;
  for (const Field& field : columns) {
    hs2::ColumnDescription& column = schema.columns.emplace_back();
    column.name = field.name;
    column.type.entries.emplace_back().__set_primitive(describe(field.type));
    column.position = static_cast<int32_t>(schema.columns.size());
  }
  return schema;
}

}  // namespace skep::server::hiveserver2
