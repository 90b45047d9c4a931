#pragma once

// Other tools keep tables in a metastore whose descriptors are only placeholders: the files in the
// folder are not the rows.

#include "catalog/model.h"

namespace skep::catalog {

/// "an Iceberg table" or the like; empty for a table whose descriptor tells the truth.
std::string foreign_kind(const Table& table);

/// Refuses such a table by name, and one with a column whose type Skep does not know.
void require_native(const Table& table);

}  // namespace skep::catalog
