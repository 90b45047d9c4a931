#pragma once

// Answering queries from materialized views, and bringing those up to date.

#include "plan/analyzer.h"

namespace skep::plan {

extern const Setting kUseMaterializedViews;

/// Replaces parts of a plan that is not yet pruned by scans of fresh views.
PlanPtr use_materialized_views(const PlanPtr& plan, const AnalyzerContext& context);

/// A materialized view's query as it binds now, not pruned.
PlanPtr bind_definition(const catalog::Table& view, const AnalyzerContext& context);

/// The change to a view when one of its tables has gained files.
struct Increment {
  PlanPtr rows;
  bool replaces = false;  // Else the rows are added to the view's.
};

/// Nothing if the view's query cannot be computed that way.
std::optional<Increment> increment_of(const catalog::TablePtr& view, const std::string& table,
                                      const std::vector<std::string>& new_files,
                                      const AnalyzerContext& context);

}  // namespace skep::plan
