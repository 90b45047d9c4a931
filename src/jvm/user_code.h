#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "catalog/catalog.h"
#include "formats/user_formats.h"
#include "functions/user_function.h"
#include "jvm/runtime.h"

namespace skep::jvm {

/// A session's own functions and formats, in Java or native. Attach it to the session's settings.
/// Functions are for the session's thread; formats are thread-safe.
class UserCode : public SettingsAttachment,
                 public functions::UserFunctions,
                 public formats::UserFormats,
                 public std::enable_shared_from_this<UserCode> {
 public:
  struct Loaded {
    catalog::Function definition;  // A temporary function has no database.
    std::unique_ptr<functions::UserFunction> function;
    Int128 checked_at = 0;  // The time of the last statement that found it in the catalog.
  };

  /// `add_resource` does what ADD JAR or ADD FILE would. With no `catalog`, the only permanent
  /// functions are those given to `declare`.
  UserCode(Runtime::Session session, std::function<catalog::Catalog&()> catalog,
           std::function<void(const catalog::FunctionResource&)> add_resource);

  /// Adds the function's resources to the session and loads it, in place of any of its name.
  void define(catalog::Function definition);
  /// The same for one that another process has loaded, and so starts no JVM. `library` is a
  /// plug-in's local path, or empty.
  void declare(catalog::Function definition, functions::FunctionKind kind,
               const std::string& library);
  /// False if no function of that name was loaded.
  bool forget(const std::string& database, const std::string& name);
  /// Has every permanent function loaded again when it is next called.
  void forget_permanent();

  /// Whether it is one of the registry's, or reflect or its like.
  bool is_built_in(std::string_view name) const;
  /// By FunctionInfo::name.
  const std::map<std::string, Loaded, std::less<>>& loaded() const { return loaded_; }
  Runtime& runtime() { return runtime_; }

  const functions::UserFunction* find(std::string_view name,
                                      const functions::Context& context) override;
  std::vector<std::string> names() override;

  void check_class(std::string_view role, std::string_view name) override;
  std::vector<Field> serde_columns(const catalog::StorageDescriptor& storage,
                                   const Properties& table_parameters) override;
  std::shared_ptr<const formats::Format> make_format(const catalog::StorageDescriptor& storage,
                                                     const Properties& table_parameters,
                                                     const Settings& settings) override;

 private:
  const functions::UserFunction* find_reflection(std::string_view name) const;
  const functions::UserFunction* find_permanent(const std::string& database,
                                                const std::string& name, Int128 statement_time);

  Runtime runtime_;
  std::function<catalog::Catalog&()> catalog_;
  std::function<void(const catalog::FunctionResource&)> add_resource_;
  std::vector<std::unique_ptr<functions::UserFunction>> reflection_;
  std::map<std::string, Loaded, std::less<>> loaded_;
};

/// The library of a native function: the first `.so` FILE of a definition that has no JAR.
const catalog::FunctionResource* plug_in_of(const catalog::Function& definition);

/// What a task on another machine needs to run a session's code.
struct Shipment {
  std::string manifest;            // Empty if the session has no code of its own.
  std::vector<std::string> files;  // Local paths.
};

/// Call it once the statement is analyzed.
Shipment ship(const Settings& settings);

/// Attaches the shipped code to `settings`, for as long as the result lives. `files` are the
/// shipment's, in its order and under their own names, wherever they lie on this machine.
std::shared_ptr<UserCode> receive(std::string_view manifest, std::span<const std::string> files,
                                  Settings& settings, const std::atomic<bool>& cancelled);

}  // namespace skep::jvm
