#pragma once

// What follows a `!`: a program to run or, for Beeline, one of its commands.

#include <string_view>

#include "cli/runner.h"

namespace skep::cli {

/// Whether the line is a `!connect`, which the shell takes under any name. It may hold a password.
bool is_connect_command(std::string_view line);

/// Whether a statement that starts this text runs to the end of its line, semicolons and all.
bool takes_whole_line(const Runner& runner, std::string_view text);

void run_bang_command(Runner& runner, std::string_view line);

}  // namespace skep::cli
