#pragma once

#include <CLI/CLI.hpp>

#include "cli/options.h"

namespace skep::cli {

/// Declares each subcommand and its options. Parsing one sets `options.subcommand`.
void add_subcommands(CLI::App& app, Options& options);

}  // namespace skep::cli
