#pragma once

// Functions that users supply. A higher layer implements these, and attaches them to the settings.

#include "functions/function.h"

namespace skep::functions {

class UserFunction {
 public:
  virtual ~UserFunction() = default;

  /// Its name is never that of a built-in.
  virtual const FunctionInfo& info() const = 0;
  /// For a scalar or a table function.
  virtual BoundScalar bind_scalar(std::span<const Argument> arguments,
                                  const Context& context) const = 0;
  virtual BoundAggregate bind_aggregate(std::span<const Argument> arguments,
                                        const Context& context) const = 0;
};

class UserFunctions {
 public:
  virtual ~UserFunctions() = default;

  /// By the name in a query, or by FunctionInfo::name. Null if there is none, or if the name means
  /// a built-in. The function lasts at least as long as the statement.
  virtual const UserFunction* find(std::string_view name, const Context& context) = 0;
  /// Every name, as SHOW FUNCTIONS lists them.
  virtual std::vector<std::string> names() = 0;
};

}  // namespace skep::functions
