#pragma once

#include "server/hiveserver2/handles.h"
#include "wire/protocol.h"

namespace skep::server::hiveserver2 {

/// Reads one call and replies to it. A call that fails gets a status that says why. This throws
/// only if the message cannot be read or the reply cannot be sent.
void answer(Core& core, Handles& handles, Peer& peer, wire::Protocol& protocol);

}  // namespace skep::server::hiveserver2
