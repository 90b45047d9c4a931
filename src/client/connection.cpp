#include "client/connection.h"

#include "common/module.h"

namespace skep::client {

std::unique_ptr<Connection> connect(const Address& address) {
  static auto& open = module_entry<Connection*(const Address&)>("hs2_client", "skep_connect");
  return std::unique_ptr<Connection>(open(address));
}

}  // namespace skep::client
