// Scalar and table functions.

#include "jvm/java_call.h"

namespace skep::jvm {
namespace {

/// The instances of one call's class. They outlive kernels, which constant folding makes for every
/// row, since a class may be slow to set up.
class Instances {
 public:
  Instances(JavaCall bound, std::string_view operation)
      : call(std::move(bound)), operation_(operation) {}

  /// `reply` is set only for a new one.
  std::unique_ptr<JavaObject> take(Reply& reply) {
    if (const std::scoped_lock lock(mutex_); !idle_.empty()) {
      auto instance = std::move(idle_.back());
      idle_.pop_back();
      return instance;
    }
    auto instance = std::make_unique<JavaObject>(call.machine, call.class_name);
    reply = instance->call(operation_,
                           FieldWriter().text(call.class_name).append(call.arguments).view());
    return instance;
  }

  void give(std::unique_ptr<JavaObject> instance) {
    const std::scoped_lock lock(mutex_);
    idle_.push_back(std::move(instance));
  }

  const JavaCall call;

 private:
  std::string_view operation_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<JavaObject>> idle_;
};

class JavaKernel final : public functions::ScalarKernel {
 public:
  JavaKernel(std::shared_ptr<Instances> instances, bool reusable)
      : instances_(std::move(instances)),
        instance_(instances_->take(reply_)),
        reusable_(reusable) {}
  ~JavaKernel() override {
    if (reusable_) instances_->give(std::move(instance_));
  }

  void run(const Batch& arguments, ColumnWriter& result) override {
    instances_->call.write_columns(arguments, columns_);
    exchange("run", columns_, arguments.rows, result);
  }

  void final_rows(ColumnWriter& result) override { exchange("final", {}, 1, result); }

 private:
  void exchange(std::string_view operation, std::span<const FieldWriter> columns, size_t rows,
                ColumnWriter& result) {
    instance_->call(operation, FieldWriter().count(rows).view(), columns, reply_);
    FieldReader(reply_.fields.at(0)).column(result, 0, rows);
  }

  std::shared_ptr<Instances> instances_;
  Reply reply_;
  std::unique_ptr<JavaObject> instance_;
  bool reusable_;
  std::vector<FieldWriter> columns_;
};

}  // namespace

JavaCall::JavaCall(MachinePtr jvm, std::string function_class,
                   std::span<const functions::Argument> given)
    : machine(std::move(jvm)), class_name(std::move(function_class)) {
  FieldWriter out;
  out.count(given.size());
  for (const functions::Argument& argument : given) {
    out.type(argument.type).number(argument.constant.has_value());
    if (argument.constant) {
      out.value(*argument.constant, argument.type);
    } else {
      varying.push_back(types.size());
    }
    types.push_back(argument.type);
  }
  arguments = out.view();
}

void JavaCall::write_columns(const Batch& batch, std::vector<FieldWriter>& columns,
                             size_t first) const {
  columns.resize(first + varying.size());
  for (const size_t argument : varying) {
    columns[first].clear();
    columns[first++].column(batch.columns[argument], batch.rows);
  }
}

functions::BoundScalar bind_java_scalar(JavaCall call, functions::FunctionKind kind) {
  const auto instances = std::make_shared<Instances>(
      std::move(call), kind == functions::FunctionKind::Table ? "table" : "scalar");
  Reply reply;
  instances->give(instances->take(reply));
  FieldReader answer(reply.fields.at(0));
  functions::BoundScalar bound{
      .parameters = instances->call.types, .result = answer.type(), .can_fail = true};
  bound.deterministic = answer.boolean();
  bound.has_final_rows = answer.boolean();
  bound.deterministic &= !bound.has_final_rows;
  bound.make_kernel = [instances, reusable = !bound.has_final_rows] {
    return std::unique_ptr<functions::ScalarKernel>(new JavaKernel(instances, reusable));
  };
  return bound;
}

}  // namespace skep::jvm
