#include "catalog/encoding.h"

#include <nlohmann/json.hpp>

#include "common/error.h"

/// A missing statistic is stored as null.
template <class Value>
struct nlohmann::adl_serializer<std::optional<Value>> {
  static void to_json(json& document, const std::optional<Value>& value) {
    if (value) document = *value;
  }
  static void from_json(const json& document, std::optional<Value>& value) {
    if (!document.is_null()) value = document.get<Value>();
  }
};

namespace skep {

static void to_json(nlohmann::json& document, const Field& field) {
  document = {{"name", field.name}, {"type", field.type.name()}};
  if (!field.comment.empty()) document["comment"] = field.comment;
}

static void from_json(const nlohmann::json& document, Field& field) {
  field = {document.at("name"), parse_type(document.at("type").get<std::string>()),
           document.value("comment", "")};
}

namespace catalog {

NLOHMANN_JSON_SERIALIZE_ENUM(TableType, {{TableType::Managed, "managed"},
                                         {TableType::External, "external"},
                                         {TableType::View, "view"},
                                         {TableType::MaterializedView, "materialized view"}})
NLOHMANN_JSON_SERIALIZE_ENUM(ConstraintKind, {{ConstraintKind::PrimaryKey, "primary key"},
                                              {ConstraintKind::ForeignKey, "foreign key"},
                                              {ConstraintKind::Unique, "unique"},
                                              {ConstraintKind::NotNull, "not null"},
                                              {ConstraintKind::Default, "default"},
                                              {ConstraintKind::Check, "check"}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Database, name, comment, location, managed_location,
                                                owner, owner_type, parameters, create_time, foreign)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(SortColumn, name, ascending)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Skew, columns, values, stored_as_directories)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(StorageDescriptor, columns, location, input_format,
                                                output_format, serde, serde_parameters,
                                                bucket_count, bucket_columns, sort_columns, skew,
                                                foreign_types, foreign)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Constraint, name, kind, columns, expression,
                                                parent_database, parent_table, parent_columns,
                                                enable, validate, rely)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Table, id, database, name, type, temporary, owner,
                                                owner_type, create_time, storage, partition_keys,
                                                parameters, constraints, view_original_text,
                                                view_expanded_text, rewrite_enabled, foreign)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Partition, values, storage, parameters, create_time,
                                                foreign)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(ColumnStatistics, column, min, max, nulls, distinct,
                                                average_length, max_length, trues, falses, foreign)
NLOHMANN_JSON_SERIALIZE_ENUM(FunctionResource::Kind, {{FunctionResource::Kind::Jar, "jar"},
                                                      {FunctionResource::Kind::File, "file"},
                                                      {FunctionResource::Kind::Archive, "archive"}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(FunctionResource, kind, uri)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Function, database, name, class_name, owner,
                                                owner_type, create_time, resources)

template <class Object>
std::string encode(const Object& object) {
  std::string bytes;
  nlohmann::json::to_cbor(object, bytes);
  return bytes;
}

template <class Object>
Object decode(std::string_view bytes) {
  try {
    return nlohmann::json::from_cbor(bytes).get<Object>();
  } catch (const nlohmann::json::exception& error) {
    fail("A record of the metastore is damaged: {}", error.what());
  }
}

#define SKEP_ENCODABLE(Object)                \
  template std::string encode(const Object&); \
  template Object decode<Object>(std::string_view);

SKEP_ENCODABLE(Database)
SKEP_ENCODABLE(Table)
SKEP_ENCODABLE(StorageDescriptor)
SKEP_ENCODABLE(Partition)
SKEP_ENCODABLE(Function)
SKEP_ENCODABLE(Properties)
SKEP_ENCODABLE(std::vector<std::string>)
SKEP_ENCODABLE(std::vector<ColumnStatistics>)

}  // namespace catalog
}  // namespace skep
