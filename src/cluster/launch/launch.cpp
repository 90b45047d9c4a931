#include "cluster/launch/launch.h"

#include <filesystem>

#include "cluster/exchange/output.h"
#include "cluster/launch/adapter.h"
#include "common/error.h"
#include "common/module.h"
#include "common/secrets.h"
#include "jvm/machine.h"

namespace skep::cluster {
namespace {

namespace fs = std::filesystem;

const Setting kWaitTimeout{
    "skep.cluster.wait.timeout", SettingType::Duration, "10min",
    "How long a statement waits for a cluster to give it a first executor or container."};
const Setting kBundleFolder{
    "skep.cluster.bundle.dir", SettingType::Text, "",
    "A local folder for the packed copy of Skep that is sent to a cluster's nodes. Empty means "
    "skep/bundles in XDG_CACHE_HOME or ~/.cache."};
const Setting kLogFile{"skep.cluster.log.file", SettingType::Text, "",
                       "A local file to which the Spark driver or the MapReduce client appends its "
                       "log. Empty means one that lasts as long as the session."};

// Each script takes the log file and the jar first.
constexpr std::string_view kSparkScript = R"(
  exec >>"$1" 2>&1; shift 2
  submit=${SPARK_HOME:+$SPARK_HOME/bin/}spark-submit
  if ! command -v "$submit" >/dev/null; then
    echo "$submit was not found; set SPARK_HOME to an installation of Spark 3.5 or 4"
    exit 127
  fi
  exec "$submit" --deploy-mode client --class skep.cluster.SparkBackend "$@"
)";

constexpr std::string_view kMapReduceScript = R"(
  exec >>"$1" 2>&1; jar=$2 classpath=$3; shift 3
  if [ ! -d "$HADOOP_CONF_DIR" ]; then
    echo "set HADOOP_CONF_DIR to the folder of the cluster's core-site.xml and yarn-site.xml"
    exit 1
  fi
  if [ -z "${classpath:=$(hadoop_class_path)}" ]; then
    echo "no Hadoop client was found; set HADOOP_HOME, or skep.hdfs.classpath to its jars"
    exit 1
  fi
  exec "$java" -XX:TieredStopAtLevel=1 -XX:+UseSerialGC $HADOOP_CLIENT_OPTS \
    -cp "$jar:$HADOOP_CONF_DIR:$classpath" skep.cluster.MapReduceBackend "$@"
)";

constexpr std::string_view kMapReduce = "mapreduce";

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](auto prefix) { return text.starts_with(prefix); });
}

bool is_spark_master(std::string_view url) {
  return url == "yarn" || url == "local" ||
         starts_with_any(url, {"spark://", "k8s://", "local[", "local-cluster["});
}

bool holds_secret(const std::string& name, const std::string& value) {
  return is_secret(name) || hide_secrets(value) != value;
}

std::string bundle_folder(const Settings& settings, const std::string& scratch_folder) {
  if (!settings.text(kBundleFolder).empty()) return fs::absolute(settings.text(kBundleFolder));
  for (const auto& [variable, below] : {std::pair("XDG_CACHE_HOME", ""), {"HOME", ".cache"}}) {
    const char* folder = std::getenv(variable);
    if (folder && *folder) return fs::absolute(folder) / below / "skep/bundles";
  }
  return scratch_folder;
}

/// What users' classes need on a node. Of an installed Hive that is hive-exec, as in its own jobs.
std::vector<std::string> hive_jars(const Settings& settings) {
  const auto variable = [](const char* name) {
    const char* value = std::getenv(name);
    return std::string(value ? value : "");
  };
  std::vector<std::string> jars;
  const auto add = [&](std::string_view list, std::string_view prefix) {
    for (const fs::path jar : jvm::expand_jar_list(list)) {
      if (fs::is_regular_file(jar) && jar.filename().string().starts_with(prefix)) {
        jars.push_back(jar);
      }
    }
  };
  add(settings.find("skep.java.classpath").value_or(""), "");
  if (const std::string home = variable("HIVE_HOME"); !home.empty()) {
    add(home + "/lib", "hive-exec");
    add(home + "/auxlib", "");
  }
  add(variable("HIVE_AUX_JARS_PATH"), "");
  return jars;
}

}  // namespace

Properties cluster_settings(const Settings& settings) {
  const bool is_mapreduce = settings.text(kCluster) == kMapReduce;
  Properties chosen;
  for (const auto& [name, value] : settings.values()) {
    if (is_mapreduce) {
      // A job's settings last in its history.
      if (starts_with_any(name, {"mapreduce.", "mapred.", "yarn.", "dfs."}) &&
          !holds_secret(name, value)) {
        chosen.emplace(name, value);
      }
    } else if (name.starts_with("dfs.")) {
      chosen.emplace("spark.hadoop." + name, value);
    } else if (name.starts_with("spark.") && !name.starts_with("spark.sql.")) {
      chosen.emplace(name, value);
    }
  }
  return chosen;
}

std::unique_ptr<Runner> launch(const Settings& settings, const std::string& scratch_folder,
                               const std::atomic<bool>& cancelled) {
  const std::string cluster(settings.text(kCluster));
  if (cluster != kMapReduce && !is_spark_master(cluster)) {
    fail(
        "{}={} names no cluster; use spark://HOST:PORT, yarn, k8s://URL, local-cluster[N,CORES,MB] "
        "or mapreduce",
        kCluster.name, cluster);
  }
  for (const Setting* setting : {&kTaskThreads, &kTaskMemory, &kWaitTimeout}) {
    if (std::strtod(std::string(settings.text(*setting)).c_str(), nullptr) <= 0) {
      fail("{} must be above 0", setting->name);
    }
  }
  fs::create_directories(scratch_folder);
  std::string log(settings.text(kLogFile));
  if (log.empty()) log = fmt::format("{}/cluster-{}.log", scratch_folder, unique_name());
  const std::string jar = library_path("skep-cluster.jar");

  Adapter::Request start("start");
  start.view(jar).text(fs::read_symlink("/proc/self/exe"));
  start.text(bundle_folder(settings, scratch_folder)).number(settings.bytes(kTaskMemory));
  start.number(settings.integer(kTaskThreads)).number(settings.milliseconds(kWaitTimeout));
  const std::vector<std::string> for_nodes = hive_jars(settings);
  start.number(for_nodes.size());
  for (const std::string& path : for_nodes) start.view(path);

  storage::JavaProcess::Launch java{.arguments = {log, jar}};
  const Properties passed = cluster_settings(settings);
  if (cluster == kMapReduce) {
    java.script = kMapReduceScript;
    java.arguments.emplace_back(settings.find("skep.hdfs.classpath").value_or(""));
    for (const auto& [name, value] : passed) start.view(name).view(value);
  } else {
    java.script = kSparkScript;
    java.arguments.insert(java.arguments.end(), {"--master", cluster});
    if (!passed.contains("spark.app.name")) java.arguments.emplace_back("--name=Skep");
    for (const auto& [name, value] : passed) {
      // spark-submit acts on some itself, but anyone can read a command line.
      if (holds_secret(name, value)) {
        start.view(name).view(value);
      } else {
        java.arguments.push_back(fmt::format("--conf={}={}", name, value));
      }
    }
    java.arguments.push_back(jar);
  }
  auto adapter = std::make_unique<Adapter>(cluster, java, log, settings.values());
  adapter->start(start, cancelled);
  return adapter;
}

}  // namespace skep::cluster
