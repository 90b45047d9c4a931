#pragma once

#include "cli/options.h"
#include "driver/import_file.h"

namespace skep::cli {

// These return the exit status, and throw what Runner does.

/// Runs -e, -f or standard input in a new session.
int run_shell(const Options& options);
int import_command(const Options& options, const driver::ImportRequest& request);

/// The exit status after a failure: 1, but 2 where Beeline gives that.
int failure_status(const Options& options);

}  // namespace skep::cli
