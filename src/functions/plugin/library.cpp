#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <map>
#include <mutex>

#include "common/error.h"
#include "functions/plugin/boundary.h"

namespace skep::functions {
namespace {

namespace fs = std::filesystem;

/// Loads a copy. Overwriting a file that is in use would crash the process, and the loader would
/// take a new build for the old one of the same path.
void* open_copy(const std::string& path) {
  // Left open, so that no later copy has its name.
  const int copy = memfd_create(fs::path(path).filename().c_str(), MFD_CLOEXEC);
  if (copy < 0) fail("Cannot load {}: {}", path, std::strerror(errno));
  const std::string name = fmt::format("/proc/self/fd/{}", copy);
  std::ofstream(name, std::ios::binary) << std::ifstream(path, std::ios::binary).rdbuf();
  if (void* library = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL)) return library;
  std::string_view reason = dlerror();
  close(copy);
  if (reason.starts_with(name + ": ")) reason.remove_prefix(name.size() + 2);
  fail("Cannot load {}: {}", path, reason);
}

template <class Function>
Function* entry(void* library, const char* name, const std::string& path) {
  void* address = dlsym(library, name);
  if (!address) fail("{} is not a plug-in: it has no {}. Declare it with SKEP_PLUGIN", path, name);
  return reinterpret_cast<Function*>(address);
}

}  // namespace

std::span<const SkepFunction> plugin_functions(const std::string& path) {
  static std::mutex mutex;
  static std::map<std::pair<std::string, fs::file_time_type>, void*> libraries;
  std::error_code error;
  const fs::file_time_type modified = fs::last_write_time(path, error);
  if (error || access(path.c_str(), R_OK) != 0) {
    fail("Cannot load {}: {}", path, error ? error.message() : std::strerror(errno));
  }
  const std::scoped_lock lock(mutex);
  void*& library = libraries[{path, modified}];
  if (!library) library = open_copy(path);

  const uint32_t version =
      entry<decltype(skep_plugin_version)>(library, "skep_plugin_version", path)();
  if (version != SKEP_PLUGIN_VERSION) {
    fail(
        "{} was built for version {} of the plug-in boundary, but this is version {}; build it "
        "again with this Skep's include/skep/plugin.h",
        path, version, SKEP_PLUGIN_VERSION);
  }
  const SkepFunction* functions = nullptr;
  size_t count = 0;
  const auto list = entry<decltype(skep_plugin_functions)>(library, "skep_plugin_functions", path);
  if (const char* message = list(&functions, &count)) fail("Cannot load {}: {}", path, message);
  return {functions, count};
}

}  // namespace skep::functions
