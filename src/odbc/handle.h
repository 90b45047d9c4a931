#pragma once

#include <sql.h>
#include <sqlext.h>

#include <string>
#include <string_view>
#include <vector>

#include "client/connection.h"

namespace skep::odbc {

struct Diagnostic {
  std::string state;
  std::string message;
  int code = 0;
};

/// What every ODBC handle is, and what the application holds a pointer to.
struct Handle {
  virtual ~Handle() = default;

  void warn(std::string_view state, std::string message) {
    diagnostics.push_back({std::string(state), std::move(message)});
  }
  /// Records the exception that is being handled, ahead of any warnings.
  void record_current_error() noexcept;

  std::vector<Diagnostic> diagnostics;  // Of the latest call.
};

template <class... Args>
[[noreturn]] void fail_with(std::string_view state, fmt::format_string<const Args&...> format,
                            const Args&... args) {
  throw client::SqlError(state, fmt::format(format, args...));
}

inline SQLHANDLE to_handle(Handle* handle) { return handle; }

template <class T>
T& from_handle(SQLHANDLE handle) {
  return *static_cast<T*>(static_cast<Handle*>(handle));
}

/// Runs the body of an ODBC call on a handle of type T. The body returns a code or nothing; an
/// exception is an error, and a warning turns success into SQL_SUCCESS_WITH_INFO.
template <class T, class Body>
SQLRETURN call(SQLHANDLE handle, Body body) noexcept {
  if (!handle) return SQL_INVALID_HANDLE;
  T& self = from_handle<T>(handle);
  self.diagnostics.clear();
  try {
    if constexpr (std::is_void_v<decltype(body(self))>) {
      body(self);
    } else if (const SQLRETURN code = body(self); code != SQL_SUCCESS) {
      return code;
    }
    return self.diagnostics.empty() ? SQL_SUCCESS : SQL_SUCCESS_WITH_INFO;
  } catch (const std::exception&) {
    self.record_current_error();
    return SQL_ERROR;
  }
}

/// Stores through a pointer that the application may have left null, or not have aligned.
template <class T, class V>
void put(void* out, V value) {
  const auto converted = static_cast<T>(value);
  if (out) std::memcpy(out, &converted, sizeof converted);
}

inline void put_pointer(void* out, void* value) {
  put<uintptr_t>(out, reinterpret_cast<uintptr_t>(value));
}

template <class T>
T load(const void* in) {
  T value;
  std::memcpy(&value, in, sizeof value);
  return value;
}

}  // namespace skep::odbc
