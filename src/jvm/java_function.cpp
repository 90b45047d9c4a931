#include "jvm/java_function.h"

#include "common/error.h"
#include "jvm/java_call.h"

namespace skep::jvm {
namespace {

using functions::Argument;
using functions::Context;
using functions::FunctionKind;

const Setting kPartialAggregation{
    "hive.map.aggr", SettingType::Boolean, "true",
    "Run a Java aggregate in parts. With false, its rows are kept and merge is never called."};

class JavaFunction final : public functions::UserFunction {
 public:
  JavaFunction(Runtime& runtime, std::string class_name, functions::Documentation documentation)
      : UserFunction(std::move(documentation)),
        runtime_(runtime),
        class_name_(std::move(class_name)) {}

  functions::BoundScalar bind_scalar(std::span<const Argument> arguments,
                                     const Context&) const override {
    return bind_java_scalar({runtime_.machine(), class_name_, arguments}, info().kind);
  }

  functions::BoundAggregate bind_aggregate(std::span<const Argument> arguments,
                                           const Context& context, bool window) const override {
    return bind_java_aggregate({runtime_.machine(), class_name_, arguments},
                               !window && context.settings.boolean(kPartialAggregation));
  }

 private:
  Runtime& runtime_;
  std::string class_name_;
};

}  // namespace

std::unique_ptr<functions::UserFunction> load_java_function(Runtime& runtime, std::string name,
                                                            std::string class_name) {
  const Reply reply = JavaObject(runtime.machine(), class_name)
                          .call("describe", FieldWriter().text(class_name).view());
  FieldReader answer(reply.fields.at(0));
  functions::Documentation documentation{std::move(name),
                                         static_cast<FunctionKind>(answer.number<uint8_t>()),
                                         std::string(answer.text()), std::string(answer.text())};
  return java_function(runtime, std::move(class_name), std::move(documentation));
}

std::unique_ptr<functions::UserFunction> java_function(Runtime& runtime, std::string class_name,
                                                       functions::Documentation documentation) {
  return std::make_unique<JavaFunction>(runtime, std::move(class_name), std::move(documentation));
}

std::vector<std::unique_ptr<functions::UserFunction>> reflection_functions(Runtime& runtime) {
  std::vector<std::unique_ptr<functions::UserFunction>> all;
  const auto add = [&](const char* name, std::string_view class_name, const char* summary) {
    all.push_back(java_function(runtime,
                                fmt::format("org.apache.hadoop.hive.ql.udf.generic.{}", class_name),
                                functions::Documentation{name, FunctionKind::Scalar, summary}));
  };
  for (const char* name : {"reflect", "java_method"}) {
    add(name, "GenericUDFReflect",
        "_FUNC_(class, method[, argument, ...]) - The result of a Java method, as a STRING.");
  }
  add("reflect2", "GenericUDFReflect2",
      "_FUNC_(value, method[, argument, ...]) - The result of a method of the value's Java class.");
  return all;
}

}  // namespace skep::jvm
