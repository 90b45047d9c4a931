#pragma once

// What the editor needs to know of HiveQL. Its positions count UTF-16 units, as JavaScript does.

#include <string_view>

#include "server/web/json.h"

namespace skep::server::web {

/// The keywords, and the built-in functions with their signatures.
Json describe_language();

/// The text of each statement, and the position of its start.
Json split_statements(std::string_view script);

/// Of valid UTF-8.
size_t utf16_length(std::string_view text);

}  // namespace skep::server::web
