#pragma once

#include <string>
#include <vector>

#include "functions/function.h"
#include "jvm/machine.h"

namespace skep::jvm {

/// A call of a function's class, with the types of its arguments.
struct JavaCall {
  JavaCall(MachinePtr jvm, std::string function_class, std::span<const functions::Argument> given);

  /// Makes `columns[first]` and those after it the arguments that are not constant.
  void write_columns(const Batch& batch, std::vector<FieldWriter>& columns, size_t first = 0) const;

  MachinePtr machine;
  std::string class_name;
  std::vector<Type> types;
  std::string arguments;  // As Arguments.java reads them.
  std::vector<size_t> varying;
};

/// These set all but the name.
functions::BoundScalar bind_java_scalar(JavaCall call, functions::FunctionKind kind);
/// Without `in_parts`, one buffer gets all of a group's rows and `merge` is never called.
functions::BoundAggregate bind_java_aggregate(JavaCall call, bool in_parts);

}  // namespace skep::jvm
