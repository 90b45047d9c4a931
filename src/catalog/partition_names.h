#pragma once

#include "catalog/catalog.h"

namespace skep::catalog {

/// The inverse of partition_name.
PartitionValues partition_values_of(std::string_view name);

bool passes(const PartitionFilter& filter, const PartitionValues& values);

}  // namespace skep::catalog
