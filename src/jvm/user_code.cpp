#include "jvm/user_code.h"

#include <algorithm>

#include "common/error.h"
#include "functions/plugin/plugin_function.h"
#include "jvm/java_format.h"
#include "jvm/java_function.h"
#include "storage/path.h"

namespace skep::jvm {
namespace {

using catalog::FunctionResource;

/// It keeps a temporary function's name apart from a built-in's that it hides.
constexpr std::string_view kTemporary = "temporary:";

std::string bound_name(const std::string& database, std::string_view name) {
  return fmt::format("{}{}", database.empty() ? std::string(kTemporary) : database + ".", name);
}

bool same_code(const catalog::Function& a, const catalog::Function& b) {
  return a.class_name == b.class_name && a.create_time == b.create_time &&
         std::ranges::equal(a.resources, b.resources, {}, &FunctionResource::uri,
                            &FunctionResource::uri);
}

}  // namespace

const FunctionResource* plug_in_of(const catalog::Function& definition) {
  const auto& all = definition.resources;
  if (std::ranges::count(all, FunctionResource::Kind::Jar, &FunctionResource::kind) > 0) {
    return nullptr;
  }
  const auto found = std::ranges::find_if(all, [](const FunctionResource& resource) {
    const std::string_view name = storage::file_name(resource.uri);
    return resource.kind == FunctionResource::Kind::File &&
           (name.ends_with(".so") || name.find(".so.") != name.npos);
  });
  return found == all.end() ? nullptr : &*found;
}

UserCode::UserCode(Runtime::Session session, std::function<catalog::Catalog&()> catalog,
                   std::function<void(const FunctionResource&)> add_resource)
    : runtime_(std::move(session)),
      catalog_(std::move(catalog)),
      add_resource_(std::move(add_resource)),
      reflection_(reflection_functions(runtime_)) {}

void UserCode::define(catalog::Function definition) {
  const std::string name = bound_name(definition.database, definition.name);
  const FunctionResource* library = plug_in_of(definition);
  for (const FunctionResource& resource : definition.resources) {
    if (resource.kind == FunctionResource::Kind::Archive) {
      unsupported("USING ARCHIVE is not supported; unpack it and name the folder with USING FILE");
    }
    if (resource.kind == FunctionResource::Kind::Jar) runtime_.fetch(resource.uri);
    if (&resource != library) add_resource_(resource);
  }
  auto function = library ? functions::load_plugin_function(runtime_.fetch(library->uri),
                                                            definition.class_name, name)
                          : load_java_function(runtime_, name, definition.class_name);
  loaded_.insert_or_assign(name, Loaded{std::move(definition), std::move(function)});
}

void UserCode::declare(catalog::Function definition, functions::FunctionKind kind,
                       const std::string& library) {
  const std::string name = bound_name(definition.database, definition.name);
  auto function = library.empty()
                      ? java_function(runtime_, definition.class_name, {name, kind})
                      : functions::load_plugin_function(library, definition.class_name, name);
  loaded_.insert_or_assign(name, Loaded{std::move(definition), std::move(function)});
}

bool UserCode::forget(const std::string& database, const std::string& name) {
  return loaded_.erase(bound_name(database, name)) > 0;
}

void UserCode::forget_permanent() {
  std::erase_if(loaded_, [](const auto& entry) { return !entry.first.starts_with(kTemporary); });
}

const functions::UserFunction* UserCode::find(std::string_view name,
                                              const functions::Context& context) {
  if (!loaded_.empty()) {
    auto found = name.starts_with(kTemporary) ? loaded_.find(name) : loaded_.end();
    if (found == loaded_.end()) found = loaded_.find(bound_name("", name));
    if (found != loaded_.end()) return found->second.function.get();
  }
  if (functions::find_function(name)) return nullptr;
  if (const functions::UserFunction* function = find_reflection(name)) return function;
  const size_t dot = name.find('.');
  if (dot == name.npos) {
    return find_permanent(context.database, std::string(name), context.statement_time);
  }
  return find_permanent(std::string(name.substr(0, dot)), std::string(name.substr(dot + 1)),
                        context.statement_time);
}

bool UserCode::is_built_in(std::string_view name) const {
  return functions::find_function(name) || find_reflection(name);
}

const functions::UserFunction* UserCode::find_reflection(std::string_view name) const {
  for (const auto& function : reflection_) {
    if (function->info().name == name) return function.get();
  }
  return nullptr;
}

/// Each statement asks the catalog once, so it sees what other sessions have created and dropped.
const functions::UserFunction* UserCode::find_permanent(const std::string& database,
                                                        const std::string& name,
                                                        Int128 statement_time) {
  const std::string key = bound_name(database, name);
  auto found = loaded_.find(key);
  if (catalog_ && (found == loaded_.end() || found->second.checked_at != statement_time)) {
    std::optional<catalog::Function> definition = catalog_().find_function(database, name);
    if (!definition) {
      loaded_.erase(key);
      return nullptr;
    }
    if (found == loaded_.end() || !same_code(found->second.definition, *definition)) {
      define(*std::move(definition));
    } else if (!plug_in_of(*definition)) {
      std::ranges::for_each(definition->resources, add_resource_);  // DELETE JAR may have run.
    }
    found = loaded_.find(key);
    found->second.checked_at = statement_time;
  }
  return found == loaded_.end() ? nullptr : found->second.function.get();
}

std::vector<std::string> UserCode::names() {
  std::vector<std::string> all;
  all.reserve(reflection_.size());
  for (const auto& function : reflection_) all.emplace_back(function->info().name);
  for (const auto& [name, entry] : loaded_) {
    if (name.starts_with(kTemporary)) all.push_back(entry.definition.name);
  }
  if (!catalog_) return all;
  for (const std::string& database : catalog_().database_names()) {
    for (const catalog::Function& function : catalog_().functions(database)) {
      all.push_back(bound_name(database, function.name));
    }
  }
  return all;
}

void UserCode::check_class(std::string_view role, std::string_view name) {
  JavaObject(runtime_.machine(), std::string(name))
      .call("check", FieldWriter().text(role).text(name).view());
}

std::vector<Field> UserCode::serde_columns(const catalog::StorageDescriptor& storage,
                                           const Properties& table_parameters) {
  return java_serde_columns(runtime_, storage, table_parameters);
}

std::shared_ptr<const formats::Format> UserCode::make_format(
    const catalog::StorageDescriptor& storage, const Properties& table_parameters,
    const Settings& settings) {
  return make_java_format({shared_from_this(), &runtime_}, storage, table_parameters, settings);
}

}  // namespace skep::jvm
