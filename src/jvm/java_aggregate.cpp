// Aggregate functions. A state here is the number of one in the JVM (AggregateCall.java).

#include "common/error.h"
#include "jvm/java_call.h"

namespace skep::jvm {
namespace {

using States = std::span<std::byte* const>;

class JavaAggregate final : public functions::AggregateKernel {
 public:
  explicit JavaAggregate(JavaCall call)
      : call_(std::move(call)), object_(call_.machine, call_.class_name) {}

  /// Returns the result's type.
  Type start(bool in_parts) {
    const Reply reply = object_.call(
        "aggregate",
        FieldWriter().text(call_.class_name).number(in_parts).text(call_.arguments).view());
    return FieldReader(reply.fields.at(0)).type();
  }

  size_t state_size() const override { return sizeof(int64_t); }
  bool owns_memory() const override { return true; }

  void initialize(std::byte* state) const override {
    new (state) int64_t(states_made_.fetch_add(1, std::memory_order_relaxed));
  }

  void destroy(std::byte* state) const override {
    std::unique_lock lock(mutex_);
    if (destroyed_.number(number_of(state)).view().size() < kDestroyedBytes) return;
    const FieldWriter numbers = std::exchange(destroyed_, {});
    lock.unlock();
    try {
      exchange("destroy", {&numbers, 1});
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): any later call fails too.
    }
  }

  void update(const Batch& arguments, std::byte* const* states) const override {
    std::vector<FieldWriter> columns;
    columns.push_back(numbers_of({states, arguments.rows}));
    call_.write_columns(arguments, columns, 1);
    exchange("update", columns);
  }

  void update_one(const Batch& arguments, std::byte* state) const override {
    update(arguments, std::vector(arguments.rows, state).data());
  }

  void combine(States sources, std::byte* const* targets) const override {
    exchange("combine", std::array{numbers_of({targets, sources.size()}), numbers_of(sources)});
  }

  void finish(States states, ColumnWriter& result, size_t first_row) const override {
    fetch("finish", states, result, first_row);
  }

  void save(States states, ColumnWriter& saved, size_t first_row) const override {
    fetch("save", states, saved, first_row);
  }

  void combine_saved(const Batch& saved, std::byte* const* targets) const override {
    std::array columns{numbers_of({targets, saved.rows}), FieldWriter()};
    columns[1].column(saved.columns[0], saved.rows);
    exchange("load", columns);
  }

 private:
  static constexpr size_t kDestroyedBytes = size_t{32} << 10;

  static int64_t number_of(const std::byte* state) {
    return *reinterpret_cast<const int64_t*>(state);
  }

  static FieldWriter numbers_of(States states) {
    FieldWriter numbers;
    for (const std::byte* state : states) numbers.number(number_of(state));
    return numbers;
  }

  Reply exchange(std::string_view operation, std::span<const FieldWriter> columns) const {
    Reply reply;
    object_.call(operation, {}, columns, reply);
    return reply;
  }

  void fetch(std::string_view operation, States states, ColumnWriter& out, size_t first) const {
    const Reply reply = exchange(operation, std::array{numbers_of(states)});
    FieldReader(reply.fields.at(0)).column(out, first, states.size());
  }

  JavaCall call_;
  JavaObject object_;
  mutable std::atomic<int64_t> states_made_ = 0;
  mutable std::mutex mutex_;
  mutable FieldWriter destroyed_;  // The states that the JVM has yet to hear of.
};

}  // namespace

functions::BoundAggregate bind_java_aggregate(JavaCall call, bool in_parts) {
  functions::BoundAggregate bound{.parameters = call.types, .order_sensitive = true};
  auto kernel = std::make_shared<JavaAggregate>(std::move(call));
  bound.result = kernel->start(in_parts);
  bound.kernel = std::move(kernel);
  return bound;
}

}  // namespace skep::jvm
