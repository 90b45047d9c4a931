#include "formats/table_spec.h"

#include <charconv>
#include <cstdint>

#include "common/utf8.h"

namespace skep::formats {

TableSpec::TableSpec(const catalog::StorageDescriptor& storage, const Properties& table_parameters,
                     const Settings& session)
    : columns(storage.columns), properties(table_parameters), settings(session) {
  properties.insert(storage.serde_parameters.begin(), storage.serde_parameters.end());
}

std::optional<std::string_view> TableSpec::find(std::string_view name) const {
  const auto found = properties.find(name);
  if (found == properties.end()) return {};
  return found->second;
}

bool TableSpec::flag(std::string_view name, bool fallback) const {
  const auto value = find(name);
  return value ? equals_ignore_case(*value, "true") : fallback;
}

char delimiter_byte(std::optional<std::string_view> spelling, char fallback) {
  if (!spelling || spelling->empty()) return fallback;
  const std::string_view text = *spelling;
  int8_t number = 0;
  if (const auto read = std::from_chars(text.data(), text.data() + text.size(), number);
      read.ec == std::errc{} && read.ptr == text.data() + text.size()) {
    return number;
  }
  // Of a character outside ASCII, Hive keeps the low byte of its number.
  size_t at = 0;
  const char32_t character = utf8::decode(text, at);
  return character == utf8::kReplacement ? text[0] : static_cast<char>(character);
}

}  // namespace skep::formats
