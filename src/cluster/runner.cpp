#include "cluster/runner.h"

#include "storage/path.h"
#include "warehouse/warehouse.h"

namespace skep::cluster {
namespace {

const Setting kSharedFolder{
    "skep.cluster.shared.dir", SettingType::Text, "",
    "A folder that the driver and all tasks can write, for large results and other files that last "
    "one statement. Empty means .skep-cluster in the warehouse folder."};

}  // namespace

const Setting kCluster{"skep.cluster", SettingType::Text, "",
                       "Where large queries run: a Spark master URL, mapreduce, or processes (in "
                       "turn on this machine, for tests). Empty means in process."};
const Setting kTaskMemory{"skep.cluster.task.memory", SettingType::Size, "1GB",
                          "Memory for one task on a cluster, past which it spills to disk."};
const Setting kTaskThreads{"skep.cluster.task.threads", SettingType::Integer, "1",
                           "Threads that run one task on a cluster."};

std::string shared_folder(const Settings& settings) {
  const std::string_view chosen = settings.text(kSharedFolder);
  if (!chosen.empty()) return storage::qualify(chosen, settings);
  return storage::join(storage::qualify(settings.text(warehouse::kWarehouseDir), settings),
                       ".skep-cluster");
}

}  // namespace skep::cluster
