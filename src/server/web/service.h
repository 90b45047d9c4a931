#pragma once

#include <memory>

#include "server/core.h"
#include "server/service.h"

namespace skep::server::web {

/// The web UI, /healthz and /metrics, on the options' web port.
std::unique_ptr<Service> make_service(Core& core);

}  // namespace skep::server::web
