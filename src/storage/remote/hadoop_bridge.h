#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "storage/java_process.h"

namespace skep::storage {

/// A Java process that runs HadoopBridge.java on the user's Hadoop client, which brings their
/// configuration, high availability and Kerberos with it. Thread-safe.
class HadoopBridge {
 public:
  /// An empty `classpath` is that of the installed Hadoop.
  explicit HadoopBridge(const std::string& classpath);

  /// Returns the results. A failure's message is "Cannot `action` `path`: " and the cause.
  std::vector<std::string> call(const std::vector<std::string_view>& request,
                                std::string_view action, std::string_view path);

  bool is_alive() const { return process_.is_alive(); }

 private:
  JavaProcess process_;
};

}  // namespace skep::storage
