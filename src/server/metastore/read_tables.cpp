#include <algorithm>
#include <set>

#include "catalog/hive/filter.h"
#include "common/regex.h"
#include "driver/ddl/table_definition.h"
#include "formats/storage_formats.h"
#include "server/metastore/objects.h"

namespace skep::server::metastore {
namespace {

/// What a client says that it can read.
struct Abilities {
  bool knows_write_ids = false;
  Names named;  // Hive 4's finer list, if the client gives one.

  template <class Request>
  static Abilities in(const Request& request) {
    return {std::ranges::count(request.capabilities.values,
                               idl::ClientCapability::INSERT_ONLY_TABLES) > 0,
            request.processor_capabilities};
  }
};

/// One that takes a transactional table's folders for plain files would get wrong rows.
bool may_see(const Connection& connection, const Abilities& client, const catalog::Table& table) {
  if (!connection.checks_capabilities || !catalog::is_transactional(table)) return true;
  const std::string_view needed =
      catalog::is_fully_transactional(table) ? "HIVEFULLACIDREAD" : "HIVEMANAGEDINSERTREAD";
  return client.knows_write_ids &&
         (client.named.empty() || std::ranges::any_of(client.named, [&](const std::string& name) {
            return name == needed || name == "CONNECTORREAD" || name == "MANAGERAWMETADATA";
          }));
}

idl::Table get_table(Connection& connection, const TableName& name, const Abilities& client) {
  const catalog::TablePtr table = table_named(connection, name);
  if (!may_see(connection, client, *table)) {
    fail(
        "{} is a transactional table, which this client does not say that it can read; read it "
        "through HiveServer2, or copy it into a plain table",
        table->qualified_name());
  }
  return hive::to_wire(*table);
}

/// Leaves out those that do not exist or that the client may not see.
std::vector<idl::Table> get_table_objects(Connection& connection, const std::string& database,
                                          const Names& names, const Abilities& client) {
  std::vector<idl::Table> tables;
  for (const std::string& text : names) {
    const TableName name(database, text);
    const catalog::TablePtr table = connection.catalog().find_table(name.database, name.table);
    if (table && may_see(connection, client, *table)) tables.push_back(hive::to_wire(*table));
  }
  return tables;
}

/// With no `types`, of all types.
Names table_names(Connection& connection, const std::string& database, const std::string& pattern,
                  const Names& types = {}) {
  Names names;
  for (catalog::TableSummary& table : connection.catalog().tables(database_name(database))) {
    if (types.empty() || std::ranges::count(types, hive::type_name(table.type)) > 0) {
      names.push_back(std::move(table.name));
    }
  }
  return names_like(std::move(names), pattern);
}

std::vector<idl::TableMeta> get_table_meta(Connection& connection, const std::string& databases,
                                           const std::string& pattern, const Names& types) {
  std::vector<idl::TableMeta> result;
  for (const std::string& database :
       names_like(connection.catalog().database_names(), without_catalog(databases))) {
    for (const std::string& name : table_names(connection, database, pattern, types)) {
      const catalog::TablePtr table = connection.catalog().find_table(database, name);
      if (!table) continue;
      idl::TableMeta& meta = result.emplace_back();
      meta.database = database;
      meta.name = name;
      meta.type = hive::type_name(table->type);
      meta.__set_catalog(hive::kCatalog);
      const auto comment = table->parameters.find("comment");
      if (comment != table->parameters.end()) meta.__set_comment(comment->second);
    }
  }
  return result;
}

/// The filter is a partition filter whose keys stand for facts about a table.
Names get_names_by_filter(Connection& connection, const std::string& database,
                          const std::string& text, int16_t limit) {
  std::vector<Field> keys{{"hive_filter_field_tablename__", TypeKind::String},
                          {"hive_filter_field_tabletype__", TypeKind::String},
                          {"hive_filter_field_owner__", TypeKind::String},
                          {"hive_filter_field_last_access__", TypeKind::Int}};
  std::set<std::string> parameters;
  Regex mention("hive_filter_field_params__(\\w+)");
  for (bool found = mention.find(text); found; found = mention.find_next()) {
    parameters.emplace(mention.group(1).value_or(""));
  }
  for (const std::string& name : parameters) {
    keys.push_back({"hive_filter_field_params__" + to_lower(name), TypeKind::String});
  }
  const hive::Filter filter(text, keys);

  Names names;
  for (const std::string& name : table_names(connection, database, "")) {
    if (std::cmp_equal(names.size(), limit)) break;
    const catalog::TablePtr table = connection.catalog().find_table(database_name(database), name);
    if (!table) continue;
    const std::string type = hive::type_name(table->type);
    const std::string last_access = std::to_string(hive::to_wire(*table).last_access_time);
    std::vector<std::optional<std::string_view>> facts{name, type, table->owner, last_access};
    for (const std::string& key : parameters) {
      const auto value = table->parameters.find(key);
      facts.emplace_back();
      if (value != table->parameters.end()) facts.back() = value->second;
    }
    if (filter.matches(facts)) names.push_back(name);
  }
  return names;
}

std::vector<idl::FieldSchema> fields_of(Connection& connection, const TableName& name,
                                        bool with_keys) {
  catalog::Table table = *table_named(connection, name);
  // An Avro table's schema may have changed since it was declared.
  if (table.storage.serde == formats::kAvroSerDe) {
    driver::settle_columns(table, connection.session.settings());
  }
  idl::Table sent = hive::to_wire(table);
  std::vector<idl::FieldSchema>& fields = sent.storage.columns;
  if (with_keys) std::ranges::move(sent.partition_keys, std::back_inserter(fields));
  return std::move(fields);
}

}  // namespace

void add_table_reading_calls(Routes& routes) {
  routes.add(calls::get_all_tables, [](Connection& connection, auto& database) {
    return table_names(connection, database, "");
  });
  routes.add(calls::get_tables, [](Connection& connection, auto& database, auto& pattern) {
    return table_names(connection, database, pattern);
  });
  routes.add(calls::get_tables_by_type,
             [](Connection& connection, auto& database, auto& pattern, auto& type) {
               return table_names(connection, database, pattern, {type});
             });
  routes.add(calls::get_table_meta, get_table_meta);
  routes.add(calls::get_table_names_by_filter, get_names_by_filter);

  routes.add(calls::get_table, [](Connection& connection, auto& database, auto& table) {
    return get_table(connection, {database, table}, {});
  });
  routes.add(calls::get_table_req, [](Connection& connection, const auto& request) {
    return reply_of(&idl::GetTableResult::table,
                    get_table(connection, name_in(request), Abilities::in(request)));
  });
  routes.add(calls::get_table_objects_by_name,
             [](Connection& connection, auto& database, auto& names) {
               return get_table_objects(connection, database, names, {});
             });
  routes.add(calls::get_table_objects_by_name_req, [](Connection& connection, const auto& request) {
    check_catalog(request.catalog);
    if (!connection.catalog().find_database(database_name(request.database))) {
      fail_with(Fault::UnknownDatabase, "Database does not exist: {}", request.database);
    }
    const Names names = request.__isset.tables
                            ? names_like(request.tables, request.pattern)
                            : table_names(connection, request.database, request.pattern);
    return reply_of(&idl::TableList::tables,
                    get_table_objects(connection, request.database, names, Abilities::in(request)));
  });

  for (const bool with_keys : {false, true}) {
    const auto by_name = [with_keys](Connection& connection, auto& database, auto& table) {
      return fields_of(connection, {database, table}, with_keys);
    };
    routes.add(with_keys ? calls::get_schema : calls::get_fields, by_name);
    routes.add(with_keys ? calls::get_schema_with_environment_context
                         : calls::get_fields_with_environment_context,
               by_name);
    routes.add(with_keys ? calls::get_schema_req : calls::get_fields_req,
               [with_keys](Connection& connection, const auto& request) {
                 return reply_of(&idl::FieldList::fields,
                                 fields_of(connection, name_in(request), with_keys));
               });
  }
}

}  // namespace skep::server::metastore
