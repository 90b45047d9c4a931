#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/settings.h"

namespace skep::driver {

/// A text whose variables were replaced, and the way back to the text as it was written.
class Substituted {
 public:
  Substituted() = default;
  explicit Substituted(std::string_view text) : text_(text) {}

  const std::string& text() const { return text_; }

  /// A byte that came from a variable's value maps to the start of the reference.
  size_t original_offset(size_t offset) const;

 private:
  friend class Variables;

  struct Replacement {
    size_t start = 0;  // In the text after the pass.
    size_t size = 0;
    size_t original_start = 0;
    size_t original_size = 0;
  };

  std::string text_;
  std::vector<std::vector<Replacement>> passes_;
};

/// What `${...}` refers to: hivevar, hiveconf, env and system names.
class Variables {
 public:
  explicit Variables(const std::string& user);

  Properties hive;
  Properties system;  // Stands in for Java's system properties.
  /// hiveconf values that a user without the admin role gave to names that Skep does not declare.
  /// They are kept out of the settings, which scripts, jars and Hadoop's client are given whole.
  Properties inert;
  /// If set, it is given each name that `find` is asked for, and may refuse it by throwing.
  std::function<void(std::string_view)> check_read;

  /// `name` is what stands between the braces. With no prefix it is a hivevar.
  std::optional<std::string> find(std::string_view name, const Settings& settings) const;

  /// Replaces references until none is left that has a value. The others stay as they are.
  Substituted substitute(std::string_view text, const Settings& settings) const;
};

/// The process's environment variables.
Properties environment();
/// None if it is unset or empty.
std::optional<std::string> environment_variable(const char* name);

/// The first `${name}` in `text` at or after `from`.
std::optional<std::string_view> find_reference(std::string_view text, size_t from = 0);

inline std::string_view referenced_name(std::string_view reference) {
  return reference.substr(2, reference.size() - 3);
}

}  // namespace skep::driver
