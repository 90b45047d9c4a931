#include "storage/remote/hadoop_bridge.h"

#include "common/error.h"
#include "common/strings.h"

namespace skep::storage {
namespace {

constexpr size_t kChannels = 8;

constexpr std::string_view kSource =
#include "hadoop_bridge_source.inc"
    ;

// Takes the class path, which may be empty, then the bridge's source and arguments.
constexpr std::string_view kLauncher = R"(
  classpath=${1:-$(hadoop_class_path)} || exit
  shift
  if [ -z "$classpath" ]; then
    echo "no Hadoop client was found; set HADOOP_HOME, or skep.hdfs.classpath to its jars"
    exit 1
  fi
  exec "$java" -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xmx1g \
    $HADOOP_CLIENT_OPTS -cp "${HADOOP_CONF_DIR:+$HADOOP_CONF_DIR:}$classpath" --source 11 "$@"
)";

}  // namespace

HadoopBridge::HadoopBridge(const std::string& classpath)
    : process_({kLauncher, {classpath}, kSource, kChannels}) {}

std::vector<std::string> HadoopBridge::call(const std::vector<std::string_view>& request,
                                            std::string_view action, std::string_view path) {
  JavaProcess::Reply reply;
  if (!process_.call(request, reply)) {
    const std::string ending = process_.last_words();
    fail("Cannot {} {}: the Hadoop client, which needs a JDK 11 or later, {}", action, path,
         ending.find("compilation failed") == ending.npos
             ? ending
             : "stopped: its class path lacks Hadoop's jars; check HADOOP_HOME or "
               "skep.hdfs.classpath");
  }
  if (!reply.fields[0].empty()) fail("Cannot {} {}: {}", action, path, trim(reply.fields[0]));
  return {reply.fields.begin() + 1, reply.fields.end()};
}

}  // namespace skep::storage
