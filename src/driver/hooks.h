#pragma once

// The commands that are told of each statement, before and after it. See docs/hooks.md.

#include <functional>

#include "driver/session.h"

namespace skep::driver {

bool has_hooks(const Settings& settings);

/// Says so if the session's value of the setting names Hive's hook classes, which do not run.
void warn_of_hook_classes(Session& session, std::string_view setting);

/// Calls `admit`, which gives the Guard the statement's footprint, the pre-hook, then `run`. The
/// post-hook follows when any of these fails, or else when the result's rows end or are dropped.
Result run_with_hooks(Session& session, const std::function<void()>& admit,
                      const std::function<Result()>& run);

}  // namespace skep::driver
