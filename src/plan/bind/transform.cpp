// Binds TRANSFORM, MAP and REDUCE: the columns and row formats of a script's two pipes.

#include "common/error.h"
#include "plan/bind/binder.h"
#include "plan/row_functions.h"

namespace skep::plan {
namespace {

const Setting kEscapeInput{"hive.transform.escape.input", SettingType::Boolean, "false",
                           "Send tabs, line ends and backslashes in strings to a script as \\t, "
                           "\\n, \\r and \\\\, and read them back so."};

catalog::StorageDescriptor pipe_format(const std::optional<sql::RowFormat>& format,
                                       const std::vector<Column>& columns) {
  catalog::StorageDescriptor pipe{
      .input_format = "org.apache.hadoop.mapred.TextInputFormat",
      .output_format = "org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat",
      .serde = "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe"};
  for (const Column& column : columns) pipe.columns.push_back({column.name, column.type});
  if (format) pipe.serde_parameters = format->properties;
  if (format && format->serde.empty()) return pipe;
  if (format) pipe.serde = format->serde;
  pipe.serde_parameters.emplace("field.delim", "\t");
  pipe.serde_parameters.emplace("serialization.format", "\t");
  return pipe;
}

PlanPtr map_columns(const PlanPtr& input, Analysis& analysis,
                    const std::function<ExprPtr(const ExprPtr&)>& rule) {
  Exprs values;
  std::vector<std::string> names;
  for (const Column& column : input->output) {
    values.push_back(rule(make_reference(column)));
    names.push_back(column.name);
  }
  return project(input, std::move(values), names, analysis);
}

void check_record_class(const std::string& name, std::string_view supported) {
  if (!name.empty() && name != fmt::format("org.apache.hadoop.hive.ql.exec.{}", supported)) {
    unsupported("{} is not supported: a script reads and writes lines of text", name);
  }
}

}  // namespace

PlanPtr bind_transform(const sql::Transform& transform, const PlanPtr& input, Analysis& analysis) {
  if (Observer* observer = analysis.context.observer) observer->run_script(transform.command);
  check_record_class(transform.record_writer, "TextRecordWriter");
  check_record_class(transform.record_reader, "TextRecordReader");
  const bool escapes = analysis.settings().boolean(kEscapeInput);
  const TimeZone zone = TimeZone::of_session(analysis.settings());
  const auto apply = [&](std::string_view function, const ExprPtr& value) {
    return fold(make_row_function(function, TypeKind::String, value, zone));
  };
  const PlanPtr sent = map_columns(input, analysis, [&](ExprPtr value) {
    if (value->type.is(TypeKind::Void)) return analysis.build.cast(value, TypeKind::String);
    // With no ROW FORMAT, a script gets nested values as JSON, and BINARY as it is.
    if (value->type.is(TypeKind::Binary) && !transform.input_format) {
      return analysis.build.cast(value, TypeKind::String);
    }
    if (value->type.is_nested() && !transform.input_format) value = apply(kScriptJson, value);
    return escapes && value->type.is_text() ? apply(kScriptEscape, value) : value;
  });

  std::vector<Field> fields = transform.columns;
  if (fields.empty()) fields = {{"key", TypeKind::String}, {"value", TypeKind::String}};
  std::vector<Column> output;
  std::unordered_set<std::string_view> seen;
  for (const Field& field : fields) {
    if (!seen.insert(field.name).second) {
      fail_at(transform.offset, "Two columns of the script's output are named {}", field.name);
    }
    output.push_back(analysis.new_column(field.name, field.type));
  }
  Transform node{transform.command, pipe_format(transform.input_format, sent->output),
                 pipe_format(transform.output_format, output)};
  if (transform.columns.empty() && !transform.output_format) {
    node.from_script.serde_parameters["serialization.last.column.takes.rest"] = "true";
  }
  const PlanPtr received = make_plan({std::move(node), {sent}, std::move(output)});
  return map_columns(received, analysis, [&](const ExprPtr& value) {
    const bool unescapes = escapes && value->type.is(TypeKind::String);
    return unescapes ? apply(kScriptUnescape, value) : value;
  });
}

}  // namespace skep::plan
