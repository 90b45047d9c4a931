#pragma once

namespace skep::catalog {

/// A partition with this SerDe property takes no SerDe property from its table.
inline constexpr const char* kOwnSerDeProperties = "skep.serde.own.properties";

}  // namespace skep::catalog
