#include "plan/partition_values.h"

#include "common/error.h"
#include "plan/analyzer.h"
#include "plan/row_functions.h"
#include "types/text.h"

namespace skep::plan {
namespace {

const Setting kCheckPartitionTypes{
    "hive.typecheck.on.insert", SettingType::Boolean, "true",
    "Check that the values in a PARTITION clause fit their columns, and store their usual form."};

}  // namespace

Value PartitionCodec::value(std::string_view text, const Type& type) {
  if (type.is_text()) return Value::of_bytes(std::string(fit_text(text, type)));
  if (text == catalog::kDefaultPartition) return {};
  // Most values are in their usual form, which is quicker to read than to cast.
  if (Value usual = value_from_text(text, type, zone_); !usual.is_null()) return usual;
  return evaluate(*build_.cast(make_string(std::string(text)), type));
}

ExprPtr PartitionCodec::text(const ExprPtr& value) {
  const Type& type = value->type;
  if (type.is_integer() || type.is(TypeKind::Date) ||
      (type.is_text() && !type.is(TypeKind::Char))) {
    return build_.cast(value, TypeKind::String);
  }
  return fold(make_row_function(kPartitionText, TypeKind::String, value, zone_));
}

std::string Analyzer::normalize_partition_value(const Field& key, std::string_view text) const {
  const Settings& settings = context_.functions.settings;
  if (text == catalog::kDefaultPartition || !settings.boolean(kCheckPartitionTypes)) {
    return std::string(text);
  }
  PartitionCodec codec(context_.functions);
  const Value value = codec.value(text, key.type);
  if (value.is_null()) {
    fail("The value '{}' does not fit the partition column {}, of type {}", text, key.name,
         key.type);
  }
  return evaluate(*codec.text(make_constant(key.type, value))).as_bytes();
}

std::vector<Value> Analyzer::partition_values(const catalog::Table& table,
                                              std::span<const std::string> values) const {
  PartitionCodec codec(context_.functions);
  std::vector<Value> typed;
  typed.reserve(values.size());
  for (size_t i = 0; i < values.size(); ++i) {
    typed.push_back(codec.value(values[i], table.partition_keys[i].type));
  }
  return typed;
}

}  // namespace skep::plan
