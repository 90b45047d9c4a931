#pragma once

#include <memory>

#include "server/core.h"
#include "server/service.h"

namespace skep::server::hiveserver2 {

/// Listens on `port`, and on `http_port` if it is given. Each takes SASL PLAIN, bare Thrift and
/// HTTP, told apart by the first byte.
std::unique_ptr<Service> make_service(Core& core);

}  // namespace skep::server::hiveserver2
