#pragma once

// Skep's functions inside DuckDB. One scalar and one aggregate are registered; the first argument
// of a call is the handle (Execution::keep) of what to run.

#include "engine/duckdb.h"
#include "functions/function.h"

namespace skep::engine {

inline constexpr const char* kScalarCall = "skep_call";
inline constexpr const char* kAggregateCall = "skep_aggregate";

struct ScalarCall {
  std::shared_ptr<const functions::BoundScalar> function;
  /// For a test of membership in a set of constants: the set.
  std::shared_ptr<const std::vector<Value>> members;
  bool foldable = true;  // Whether DuckDB may compute it while it plans.
};

using AggregateCall = std::shared_ptr<const functions::BoundAggregate>;

void register_calls(duck::ExtensionLoader& loader);

class Execution;

/// A call of one argument, for a plan that is already bound.
duck::unique_ptr<duck::Expression> bind_call(Execution& execution, ScalarCall call,
                                             duck::unique_ptr<duck::Expression> argument);

/// The call behind a bound expression, if it is one of Skep's.
const ScalarCall* scalar_call_of(const duck::Expression& expression);
AggregateCall aggregate_call_of(const duck::BoundAggregateExpression& call);

}  // namespace skep::engine
