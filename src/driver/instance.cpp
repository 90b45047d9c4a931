#include "driver/instance.h"

#include <filesystem>

#include "common/error.h"
#include "driver/variables.h"
#include "storage/remote/remote.h"

namespace skep::driver {

Instance::Instance(std::string home_folder) : home(std::move(home_folder)) {
  storage::register_remote_file_systems();
}

std::string default_home() {
  namespace fs = std::filesystem;
  if (const auto home = environment_variable("SKEP_HOME")) return fs::absolute(*home);
  const auto data = environment_variable("XDG_DATA_HOME");
  if (data && data->starts_with('/')) return fs::path(*data) / "skep";
  if (const auto home = environment_variable("HOME")) return fs::path(*home) / ".local/share/skep";
  fail("neither SKEP_HOME nor HOME is set; set SKEP_HOME to the folder for Skep's tables");
}

}  // namespace skep::driver
