#pragma once

#include <memory>
#include <string>

#include "functions/user_function.h"

namespace skep::functions {

/// The function that the library at the local `path` declares as `declared_name` (see
/// include/skep/plugin.h). Fails for a file that is no plug-in, or is one of another version.
std::unique_ptr<UserFunction> load_plugin_function(const std::string& path,
                                                   std::string_view declared_name,
                                                   std::string name);

}  // namespace skep::functions
