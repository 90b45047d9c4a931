#pragma once

// A bound function is code, and cannot be sent anywhere. Its Origin can, and binds to an equal one.

#include "plan/plan.h"

namespace skep::plan {

/// The part of an aggregate that one call computes. States travel as BINARY.
enum class Phase {
  Whole,
  Partial,  // From the arguments to a state.
  Merge,    // From states to a state.
  Final,    // From states to the result.
};

struct Origin {
  enum class Kind {
    Named,        // By `name` and `arguments`.
    TupleSearch,  // In `members`.
    Expression,   // Computes `body`, in which ColumnId i is argument i.
  };
  Kind kind = Kind::Named;
  std::string name;
  std::vector<functions::Argument> arguments;
  Phase phase = Phase::Whole;
  std::vector<std::vector<Value>> members;  // Sorted.
  ExprPtr body;
};

/// The call that had this name, these types and this origin, which may be null.
Call bind_again(const std::string& name, const Type& result, const std::vector<ExprPtr>& arguments,
                const OriginPtr& origin, const functions::Context& context);
std::shared_ptr<const functions::BoundAggregate> bind_again(const Origin& origin,
                                                            const functions::Context& context);

std::shared_ptr<const functions::BoundAggregate> phase_of(functions::BoundAggregate function,
                                                          Phase phase);
/// One phase of a whole call, with no arguments yet.
AggregateCall in_phase(const AggregateCall& whole, Phase phase);

}  // namespace skep::plan
