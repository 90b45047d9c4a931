#pragma once

// The memory, threads and spill folder that a process's queries share. They follow the settings of
// whichever session runs a query, unless they have been fixed.

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "common/settings.h"

namespace skep::engine {

struct Progress;

struct Resources {
  uint64_t memory = 0;  // Bytes.
  uint64_t threads = 0;

  bool operator==(const Resources&) const = default;
};

/// skep.memory.limit and skep.threads, with the machine's figures in place of 0.
Resources resources_of(const Settings& settings);

/// The right to run a plan, until it is destroyed.
using Turn = std::shared_ptr<const void>;
/// Waits for a turn. A session is known by its Progress.
using Queue = std::function<Turn(const Progress&)>;

/// For a process with many sessions, before its first query. `scratch_folder` is local, and lasts
/// as long as the process.
void fix_resources(const Settings& settings, std::string scratch_folder, Queue queue);

/// Returns at once unless the resources are fixed.
Turn take_turn(const Progress& progress);

}  // namespace skep::engine
