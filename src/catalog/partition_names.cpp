#include "catalog/partition_names.h"

#include <algorithm>

#include "storage/layout.h"

namespace skep::catalog {

PartitionValues partition_values_of(std::string_view name) {
  PartitionValues values;
  for (const std::string_view part : split(name, '/')) {
    values.push_back(storage::unescape_path_name(part.substr(part.find('=') + 1)));
  }
  return values;
}

bool passes(const PartitionFilter& filter, const PartitionValues& values) {
  return std::ranges::all_of(filter, [&](const KeyFilter& condition) {
    return condition.matches(values.at(condition.key));
  });
}

}  // namespace skep::catalog
