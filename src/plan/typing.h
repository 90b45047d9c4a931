#pragma once

#include <functional>
#include <map>
#include <string_view>

#include "functions/function.h"
#include "plan/trees.h"

namespace skep::plan {

/// Builds expressions by Hive's typing rules, with every cast in place and constants folded.
class ExprBuilder {
 public:
  explicit ExprBuilder(const functions::Context& context) : context_(context) {}

  ExprPtr cast(const ExprPtr& value, const Type& type);
  /// As a condition takes it: a primitive is cast, and a nested value is tested for NULL.
  ExprPtr to_boolean(const ExprPtr& value);

  ExprPtr call(std::string_view name, Exprs arguments);
  ExprPtr call(functions::BoundScalar function, Exprs arguments, OriginPtr origin = {});
  AggregateCall aggregate(std::string_view name, Exprs arguments);

  /// Fails if values of these types cannot be compared. A BOOLEAN meets a number or text as DOUBLE.
  static Type comparison_type(const Type& a, const Type& b);
  /// Casts to a `comparison_type`. There a TIMESTAMP counts its seconds in UTC.
  ExprPtr cast_compared(const ExprPtr& value, const Type& type);
  /// Applies hive.strict.checks.type.safety.
  void check_comparison(const Type& a, const Type& b) const;
  ExprPtr compare(Operator op, const ExprPtr& left, const ExprPtr& right);
  ExprPtr in(const ExprPtr& value, const Exprs& items);
  /// Each tuple has one item for each of `values`.
  ExprPtr in_tuples(const Exprs& values, std::vector<Exprs> tuples);
  ExprPtr between(const ExprPtr& value, ExprPtr low, ExprPtr high);

  /// Conditions and results in turn, then perhaps the ELSE result.
  ExprPtr choose(Exprs arguments);
  ExprPtr coalesce(Exprs arguments);

  /// `body(value)`, for a body that may use its argument many times. A value that is random or very
  /// large is computed once.
  ExprPtr with_value(const ExprPtr& value, const std::function<ExprPtr(const ExprPtr&)>& body);

 private:
  /// The constant in the type of what it is compared with, or null if that would change the answer.
  ExprPtr narrow(const ExprPtr& constant, const Expr& other);
  void cast_each(Exprs& arguments, const std::vector<Type>& types);
  /// Casts the values to their common type.
  Type unify(const std::vector<ExprPtr*>& values);

  const functions::Context& context_;
  std::map<std::pair<std::string, std::string>, Call> casts_;  // By the names of the two types.
  ColumnId next_placeholder_ = UINT32_MAX;
};

}  // namespace skep::plan
