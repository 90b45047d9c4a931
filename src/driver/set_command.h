#pragma once

// SET and RESET. `arguments` is what follows the command's word.

#include <string_view>

#include "common/secrets.h"
#include "driver/session.h"

namespace skep::driver {

extern const Setting kSilent;

/// Settings::set, but a name under `skep.` must be a declared one.
void set_checked(Settings& settings, std::string_view name, std::string_view value);

/// As `SET name=value`, for what a client gives when it connects or with a statement. The name may
/// start with `hiveconf:` or `hivevar:`. Fails on what the session's user may not set.
void set_for_client(Session& session, std::string_view name, std::string_view value);

/// Fails if the session's user may not put the value of `${name}` into a statement.
void check_variable_read(Session& session, std::string_view name);

/// Hides the session's secrets in a statement's text or a message.
std::string without_secrets(Session& session, std::string_view text);

Result run_set(Session& session, std::string_view arguments);
Result run_reset(Session& session, std::string_view arguments);

}  // namespace skep::driver
