#include "common/module.h"

#include <dlfcn.h>

#include <filesystem>

#include "common/error.h"

namespace skep {

std::string library_path(std::string_view name) {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() / "lib" / name;
}

void* module_symbol(std::string_view module, const char* symbol) {
  const std::string path = library_path(fmt::format("libskep_{}.so", module));
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* address = library ? dlsym(library, symbol) : nullptr;
  if (!address) {
    fail("Cannot load Skep's {} module: {}. Keep the lib folder of the same build beside bin",
         module, dlerror());
  }
  return address;
}

}  // namespace skep
