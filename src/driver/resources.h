#pragma once

#include <optional>
#include <string_view>

#include "driver/session.h"

namespace skep::driver {

/// Makes Resources::code, and attaches it to the settings and to those that RESET restores.
void attach_user_code(Session& session, Settings& initial_settings);

/// Runs ADD, LIST or DELETE of files and jars, or RELOAD. None if `text` is something else.
std::optional<Result> run_resource_command(Session& session, std::string_view text);

}  // namespace skep::driver
