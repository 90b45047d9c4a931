#pragma once

// Users' classes run in child processes. A session has one to itself for as long as a statement
// uses it, so that a class that exits, hangs or fills the heap harms no other session. Between
// statements the process waits in a pool.

#include <atomic>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "common/settings.h"
#include "jvm/values.h"
#include "storage/java_process.h"

namespace skep::jvm {

using Reply = storage::JavaProcess::Reply;

/// How a JVM is started. Sessions whose launches are equal can take turns on one.
struct Launch {
  /// Fails, saying what to install, if nothing names Hive's classes. An empty `working_folder` is
  /// this process's.
  Launch(const Settings& settings, std::string working_folder);
  bool operator==(const Launch&) const = default;

  std::string folder;
  std::string class_path;
  std::string options;
  size_t threads = 1;
  bool show_output = false;
};

/// The paths in a list such as HIVE_AUX_JARS_PATH, with each folder's jars after it.
std::vector<std::string> expand_jar_list(std::string_view list);

void check_cancelled(const std::atomic<bool>& cancelled);

/// A JVM on loan to a session. Thread-safe.
class Machine {
 public:
  Machine(Launch launch, uint64_t session, const std::atomic<bool>& cancelled);
  Machine(const Machine&) = delete;
  Machine& operator=(const Machine&) = delete;
  ~Machine();

  bool serves(const Launch& launch) const { return launch == launch_ && process_->is_alive(); }

  /// Fails with the exception, or with how the process ended. `subject` is the class at work.
  /// The reply's fields are those of the bridge's answer.
  void call(std::span<const std::string_view> request, Reply& reply, std::string_view subject);

 private:
  const Launch launch_;
  const uint64_t session_;
  const std::atomic<bool>& cancelled_;
  std::unique_ptr<storage::JavaProcess> process_;
  std::mutex mutex_;
  std::string fatal_failure_;  // Why the process was stopped, for the other threads to report.
};
using MachinePtr = std::shared_ptr<Machine>;

/// One of the bridge's services, which is closed with this. Its first call creates it. Thread-safe.
class JavaObject {
 public:
  JavaObject(MachinePtr machine, std::string class_name);
  JavaObject(const JavaObject&) = delete;
  JavaObject& operator=(const JavaObject&) = delete;
  ~JavaObject();

  void call(std::string_view operation, std::string_view parameters,
            std::span<const FieldWriter> columns, Reply& reply) const;
  Reply call(std::string_view operation, std::string_view parameters = {}) const;

 private:
  MachinePtr machine_;
  std::string class_name_;
  int64_t handle_;
};

}  // namespace skep::jvm
