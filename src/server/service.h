#pragma once

#include <string>
#include <vector>

namespace skep::server {

/// One protocol of the server, started in module/serve.cpp. It listens from when it is made. Its
/// destructor ends its connections, after the sessions have been drained and closed.
class Service {
 public:
  virtual ~Service() = default;

  struct Address {
    std::string name;  // "Web UI"
    std::string url;
  };

  /// For the start-up message.
  virtual std::vector<Address> addresses() const = 0;
};

}  // namespace skep::server
