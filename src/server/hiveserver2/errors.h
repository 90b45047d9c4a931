#pragma once

#include <wire/hiveserver2_types.h>

#include "server/operation.h"

namespace skep::server::hiveserver2 {

/// For a call that failed, apart from any statement.
wire::hs2::Status status_of(const Error& error);

/// For a statement that failed: Skep's message inside Hive's frame, with Hive's SQL state and
/// number, by which clients tell errors apart.
wire::hs2::Status status_of(const Failure& failure, State state, std::string_view statement);

}  // namespace skep::server::hiveserver2
