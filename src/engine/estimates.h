#pragma once

// How many rows DuckDB's logical operators give. Plans depend on these figures; results never do.

#include <duckdb/planner/column_binding_map.hpp>

#include "engine/duckdb.h"
#include "plan/join_graph.h"

namespace skep::engine {

using Domain = plan::JoinGraph::Domain;

/// The share of rows taken to pass a condition of which nothing is known.
inline constexpr double kUnknownSelectivity = 0.25;

struct Estimate {
  double rows = 1;
  double unfiltered_rows = 1;
  duck::column_binding_map_t<Domain> domains;

  /// Of a column, or of a value computed from columns.
  Domain domain_of(const duck::Expression& value) const;
};

/// With `sampled`, a scan's filters are run on some of its rows.
Estimate estimate_scan(duck::ClientContext& client, duck::LogicalGet& scan, bool sampled);

/// For any operator but a scan, given its inputs'.
Estimate estimate_operator(duck::LogicalOperator& op, std::vector<Estimate> inputs);

/// The share of a semi or anti join's left rows that it keeps.
double kept_share(const duck::LogicalComparisonJoin& join,
                  const std::function<Domain(const duck::Expression&)>& left_domain,
                  const Estimate& right);

}  // namespace skep::engine
