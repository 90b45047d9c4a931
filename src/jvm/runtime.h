#pragma once

#include <functional>
#include <map>
#include <span>

#include "jvm/machine.h"

namespace skep::jvm {

/// Gives a session a JVM in which its jars are loaded. Thread-safe.
class Runtime {
 public:
  /// What it needs of the session, which outlives it.
  struct Session {
    const Settings& settings;
    const std::atomic<bool>& cancelled;
    const std::vector<std::string>& jars;   // As ADD JAR was given them.
    const std::vector<std::string>& files;  // The local paths of ADD FILE.
    std::function<std::string()> scratch_folder;
  };

  explicit Runtime(Session session);

  /// Starts one if need be. The session has it until every copy of the pointer is gone.
  MachinePtr machine();

  /// The local paths of the session's jars. Those on other storage are fetched, once. A jar that
  /// cannot be had is left out, and the reason goes in `problems`.
  std::vector<std::string> local_jars(std::vector<std::string>& problems);
  /// The local path of a jar or a plug-in. Fails if there is no such file.
  std::string fetch(const std::string& uri);

  /// A new, empty, local folder.
  std::string new_folder();

  const Session& session() const { return session_; }

 private:
  std::string working_folder();

  const Session session_;
  const uint64_t id_;
  std::recursive_mutex mutex_;
  std::weak_ptr<Machine> machine_;
  std::string described_;                       // What that machine was last told of the session.
  std::map<std::string, std::string> fetched_;  // By path, size and time.
  std::vector<std::string> linked_files_;
  std::string working_folder_;
  size_t folders_made_ = 0;
};

}  // namespace skep::jvm
