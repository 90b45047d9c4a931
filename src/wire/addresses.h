#pragma once

#include <netdb.h>

#include <array>
#include <memory>
#include <string>
#include <vector>

namespace skep::wire {

using AddressList = std::unique_ptr<addrinfo, decltype(&freeaddrinfo)>;

/// The TCP addresses of a name or a numeric address. Fails if there is none.
AddressList resolve(const std::string& host, int port);

/// An IPv4 address inside an IPv6 one is given in IPv4's form.
std::string numeric_address(const sockaddr* address, socklen_t size);

/// A set of IPv4 and IPv6 networks.
class Networks {
 public:
  /// Each is an address, or a network such as 10.0.0.0/8. Fails on anything else.
  explicit Networks(const std::vector<std::string>& networks);

  bool contains(const std::string& numeric_address) const;

 private:
  struct Network {
    std::array<unsigned char, 16> address;
    unsigned bits;
  };

  std::vector<Network> networks_;
};

}  // namespace skep::wire
