#pragma once

// Code that needs a heavy library lives in a shared module (see cmake/Modules.cmake), so that
// statements that do not use it do not pay for loading it. Settings must be declared outside the
// module: they have to be known before it loads.

#include <string>
#include <string_view>

namespace skep {

/// The path of a file in ../lib, relative to the executable.
std::string library_path(std::string_view name);

/// Loads ../lib/libskep_NAME.so, relative to the executable, and returns the address of an
/// `extern "C"` symbol in it. Modules are never unloaded. Thread-safe.
void* module_symbol(std::string_view module, const char* symbol);

/// The same, for a function or an object of type T. Keep the result in a static local.
template <class T>
T& module_entry(std::string_view module, const char* symbol) {
  return *reinterpret_cast<T*>(module_symbol(module, symbol));
}

}  // namespace skep
