#pragma once

// Aggregates' states as bytes, for another process that runs the same program.

#include <string>
#include <string_view>
#include <vector>

#include "common/error.h"

namespace skep::functions {

class StateWriter {
 public:
  template <class T>
    requires std::is_trivially_copyable_v<T>
  void put(const T& value) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
  }

  void put_text(std::string_view text) {
    put(static_cast<uint32_t>(text.size()));
    bytes += text;
  }

  template <class T>
  void put_all(const std::vector<T>& values) {
    put_text({reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)});
  }

  std::string bytes;
};

class StateReader {
 public:
  explicit StateReader(std::string_view bytes) : rest_(bytes) {}

  bool at_end() const { return rest_.empty(); }

  template <class T>
    requires std::is_trivially_copyable_v<T>
  void take(T& value) {
    next(sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
  }

  std::string_view take_text() {
    uint32_t size = 0;
    take(size);
    return next(size);
  }

  template <class T>
  void take_all(std::vector<T>& values) {
    const std::string_view bytes = take_text();
    values.resize(bytes.size() / sizeof(T));
    bytes.copy(reinterpret_cast<char*>(values.data()), values.size() * sizeof(T));
  }

 private:
  std::string_view next(size_t size) {
    if (size > rest_.size()) internal_error("An aggregate's saved state is cut short");
    const std::string_view bytes = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return bytes;
  }

  std::string_view rest_;
};

}  // namespace skep::functions
