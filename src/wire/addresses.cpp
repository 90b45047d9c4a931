#include "wire/addresses.h"

#include <arpa/inet.h>

#include "common/error.h"

namespace skep::wire {
namespace {

using Address = std::array<unsigned char, 16>;
constexpr unsigned kMappedPrefixBits = 96;

/// IPv4 addresses are mapped into IPv6.
std::optional<Address> parse_address(const std::string& text) {
  Address address{};
  const std::string mapped = text.find(':') == text.npos ? "::ffff:" + text : text;
  if (inet_pton(AF_INET6, mapped.c_str(), address.data()) != 1) return {};
  return address;
}

}  // namespace

AddressList resolve(const std::string& host, int port) {
  const addrinfo hints{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* list = nullptr;
  if (const int error = getaddrinfo(host.c_str(), std::to_string(port).c_str(), &hints, &list)) {
    fail("cannot find the host {}: {}", host, gai_strerror(error));
  }
  return {list, freeaddrinfo};
}

std::string numeric_address(const sockaddr* address, socklen_t size) {
  char text[NI_MAXHOST] = "";
  getnameinfo(address, size, text, sizeof text, nullptr, 0, NI_NUMERICHOST);
  const std::string_view view = text;
  constexpr std::string_view kMapped = "::ffff:";
  const bool mapped = view.starts_with(kMapped) && view.find('.') != view.npos;
  return std::string(view.substr(mapped ? kMapped.size() : 0));
}

Networks::Networks(const std::vector<std::string>& networks) {
  for (const std::string& text : networks) {
    const size_t slash = text.find('/');
    const auto address = parse_address(text.substr(0, slash));
    const unsigned skipped = text.find(':') == text.npos ? kMappedPrefixBits : 0;
    unsigned bits = 128 - skipped;
    bool valid = address.has_value();
    if (slash != text.npos) {
      const char* end = text.data() + text.size();
      const auto parsed = std::from_chars(text.data() + slash + 1, end, bits);
      valid = valid && parsed.ec == std::errc() && parsed.ptr == end && bits <= 128 - skipped;
    }
    if (!valid) fail("'{}' is neither an IP address nor a network such as 10.0.0.0/8", text);
    networks_.push_back({*address, bits + skipped});
  }
}

bool Networks::contains(const std::string& numeric_address) const {
  const auto address = parse_address(numeric_address);
  if (!address) return false;
  return std::ranges::any_of(networks_, [&](const Network& network) {
    for (unsigned bit = 0; bit < network.bits; ++bit) {
      if (((*address)[bit / 8] ^ network.address[bit / 8]) & (0x80 >> bit % 8)) return false;
    }
    return true;
  });
}

}  // namespace skep::wire
