#pragma once

#include "cli/options.h"

namespace skep::cli {

struct TestOptions {
  std::vector<std::string> paths;
  std::string junit_file;
  size_t jobs = 0;  // One for each core.
  unsigned timeout_seconds = 300;
};

/// `skep test`: returns the exit status. It forks, so call it before any thread starts.
int test_command(const Options& options, const TestOptions& test);

}  // namespace skep::cli
