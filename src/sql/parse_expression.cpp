#include "common/error.h"
#include "sql/grammar.h"
#include "sql/literals.h"

namespace skep::sql {

/// From the loosest binding to the tightest.
enum class Precedence : uint8_t {
  None,
  Or,
  And,
  Not,
  Is,         // IS NULL, IS TRUE
  Equality,   // = <> <=> IS DISTINCT FROM
  Predicate,  // < <= > >= LIKE RLIKE IN BETWEEN
  BitOr,
  BitAnd,
  Concat,
  Sum,
  Product,
  BitXor,
  Prefix,
};

namespace {

Precedence tighter(Precedence precedence) {
  return static_cast<Precedence>(static_cast<int>(precedence) + 1);
}

/// Of the infix or postfix operator that is next, if one is.
Precedence next_precedence(const TokenStream& tokens) {
  static constexpr std::pair<std::string_view, Precedence> kOperators[] = {
      {"OR", Precedence::Or},
      {"AND", Precedence::And},
      {"= <> <=>", Precedence::Equality},
      {"< <= > >= LIKE RLIKE REGEXP IN BETWEEN", Precedence::Predicate},
      {"|", Precedence::BitOr},
      {"&", Precedence::BitAnd},
      {"||", Precedence::Concat},
      {"+ -", Precedence::Sum},
      {"* / % DIV", Precedence::Product},
      {"^", Precedence::BitXor},
  };
  const Token& token = tokens.peek();
  if (token.is(",") || token.is(")")) return Precedence::None;
  for (const auto& [operators, precedence] : kOperators) {
    if (token.is_any(operators)) return precedence;
  }
  if (token.is_any("NOT !") && tokens.peek(1).is_any("LIKE RLIKE REGEXP IN BETWEEN")) {
    return Precedence::Predicate;
  }
  if (!token.is("IS")) return Precedence::None;
  const bool distinct = tokens.looking_at("IS DISTINCT") || tokens.looking_at("IS NOT DISTINCT");
  return distinct ? Precedence::Equality : Precedence::Is;
}

}  // namespace

std::vector<Expr> Parser::single(Expr only) {
  std::vector<Expr> args;
  args.push_back(std::move(only));
  return args;
}

std::vector<Expr> Parser::pair(Expr first, Expr second) {
  std::vector<Expr> args;
  args.reserve(2);
  args.push_back(std::move(first));
  args.push_back(std::move(second));
  return args;
}

Expr Parser::finish(Expr node, size_t start, size_t height_below) {
  for (const Expr& arg : node.args) height_below = std::max<size_t>(height_below, arg.height);
  check_nesting(height_below + 1, kMaxNesting, start);
  node.height = height_below + 1;
  node.offset = start;
  node.end = previous_end();
  tallest_ = std::max<size_t>(tallest_, node.height);
  return node;
}

Expr Parser::node(ExprKind kind, std::string text, std::vector<Expr> args, size_t start) {
  return finish({.kind = kind, .text = std::move(text), .args = std::move(args)}, start);
}

Expr Parser::call(std::string name, Expr arg, size_t start) {
  return node(ExprKind::Call, std::move(name), single(std::move(arg)), start);
}

Expr Parser::expression() {
  const Level level = nest();
  return binary(Precedence::Or);
}

std::vector<Expr> Parser::expressions() {
  return list([&] { return expression(); });
}

std::optional<Expr> Parser::expression_after(std::string_view phrase) {
  if (!accept(phrase)) return std::nullopt;
  return expression();
}

Expr Parser::expression_or_star() {
  size_t ahead = 0;
  while (ahead < 4 && at_name(ahead) && peek(ahead + 1).is(".")) ahead += 2;
  if (!peek(ahead).is("*")) return expression();
  const size_t start = offset();
  std::string qualifier;
  while (!accept("*")) {
    qualifier = name().text;
    expect(".");
  }
  return node(ExprKind::Star, std::move(qualifier), {}, start);
}

Expr Parser::expression_or_default() {
  Expr value = expression_or_star();
  if (value.kind == ExprKind::Column && !value.quoted && value.text == "default") {
    value.kind = ExprKind::Default;
  }
  return value;
}

Expr Parser::binary(Precedence lowest) {
  const size_t start = offset();
  Expr left = prefixed();
  Precedence previous = Precedence::None;
  for (Precedence precedence; (precedence = next_precedence(*this)) >= lowest;
       previous = precedence) {
    if (precedence == Precedence::Predicate && previous == precedence) {
      fail_at(offset(), "Comparisons do not chain; join them with AND, or add parentheses");
    }
    const Level level(operator_depth_, kMaxNesting, offset());
    const bool chains = (precedence == Precedence::Or && left.kind == ExprKind::Or) ||
                        (precedence == Precedence::And && left.kind == ExprKind::And) ||
                        (precedence == Precedence::Concat && previous == precedence);
    if (chains) {
      next();
      left.offset = start;
      extend_chain(left, binary(tighter(precedence)));
    } else {
      left = infix(std::move(left), precedence, start);
    }
  }
  return left;
}

void Parser::extend_chain(Expr& chain, Expr operand) {
  const bool merges = operand.kind == chain.kind && chain.kind != ExprKind::Call;
  chain.height = std::max(chain.height, operand.height + (merges ? 0 : 1));
  chain.end = previous_end();
  check_nesting(chain.height, kMaxNesting, chain.offset);
  tallest_ = std::max<size_t>(tallest_, chain.height);
  if (merges) {
    std::ranges::move(operand.args, std::back_inserter(chain.args));
  } else {
    chain.args.push_back(std::move(operand));
  }
}

Expr Parser::infix(Expr left, Precedence precedence, size_t start) {
  if (peek().is("IS")) return is_test(std::move(left), start);
  if (peek().is_any("NOT ! LIKE RLIKE REGEXP IN BETWEEN")) return predicate(std::move(left), start);
  const std::string op = to_lower(next().text);
  if (precedence == Precedence::Or || precedence == Precedence::And) {
    Expr chain =
        node(op == "or" ? ExprKind::Or : ExprKind::And, "", single(std::move(left)), start);
    extend_chain(chain, binary(tighter(precedence)));
    return chain;
  }
  if (precedence <= Precedence::Predicate && peek().is_any("ANY SOME ALL") && peek(1).opens_query) {
    const ExprKind kind = next().is("ALL") ? ExprKind::CompareAll : ExprKind::CompareAny;
    Expr comparison = subquery(kind, single(std::move(left)), start);
    comparison.text = op;
    return comparison;
  }
  return node(ExprKind::Call, op == "||" ? "concat" : op,
              pair(std::move(left), binary(tighter(precedence))), start);
}

Expr Parser::predicate(Expr left, size_t start) {
  const bool negated = !accept_any("NOT !").empty();
  const std::string op = to_lower(next().text);
  std::vector<Expr> args = single(std::move(left));
  const auto append_list = [&] {
    std::ranges::move(parenthesized([&] { return expression(); }), std::back_inserter(args));
  };
  Expr result;
  if (op == "between") {
    args.push_back(binary(Precedence::BitOr));
    expect("AND");
    args.push_back(binary(Precedence::BitOr));
    result = node(ExprKind::Between, "", std::move(args), start);
  } else if (op == "in" && peek().opens_query) {
    result = subquery(ExprKind::InQuery, std::move(args), start);
  } else if (op == "in") {
    append_list();
    result = node(ExprKind::InList, "", std::move(args), start);
  } else {
    std::string function = op == "like" ? "like" : "rlike";
    if (op == "like" && peek().is_any("ANY ALL") && peek(1).is("(")) {
      function += to_lower(next().text);
      append_list();
    } else {
      args.push_back(binary(Precedence::BitOr));
    }
    result = node(ExprKind::Call, std::move(function), std::move(args), start);
    return negated ? call("not", std::move(result), start) : std::move(result);
  }
  result.negated = negated;
  return result;
}

Expr Parser::is_test(Expr left, size_t start) {
  expect("IS");
  const bool negated = accept("NOT");
  if (accept("DISTINCT FROM")) {
    Expr same =
        node(ExprKind::Call, "<=>", pair(std::move(left), binary(Precedence::Predicate)), start);
    return negated ? std::move(same) : call("not", std::move(same), start);
  }
  const std::string what = expect_any("NULL TRUE FALSE UNKNOWN");
  return call((negated ? "isnot" : "is") + (what == "unknown" ? "null" : what), std::move(left),
              start);
}

Expr Parser::prefixed() {
  if (!peek().is_any("NOT ! - + ~")) return postfixed();
  const Level level = nest();
  const Token& op = next();
  if (op.is_any("NOT !")) return call("not", binary(Precedence::Not), op.offset);
  return call(op.is("-") ? "negative" : (op.is("+") ? "positive" : "~"), prefixed(), op.offset);
}

Expr Parser::postfixed() {
  const size_t start = offset();
  Expr value = primary();
  while (peek().is_any(". [")) {
    if (next().is("[")) {
      std::vector<Expr> args = pair(std::move(value), expression());
      expect("]");
      value = node(ExprKind::Subscript, "", std::move(args), start);
    } else {
      const bool quoted = peek().kind == TokenKind::QuotedName;
      value = node(ExprKind::Field, any_name().text, single(std::move(value)), start);
      value.quoted = quoted;
    }
  }
  return value;
}

Expr Parser::primary() {
  const size_t start = offset();
  if (peek().is("(")) return parenthesized_expression();
  if (peek().is("?")) return parameter();
  const bool may_be_interval = peek().kind == TokenKind::Number || peek().kind == TokenKind::String;
  if (std::optional<Expr> value = literal()) {
    return may_be_interval && at_interval_unit() ? interval(*std::move(value), start)
                                                 : *std::move(value);
  }
  return word_expression();
}

Expr Parser::word_expression() {
  const size_t start = offset();
  if (peek().is("CASE")) return case_expression();
  if (looking_at("EXISTS (")) {
    next();
    return subquery(ExprKind::Exists, {}, start);
  }
  if (peek().is("INTERVAL")) {
    next();
    // The value must not take the unit for itself, as a bare `1 DAY` does.
    const bool negative = accept("-");
    std::optional<Expr> value = expression_after("(");
    if (value) {
      expect(")");
    } else if (value = literal(); !value) {
      unexpected("a number or a string");
    }
    if (negative) value = call("negative", *std::move(value), start);
    return interval(*std::move(value), start);
  }
  if (peek().is_any("CURRENT_DATE CURRENT_TIMESTAMP") && !peek(1).is("(")) {
    return node(ExprKind::Call, any_name().text, {}, start);
  }
  if (peek(1).is("(")) {
    if (std::optional<Expr> special = special_call(start)) return *std::move(special);
    if (at_name() || peek().is_any("IF ARRAY MAP GROUPING LEFT RIGHT BOOLEAN SMALLINT INT BIGINT "
                                   "FLOAT DOUBLE DECIMAL BINARY DATE TIMESTAMP CURRENT_DATE "
                                   "CURRENT_TIMESTAMP")) {
      return function_call(any_name().text, start);
    }
  }
  if (!at_name()) unexpected("an expression");
  if (peek(1).is(".") && peek(3).is("(")) {
    const TableName function = table_name();
    return function_call(function.database + "." + function.name, start);
  }
  const bool quoted = peek().kind == TokenKind::QuotedName;
  Expr column = node(ExprKind::Column, name().text, {}, start);
  column.quoted = quoted;
  return column;
}

Expr Parser::parenthesized_expression() {
  const size_t start = offset();
  if (peek().opens_query) return subquery(ExprKind::Subquery, {}, start);
  std::vector<Expr> items = parenthesized([&] { return expression(); });
  if (items.size() > 1) return node(ExprKind::Call, "struct", std::move(items), start);
  if (items[0].kind == ExprKind::Literal && at_interval_unit()) {
    return interval(std::move(items[0]), start);
  }
  return std::move(items[0]);
}

Expr Parser::subquery(ExprKind kind, std::vector<Expr> args, size_t start) {
  const size_t outer_tallest = std::exchange(tallest_, 0);
  expect("(");
  Expr result{.kind = kind, .args = std::move(args), .query = query()};
  expect(")");
  return finish(std::move(result), start, std::exchange(tallest_, outer_tallest));
}

Expr Parser::case_expression() {
  const size_t start = next().offset;
  const ExprKind kind = at("WHEN") ? ExprKind::Case : ExprKind::CaseOf;
  std::vector<Expr> args;
  if (kind == ExprKind::CaseOf) args.push_back(expression());
  expect("WHEN");
  do {
    args.push_back(expression());
    expect("THEN");
    args.push_back(expression());
  } while (accept("WHEN"));
  if (accept("ELSE")) args.push_back(expression());
  expect("END");
  return node(kind, "", std::move(args), start);
}

Expr Parser::parameter() {
  const size_t start = next().offset;
  const size_t position = parameter_count_++;
  if (position < options_.parameters.size()) return finish(options_.parameters[position], start);
  if (!preparing_) fail_at(start, "This ? has no value; use PREPARE, then EXECUTE ... USING");
  return node(ExprKind::Parameter, std::to_string(position), {}, start);
}

std::optional<Expr> Parser::literal() {
  const Token& token = peek();
  Expr value;
  if (token.kind == TokenKind::Number) {
    value = locate_errors(token.offset, [&] { return number_literal(next().text); });
  } else if (token.kind == TokenKind::String) {
    value.type = TypeKind::String;
    while (peek().kind == TokenKind::String) value.text += next().text;
  } else if (token.is_any("TRUE FALSE")) {
    value.type = TypeKind::Boolean;
    value.text = to_lower(next().text);
  } else if (token.is_any("DATE TIMESTAMP TIMESTAMPLOCALTZ") && peek(1).kind == TokenKind::String) {
    value.type = type();
    value.text = string();
  } else if (token.is("NULL")) {
    next();
  } else {
    return std::nullopt;
  }
  return finish(std::move(value), token.offset);
}

bool Parser::at_interval_unit() const {
  return peek().is_any("YEAR YEARS MONTH MONTHS DAY DAYS HOUR HOURS MINUTE MINUTES SECOND SECONDS");
}

Expr Parser::interval(Expr value, size_t start) {
  if (!at_interval_unit()) expect_any("YEAR MONTH DAY HOUR MINUTE SECOND");
  std::string unit = time_unit();
  if (unit == "year" && accept("TO")) {
    expect_any("MONTH MONTHS");
    unit += " to month";
  } else if (unit == "day" && accept("TO")) {
    expect_any("SECOND SECONDS");
    unit += " to second";
  }
  return node(ExprKind::Interval, std::move(unit), single(std::move(value)), start);
}

}  // namespace skep::sql
