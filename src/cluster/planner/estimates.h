#pragma once

// Guesses of how many rows a plan gives. Results never depend on them.

#include "cluster/planner/scan_files.h"
#include "plan/trees.h"

namespace skep::cluster {

class Estimates {
 public:
  /// With `samples`, a filter on a scan is tried on a few thousand of its rows.
  Estimates(engine::Engine& engine, const engine::RunContext& context, Listings& listings,
            bool samples)
      : engine_(engine), context_(context), listings_(listings), samples_(samples) {}

  double rows(const plan::PlanPtr& plan);
  void set_rows(const plan::PlanPtr& plan, double rows) { rows_[plan] = rows; }

  /// The most distinct values that an expression can have, before any filter; `otherwise` if that
  /// is unknown. Ask for the rows of its plan first.
  double domain(const plan::ExprPtr& value, double otherwise) const;

 private:
  /// False if it could not be read, which the real scan will report if it gets that far.
  bool read_sample(const plan::PlanPtr& plan, const engine::BatchHandler& handler);
  double compute_rows(const plan::PlanPtr& plan);
  double rows_of_scan(const plan::PlanPtr& plan);
  double rows_of_groups(const plan::Plan& plan);
  double rows_of_join(const plan::Plan& plan);
  double sample_selectivity(const plan::PlanPtr& scan, const plan::ExprPtr& condition);

  engine::Engine& engine_;
  const engine::RunContext& context_;
  Listings& listings_;
  bool samples_;
  std::unordered_map<plan::PlanPtr, double> rows_;
  std::unordered_map<plan::ColumnId, double> domains_;
};

/// Of the rows that pass a condition, when nothing better is known.
inline constexpr double kUsualSelectivity = 0.3;

/// Bytes in one row of a block.
double row_width(std::span<const plan::Column> columns);

}  // namespace skep::cluster
