#include "plan/row_functions.h"

#include <algorithm>

#include "common/error.h"
#include "plan/analyzer.h"
#include "types/text.h"

namespace skep::plan {
namespace {

using Row = std::span<const Value>;
using RowBody = std::function<Value(Row)>;

class RowKernel final : public functions::ScalarKernel {
 public:
  explicit RowKernel(RowBody body) : body_(std::move(body)) {}

  void run(const Batch& arguments, ColumnWriter& result) override {
    std::vector<Value> values(arguments.columns.size());
    for (size_t row = 0; row < arguments.rows; ++row) {
      for (size_t i = 0; i < values.size(); ++i) values[i] = arguments.columns[i].value(row);
      result.set_value(row, body_(values));
    }
  }

 private:
  RowBody body_;
};

/// `body` gets NULLs too.
Expr make_call(std::string name, Type result, Exprs arguments, RowBody body,
               OriginPtr origin = {}) {
  const bool deterministic = name != kFail;
  functions::BoundScalar function{
      .name = std::move(name),
      .result = result,
      .deterministic = deterministic,
      .can_fail = true,
      .make_kernel = [body = std::move(body)] { return std::make_unique<RowKernel>(body); }};
  for (const ExprPtr& argument : arguments) function.parameters.push_back(argument->type);
  return {std::move(result),
          Call{std::make_shared<functions::BoundScalar>(std::move(function)), std::move(origin)},
          std::move(arguments)};
}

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

template <class Text>
RowBody unless_null(const Text& text) {
  return [text](Row row) { return row[0].is_null() ? Value() : Value::of_bytes(text(row[0])); };
}

RowBody body_of(std::string_view name, const Type& type, const TimeZone& zone) {
  if (name == kFail) return [](Row row) -> Value { fail("{}", row[0].as_bytes()); };
  if (name == kScriptEscape) {
    return unless_null([](const Value& text) { return escape(text.as_bytes()); });
  }
  if (name == kScriptUnescape) {
    return unless_null([](const Value& text) { return unescape(text.as_bytes()); });
  }
  if (name == kPartitionText) {
    return unless_null(
        [=](const Value& value) { return canonical_partition_text(value, type, zone); });
  }
  if (name != kScriptJson) internal_error("The planner has no function {}", name);
  return [=](Row row) {
    return row[0].is_null() ? Value() : Value::of_bytes(value_to_text(row[0], type, zone));
  };
}

/// Whether a tuple is among the sorted `members`. With NULLs, it is unknown if the rest of it is.
Value find_tuple(const std::vector<std::vector<Value>>& members, Row tuple) {
  if (std::ranges::none_of(tuple, &Value::is_null)) {
    return Value::of_bool(
        std::ranges::binary_search(members, tuple, std::ranges::lexicographical_compare));
  }
  const bool possible = std::ranges::any_of(members, [&](const std::vector<Value>& member) {
    return std::ranges::equal(tuple, member,
                              [](auto& a, auto& b) { return a.is_null() || a == b; });
  });
  return possible ? Value() : Value::of_bool(false);
}

}  // namespace

Expr make_row_function(std::string_view name, Type result, ExprPtr value, const TimeZone& zone) {
  RowBody body = body_of(name, value->type, zone);
  return make_call(std::string(name), std::move(result), {std::move(value)}, std::move(body));
}

Expr make_defined_call(std::string name, Type result, Exprs arguments, const OriginPtr& origin) {
  const auto body = [origin](Row row) {
    return origin->body ? evaluate(*origin->body, row) : find_tuple(origin->members, row);
  };
  return make_call(std::move(name), std::move(result), std::move(arguments), body, origin);
}

ExprPtr make_failure(Type type, std::string message) {
  return fold(make_row_function(kFail, std::move(type), make_string(std::move(message)), {}));
}

functions::BoundScalar bind_utc_seconds(const Type& result, const functions::Context& context) {
  functions::BoundScalar seconds =
      functions::bind_cast(TypeKind::Timestamp, result, context, functions::CastMode::Stored);
  seconds.name = kUtcSeconds;
  return seconds;
}

std::string canonical_partition_text(const Value& value, const Type& type, const TimeZone& zone) {
  if (!type.is(TypeKind::Decimal)) return value_to_text(value, type, zone);
  char text[kMaxPrintedSize];
  return {text, print_decimal_trimmed(text, value.as_int128(), type.scale())};
}

}  // namespace skep::plan
