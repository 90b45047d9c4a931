#pragma once

#include "client/connection.h"

namespace skep::client {

/// As `connect`, for programs that link skep_client_thrift.
std::unique_ptr<Connection> open_connection(const Address& address);

}  // namespace skep::client
