#pragma once

#include "common/error.h"

namespace skep {

/// The std::exception that is being handled, as an Error.
Error current_error();

}  // namespace skep
