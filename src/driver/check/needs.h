#pragma once

// Whether the files, jars and classes that scripts name are there. Only local files are looked at.

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace skep::driver::check {

/// Whether anything matches a qualified path or pattern.
std::optional<bool> exists(const std::string& path);

/// True if one of these qualified paths is a jar that lists the class. Never false: the class may
/// come with Hive, or be a plug-in's function.
std::optional<bool> has_class(std::span<const std::string> jars, std::string_view class_name);

}  // namespace skep::driver::check
