#pragma once

// The model's objects as CBOR documents, which hold any bytes and can gain fields.

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/model.h"

namespace skep::catalog {

/// For Database, Table, StorageDescriptor, Partition, Function, Properties, and vectors of
/// ColumnStatistics and of strings.
template <class Object>
std::string encode(const Object& object);

/// Fails on bytes that encode did not make.
template <class Object>
Object decode(std::string_view bytes);

}  // namespace skep::catalog
