#pragma once

#include "cli/backend.h"
#include "client/address.h"

namespace skep::cli {

/// Whether a setting is the shell's own, and so is never sent to a server.
bool is_shell_setting(std::string_view name);

/// Opens a session on a server. If the server wants a password and there is none, asks for it on
/// the terminal.
std::unique_ptr<Backend> remote_backend(client::Address address);

/// Fails every statement, so that none runs in the wrong place after a connection has closed or
/// could not be made. It keeps the shell's settings.
std::unique_ptr<Backend> closed_backend(const Settings& settings);

}  // namespace skep::cli
