#pragma once

#include <string>
#include <vector>

#include "cli/options.h"

namespace skep::cli {

struct CheckOptions {
  std::vector<std::string> paths;
  bool json = false;
  bool lineage = true;
  bool isolated = false;  // Start from an empty metastore.
};

/// `skep check`. Returns 1 if a statement would fail.
int check_command(const Options& options, const CheckOptions& check);

}  // namespace skep::cli
