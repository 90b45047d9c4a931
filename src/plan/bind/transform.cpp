// Binds TRANSFORM, MAP and REDUCE: the columns and row formats of a script's two pipes.

#include "common/error.h"
#include "plan/bind/binder.h"
#include "types/text.h"

namespace skep::plan {
namespace {

const Setting kEscapeInput{"hive.transform.escape.input", SettingType::Boolean, "false",
                           "Send tabs, line ends and backslashes in strings to a script as \\t, "
                           "\\n, \\r and \\\\, and read them back so."};

constexpr std::string_view kEscaped = "\\\t\n\r";
constexpr std::string_view kEscapeLetters = "\\tnr";

std::string escape(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    const size_t at = kEscaped.find(c);
    if (at != std::string_view::npos) escaped += '\\';
    escaped += at == std::string_view::npos ? c : kEscapeLetters[at];
  }
  return escaped;
}

std::string unescape(std::string_view text) {
  std::string plain;
  for (size_t i = 0; i < text.size(); ++i) {
    const size_t at = text[i] == '\\' && i + 1 < text.size() ? kEscapeLetters.find(text[i + 1])
                                                             : std::string_view::npos;
    plain += at == std::string_view::npos ? text[i] : kEscaped[at];
    i += at != std::string_view::npos;
  }
  return plain;
}

ExprPtr map_text(const char* name, const ExprPtr& text, std::string (*body)(std::string_view)) {
  return fold(make_row_call(name, TypeKind::String, {text}, [body](std::span<const Value> row) {
    return row[0].is_null() ? Value() : Value::of_bytes(body(row[0].as_bytes()));
  }));
}

/// With no ROW FORMAT, a script gets nested values as JSON.
ExprPtr to_json(const ExprPtr& value, const TimeZone& zone) {
  return fold(make_row_call("script_json", TypeKind::String, {value},
                            [type = value->type, zone](std::span<const Value> row) {
                              return Value::of_bytes(
                                  row[0].is_null() ? "null" : value_to_text(row[0], type, zone));
                            }));
}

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
  const PlanPtr sent = map_columns(input, analysis, [&](ExprPtr value) {
    if (value->type.is(TypeKind::Void)) return analysis.build.cast(value, TypeKind::String);
    if (value->type.is_nested() && !transform.input_format) {
      value = to_json(value, TimeZone::of_session(analysis.settings()));
    }
    return escapes && value->type.is_text() ? map_text("script_escape", value, escape) : value;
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
    return unescapes ? map_text("script_unescape", value, unescape) : value;
  });
}

}  // namespace skep::plan
