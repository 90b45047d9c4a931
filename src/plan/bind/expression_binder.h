#pragma once

#include <optional>
#include <string_view>

#include "plan/bind/binder.h"

namespace skep::plan {

class Grouping;
class Windows;

/// What an expression may contain, and what its names mean.
struct Clause {
  std::string_view name;  // For messages.
  const Scope* scope = nullptr;
  const Scope* aliases = nullptr;  // Of the select list, for names that `scope` does not give.
  Grouping* grouping = nullptr;    // Takes aggregates; null where they are not allowed.
  Windows* windows = nullptr;      // Takes window calls; likewise.
  bool subqueries = false;
};

/// Binds the expressions of one clause in terms of the columns of FROM. An aggregate or a window
/// call becomes a reference to the column that will hold its result.
class ExprBinder {
 public:
  ExprBinder(const Environment& environment, const Clause& clause)
      : environment_(environment), clause_(clause), build_(environment.analysis.build) {}

  ExprPtr bind(const sql::Expr& syntax);
  ExprPtr condition(const sql::Expr& syntax);
  /// Stars among them are expanded.
  Exprs bind_all(std::span<const sql::Expr> syntax);
  /// A call of a table function: an array of its rows.
  ExprPtr table_function(const sql::Expr& syntax);
  /// The value of a column that was found at `offset`.
  ExprPtr use(const Named& column, size_t offset);

  const Environment& environment() const { return environment_; }
  const Clause& clause() const { return clause_; }

  /// The window whose function's arguments are being bound, which a bare lead or lag shares.
  const sql::Window* enclosing_window = nullptr;

 private:
  ExprPtr dispatch(const sql::Expr& syntax);
  ExprPtr literal(const sql::Expr& syntax) const;
  ExprPtr column(const sql::Expr& syntax);
  ExprPtr field(const sql::Expr& syntax);
  /// For a Column or a `table.column`; null if this clause does not have it.
  ExprPtr find_column(const sql::Expr& syntax);
  ExprPtr find_outer_column(const sql::Expr& syntax);
  ExprPtr cast(const sql::Expr& syntax);
  ExprPtr case_of(const sql::Expr& syntax);
  ExprPtr in_list(const sql::Expr& syntax);

  // In calls.cpp.
  ExprPtr call(const sql::Expr& syntax);
  Exprs arguments(const sql::Expr& syntax);
  /// Null unless the call is of an operator of the plan.
  ExprPtr operator_call(std::string_view name, const sql::Expr& syntax);
  ExprPtr macro_call(const Macro& macro, const sql::Expr& syntax);
  ExprPtr aggregate_call(const sql::Expr& syntax);

  // In subqueries.cpp.
  PlanPtr subquery_plan(const sql::Expr& syntax, std::optional<size_t> columns);
  ExprPtr subquery(const sql::Expr& syntax);
  ExprPtr quantified(const sql::Expr& syntax);

  Environment environment_;
  Clause clause_;
  ExprBuilder& build_;
};

std::optional<Operator> comparison_named(std::string_view symbol);
/// Whether it is written `(a, b)` or `struct(a, b)`.
bool is_tuple(const sql::Expr& syntax);
ExprPtr negate_if(bool negated, ExprPtr condition);

/// The function and arguments of an aggregate, with or without OVER.
AggregateCall bind_aggregate_call(const sql::Expr& syntax, ExprBinder& arguments);

SortKey make_sort_key(ExprPtr value, const sql::SortItem& item, const Settings& settings);

/// Runs `body`, which binds text from outside the statement, and points its errors at `offset`.
void within_definition(std::string_view what, size_t offset, const std::function<void()>& body);

}  // namespace skep::plan
