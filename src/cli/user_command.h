#pragma once

#include <string>

namespace skep::cli {

/// `skep user add|remove|password NAME` and `skep user list`. A password is asked for on a
/// terminal, and is otherwise the first line of standard input.
void run_user_command(const std::string& action, const std::string& name);

}  // namespace skep::cli
