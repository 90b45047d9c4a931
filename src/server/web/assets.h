#pragma once

#include <span>
#include <string_view>

namespace skep::server::web {

/// A file of the front end.
struct Asset {
  std::string_view name;
  std::string_view digest;
  std::string_view content;
};

/// Defined by the file that cmake/BundleWeb.cmake writes.
std::span<const Asset> assets();

}  // namespace skep::server::web
