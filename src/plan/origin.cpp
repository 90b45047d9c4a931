#include "plan/origin.h"

#include "plan/row_functions.h"

namespace skep::plan {
namespace {

using functions::AggregateKernel;
using functions::BoundAggregate;

/// Takes saved states in place of arguments, or gives them in place of results, or both.
class PhaseKernel final : public AggregateKernel {
 public:
  PhaseKernel(std::shared_ptr<const AggregateKernel> whole, Phase phase)
      : whole_(std::move(whole)), phase_(phase) {}

  size_t state_size() const override { return whole_->state_size(); }
  void initialize(std::byte* state) const override { whole_->initialize(state); }
  bool owns_memory() const override { return whole_->owns_memory(); }
  void destroy(std::byte* state) const override { whole_->destroy(state); }

  void update(const Batch& arguments, std::byte* const* states) const override {
    if (phase_ == Phase::Partial) return whole_->update(arguments, states);
    whole_->combine_saved(arguments, states);
  }

  void update_one(const Batch& arguments, std::byte* state) const override {
    if (phase_ == Phase::Partial) return whole_->update_one(arguments, state);
    whole_->combine_saved(arguments, std::vector(arguments.rows, state).data());
  }

  void combine(std::span<std::byte* const> sources, std::byte* const* targets) const override {
    whole_->combine(sources, targets);
  }

  void finish(std::span<std::byte* const> states, ColumnWriter& result,
              size_t first_row) const override {
    if (phase_ == Phase::Final) return whole_->finish(states, result, first_row);
    whole_->save(states, result, first_row);
  }

  // A phase can be cut into phases again.
  void save(std::span<std::byte* const> states, ColumnWriter& saved,
            size_t first_row) const override {
    whole_->save(states, saved, first_row);
  }

  void combine_saved(const Batch& saved, std::byte* const* targets) const override {
    whole_->combine_saved(saved, targets);
  }

 private:
  std::shared_ptr<const AggregateKernel> whole_;
  Phase phase_;
};

Call share(functions::BoundScalar function, const OriginPtr& origin) {
  return {std::make_shared<functions::BoundScalar>(std::move(function)), origin};
}

}  // namespace

std::shared_ptr<const BoundAggregate> phase_of(BoundAggregate function, Phase phase) {
  if (phase != Phase::Whole) {
    function.name.insert(0, phase == Phase::Partial ? "partial "
                            : phase == Phase::Merge ? "merge "
                                                    : "final ");
    function.kernel = std::make_shared<PhaseKernel>(function.kernel, phase);
    if (phase != Phase::Partial) function.parameters = {TypeKind::Binary};
    if (phase != Phase::Final) function.result = TypeKind::Binary;
  }
  return std::make_shared<BoundAggregate>(std::move(function));
}

Call bind_again(const std::string& name, const Type& result, const std::vector<ExprPtr>& arguments,
                const OriginPtr& origin, const functions::Context& context) {
  constexpr std::string_view kField = "field:";
  if (origin) {
    if (origin->kind != Origin::Kind::Named) {
      return *make_defined_call(name, result, arguments, origin).as<Call>();
    }
    return share(functions::bind_scalar(origin->name, origin->arguments, context), origin);
  }
  const Type& type = arguments.at(0)->type;
  if (name == "cast") return share(functions::bind_cast(type, result, context), {});
  if (name == kUtcSeconds) return share(bind_utc_seconds(result, context), {});
  if (name.starts_with(kField)) {
    return share(functions::bind_field(type, std::stoul(name.substr(kField.size()))), {});
  }
  return *make_row_function(name, result, arguments[0], TimeZone::of_session(context.settings))
              .as<Call>();
}

std::shared_ptr<const BoundAggregate> bind_again(const Origin& origin,
                                                 const functions::Context& context) {
  return phase_of(functions::bind_aggregate(origin.name, origin.arguments, context), origin.phase);
}

AggregateCall in_phase(const AggregateCall& whole, Phase phase) {
  auto origin = std::make_shared<Origin>(*whole.origin);
  origin->phase = phase;
  return {.function = phase_of(*whole.function, phase), .origin = std::move(origin)};
}

}  // namespace skep::plan
