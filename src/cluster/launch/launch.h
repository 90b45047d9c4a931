#pragma once

#include "common/settings.h"

namespace skep::cluster {

/// The session's settings that are for the cluster's own software, under its names for them. An
/// application takes them when it starts.
Properties cluster_settings(const Settings& settings);

}  // namespace skep::cluster
