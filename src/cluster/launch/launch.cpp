#include "cluster/runner.h"
#include "common/error.h"

namespace skep::cluster {

std::unique_ptr<Runner> launch(const Settings& settings, const std::string&,
                               const std::atomic<bool>&) {
  unsupported("{}={} is not supported", kCluster.name, settings.text(kCluster));
}

}  // namespace skep::cluster
