#include "engine/calls.h"

#include "engine/execution.h"
#include "engine/vectors.h"

namespace skep::engine {
namespace {

using Arguments = duck::vector<duck::unique_ptr<duck::Expression>>;

template <class Function>
bool same_function(const Function& a, const Function& b) {
  return a.name == b.name && a.result == b.result && a.parameters == b.parameters;
}

/// Removes the handle from a call's arguments and returns what it stands for.
template <class Call>
const Call& take_call(Execution& execution, Arguments& arguments) {
  const Call& call =
      execution.kept<Call>(arguments[0]->Cast<duck::BoundConstantExpression>().value);
  arguments.erase(arguments.begin());
  return call;
}

template <class Function>
void set_signature(duck::BaseScalarFunction& bound, const Function& function) {
  bound.arguments = to_duck(function.parameters);
  bound.varargs = duck::LogicalType::INVALID;
  bound.SetReturnType(to_duck(function.result));
}

struct ScalarData final : duck::FunctionData {
  ScalarData(Execution& owner, ScalarCall bound) : execution(owner), call(std::move(bound)) {}

  duck::unique_ptr<duck::FunctionData> Copy() const override {
    return duck::make_uniq<ScalarData>(execution, call);
  }
  bool Equals(const duck::FunctionData& data) const override {
    const ScalarCall& other = data.Cast<ScalarData>().call;
    if (!same_function(*call.function, *other.function)) return false;
    return call.members == other.members || *call.members == *other.members;
  }

  Execution& execution;
  ScalarCall call;
};

struct ScalarState final : duck::FunctionLocalState {
  std::unique_ptr<functions::ScalarKernel> kernel;
  std::vector<ColumnView> views;
};

duck::unique_ptr<duck::FunctionData> specialize(duck::ScalarFunction& bound, Execution& execution,
                                                ScalarCall call) {
  execution.guard([&] { set_signature(bound, *call.function); });
  if (!call.function->deterministic || !call.foldable) {
    bound.SetStability(duck::FunctionStability::VOLATILE);
  }
  if (call.function->can_fail) bound.SetFallible();
  return duck::make_uniq<ScalarData>(execution, std::move(call));
}

duck::unique_ptr<duck::FunctionData> bind_scalar(duck::ClientContext& client,
                                                 duck::ScalarFunction& bound,
                                                 Arguments& arguments) {
  Execution& execution = Execution::of(client);
  return specialize(bound, execution, take_call<ScalarCall>(execution, arguments));
}

duck::unique_ptr<duck::FunctionLocalState> start_scalar(duck::ExpressionState&,
                                                        const duck::BoundFunctionExpression&,
                                                        duck::FunctionData*) {
  return duck::make_uniq<ScalarState>();
}

void run_scalar(duck::DataChunk& arguments, duck::ExpressionState& expression,
                duck::Vector& result) {
  const auto& data =
      expression.expr.Cast<duck::BoundFunctionExpression>().bind_info->Cast<ScalarData>();
  auto& state = duck::ExecuteFunctionState::GetFunctionState(expression)->Cast<ScalarState>();
  const functions::BoundScalar& function = *data.call.function;
  const bool once = function.deterministic && arguments.AllConstant();

  result.SetVectorType(duck::VectorType::FLAT_VECTOR);
  duck::FlatVector::Validity(result).Reset();
  data.execution.guard([&] {
    if (!state.kernel) state.kernel = function.make_kernel();
    VectorWriter writer(result, function.result);
    state.kernel->run(batch_of(arguments.data.data(), function.parameters,
                               once ? 1 : arguments.size(), state.views),
                      writer);
  });
  if (once) result.SetVectorType(duck::VectorType::CONSTANT_VECTOR);
}

duck::ScalarFunction generic_scalar() {
  duck::ScalarFunction scalar(kScalarCall, {duck::LogicalType::UBIGINT}, duck::LogicalType::ANY,
                              run_scalar, bind_scalar);
  scalar.varargs = duck::LogicalType::ANY;
  scalar.SetNullHandling(duck::FunctionNullHandling::SPECIAL_HANDLING);
  scalar.SetInitStateCallback(start_scalar);
  return scalar;
}

struct AggregateData final : duck::FunctionData {
  AggregateData(Execution& owner, AggregateCall bound) : execution(owner), call(std::move(bound)) {}

  duck::unique_ptr<duck::FunctionData> Copy() const override {
    return duck::make_uniq<AggregateData>(execution, call);
  }
  bool Equals(const duck::FunctionData& data) const override {
    return same_function(*call, *data.Cast<AggregateData>().call);
  }

  Execution& execution;
  AggregateCall call;
};

/// For the two callbacks that get the function but not its bind data.
struct AggregateInfo final : duck::AggregateFunctionInfo {
  const functions::AggregateKernel* kernel = nullptr;
};

const functions::AggregateKernel& kernel_of(const duck::AggregateFunction& function) {
  return *static_cast<const AggregateInfo&>(*function.function_info).kernel;
}

template <class Body>
void with_aggregate(duck::AggregateInputData& input, Body&& body) {
  const auto& data = input.bind_data->Cast<AggregateData>();
  data.execution.guard([&] { body(*data.call); });
}

/// DuckDB can free a call's bind data before it destroys the call's states. So a state that needs
/// destroying starts with the address of its kernel, which the Execution keeps for longer.
struct StateHeader {
  const functions::AggregateKernel* kernel;
};

size_t header_size(const functions::AggregateKernel& kernel) {
  return kernel.owns_memory() ? sizeof(StateHeader) : 0;
}

std::byte* past_header(duck::data_ptr_t state, const functions::AggregateKernel& kernel) {
  return reinterpret_cast<std::byte*>(state) + header_size(kernel);
}

/// The addresses in a vector of states, moved on by `offset`.
class States {
 public:
  States(duck::Vector& vector, size_t count, size_t offset) : flat_(vector) {
    if (flat_.GetVectorType() != duck::VectorType::FLAT_VECTOR) flat_.Flatten(count);
    all_ = {reinterpret_cast<std::byte* const*>(flat_.GetData()), count};
    if (offset == 0) return;
    moved_.assign(all_.begin(), all_.end());
    for (std::byte*& state : moved_) state += offset;
    all_ = moved_;
  }
  std::byte* const* data() const { return all_.data(); }
  std::span<std::byte* const> all() const { return all_; }

 private:
  duck::Vector flat_;
  std::vector<std::byte*> moved_;
  std::span<std::byte* const> all_;
};

duck::idx_t state_size(const duck::AggregateFunction& function) {
  const functions::AggregateKernel& kernel = kernel_of(function);
  return duck::AlignValue(header_size(kernel) + kernel.state_size());
}

void initialize(const duck::AggregateFunction& function, duck::data_ptr_t state) {
  const functions::AggregateKernel& kernel = kernel_of(function);
  if (kernel.owns_memory()) duck::Store(StateHeader{&kernel}, state);
  kernel.initialize(past_header(state, kernel));
}

void update(duck::Vector* arguments, duck::AggregateInputData& input, duck::idx_t,
            duck::Vector& states, duck::idx_t rows) {
  with_aggregate(input, [&](const functions::BoundAggregate& call) {
    std::vector<ColumnView> views;
    call.kernel->update(batch_of(arguments, call.parameters, rows, views),
                        States(states, rows, header_size(*call.kernel)).data());
  });
}

void update_one(duck::Vector* arguments, duck::AggregateInputData& input, duck::idx_t,
                duck::data_ptr_t state, duck::idx_t rows) {
  with_aggregate(input, [&](const functions::BoundAggregate& call) {
    std::vector<ColumnView> views;
    call.kernel->update_one(batch_of(arguments, call.parameters, rows, views),
                            past_header(state, *call.kernel));
  });
}

void combine(duck::Vector& sources, duck::Vector& targets, duck::AggregateInputData& input,
             duck::idx_t count) {
  with_aggregate(input, [&](const functions::BoundAggregate& call) {
    const size_t offset = header_size(*call.kernel);
    call.kernel->combine(States(sources, count, offset).all(),
                         States(targets, count, offset).data());
  });
}

void finish(duck::Vector& states, duck::AggregateInputData& input, duck::Vector& result,
            duck::idx_t count, duck::idx_t first_row) {
  with_aggregate(input, [&](const functions::BoundAggregate& call) {
    result.SetVectorType(duck::VectorType::FLAT_VECTOR);
    VectorWriter writer(result, call.result);
    call.kernel->finish(States(states, count, header_size(*call.kernel)).all(), writer, first_row);
  });
  if (states.GetVectorType() == duck::VectorType::CONSTANT_VECTOR) {
    result.SetVectorType(duck::VectorType::CONSTANT_VECTOR);
  }
}

void destroy(duck::Vector& states, duck::AggregateInputData&, duck::idx_t count) {
  const States addresses(states, count, 0);
  for (std::byte* state : addresses.all()) {
    const auto header = duck::Load<StateHeader>(reinterpret_cast<duck::data_ptr_t>(state));
    header.kernel->destroy(state + sizeof header);
  }
}

duck::unique_ptr<duck::FunctionData> bind_aggregate(duck::ClientContext& client,
                                                    duck::AggregateFunction& bound,
                                                    Arguments& arguments) {
  Execution& execution = Execution::of(client);
  const auto& call = take_call<AggregateCall>(execution, arguments);
  execution.guard([&] { set_signature(bound, *call); });
  auto info = duck::make_shared_ptr<AggregateInfo>();
  info->kernel = call->kernel.get();
  bound.function_info = std::move(info);
  if (call->kernel->owns_memory()) bound.destructor = destroy;
  if (!call->order_sensitive) {
    bound.order_dependent = duck::AggregateOrderDependent::NOT_ORDER_DEPENDENT;
  }
  return duck::make_uniq<AggregateData>(execution, call);
}

}  // namespace

void register_calls(duck::ExtensionLoader& loader) {
  loader.RegisterFunction(generic_scalar());

  duck::AggregateFunction aggregate(kAggregateCall, {duck::LogicalType::UBIGINT},
                                    duck::LogicalType::ANY, state_size, initialize, update, combine,
                                    finish, duck::FunctionNullHandling::SPECIAL_HANDLING,
                                    update_one, bind_aggregate);
  aggregate.varargs = duck::LogicalType::ANY;
  loader.RegisterFunction(std::move(aggregate));
}

duck::unique_ptr<duck::Expression> bind_call(Execution& execution, ScalarCall call,
                                             duck::unique_ptr<duck::Expression> argument) {
  duck::ScalarFunction function = generic_scalar();
  auto data = specialize(function, execution, std::move(call));
  Arguments arguments;
  arguments.push_back(std::move(argument));
  return duck::make_uniq<duck::BoundFunctionExpression>(function.GetReturnType(), function,
                                                        std::move(arguments), std::move(data));
}

const ScalarCall* scalar_call_of(const duck::Expression& expression) {
  if (expression.GetExpressionClass() != duck::ExpressionClass::BOUND_FUNCTION) return nullptr;
  const auto& call = expression.Cast<duck::BoundFunctionExpression>();
  return call.function.name == kScalarCall ? &call.bind_info->Cast<ScalarData>().call : nullptr;
}

AggregateCall aggregate_call_of(const duck::BoundAggregateExpression& call) {
  return call.function.name == kAggregateCall ? call.bind_info->Cast<AggregateData>().call
                                              : nullptr;
}

}  // namespace skep::engine
