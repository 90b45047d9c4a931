#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "common/strings.h"

namespace skep {

/// A Hive setting that changes results or stored data, and that Skep does not implement.
struct FixedSetting {
  std::string_view name;
  /// The values that mean what Skep does, separated by '|'.
  std::string_view accepted;
  std::string_view behaviour;  // What Skep does, to follow the word "Skep".

  std::vector<std::string_view> values() const { return split(accepted, '|'); }
};

std::span<const FixedSetting> fixed_settings();
const FixedSetting* find_fixed_setting(std::string_view name);

/// Fails if `name` is a fixed setting and `value` asks for another behaviour.
void refuse_if_not_implemented(std::string_view name, std::string_view value);

}  // namespace skep
