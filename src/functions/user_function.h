#pragma once

// Functions that users supply. A higher layer implements these, and attaches them to the settings.

#include "functions/function.h"

namespace skep::functions {

/// Ends the name by which a user's aggregate is bound when it has an OVER clause.
inline constexpr std::string_view kOverWindow = ":window";

struct Documentation {
  std::string name;  // Never that of a built-in.
  FunctionKind kind = FunctionKind::Scalar;
  std::string summary;  // In it and in `details`, _FUNC_ stands for the name in a query.
  std::string details;
};

class UserFunction {
 public:
  explicit UserFunction(Documentation documentation)
      : documentation_(std::move(documentation)), info_{documentation_.name, documentation_.kind} {}
  UserFunction(const UserFunction&) = delete;
  UserFunction& operator=(const UserFunction&) = delete;
  virtual ~UserFunction() = default;

  const Documentation& documentation() const { return documentation_; }
  /// Its name and kind.
  const FunctionInfo& info() const { return info_; }

  /// For a scalar or a table function. The caller of either names the bound call.
  virtual BoundScalar bind_scalar(std::span<const Argument> arguments,
                                  const Context& context) const = 0;
  virtual BoundAggregate bind_aggregate(std::span<const Argument> arguments, const Context& context,
                                        bool window) const = 0;

 private:
  Documentation documentation_;
  FunctionInfo info_;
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
