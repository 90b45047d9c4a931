#pragma once

#include <memory>

#include "server/core.h"
#include "server/service.h"

namespace skep::server::metastore {

/// Hive's metastore protocol on Options::metastore_port, which must be given.
std::unique_ptr<Service> make_service(Core& core);

}  // namespace skep::server::metastore
