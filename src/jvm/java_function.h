#pragma once

#include <memory>
#include <string>

#include "functions/user_function.h"
#include "jvm/runtime.h"

namespace skep::jvm {

/// Loads the class, and fails if it is no function. `runtime` outlives the result.
std::unique_ptr<functions::UserFunction> load_java_function(Runtime& runtime, std::string name,
                                                            std::string class_name);

/// For a class that is known to be a function of the documented kind. It loads when it is bound.
std::unique_ptr<functions::UserFunction> java_function(Runtime& runtime, std::string class_name,
                                                       functions::Documentation documentation);

/// reflect, reflect2 and java_method, which are Hive's own classes.
std::vector<std::unique_ptr<functions::UserFunction>> reflection_functions(Runtime& runtime);

}  // namespace skep::jvm
