// Preloaded into YARN's processes, some of whose servers can be given no address but "any".

#include <netinet/in.h>
#include <sys/syscall.h>
#include <unistd.h>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" int bind(int socket, const sockaddr* address, socklen_t size) noexcept {
  sockaddr_in narrowed{};
  if (address->sa_family == AF_INET) {
    narrowed = *reinterpret_cast<const sockaddr_in*>(address);
    if (narrowed.sin_addr.s_addr == INADDR_ANY) narrowed.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    address = reinterpret_cast<const sockaddr*>(&narrowed);
  }
  return static_cast<int>(syscall(SYS_bind, socket, address, size));
}
