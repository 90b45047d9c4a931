#include <algorithm>
#include <unordered_map>

#include "common/strings.h"
#include "functions/aggregate/families.h"
#include "functions/core/families.h"
#include "functions/declare.h"
#include "functions/user_function.h"

namespace skep::functions {
namespace {

class BuiltIns {
 public:
  static const BuiltIns& get() {
    static const BuiltIns functions;
    return functions;
  }

  const Registry::Entry* find(std::string_view name) const {
    const auto found = by_name_.find(name);
    return found == by_name_.end() ? nullptr : found->second;
  }

  const Registry::Entry& require(std::string_view name) const {
    if (const Registry::Entry* entry = find(name)) return *entry;
    fail("Invalid function '{}'{}", name, suggest(name, names()));
  }

  std::vector<std::string> names() const {
    std::vector<std::string> names;
    names.reserve(by_name_.size());
    for (const auto& [name, entry] : by_name_) names.emplace_back(name);
    std::ranges::sort(names);
    return names;
  }

 private:
  BuiltIns() {
    add_operators(registry_);
    add_syntax_entries(registry_);
    add_conversions(registry_);
    add_math_functions(registry_);
    add_library_functions(registry_);
    add_aggregates(registry_);
    add_window_entries(registry_);
    by_name_.reserve(2 * registry_.entries().size());
    for (const Registry::Entry& entry : registry_.entries()) {
      index(entry.info.name, entry);
      for (const std::string_view alias : entry.info.aliases) index(alias, entry);
    }
  }

  void index(std::string_view name, const Registry::Entry& entry) {
    if (!by_name_.emplace(name, &entry).second) internal_error("'{}' is declared twice", name);
  }

  Registry registry_;
  std::unordered_map<std::string_view, const Registry::Entry*> by_name_;
};

const UserFunction* find_user_function(std::string_view name, const Context& context) {
  const auto functions = context.settings.attachment<UserFunctions>();
  return functions ? functions->find(name, context) : nullptr;
}

/// The engine's own calls, such as that of "like", must not reach a user's function of that name.
const UserFunction* bound_user_function(std::string_view name, const Context& context) {
  return BuiltIns::get().find(name) ? nullptr : find_user_function(name, context);
}

}  // namespace

void AggregateKernel::save(std::span<std::byte* const>, ColumnWriter&, size_t) const {
  unsupported("This aggregate function cannot run on a cluster");
}

void AggregateKernel::combine_saved(const Batch&, std::byte* const*) const {
  unsupported("This aggregate function cannot run on a cluster");
}

void Registry::add(const Declaration& declaration, FunctionKind kind, BindScalar scalar,
                   BindAggregate aggregate) {
  const std::vector<std::string_view> names = split(declaration.names, ' ');
  entries_.push_back(
      {{names[0], kind, family_, declaration.signature, declaration.summary, declaration.example,
        declaration.example_result, std::vector(names.begin() + 1, names.end())},
       scalar,
       aggregate});
}

const FunctionInfo* find_function(std::string_view name) {
  const Registry::Entry* entry = BuiltIns::get().find(name);
  return entry ? &entry->info : nullptr;
}

const FunctionInfo* find_function(std::string_view name, const Context& context) {
  const UserFunction* function = find_user_function(name, context);
  return function ? &function->info() : find_function(name);
}

std::vector<std::string> function_names() { return BuiltIns::get().names(); }

BoundScalar bind_scalar(std::string_view name, std::span<const Argument> arguments,
                        const Context& context) {
  if (const UserFunction* function = bound_user_function(name, context)) {
    BoundScalar bound = function->bind_scalar(arguments, context);
    bound.name = function->info().name;
    return bound;
  }
  const Registry::Entry& entry = BuiltIns::get().require(name);
  if (!entry.bind_scalar) fail("'{}' cannot be used here: it is not a function of one row", name);
  Binder call(entry.info, name, arguments, context);
  return entry.bind_scalar(call);
}

BoundAggregate bind_aggregate(std::string_view name, std::span<const Argument> arguments,
                              const Context& context) {
  const std::string_view over = name.ends_with(kOverWindow) ? kOverWindow : "";
  if (const UserFunction* function =
          bound_user_function(name.substr(0, name.size() - over.size()), context)) {
    BoundAggregate bound = function->bind_aggregate(arguments, context, !over.empty());
    bound.name = fmt::format("{}{}", function->info().name, over);
    return bound;
  }
  const Registry::Entry& entry = BuiltIns::get().require(name);
  if (!entry.bind_aggregate) fail("'{}' is not an aggregate function", name);
  Binder call(entry.info, name, arguments, context);
  return entry.bind_aggregate(call);
}

}  // namespace skep::functions
