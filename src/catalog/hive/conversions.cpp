#include "catalog/hive/conversions.h"

#include <fmt/ranges.h>

#include "common/error.h"
#include "types/text.h"

namespace skep::catalog::hive {
namespace {

using Kind = FunctionResource::Kind;

// Keys of `foreign`.
constexpr char kLastAccessTime[] = "last_access_time";
constexpr char kRetention[] = "retention";
constexpr char kCompressed[] = "compressed";
constexpr char kSerdeName[] = "serde_name";
constexpr char kSerdeDescription[] = "serde_description";
constexpr char kSerializer[] = "serializer";
constexpr char kDeserializer[] = "deserializer";
constexpr char kSerdeKind[] = "serde_kind";
constexpr std::string_view kParameterPrefix = "parameter:";
constexpr std::string_view kSkewLocationPrefix = "skew_location:";  // Then the values, NUL between.

constexpr std::string_view kTypeNames[] = {"MANAGED_TABLE", "EXTERNAL_TABLE", "VIRTUAL_VIEW",
                                           "MATERIALIZED_VIEW"};

void keep(Properties& foreign, const char* key, const std::string& text) {
  if (!text.empty()) foreign[key] = text;
}

void keep(Properties& foreign, const char* key, int32_t number) {
  if (number != 0) foreign[key] = std::to_string(number);
}

int32_t kept_number(const Properties& foreign, const char* key) {
  int32_t number = 0;
  return parse_integer(property_or(foreign, key), number) ? number : 0;
}

/// For a field that Java peers expect to be null rather than empty. Returns its `__isset`.
bool assign(std::string& field, std::string_view text) {
  field = text;
  return !text.empty();
}

idl::PrincipalType::type principal_type(const std::string& name) {
  if (name == "ROLE") return idl::PrincipalType::ROLE;
  return name == "GROUP" ? idl::PrincipalType::GROUP : idl::PrincipalType::USER;
}

std::string principal_name(idl::PrincipalType::type type) {
  if (type == idl::PrincipalType::ROLE) return "ROLE";
  return type == idl::PrincipalType::GROUP ? "GROUP" : "USER";
}

std::vector<std::string> lowered(std::vector<std::string> names) {
  for (std::string& name : names) name = to_lower(name);
  return names;
}

std::vector<idl::FieldSchema> fields_to_wire(const std::vector<Field>& fields,
                                             const Properties& foreign_types) {
  std::vector<idl::FieldSchema> result(fields.size());
  for (size_t i = 0; i < fields.size(); ++i) {
    const Field& field = fields[i];
    const auto foreign = foreign_types.find(field.name);
    const bool is_foreign = foreign != foreign_types.end() && field.type.is(TypeKind::Void);
    result[i].name = field.name;
    result[i].type = is_foreign ? foreign->second : field.type.name();
    result[i].__isset.comment = assign(result[i].comment, field.comment);
  }
  return result;
}

std::vector<Field> fields_from_wire(const std::vector<idl::FieldSchema>& fields,
                                    Properties& foreign_types) {
  std::vector<Field> result;
  result.reserve(fields.size());
  for (const idl::FieldSchema& schema : fields) {
    Field& field = result.emplace_back(to_lower(schema.name), Type(), schema.comment);
    try {
      field.type = parse_type(schema.type);
    } catch (const Error&) {
      foreign_types[field.name] = schema.type;
    }
  }
  return result;
}

}  // namespace

idl::Parameters to_wire(const Properties& properties) {
  return {properties.begin(), properties.end()};
}

Properties from_wire(const idl::Parameters& parameters) {
  return {parameters.begin(), parameters.end()};
}

idl::Database to_wire(const Database& database) {
  idl::Database result;
  result.name = database.name;
  result.__isset.comment = assign(result.comment, database.comment);
  result.__isset.location = assign(result.location, database.location);
  result.__isset.managed_location = assign(result.managed_location, database.managed_location);
  result.__isset.owner = assign(result.owner, database.owner);
  result.__set_owner_type(principal_type(database.owner_type));
  result.parameters = to_wire(database.parameters);
  result.__set_catalog(kCatalog);
  result.__set_create_time(static_cast<int32_t>(database.create_time));
  return result;
}

Database from_wire(const idl::Database& database) {
  return {.name = to_lower(database.name),
          .comment = database.comment,
          .location = database.location,
          .managed_location = database.managed_location,
          .owner = database.owner,
          .owner_type = principal_name(database.owner_type),
          .parameters = from_wire(database.parameters),
          .create_time = database.create_time};
}

idl::StorageDescriptor to_wire(const StorageDescriptor& storage) {
  const Properties& foreign = storage.foreign;
  idl::StorageDescriptor result;
  result.columns = fields_to_wire(storage.columns, storage.foreign_types);
  result.__isset.location = assign(result.location, storage.location);
  result.__isset.input_format = assign(result.input_format, storage.input_format);
  result.__isset.output_format = assign(result.output_format, storage.output_format);
  result.compressed = foreign.contains(kCompressed);
  result.bucket_count = storage.bucket_count;
  result.bucket_columns = storage.bucket_columns;
  for (const SortColumn& column : storage.sort_columns) {
    idl::Order& order = result.sort_columns.emplace_back();
    order.column = column.name;
    order.ascending = column.ascending ? 1 : 0;
  }

  idl::SerDeInfo& serde = result.serde;
  serde.parameters = to_wire(storage.serde_parameters);
  serde.__isset.library = assign(serde.library, storage.serde);
  serde.__isset.name = assign(serde.name, property_or(foreign, kSerdeName));
  serde.__isset.description = assign(serde.description, property_or(foreign, kSerdeDescription));
  serde.__isset.serializer = assign(serde.serializer, property_or(foreign, kSerializer));
  serde.__isset.deserializer = assign(serde.deserializer, property_or(foreign, kDeserializer));
  if (foreign.contains(kSerdeKind)) serde.__set_kind(kept_number(foreign, kSerdeKind));

  result.__isset.skew = true;
  result.skew.columns = storage.skew.columns;
  result.skew.values = storage.skew.values;
  result.__set_stored_as_directories(storage.skew.stored_as_directories);
  for (const auto& [key, value] : foreign) {
    if (key.starts_with(kParameterPrefix)) {
      result.parameters[key.substr(kParameterPrefix.size())] = value;
    } else if (key.starts_with(kSkewLocationPrefix)) {
      const auto values = split(std::string_view(key).substr(kSkewLocationPrefix.size()), '\0');
      result.skew.locations[{values.begin(), values.end()}] = value;
    }
  }
  return result;
}

StorageDescriptor from_wire(const idl::StorageDescriptor& storage) {
  StorageDescriptor result{
      .location = storage.location,
      .input_format = storage.input_format,
      .output_format = storage.output_format,
      .serde = storage.serde.library,
      .serde_parameters = from_wire(storage.serde.parameters),
      .bucket_count = storage.bucket_count,
      .bucket_columns = lowered(storage.bucket_columns),
      .skew = {lowered(storage.skew.columns), storage.skew.values, storage.stored_as_directories}};
  result.columns = fields_from_wire(storage.columns, result.foreign_types);
  for (const idl::Order& order : storage.sort_columns) {
    result.sort_columns.push_back({to_lower(order.column), order.ascending != 0});
  }
  Properties& foreign = result.foreign;
  keep(foreign, kCompressed, storage.compressed ? 1 : 0);
  keep(foreign, kSerdeName, storage.serde.name);
  keep(foreign, kSerdeDescription, storage.serde.description);
  keep(foreign, kSerializer, storage.serde.serializer);
  keep(foreign, kDeserializer, storage.serde.deserializer);
  keep(foreign, kSerdeKind, storage.serde.kind);
  for (const auto& [key, value] : storage.parameters) {
    foreign[fmt::format("{}{}", kParameterPrefix, key)] = value;
  }
  for (const auto& [values, location] : storage.skew.locations) {
    const std::string_view separator("\0", 1);
    foreign[fmt::format("{}{}", kSkewLocationPrefix, fmt::join(values, separator))] = location;
  }
  return result;
}

std::string type_name(TableType type) { return std::string(kTypeNames[static_cast<size_t>(type)]); }

idl::Table to_wire(const Table& table) {
  idl::Table result;
  result.name = table.name;
  result.database = table.database;
  result.__set_catalog(kCatalog);
  if (table.id != 0) result.__set_id(table.id);
  result.type = type_name(table.type);
  result.__isset.owner = assign(result.owner, table.owner);
  result.__set_owner_type(principal_type(table.owner_type));
  result.create_time = static_cast<int32_t>(table.create_time);
  result.last_access_time = kept_number(table.foreign, kLastAccessTime);
  result.retention = kept_number(table.foreign, kRetention);
  result.storage = to_wire(table.storage);
  result.partition_keys = fields_to_wire(table.partition_keys, table.storage.foreign_types);
  result.parameters = to_wire(table.parameters);
  result.__isset.view_original_text = assign(result.view_original_text, table.view_original_text);
  result.__isset.view_expanded_text = assign(result.view_expanded_text, table.view_expanded_text);
  result.__set_rewrite_enabled(table.rewrite_enabled);
  return result;
}

Table from_wire(const idl::Table& table) {
  Table result{.id = table.id,
               .database = to_lower(table.database),
               .name = to_lower(table.name),
               .owner = table.owner,
               .owner_type = principal_name(table.owner_type),
               .create_time = table.create_time,
               .storage = from_wire(table.storage),
               .parameters = from_wire(table.parameters),
               .view_original_text = table.view_original_text,
               .view_expanded_text = table.view_expanded_text,
               .rewrite_enabled = table.rewrite_enabled};
  // Any other kind, such as Hive 2's index, is left its files.
  const auto* const known = std::ranges::find(kTypeNames, table.type);
  if (known != std::end(kTypeNames)) {
    result.type = static_cast<TableType>(known - std::begin(kTypeNames));
  } else if (!table.type.empty()) {
    result.type = TableType::External;
  }
  result.partition_keys = fields_from_wire(table.partition_keys, result.storage.foreign_types);
  keep(result.foreign, kLastAccessTime, table.last_access_time);
  keep(result.foreign, kRetention, table.retention);
  return result;
}

idl::Partition to_wire(const Table& table, const Partition& partition) {
  idl::Partition result;
  result.values = partition.values;
  result.database = table.database;
  result.table = table.name;
  result.__set_catalog(kCatalog);
  result.create_time = static_cast<int32_t>(partition.create_time);
  result.last_access_time = kept_number(partition.foreign, kLastAccessTime);
  result.storage = to_wire(partition.storage);
  result.parameters = to_wire(partition.parameters);
  return result;
}

Partition from_wire(const idl::Partition& partition) {
  Partition result{.values = partition.values,
                   .storage = from_wire(partition.storage),
                   .parameters = from_wire(partition.parameters),
                   .create_time = partition.create_time};
  keep(result.foreign, kLastAccessTime, partition.last_access_time);
  return result;
}

idl::Function to_wire(const Function& function) {
  idl::Function result;
  result.name = function.name;
  result.database = function.database;
  result.__set_catalog(kCatalog);
  result.class_name = function.class_name;
  result.__isset.owner = assign(result.owner, function.owner);
  result.owner_type = principal_type(function.owner_type);
  result.create_time = static_cast<int32_t>(function.create_time);
  for (const FunctionResource& resource : function.resources) {
    idl::ResourceUri& uri = result.resources.emplace_back();
    uri.type = resource.kind == Kind::Jar    ? idl::ResourceType::JAR
               : resource.kind == Kind::File ? idl::ResourceType::FILE
                                             : idl::ResourceType::ARCHIVE;
    uri.uri = resource.uri;
  }
  return result;
}

Function from_wire(const idl::Function& function) {
  Function result;
  result.database = to_lower(function.database);
  result.name = to_lower(function.name);
  result.class_name = function.class_name;
  result.owner = function.owner;
  result.owner_type = principal_name(function.owner_type);
  result.create_time = function.create_time;
  for (const idl::ResourceUri& resource : function.resources) {
    result.resources.push_back({resource.type == idl::ResourceType::FILE      ? Kind::File
                                : resource.type == idl::ResourceType::ARCHIVE ? Kind::Archive
                                                                              : Kind::Jar,
                                resource.uri});
  }
  return result;
}

}  // namespace skep::catalog::hive
