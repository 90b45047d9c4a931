#include "server/metastore/objects.h"

namespace skep::server::metastore {
namespace {

catalog::Function function_named(Connection& connection, const std::string& database,
                                 const std::string& name) {
  const std::string place = database_name(database);
  if (auto found = connection.catalog().find_function(place, to_lower(name))) return *found;
  // Spark recognises a missing function by the name and the last three words.
  fail_with(Fault::NoSuchObject, "Function {}.{} does not exist", place, name);
}

Names get_functions(Connection& connection, const std::string& database,
                    const std::string& pattern) {
  Names names;
  for (catalog::Function& function : connection.catalog().functions(database_name(database))) {
    names.push_back(std::move(function.name));
  }
  return names_like(std::move(names), pattern);
}

void create_function(Connection& connection, const idl::Function& sent) {
  check_catalog(sent.catalog);
  catalog::Function function = hive::from_wire(sent);
  check_new_name(function.name);
  if (function.class_name.empty()) fail_with(Fault::InvalidObject, "A function needs a class");
  if (function.owner.empty()) function.owner = connection.user;
  connection.catalog().atomically([&] {
    database_named(connection, function.database);
    if (connection.catalog().find_function(function.database, function.name)) {
      fail_with(Fault::AlreadyExists, "Function {} already exists", function.name);
    }
    connection.catalog().create_function(function);
  });
}

void drop_function(Connection& connection, const std::string& database, const std::string& name) {
  const catalog::Function function = function_named(connection, database, name);
  connection.catalog().drop_function(function.database, function.name);
}

}  // namespace

void add_function_calls(Routes& routes) {
  routes.add(calls::get_all_functions, [](Connection& connection) {
    idl::FunctionList list;
    for (const std::string& database : connection.catalog().database_names()) {
      for (const catalog::Function& function : connection.catalog().functions(database)) {
        list.functions.push_back(hive::to_wire(function));
      }
    }
    return list;
  });
  routes.add(calls::get_functions, get_functions);
  routes.add(calls::get_functions_req, [](Connection& connection, const auto& request) {
    check_catalog(request.catalog);
    idl::GetFunctionsResponse response;
    response.__set_names(get_functions(connection, request.database, request.pattern));
    if (request.names_only) return response;
    response.__isset.functions = true;
    for (const std::string& name : response.names) {
      response.functions.push_back(
          hive::to_wire(function_named(connection, request.database, name)));
    }
    return response;
  });
  routes.add(calls::get_function, [](Connection& connection, auto& database, auto& name) {
    return hive::to_wire(function_named(connection, database, name));
  });
  routes.add(calls::create_function, create_function);
  routes.add(calls::drop_function, drop_function);
  routes.add(calls::alter_function,
             [](Connection& connection, auto& database, auto& name, const auto& changed) {
               connection.catalog().atomically([&] {
                 drop_function(connection, database, name);
                 create_function(connection, changed);
               });
             });
}

}  // namespace skep::server::metastore
