#pragma once

// Thrift's SASL handshake, with the PLAIN mechanism (RFC 4616). After it, use Framing::Sasl.

#include <functional>
#include <string>

#include "wire/socket.h"

namespace skep::wire {

/// The first byte that a SASL client sends. Bare Thrift starts with 0x80 or 0.
inline constexpr int kSaslStart = 1;

struct Credentials {
  std::string user;
  std::string password;
};

/// Fails with the server's reason if it refuses.
void sasl_log_in(Stream& stream, const Credentials& credentials);

/// `check` refuses by throwing an Error, which is sent to the client and thrown on.
void sasl_accept(Stream& stream, const std::function<void(const Credentials&)>& check);

}  // namespace skep::wire
