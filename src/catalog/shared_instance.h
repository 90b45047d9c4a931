#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

namespace skep::catalog {

/// The process's one T for `key`. It is made from `arguments` unless someone still has it.
template <class T, class... Arguments>
std::shared_ptr<T> shared_instance(const std::string& key, const Arguments&... arguments) {
  static std::mutex mutex;
  static std::map<std::string, std::weak_ptr<T>> instances;
  const std::scoped_lock lock(mutex);
  std::shared_ptr<T> instance = instances[key].lock();
  if (!instance) instances[key] = instance = std::make_shared<T>(arguments...);
  return instance;
}

}  // namespace skep::catalog
