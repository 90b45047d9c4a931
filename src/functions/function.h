#pragma once

// What the analyzer and the engine know of functions: bind a call to its types, then run its
// kernel.

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/settings.h"
#include "types/column.h"

namespace skep::functions {

/// What a function may know of the statement that calls it. Kernels copy what they need.
struct Context {
  const Settings& settings;
  Int128 statement_time = 0;  // Nanoseconds from 1970, UTC.
  std::string database;
  std::string user;
};

struct Argument {
  Type type;
  std::optional<Value> constant;
};

/// Computes one call for a batch. Each thread has a kernel of its own, so it may hold state.
class ScalarKernel {
 public:
  virtual ~ScalarKernel() = default;
  /// Sets rows 0 to `arguments.rows` of `result`. Constant arguments are passed too.
  virtual void run(const Batch& arguments, ColumnWriter& result) = 0;
  /// If BoundScalar::has_final_rows, sets row 0 of `result` to the rows that follow all input.
  virtual void final_rows(ColumnWriter& result) { result.set_null(0); }
};

/// A call whose types are settled. Within a statement, two calls with the same name, result type
/// and arguments give the same values, unless they are not deterministic.
struct BoundScalar {
  std::string name;              // The main name, not an alias; "cast" for a cast.
  std::vector<Type> parameters;  // The caller casts each argument to its parameter's type.
  Type result;
  bool deterministic = true;
  bool can_fail = false;  // May raise an error on some rows, so must not run ahead of its guards.
  std::function<std::unique_ptr<ScalarKernel>()> make_kernel;
  /// A table function that may generate rows at the end. One kernel must then see all the input.
  bool has_final_rows = false;
};

/// Folds rows into states that the caller allocates, aligned to 8 bytes only. Shared by threads.
class AggregateKernel {
 public:
  virtual ~AggregateKernel() = default;

  virtual size_t state_size() const = 0;
  /// States may be moved with memcpy: they hold no pointers into themselves.
  virtual void initialize(std::byte* state) const = 0;
  /// Whether `destroy` has anything to free.
  virtual bool owns_memory() const = 0;
  virtual void destroy(std::byte* state) const = 0;

  /// Adds row i to `states[i]`.
  virtual void update(const Batch& arguments, std::byte* const* states) const = 0;
  /// Adds every row to one state.
  virtual void update_one(const Batch& arguments, std::byte* state) const = 0;
  /// Adds the later rows of `sources[i]`, which must stay usable, to `targets[i]`.
  virtual void combine(std::span<std::byte* const> sources, std::byte* const* targets) const = 0;
  /// Sets row `first_row + i` from `states[i]`, which must stay usable. Strings are copied.
  virtual void finish(std::span<std::byte* const> states, ColumnWriter& result,
                      size_t first_row) const = 0;

  /// For states that go to another process. Sets row `first_row + i` of a BINARY column from
  /// `states[i]`, which must stay usable.
  virtual void save(std::span<std::byte* const> states, ColumnWriter& saved,
                    size_t first_row) const;
  /// As `combine`, from the rows of the batch's one column, which `save` wrote for the same call.
  virtual void combine_saved(const Batch& saved, std::byte* const* targets) const;
};

struct BoundAggregate {
  std::string name;
  std::vector<Type> parameters;
  Type result;
  bool order_sensitive = false;  // As collect_list is.
  std::shared_ptr<const AggregateKernel> kernel;
};

enum class FunctionKind {
  Scalar,
  Aggregate,
  Table,   // Bound as a scalar whose result, ARRAY<STRUCT<columns>>, holds the rows it generates.
  Window,  // Only with OVER. Documented here; the analyzer types it and the engine computes it.
  Syntax,  // Documented here, but a node of the plan: AND, =, IN, CASE, if, coalesce and the like.
};

/// What DESCRIBE FUNCTION and the reference page say, and what the tests run.
struct FunctionInfo {
  std::string_view name;
  FunctionKind kind = FunctionKind::Scalar;
  std::string_view family;     // A heading of the reference page.
  std::string_view signature;  // "substr(text, start[, length])"
  std::string_view summary;
  std::string_view example;  // A whole query.
  std::string_view example_result;
  std::vector<std::string_view> aliases;
};

/// By lower-case name or alias; null if there is none. Operators go by their symbol: "+", "-", "*",
/// "/", "%", "div", "&", "|", "^", "~", "negative", "positive", "like", "rlike", "index" (`a[i]`).
const FunctionInfo* find_function(std::string_view name);
/// Every name and alias, sorted.
std::vector<std::string> function_names();

/// The same, but a function of the session's own (see user_function.h) comes first.
const FunctionInfo* find_function(std::string_view name, const Context& context);

/// These fail, saying what the function takes, if the arguments do not fit. A user's function goes
/// by FunctionInfo::name, which is also the name of the bound call.
BoundScalar bind_scalar(std::string_view name, std::span<const Argument> arguments,
                        const Context& context);
BoundAggregate bind_aggregate(std::string_view name, std::span<const Argument> arguments,
                              const Context& context);

/// `s.f` by position, on a STRUCT or an ARRAY of them. Named "field:N".
BoundScalar bind_field(const Type& source, size_t field);

enum class CastMode {
  Explicit,  // CAST(x AS t), and the casts that the analyzer inserts.
  Stored,    // Reading a value that was stored under an older type of its column.
};

/// Fails if Hive has no such conversion. Nested types convert child by child, by position.
BoundScalar bind_cast(const Type& from, const Type& to, const Context& context,
                      CastMode mode = CastMode::Explicit);

/// Runs a call on one row of values of its parameters' types.
Value evaluate(const BoundScalar& call, std::span<const Value> arguments);

}  // namespace skep::functions
