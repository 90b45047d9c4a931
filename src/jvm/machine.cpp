#include "jvm/machine.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <list>
#include <thread>

#include "common/error.h"
#include "common/module.h"

namespace skep::jvm {
namespace {

namespace fs = std::filesystem;

const Setting kClassPath{"skep.java.classpath", SettingType::Text, "",
                         "Jars and folders of Hive's and Hadoop's classes, ahead of those of "
                         "HIVE_HOME and HIVE_AUX_JARS_PATH."};
const Setting kOptions{"skep.java.options", SettingType::Text, "",
                       "Options of the JVM that runs users' classes, such as -Xmx4g."};
const Setting kThreads{"skep.java.threads", SettingType::Integer, "0",
                       "The most threads in users' classes at once; 0 is one for each core. Use 1 "
                       "for classes whose static state is not thread-safe."};
const Setting kShowOutput{"skep.java.show.output", SettingType::Boolean, "false",
                          "Copy what users' classes print to standard error."};

constexpr size_t kMostIdle = 4;
constexpr int64_t kMostThreads = 64;
constexpr size_t kLargestRequest = size_t{1} << 30;

// Takes a folder, a class path and options, then the pipes. Java 8 ignores the opening of packages,
// which Hive's classes need from Java 16 on.
constexpr std::string_view kLauncher = R"(
  [ -z "$1" ] || cd "$1" || exit
  hadoop=$(hadoop_class_path) || exit
  classpath=$2${hadoop:+:$hadoop} options=$3 opens=
  shift 3
  for package in io lang lang.reflect net nio text time util util.concurrent \
      util.concurrent.atomic util.regex; do
    opens="$opens --add-opens=java.base/java.$package=ALL-UNNAMED"
  done
  set -f
  exec "$java" -XX:+IgnoreUnrecognizedVMOptions -XX:-UsePerfData -XX:-OmitStackTraceInFastThrow \
    $opens $options -cp "$classpath" skep.bridge.Bridge "$@"
)";

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

/// The JVMs that no statement is using, the most recently used first.
class Pool {
 public:
  static Pool& get() {
    static Pool pool;
    return pool;
  }

  /// The session's last one is best: it has its classes loaded.
  std::unique_ptr<storage::JavaProcess> take(const Launch& launch, uint64_t session) {
    const std::scoped_lock lock(mutex_);
    idle_.remove_if([](const Idle& idle) { return !idle.process->is_alive(); });
    auto found = std::ranges::find_if(
        idle_, [&](const Idle& idle) { return idle.launch == launch && idle.session == session; });
    if (found == idle_.end()) found = std::ranges::find(idle_, launch, &Idle::launch);
    if (found == idle_.end()) return nullptr;
    auto process = std::move(found->process);
    idle_.erase(found);
    return process;
  }

  void give(const Launch& launch, uint64_t session, std::unique_ptr<storage::JavaProcess> process) {
    const std::scoped_lock lock(mutex_);
    idle_.push_front({launch, session, std::move(process)});
    if (idle_.size() > kMostIdle) idle_.pop_back();
  }

 private:
  struct Idle {
    Launch launch;
    uint64_t session;
    std::unique_ptr<storage::JavaProcess> process;
  };

  std::mutex mutex_;
  std::list<Idle> idle_;
};

}  // namespace

std::vector<std::string> expand_jar_list(std::string_view list) {
  std::vector<std::string> paths;
  for (const std::string_view item : split(list, ',')) {
    for (std::string_view entry : split(trim(item), ':')) {
      if (entry.empty() || entry == "file") continue;
      if (entry.ends_with("/*")) entry.remove_suffix(2);
      paths.push_back(fs::absolute(entry).lexically_normal());
      const size_t first = paths.size();
      std::error_code not_a_folder;
      for (const auto& file : fs::directory_iterator(paths.back(), not_a_folder)) {
        if (file.path().extension() == ".jar") paths.push_back(file.path());
      }
      std::sort(paths.begin() + first, paths.end());
    }
  }
  return paths;
}

Launch::Launch(const Settings& settings, std::string working_folder)
    : folder(std::move(working_folder)),
      options(settings.text(kOptions)),
      show_output(settings.boolean(kShowOutput)) {
  const std::string home = environment("HIVE_HOME");
  std::vector<std::string> paths = expand_jar_list(
      fmt::format("{},{},{}", settings.text(kClassPath),
                  home.empty() ? "" : fmt::format("{0}/conf,{0}/lib,{0}/auxlib", home),
                  environment("HIVE_AUX_JARS_PATH")));
  if (paths.empty()) {
    unsupported(
        "Java classes need Hive's: install a JDK, Apache Hive 2.3 to 4.1 and Apache Hadoop, and "
        "set HIVE_HOME and HADOOP_HOME; or set HIVE_AUX_JARS_PATH to a folder with the jars "
        "hive-exec, hadoop-client-api, hadoop-client-runtime, slf4j-api, commons-logging and "
        "commons-math3");
  }
  paths.insert(paths.begin(), library_path("skep-bridge.jar"));
  class_path = fmt::to_string(fmt::join(paths, ":"));

  const std::string_view zone = trim(settings.find("hive.local.time.zone").value_or(""));
  if (!zone.empty() && !equals_ignore_case(zone, "local")) {
    options = fmt::format("-Duser.timezone={} {}", zone, options);
  }
  const int64_t wanted = settings.integer(kThreads);
  threads = std::clamp<int64_t>(wanted > 0 ? wanted : std::thread::hardware_concurrency(), 1,
                                kMostThreads);
}

void check_cancelled(const std::atomic<bool>& cancelled) {
  if (cancelled) throw Error(ErrorKind::Cancelled, "The statement was cancelled");
}

Machine::Machine(Launch launch, uint64_t session, const std::atomic<bool>& cancelled)
    : launch_(std::move(launch)),
      session_(session),
      cancelled_(cancelled),
      process_(Pool::get().take(launch_, session)) {
  if (process_) return;
  process_ = std::make_unique<storage::JavaProcess>(storage::JavaProcess::Launch{
      .script = kLauncher,
      .arguments = {launch_.folder, launch_.class_path, launch_.options},
      .channels = launch_.threads,
      .echo = launch_.show_output});
}

Machine::~Machine() {
  if (process_->is_alive()) Pool::get().give(launch_, session_, std::move(process_));
}

void Machine::call(std::span<const std::string_view> request, Reply& reply,
                   std::string_view subject) {
  size_t size = 0;
  for (const std::string_view field : request) size += field.size();
  if (size > kLargestRequest) fail("{}: one batch of rows exceeds the limit of 1 GiB", subject);

  if (!process_->call(request, reply, &cancelled_)) {
    check_cancelled(cancelled_);
    const std::scoped_lock lock(mutex_);
    if (fatal_failure_.empty()) {
      fatal_failure_ = fmt::format("{}: Java {}", subject, process_->last_words());
    }
    fail("{}", fatal_failure_);
  }
  FieldReader failure(reply.fields.at(0));
  reply.fields.erase(reply.fields.begin());
  if (failure.at_end()) return;
  const std::string_view text = failure.text();
  const std::string message =
      text.starts_with(subject) ? std::string(text) : fmt::format("{}: {}", subject, text);
  if (failure.boolean()) {
    const std::scoped_lock lock(mutex_);
    fatal_failure_ = message;
    process_->stop();
  }
  fail("{}", message);
}

JavaObject::JavaObject(MachinePtr machine, std::string class_name)
    : machine_(std::move(machine)), class_name_(std::move(class_name)) {
  static std::atomic<int64_t> handles = 0;
  handle_ = ++handles;
}

JavaObject::~JavaObject() {
  try {
    call("release");
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): its results are all in.
  }
}

void JavaObject::call(std::string_view operation, std::string_view parameters,
                      std::span<const FieldWriter> columns, Reply& reply) const {
  FieldWriter head;
  head.text(operation).number(handle_).append(parameters);
  std::vector<std::string_view> request{head.view()};
  for (const FieldWriter& column : columns) request.push_back(column.view());
  machine_->call(request, reply, class_name_);
}

Reply JavaObject::call(std::string_view operation, std::string_view parameters) const {
  Reply reply;
  call(operation, parameters, {}, reply);
  return reply;
}

}  // namespace skep::jvm
