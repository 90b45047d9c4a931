#pragma once

#include "cluster/runner.h"

namespace skep::cluster {

/// Runs tasks one after another in `skep task` processes on this machine, and keeps their blocks in
/// local files. It shows what the planner and the protocol do, with no cluster. Null unless
/// `cluster` is "processes", or "processes-twice" for a duplicate attempt of every task.
std::unique_ptr<Runner> make_process_runner(std::string_view cluster,
                                            const std::string& scratch_folder);

}  // namespace skep::cluster
