#pragma once

#include <string_view>

#include "common/error.h"

namespace skep::client {

/// A server's error about `statement`, with the place that its message names as the offset, and
/// without the words that only announce an error.
Error with_place(const Error& error, std::string_view statement);

}  // namespace skep::client
