#include "common/error.h"
#include "functions/plugin/boundary.h"

namespace skep::functions {
namespace {

static_assert(sizeof(SkepBytes) == sizeof(Bytes) && sizeof(SkepList) == sizeof(ListEntry));

ColumnWriter& writer(SkepOutput* out) { return *reinterpret_cast<ColumnWriter*>(out); }
SkepOutput* output(ColumnWriter& out) { return reinterpret_cast<SkepOutput*>(&out); }

template <class Body>
int has_room(Body body) noexcept {
  try {
    body();
    return 1;
  } catch (...) {
    return 0;
  }
}

constexpr SkepHost kHost{
    .slots = [](SkepOutput* out) { return writer(out).slots<void>(); },
    .child = [](SkepOutput* out, size_t index) { return output(writer(out).child(index)); },
    .set_null = [](SkepOutput* out,
                   size_t row) { return has_room([&] { writer(out).set_null(row); }); },
    .set_bytes =
        [](SkepOutput* out, size_t row, const char* data, size_t size) {
          return has_room([&] { writer(out).set(row, std::string_view(data, size)); });
        },
    .set_list =
        [](SkepOutput* out, size_t row, size_t length, size_t* first) {
          return has_room([&] { *first = writer(out).set_list(row, length); });
        },
    .allocate =
        [](SkepOutput* out, size_t size) {
          char* memory = nullptr;
          has_room([&] { memory = writer(out).allocate(size); });
          return memory;
        },
};

/// A batch's columns, as a plug-in sees them.
class Columns {
 public:
  explicit Columns(const Batch& batch) : top_(convert(batch.columns)) {}
  const SkepColumn* get() const { return top_; }

 private:
  const SkepColumn* convert(std::span<const ColumnView> views) {
    if (views.empty()) return nullptr;
    std::vector<SkepColumn> columns;
    columns.reserve(views.size());
    for (const ColumnView& view : views) {
      columns.push_back({view.data, view.validity, view.selection, convert(view.children)});
    }
    return siblings_.emplace_back(std::move(columns)).data();
  }

  std::vector<std::vector<SkepColumn>> siblings_;
  const SkepColumn* top_;
};

void check(const SkepFunction& function, const char* message) {
  if (message) fail("The plug-in's function {} failed: {}", function.name, message);
}

class PluginScalar final : public ScalarKernel {
 public:
  explicit PluginScalar(const SkepFunction& function)
      : function_(function), instance_(const_cast<void*>(function.scalar.data)) {
    if (function.scalar.open)
      check(function, function.scalar.open(function.scalar.data, &instance_));
  }
  PluginScalar(const PluginScalar&) = delete;
  PluginScalar& operator=(const PluginScalar&) = delete;
  ~PluginScalar() override {
    if (function_.scalar.close) function_.scalar.close(instance_);
  }

  void run(const Batch& arguments, ColumnWriter& result) override {
    check(function_, function_.scalar.run(instance_, Columns(arguments).get(), arguments.rows,
                                          &kHost, output(result)));
  }

 private:
  const SkepFunction& function_;
  void* instance_;
};

class PluginAggregate final : public AggregateKernel {
 public:
  explicit PluginAggregate(const SkepFunction& function)
      : function_(function), calls_(function.aggregate) {}

  size_t state_size() const override { return calls_.state_size; }
  void initialize(std::byte* state) const override { calls_.initialize(state); }
  bool owns_memory() const override { return calls_.destroy != nullptr; }
  void destroy(std::byte* state) const override {
    if (calls_.destroy) calls_.destroy(state);
  }

  void update(const Batch& arguments, std::byte* const* states) const override {
    add(arguments, states, false);
  }
  void update_one(const Batch& arguments, std::byte* state) const override {
    add(arguments, &state, true);
  }

  void combine(std::span<std::byte* const> sources, std::byte* const* targets) const override {
    for (const std::byte* source : sources) check(function_, calls_.merge(*targets++, source));
  }

  void finish(std::span<std::byte* const> states, ColumnWriter& result, size_t row) const override {
    for (const std::byte* state : states) {
      check(function_, calls_.finish(state, &kHost, output(result), row++));
    }
  }

  void save(std::span<std::byte* const> states, ColumnWriter& saved, size_t row) const override {
    if (!calls_.save || !calls_.merge_saved) {
      unsupported("To run on a cluster, the state of {} needs save and load", function_.name);
    }
    for (const std::byte* state : states) {
      check(function_, calls_.save(state, &kHost, output(saved), row++));
    }
  }

  void combine_saved(const Batch& saved, std::byte* const* targets) const override {
    for (size_t row = 0; row < saved.rows; ++row) {
      if (saved.columns[0].is_null(row)) continue;
      const auto bytes = saved.columns[0].get<std::string_view>(row);
      check(function_, calls_.merge_saved(targets[row], bytes.data(), bytes.size()));
    }
  }

 private:
  void add(const Batch& arguments, std::byte* const* states, bool one_state) const {
    check(function_, calls_.update(reinterpret_cast<void* const*>(states), one_state,
                                   Columns(arguments).get(), arguments.rows));
  }

  const SkepFunction& function_;
  const SkepAggregate& calls_;
};

}  // namespace

std::unique_ptr<ScalarKernel> make_plugin_scalar(const SkepFunction& function) {
  return std::make_unique<PluginScalar>(function);
}

std::shared_ptr<const AggregateKernel> make_plugin_aggregate(const SkepFunction& function) {
  return std::make_shared<PluginAggregate>(function);
}

}  // namespace skep::functions
