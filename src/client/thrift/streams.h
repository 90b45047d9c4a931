#pragma once

#include "client/address.h"
#include "wire/socket.h"

namespace skep::client {

/// The name and password of a client that gave none, as with Hive's driver.
inline constexpr const char* kAnonymous = "anonymous";

/// A connection to the server, in TLS if the address says so. It has the time-out for logging in.
std::unique_ptr<wire::Socket> open_socket(const Address& address);

/// Each write is posted as one request, and its response's body is then read. It connects anew
/// whenever the server has closed. The address outlives it.
std::unique_ptr<wire::Stream> open_http_stream(const Address& address);

}  // namespace skep::client
