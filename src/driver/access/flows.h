#pragma once

// A statement's plans, made without running anything.

#include <string>
#include <vector>

#include "driver/session.h"
#include "sql/ast.h"

namespace skep::driver::access {

/// Rows on their way to a table, a view, a folder or the client.
struct Flow {
  std::string target;                // "database.table" or a path; empty for the client.
  std::vector<std::string> columns;  // What the plan's first outputs become; none for deletions.
  plan::PlanPtr plan;
};

/// Analyzes the queries of a statement that the Guard has admitted, and so adds the tables that
/// they read to its footprint. Also names the partitions of each table there, but for those that
/// rows will choose. Fails as the statement's analysis would.
std::vector<Flow> complete_footprint(Session& session, const sql::Statement& statement);

}  // namespace skep::driver::access
