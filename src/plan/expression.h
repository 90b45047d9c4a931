#pragma once

// Typed expressions. Every cast is explicit: operands that are compared or chosen between have
// exactly the same type.

#include <cstdint>
#include <memory>
#include <variant>
#include <vector>

#include "functions/function.h"
#include "types/value.h"

namespace skep::plan {

/// Names a column throughout a statement. Exactly one node of the plan defines it.
using ColumnId = uint32_t;

struct Expr;
struct Plan;
using ExprPtr = std::shared_ptr<const Expr>;
using PlanPtr = std::shared_ptr<const Plan>;

/// A column of the node's inputs or, inside a subquery, of any enclosing query.
struct ColumnRef {
  ColumnId id = 0;
};

struct Constant {
  Value value;
};

/// How a function was bound, so that another process can bind it again (see origin.h).
struct Origin;
using OriginPtr = std::shared_ptr<const Origin>;

struct Call {
  std::shared_ptr<const functions::BoundScalar> function;
  OriginPtr origin;  // Null if the function's name and types say it all.
};

enum class Operator {
  Equal,
  NotEqual,
  Less,
  LessOrEqual,
  Greater,
  GreaterOrEqual,
  NullSafeEqual,
  And,  // Two or more arguments, as for Or.
  Or,
  Not,
  IsNull,
  IsNotNull,
  In,    // The value, then the items.
  Case,  // Condition, result, condition, result, ..., and always the ELSE result.
  Coalesce,
};

enum class SubqueryKind {
  Scalar,  // NULL for no row; an error for more than one.
  Exists,
  Any,  // `arguments[0] comparison ANY (plan)`; IN is Equal, and ALL is NOT of the opposite.
};

/// With Equal, Any may compare several arguments to as many columns.
struct Subquery {
  SubqueryKind kind = SubqueryKind::Scalar;
  PlanPtr plan;
  Operator comparison = Operator::Equal;
};

struct Expr {
  Type type;
  std::variant<ColumnRef, Constant, Call, Operator, Subquery> node;
  std::vector<ExprPtr> arguments;

  template <class Node>
  const Node* as() const {
    return std::get_if<Node>(&node);
  }
  bool is(Operator op) const { return as<Operator>() && *as<Operator>() == op; }
};

}  // namespace skep::plan
