#pragma once

#include <string>

namespace skep::cluster {

/// `skep task`: runs the tasks that come on standard input until it closes (docs/cluster.md), and
/// returns the exit status. It takes over standard input and output.
int serve_tasks(const std::string& scratch_folder);

}  // namespace skep::cluster
