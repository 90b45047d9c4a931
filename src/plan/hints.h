#pragma once

#include "plan/bind/scope.h"
#include "sql/ast_query.h"

namespace skep::plan {

/// The plan of a FROM clause, with Scan::broadcast set under each table that MAPJOIN or BROADCAST
/// names. Other hints, and unknown names, change nothing.
PlanPtr apply_hints(const Relation& from, std::span<const sql::Hint> hints);

}  // namespace skep::plan
