#include "functions/aggregate/families.h"

namespace skep::functions {
namespace {

/// Converts the TIMESTAMP arguments itself, since CAST would use the session's zone or be refused.
class TimestampsAsSeconds final : public AggregateKernel {
 public:
  TimestampsAsSeconds(std::shared_ptr<const AggregateKernel> kernel, BoundScalar cast)
      : kernel_(std::move(kernel)), cast_(std::move(cast)) {}

  size_t state_size() const override { return kernel_->state_size(); }
  void initialize(std::byte* state) const override { kernel_->initialize(state); }
  bool owns_memory() const override { return kernel_->owns_memory(); }
  void destroy(std::byte* state) const override { kernel_->destroy(state); }

  void update(const Batch& arguments, std::byte* const* states) const override {
    kernel_->update({convert(arguments).columns, arguments.rows}, states);
  }

  void update_one(const Batch& arguments, std::byte* state) const override {
    kernel_->update_one({convert(arguments).columns, arguments.rows}, state);
  }

  void combine(std::span<std::byte* const> sources, std::byte* const* targets) const override {
    kernel_->combine(sources, targets);
  }

  void finish(std::span<std::byte* const> states, ColumnWriter& result,
              size_t first_row) const override {
    kernel_->finish(states, result, first_row);
  }

  void save(std::span<std::byte* const> states, ColumnWriter& saved,
            size_t first_row) const override {
    kernel_->save(states, saved, first_row);
  }

  void combine_saved(const Batch& saved, std::byte* const* targets) const override {
    kernel_->combine_saved(saved, targets);
  }

 private:
  struct Converted {
    std::vector<std::unique_ptr<ColumnBuffer>> buffers;
    std::vector<ColumnView> columns;
  };

  Converted convert(const Batch& arguments) const {
    Converted converted{{}, {arguments.columns.begin(), arguments.columns.end()}};
    for (ColumnView& column : converted.columns) {
      if (!column.type->is(TypeKind::Timestamp)) continue;
      auto& seconds =
          *converted.buffers.emplace_back(new ColumnBuffer(cast_.result, arguments.rows));
      cast_.make_kernel()->run({{&column, 1}, arguments.rows}, seconds);
      column = seconds.view();
    }
    return converted;
  }

  std::shared_ptr<const AggregateKernel> kernel_;
  BoundScalar cast_;
};

}  // namespace

BoundAggregate over_doubles(Binder& call, size_t count,
                            std::shared_ptr<const AggregateKernel> kernel) {
  bool has_timestamp = false;
  for (size_t i = 0; i < count; ++i) {
    if (call.type(i).is(TypeKind::Timestamp)) {
      has_timestamp = true;
    } else {
      call.convert(i, TypeKind::Double);
    }
  }
  if (!has_timestamp) return call.aggregate(std::move(kernel));
  return call.aggregate(std::make_shared<TimestampsAsSeconds>(
      std::move(kernel),
      bind_cast(TypeKind::Timestamp, TypeKind::Double, call.context(), CastMode::Stored)));
}

}  // namespace skep::functions
