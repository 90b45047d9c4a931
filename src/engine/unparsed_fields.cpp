#include "engine/unparsed_fields.h"

#include <fmt/format.h>

namespace skep::engine {

void UnparsedFields::add(size_t column, size_t position, const std::string& file,
                         std::string_view text) {
  constexpr size_t kShownBytes = 80;
  Tally& tally = columns_[column];
  if (tally.count == 0) tally = {0, position, file, std::string(text.substr(0, kShownBytes))};
  ++tally.count;
}

void UnparsedFields::merge(const UnparsedFields& other) {
  for (const auto& [column, theirs] : other.columns_) {
    Tally& ours = columns_[column];
    const uint64_t count = ours.count + theirs.count;
    if (ours.count == 0 || theirs.position < ours.position) ours = theirs;
    ours.count = count;
  }
}

void UnparsedFields::report(const catalog::Table& table,
                            const std::function<void(const std::string&)>& warn) const {
  for (const auto& [column, tally] : columns_) {
    const Field& field = table.storage.columns[column];
    const bool is_time = field.type.is(TypeKind::Timestamp);
    warn(
        fmt::format("{} {} of {}.{} did not parse as {} and became NULL; the first is {:?} in {}{}",
                    tally.count, tally.count == 1 ? "value" : "values", table.qualified_name(),
                    field.name, field.type, tally.text, tally.file,
                    is_time ? ". The SerDe property timestamp.formats names other patterns" : ""));
  }
}

}  // namespace skep::engine
