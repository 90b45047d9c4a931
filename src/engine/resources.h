#pragma once

// The memory, threads and spill folder that a process's queries share. They follow the settings of
// whichever session runs a query, unless they have been fixed.

#include <cstdint>
#include <string>

#include "common/settings.h"

namespace skep::engine {

struct Resources {
  uint64_t memory = 0;  // Bytes.
  uint64_t threads = 0;

  bool operator==(const Resources&) const = default;
};

/// skep.memory.limit and skep.threads, with the machine's figures in place of 0.
Resources resources_of(const Settings& settings);

/// For a process with many sessions, before its first query. `scratch_folder` is local, and lasts
/// as long as the process.
void fix_resources(const Settings& settings, std::string scratch_folder);

}  // namespace skep::engine
