#pragma once

#include <string>
#include <string_view>

namespace skep::functions {

/// As `upper` gives it: by Unicode's rules, not only ASCII's.
std::string unicode_upper(std::string_view text);

}  // namespace skep::functions
