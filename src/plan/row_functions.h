#pragma once

// The functions that the planner adds by itself. They are all here so that bind_again knows them.

#include "plan/origin.h"
#include "plan/trees.h"
#include "types/time_zone.h"

namespace skep::plan {

/// Functions of one value. All but the first give a STRING.
inline constexpr std::string_view kFail = "fail";  // With its argument as the message.
inline constexpr std::string_view kPartitionText = "partition_text";
inline constexpr std::string_view kScriptEscape = "script_escape";
inline constexpr std::string_view kScriptUnescape = "script_unescape";
inline constexpr std::string_view kScriptJson = "script_json";

Expr make_row_function(std::string_view name, Type result, ExprPtr value, const TimeZone& zone);

/// A call that a TupleSearch or Expression origin defines.
Expr make_defined_call(std::string name, Type result, Exprs arguments, const OriginPtr& origin);

/// A TIMESTAMP as a number of seconds, whatever the session's zone.
inline constexpr std::string_view kUtcSeconds = "utc_seconds";
functions::BoundScalar bind_utc_seconds(const Type& result, const functions::Context& context);

/// The text that the catalog holds for a partition's value, which is not NULL.
std::string canonical_partition_text(const Value& value, const Type& type, const TimeZone& zone);

}  // namespace skep::plan
