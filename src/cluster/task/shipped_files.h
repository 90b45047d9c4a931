#pragma once

// Added files and jars travel to tasks as frames.

#include <string>
#include <string_view>

namespace skep::cluster {

/// A local file, or a folder with all that is in it.
std::string pack_file(const std::string& path);

/// Restores it somewhere under `folder`, unless it is there already, and returns its path.
std::string unpack_file(std::string_view packed, const std::string& folder);

}  // namespace skep::cluster
