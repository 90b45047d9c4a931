#pragma once

// The rewrites between binding and running. Each keeps the plan's output as it is.

#include "plan/analyzer.h"
#include "plan/barriers.h"
#include "plan/materialized/views.h"
#include "plan/trees.h"

namespace skep::plan {

/// Gives each scan the partitions and buckets that can hold rows which reach the result. Applies
/// the strict checks on partition filters and cartesian products.
PlanPtr prune_scans(const PlanPtr& plan, const AnalyzerContext& context);

/// Drops the columns, sorts and projections that nothing needs, and computes what is constant.
PlanPtr simplify(const PlanPtr& plan);

inline PlanPtr optimize(const PlanPtr& plan, const AnalyzerContext& context) {
  return simplify(prune_scans(use_materialized_views(settle_barriers(plan), context), context));
}

/// A Spool with no rows yet, for several plans to be built on in place of `source`.
PlanPtr stand_in_for(const Plan& source);
/// Computes, once, the rows and columns of `source` that any of the optimized `readers` needs, and
/// puts them in the place of its stand-in.
void share_source(const PlanPtr& source, const std::vector<PlanPtr*>& readers,
                  const SpoolFunction& spool, const AnalyzerContext& context);

/// Chooses the partitions and buckets of one scan, given conditions on its output.
void prune_scan(Scan& scan, const std::vector<Column>& output, const Exprs& conditions,
                const AnalyzerContext& context);

/// What the conditions imply of `columns` alone.
Exprs conditions_on(const Exprs& conditions, const ColumnSet& columns);

/// Rewrites an expression over `columns` so that `evaluate` can take a row of them.
ExprPtr by_position(const ExprPtr& expression, std::span<const Column> columns);

/// Computes a node whose inputs are small Values. Null if it cannot.
PlanPtr fold_values(const Plan& plan);

}  // namespace skep::plan
