// Function calls, their windows, and types.

#include <limits>
#include <unordered_set>

#include "common/error.h"
#include "sql/grammar.h"

namespace skep::sql {

Expr Parser::function_call(std::string name, size_t start) {
  Expr result{.kind = ExprKind::Call, .text = std::move(name)};
  const size_t outer_tallest = std::exchange(tallest_, 0);
  expect("(");
  if (looking_at("* )")) {
    next();
    result.star = true;
  } else if (!at(")")) {
    result.distinct = accept_any("DISTINCT ALL") == "distinct";
    result.args = list([&] { return expression_or_star(); });
    if ((result.text == "substring" || result.text == "substr") && result.args.size() == 1 &&
        accept("FROM")) {
      result.args.push_back(expression());
      if (accept("FOR")) result.args.push_back(expression());
    }
    null_treatment(result);
  }
  expect(")");
  if (looking_at("WITHIN GROUP")) {
    expect("WITHIN GROUP ( ORDER BY");
    result.within_group = sort_list();
    expect(")");
  }
  null_treatment(result);
  if (accept("OVER")) {
    result.over = std::make_shared<const Window>(window());
    null_treatment(result);
  }
  return finish(std::move(result), start, std::exchange(tallest_, outer_tallest));
}

void Parser::null_treatment(Expr& call) {
  if (!peek().is_any("IGNORE RESPECT") || !peek(1).is("NULLS")) return;
  call.nulls = next().is("IGNORE") ? NullTreatment::Ignore : NullTreatment::Respect;
  next();
}

/// The calls that have keywords among their arguments.
std::optional<Expr> Parser::special_call(size_t start) {
  if (!peek().is_any("CAST EXTRACT FLOOR TRIM")) return std::nullopt;
  std::string function = to_lower(next().text);
  expect("(");
  if (function == "trim") return trim_call(start);
  Expr result{.kind = ExprKind::Call};
  if (function == "extract") {
    result.text = peek().is("DAYOFWEEK") ? to_lower(next().text) : time_unit();
    if (result.text == "week") result.text = "weekofyear";
    expect("FROM");
    result.args.push_back(expression());
  } else if (function == "floor") {
    result.args = expressions();
    result.text = accept("TO") ? "floor_" + time_unit() : "floor";
  } else {
    result.kind = ExprKind::Cast;
    result.args.push_back(expression());
    expect("AS");
    result.type = type();
    if (accept("FORMAT")) {
      if (peek().kind != TokenKind::String) unexpected("a pattern in quotes");
      result.args.push_back(*literal());
    }
  }
  expect(")");
  return finish(std::move(result), start);
}

Expr Parser::trim_call(size_t start) {
  const bool has_side = peek().is_any("LEADING TRAILING BOTH") && !peek(1).is_any(") , .");
  const std::string side = has_side ? next().text : "";
  std::vector<Expr> args;
  if (!at("FROM")) args = expressions();
  if (has_side || (args.size() <= 1 && at("FROM"))) {
    expect("FROM");
    args.insert(args.begin(), expression());
  }
  expect(")");
  return node(ExprKind::Call, side == "LEADING" ? "ltrim" : (side == "TRAILING" ? "rtrim" : "trim"),
              std::move(args), start);
}

/// In the singular.
std::string Parser::time_unit() {
  std::string unit = peek().is_any("YEARS MONTHS WEEKS DAYS HOURS MINUTES SECONDS")
                         ? to_lower(next().text)
                         : expect_any("YEAR QUARTER MONTH WEEK DAY HOUR MINUTE SECOND");
  if (unit.ends_with('s')) unit.pop_back();
  return unit;
}

Window Parser::window() {
  Window window{.offset = offset()};
  if (!accept("(")) {
    window.base = name();
    return window;
  }
  if (at_name() && !peek(1).is("BY")) window.base = name();
  window_keys(window.partition_by, window.order_by);
  const size_t frame_offset = offset();
  if (const std::string unit = accept_any("ROWS RANGE"); !unit.empty()) {
    const bool between = accept("BETWEEN");
    Frame frame{.rows = unit == "rows", .start = frame_bound(), .offset = frame_offset};
    if (between) {
      expect("AND");
      frame.end = frame_bound();
    } else if (frame.start.kind > FrameBound::Kind::CurrentRow) {
      fail_at(frame_offset, "A frame that starts after the current row needs BETWEEN ... AND ...");
    }
    window.frame = frame;
  }
  expect(")");
  return window;
}

void Parser::window_keys(std::vector<Expr>& partition_by, std::vector<SortItem>& order_by) {
  if (accept("CLUSTER BY")) {
    partition_by = key_list();
    for (const Expr& key : partition_by) order_by.push_back({key});
    return;
  }
  if (accept("DISTRIBUTE BY")) {
    partition_by = key_list();
    if (accept("SORT BY")) order_by = sort_list();
  } else if (accept("PARTITION BY")) {
    partition_by = key_list();
    if (accept("ORDER BY")) order_by = sort_list();
  } else if (accept("ORDER BY") || accept("SORT BY")) {
    order_by = sort_list();
  }
}

FrameBound Parser::frame_bound() {
  using Kind = FrameBound::Kind;
  if (accept("CURRENT ROW")) return {Kind::CurrentRow};
  if (accept("UNBOUNDED PRECEDING")) return {Kind::UnboundedPreceding};
  if (accept("UNBOUNDED FOLLOWING")) return {Kind::UnboundedFollowing};
  const int64_t amount = integer();
  const bool preceding = expect_any("PRECEDING FOLLOWING") == "preceding";
  return {preceding ? Kind::Preceding : Kind::Following, amount};
}

Type Parser::type() {
  static constexpr std::pair<std::string_view, TypeKind> kPlainTypes[] = {
      {"TIMESTAMP WITH LOCAL TIME ZONE", TypeKind::TimestampLocalTz},
      {"TIMESTAMPLOCALTZ", TypeKind::TimestampLocalTz},
      {"DOUBLE PRECISION", TypeKind::Double},
      {"INTEGER", TypeKind::Int},
      {"REAL", TypeKind::Float},
      {"BINARY", TypeKind::Binary},
      {"TINYINT", TypeKind::TinyInt},
      {"SMALLINT", TypeKind::SmallInt},
      {"FLOAT", TypeKind::Float},
      {"BOOLEAN", TypeKind::Boolean},
      {"DATE", TypeKind::Date},
      {"TIMESTAMP", TypeKind::Timestamp},
      {"INT", TypeKind::Int},
      {"BIGINT", TypeKind::BigInt},
      {"DOUBLE", TypeKind::Double},
      {"STRING", TypeKind::String},
  };
  const size_t start = offset();
  if (peek().is("DATETIME")) fail_at(start, "There is no type DATETIME; use TIMESTAMP");
  for (const auto& [phrase, kind] : kPlainTypes) {
    if (accept(phrase)) return kind;
  }
  const std::string keyword =
      expect_any("DEC NUMERIC UNIONTYPE DECIMAL CHAR VARCHAR ARRAY MAP STRUCT");
  const auto size = [&] {
    return static_cast<int>(std::min<int64_t>(integer(), std::numeric_limits<int>::max()));
  };
  return locate_errors(start, [&] {
    if (keyword.ends_with("char")) {
      expect("(");
      const int length = size();
      expect(")");
      return keyword == "char" ? Type::fixed_char(length) : Type::varchar(length);
    }
    if (!keyword.starts_with("dec") && keyword != "numeric") return nested_type(keyword);
    if (!accept("(")) return Type::decimal(10, 0);
    const int precision = size();
    const int scale = accept(",") ? size() : 0;
    expect(")");
    return Type::decimal(precision, scale);
  });
}

Type Parser::nested_type(std::string_view keyword) {
  const Level level(type_depth_, kMaxTypeNesting, offset());
  expect("<");
  Type result;
  if (keyword == "array") {
    result = Type::array(type());
  } else if (keyword == "map") {
    const size_t key_offset = offset();
    const Type key = type();
    if (key.is_nested()) fail_at(key_offset, "A MAP's key must be of a primitive type");
    expect(",");
    result = Type::map(key, type());
  } else if (keyword == "uniontype") {
    result = Type::union_of(list([&] { return type(); }));
  } else {
    std::unordered_set<std::string> seen;
    result = Type::structure(list([&] {
      std::string spelling(peek().kind == TokenKind::Word ? source(offset(), peek().end)
                                                          : peek().text);
      const Name field = any_name();
      if (!seen.insert(field.text).second) {
        fail_at(field.offset, "The STRUCT has two fields named {}", field.text);
      }
      expect(":");
      return Field{std::move(spelling), type(), string_after("COMMENT").value_or("")};
    }));
  }
  expect(">");
  return result;
}

}  // namespace skep::sql
