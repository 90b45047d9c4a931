// Macros, users' functions, and the statements that list and describe functions.

#include <fmt/ranges.h>

#include "common/error.h"
#include "driver/ddl/listing.h"
#include "driver/ddl/objects.h"
#include "driver/ddl/statements.h"
#include "driver/ddl/table_definition.h"
#include "jvm/user_code.h"
#include "storage/path.h"
#include "warehouse/transaction.h"

namespace skep::driver::ddl {
namespace {

std::string describe_built_in(const functions::FunctionInfo& info, std::string_view name,
                              bool extended) {
  std::string text = fmt::format("{} - {}\n", info.signature, info.summary);
  if (!extended) return text;
  std::set<std::string_view> synonyms(info.aliases.begin(), info.aliases.end());
  synonyms.insert(info.name);
  synonyms.erase(name);
  if (!synonyms.empty()) text += fmt::format("Synonyms: {}\n", fmt::join(synonyms, ", "));
  if (!info.example.empty()) {
    text += fmt::format("Example:\n  > {};\n", info.example);
    for (const std::string_view row : split(info.example_result, '\n')) {
      text += fmt::format("  {}\n", row);
    }
  }
  return text + "Function type:BUILTIN";
}

std::string describe_macro(const plan::Macro& macro, std::string_view name, bool extended) {
  std::vector<std::string> parameters;
  parameters.reserve(macro.parameters.size());
  for (const Field& parameter : macro.parameters) {
    parameters.push_back(parameter.name + " " + parameter.type.name());
  }
  return fmt::format("{}({}) - A temporary macro.\n{}", name, fmt::join(parameters, ", "),
                     extended ? "Function type:TEMPORARY" : "");
}

std::string describe_user_function(const jvm::UserCode& code,
                                   const functions::UserFunction& function, std::string_view name,
                                   bool extended) {
  const functions::Documentation& documentation = function.documentation();
  std::string text = documentation.summary.empty()
                         ? "There is no documentation for function '_FUNC_'\n"
                         : documentation.summary + "\n";
  if (extended && !documentation.details.empty()) text += documentation.details + "\n";
  constexpr std::string_view kPlaceholder = "_FUNC_";
  for (size_t at = 0; (at = text.find(kPlaceholder, at)) != text.npos; at += name.size()) {
    text.replace(at, kPlaceholder.size(), name);
  }
  if (!extended) return text;
  const auto loaded = code.loaded().find(documentation.name);
  if (loaded == code.loaded().end()) return text + "Function type:BUILTIN";
  const catalog::Function& definition = loaded->second.definition;
  text += fmt::format("Function class:{}\nFunction type:{}\n", definition.class_name,
                      definition.database.empty() ? "TEMPORARY" : "PERSISTENT");
  for (const auto& resource : definition.resources) text += "Resource:" + resource.uri + "\n";
  return text;
}

catalog::Function definition_of(const Session& session, const sql::CreateFunction& statement) {
  using Kind = catalog::FunctionResource::Kind;
  catalog::Function definition{
      .database = statement.temporary ? "" : database_of(session, statement.name),
      .name = statement.name.name,
      .class_name = statement.class_name,
      .owner = session.user(),
      .create_time = std::time(nullptr)};
  for (const auto& [kind, uri] : statement.resources) {
    // Other sessions have other working folders.
    const bool relative = !uri.starts_with('/') && storage::parse_uri(uri).scheme.empty();
    definition.resources.push_back({kind == "jar"    ? Kind::Jar
                                    : kind == "file" ? Kind::File
                                                     : Kind::Archive,
                                    relative ? storage::qualify_local(uri) : uri});
  }
  return definition;
}

void check_temporary_name(const sql::TableName& name) {
  if (!name.database.empty()) fail_at(name.offset, "A temporary function has no database");
}

/// No table's name holds a parenthesis, so this waits for no table, but for DROP DATABASE.
warehouse::Lock function_lock(const std::string& database, const std::string& name) {
  return warehouse::write_lock(database, name + "()");
}

/// False if there is no such function.
bool drop_permanent(Session& session, const std::string& database, const std::string& name) {
  warehouse::Transaction transaction(session.warehouse(), {function_lock(database, name)});
  if (!session.catalog().find_function(database, name)) return false;
  transaction.update([=](catalog::Catalog& catalog) { catalog.drop_function(database, name); });
  transaction.commit();
  session.resources().code->forget(database, name);
  return true;
}

}  // namespace

void run(Session& session, const sql::CreateMacro& statement) {
  plan::Macro macro{fields_of(statement.parameters), statement.body};
  locate_errors(statement.name.offset, [&] { session.analyzer().check_macro(macro); });
  session.resources().code->forget("", statement.name.text);
  session.macros().insert_or_assign(statement.name.text, std::move(macro));
}

void run(Session& session, const sql::DropMacro& statement) {
  if (session.macros().erase(statement.name.text) > 0 || statement.if_exists ||
      session.settings().boolean(kDropIgnoresMissing)) {
    return;
  }
  fail_at(statement.name.offset, "There is no macro named {}", statement.name.text);
}

void run(Session& session, const sql::CreateFunction& statement) {
  const sql::TableName& name = statement.name;
  if (name.name.find_first_of(".:") != std::string::npos) {
    fail_at(name.offset, "A function's name cannot hold a dot or a colon");
  }
  const catalog::Function definition = definition_of(session, statement);
  if (statement.temporary) {
    check_temporary_name(name);
    session.resources().code->define(definition);
    session.macros().erase(name.name);
    return;
  }
  warehouse::Transaction transaction(session.warehouse(),
                                     {function_lock(definition.database, name.name)});
  database_named(session, {definition.database, name.offset});
  if (session.catalog().find_function(definition.database, name.name)) {
    fail_at(name.offset, "Function {}.{} already exists", definition.database, name.name);
  }
  session.resources().code->define(definition);
  transaction.update([=](catalog::Catalog& catalog) { catalog.create_function(definition); });
  transaction.commit();
}

void run(Session& session, const sql::DropFunction& statement) {
  const sql::TableName& name = statement.name;
  if (statement.temporary) check_temporary_name(name);
  if (statement.temporary ? session.resources().code->forget("", name.name)
                          : drop_permanent(session, database_of(session, name), name.name)) {
    return;
  }
  if (name.database.empty() && session.resources().code->is_built_in(name.name)) {
    fail_at(name.offset, "{} is built in, and cannot be dropped", name.name);
  }
  if (statement.if_exists || session.settings().boolean(kDropIgnoresMissing)) return;
  fail_at(name.offset, "There is no function named {}", name.name);
}

Result run(Session& session, const sql::ShowFunctions& statement) {
  std::vector<std::string> names = functions::function_names();
  for (const auto& [name, macro] : session.macros()) names.push_back(name);
  std::ranges::move(session.resources().code->names(), std::back_inserter(names));
  std::set<std::string> matches;
  const std::string patterns = statement.pattern.value_or("%");
  for (const std::string_view pattern : split(patterns, '|')) {
    std::ranges::move(names_like(session, names, std::string(pattern)),
                      std::inserter(matches, matches.end()));
  }
  return lines_result("tab_name", {matches.begin(), matches.end()});
}

Result run(Session& session, const sql::DescribeFunction& statement) {
  const std::string& name = statement.name.text;
  std::string text = fmt::format("Function '{}' does not exist.", name);
  jvm::UserCode& code = *session.resources().code;
  if (const auto macro = session.macros().find(name); macro != session.macros().end()) {
    text = describe_macro(macro->second, name, statement.extended);
  } else if (const auto* function = code.find(name, session.function_context())) {
    text = describe_user_function(code, *function, name, statement.extended);
  } else if (const functions::FunctionInfo* info = functions::find_function(name)) {
    text = describe_built_in(*info, name, statement.extended);
  }
  return text_lines("tab_name", text);
}

}  // namespace skep::driver::ddl
