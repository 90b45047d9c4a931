#pragma once

// What is generated from the program's table of options, so that it cannot fall out of step.

#include <CLI/CLI.hpp>
#include <string>

namespace skep::cli {

/// skep(1), in roff.
std::string man_page(const CLI::App& app);

/// A script for bash, zsh or fish.
std::string completion_script(const CLI::App& app, const std::string& shell);

}  // namespace skep::cli
