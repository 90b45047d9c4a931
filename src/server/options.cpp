#include "server/options.h"

#include "common/module.h"

namespace skep::server {

void serve(const Options& options) {
  module_entry<void(const Options&)>("services", "skep_serve")(options);
}

}  // namespace skep::server
