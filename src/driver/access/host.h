#pragma once

// Which names let a user reach past the warehouse, to the server's files, programs and network.

#include <string_view>

namespace skep::driver::access {

bool is_host_function(std::string_view name);

/// A table, SerDe or database property that is a path, a URL or a class, or that Skep itself sets.
bool is_host_property(std::string_view key);

/// Whether a SerDe, an input format or an output format is native, so that no class is loaded.
bool is_built_in_class(std::string_view name);

enum class SettingReach {
  Harmless,  // Affects only the session's own statements.
  Inert,  // Skep does not declare it. A user may keep a value that nothing but ${hiveconf:} reads.
  Guarded,
};
/// A declared setting is Guarded until it is listed as harmless.
SettingReach reach_of_setting(std::string_view name);

}  // namespace skep::driver::access
