#include "functions/plugin/plugin_function.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "common/error.h"
#include "functions/plugin/boundary.h"
#include "types/coercion.h"

namespace skep::functions {
namespace {

struct Overload {
  const SkepFunction* function;
  std::vector<Type> parameters;
  Type result;
};

/// As for a built-in, but that the fields of structs go by position.
bool converts(const Type& from, const Type& to) {
  if (from.is_nested() && from.kind() == to.kind()) {
    return std::ranges::equal(from.children(), to.children(), converts, &Field::type, &Field::type);
  }
  return is_implicitly_convertible(from, to) ||
         (to.is_datetime() && (from.is_text() || from.is_datetime()));
}

class PluginFunction final : public UserFunction {
 public:
  PluginFunction(Documentation documentation, std::vector<Overload> overloads)
      : UserFunction(std::move(documentation)), overloads_(std::move(overloads)) {}

  BoundScalar bind_scalar(std::span<const Argument> arguments, const Context&) const override {
    const auto& [function, parameters, result] = choose(arguments);
    return {.parameters = parameters,
            .result = result,
            .deterministic = (function->flags & SKEP_NOT_DETERMINISTIC) == 0,
            .can_fail = (function->flags & SKEP_CANNOT_FAIL) == 0,
            .make_kernel = [chosen = function] { return make_plugin_scalar(*chosen); }};
  }

  BoundAggregate bind_aggregate(std::span<const Argument> arguments, const Context&,
                                bool /*window*/) const override {
    const auto& [function, parameters, result] = choose(arguments);
    return {"", parameters, result, true, make_plugin_aggregate(*function)};
  }

 private:
  /// The one with the arguments' very types, or else the first that they convert to.
  const Overload& choose(std::span<const Argument> arguments) const {
    std::vector<Type> types;
    for (const Argument& argument : arguments) types.push_back(argument.type);
    auto found = std::ranges::find(overloads_, types, &Overload::parameters);
    if (found == overloads_.end()) {
      found = std::ranges::find_if(overloads_, [&](const Overload& overload) {
        return std::ranges::equal(types, overload.parameters, converts);
      });
    }
    if (found != overloads_.end()) return *found;
    std::vector<std::string> forms;
    forms.reserve(overloads_.size());
    for (const Overload& overload : overloads_) {
      forms.push_back(fmt::format("({})", fmt::join(overload.parameters, ", ")));
    }
    fail("'{}' cannot take ({}); it takes {}", overloads_[0].function->name,
         fmt::to_string(fmt::join(types, ", ")), fmt::to_string(fmt::join(forms, " or ")));
  }

  std::vector<Overload> overloads_;
};

Overload overload_of(const SkepFunction& function) {
  Overload overload{&function, {}, parse_type(function.result)};
  for (const char* type : std::span(function.parameters, function.parameter_count)) {
    overload.parameters.push_back(parse_type(type));
  }
  const bool gives_rows =
      overload.result.is(TypeKind::Array) && overload.result.element().is(TypeKind::Struct);
  if (function.kind > SKEP_TABLE || (function.kind == SKEP_TABLE && !gives_rows)) {
    fail("The plug-in's function {} has an unknown kind, or a result that does not fit its kind",
         function.name);
  }
  return overload;
}

}  // namespace

std::unique_ptr<UserFunction> load_plugin_function(const std::string& path,
                                                   std::string_view declared_name,
                                                   std::string name) {
  std::vector<Overload> overloads;
  std::vector<std::string> others;
  for (const SkepFunction& function : plugin_functions(path)) {
    if (function.name != declared_name) {
      others.emplace_back(function.name);
    } else if (overloads.empty() || overloads[0].function->kind == function.kind) {
      overloads.push_back(overload_of(function));
    } else {
      fail("{} declares {} as two kinds of function", path, declared_name);
    }
  }
  if (overloads.empty()) {
    fail("{} declares no function '{}'{}", path, declared_name, suggest(declared_name, others));
  }
  const SkepFunction& first = *overloads[0].function;
  constexpr FunctionKind kKinds[] = {FunctionKind::Scalar, FunctionKind::Aggregate,
                                     FunctionKind::Table};
  return std::make_unique<PluginFunction>(Documentation{std::move(name), kKinds[first.kind],
                                                        first.description ? first.description : ""},
                                          std::move(overloads));
}

}  // namespace skep::functions
