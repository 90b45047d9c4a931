#pragma once

#include <array>

#include "plan/bind/expression_binder.h"

namespace skep::plan {

/// The window calls of one SELECT.
class Windows {
 public:
  /// `aliases` are those of the select list so far, which a window's keys may use.
  Windows(Analysis& analysis, std::span<const sql::NamedWindow> definitions, const Scope& aliases);

  /// Binds a call in the clause of `binder`, and gives the column that will hold its result.
  ExprPtr add(const sql::Expr& syntax, const ExprBinder& binder);
  bool empty() const { return stages_[1].calls.empty(); }
  bool is_used_by(const ExprPtr& expression) const;

  /// Computes the calls over `input`, which is the output of `grouping`.
  PlanPtr plan(PlanPtr input, const Grouping& grouping) const;

 private:
  struct Stage {
    std::vector<WindowCall> calls;
    std::vector<Column> columns;
    ExprIndex positions;
  };

  /// With the parts that it inherits filled in.
  sql::Window resolve(const sql::Window& window) const;

  Analysis& analysis_;
  const Scope& aliases_;
  std::unordered_map<std::string_view, const sql::Window*> definitions_;
  ColumnSet results_;            // The columns of the second stage.
  std::array<Stage, 2> stages_;  // The first has the calls in the arguments of others.
};

}  // namespace skep::plan
