#pragma once

// Skep's side of the plug-ins' boundary.

#include <skep/plugin.h>

#include <span>
#include <string>

#include "functions/function.h"

namespace skep::functions {

/// Loads each version of a file once, for good. Thread-safe.
std::span<const SkepFunction> plugin_functions(const std::string& path);

std::unique_ptr<ScalarKernel> make_plugin_scalar(const SkepFunction& function);
std::shared_ptr<const AggregateKernel> make_plugin_aggregate(const SkepFunction& function);

}  // namespace skep::functions
