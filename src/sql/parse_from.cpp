#include <charconv>

#include "common/error.h"
#include "sql/grammar.h"

namespace skep::sql {

/// Shares a node that stands on top of another.
TableRefPtr Parser::link(TableRef ref) {
  check_nesting(++links_, kMaxNesting, ref.offset);
  return std::make_shared<const TableRef>(std::move(ref));
}

TableRefPtr Parser::from_clause() { return peek().is("UNIQUEJOIN") ? unique_join() : joins(); }

TableRefPtr Parser::joins() {
  TableRefPtr left = lateral_views(table_primary());
  while (true) {
    const size_t start = offset();
    const bool comma = peek().is(",");
    const std::optional<JoinKind> kind = join_kind();
    if (!kind) return left;
    Join join{.kind = *kind, .left = std::move(left), .right = lateral_views(table_primary())};
    if (comma && peek().is_any("ON USING")) {
      fail_at(offset(), "{} needs JOIN in place of the comma before it", peek().text);
    }
    join.on = expression_after("ON");
    if (!join.on && accept("USING")) join.using_columns = parenthesized_names();
    left = lateral_views(link({.node = std::move(join), .offset = start}));
  }
}

std::optional<JoinKind> Parser::join_kind() {
  static constexpr std::pair<std::string_view, JoinKind> kJoins[] = {
      {",", JoinKind::Inner},
      {"JOIN", JoinKind::Inner},
      {"INNER JOIN", JoinKind::Inner},
      {"CROSS JOIN", JoinKind::Cross},
      {"LEFT JOIN", JoinKind::Left},
      {"LEFT OUTER JOIN", JoinKind::Left},
      {"LEFT SEMI JOIN", JoinKind::LeftSemi},
      {"LEFT ANTI JOIN", JoinKind::LeftAnti},
      {"ANTI JOIN", JoinKind::LeftAnti},
      {"RIGHT JOIN", JoinKind::Right},
      {"RIGHT OUTER JOIN", JoinKind::Right},
      {"FULL JOIN", JoinKind::Full},
      {"FULL OUTER JOIN", JoinKind::Full},
  };
  for (const auto& [phrase, kind] : kJoins) {
    if (accept(phrase)) return kind;
  }
  return std::nullopt;
}

TableRefPtr Parser::lateral_views(TableRefPtr input) {
  while (at("LATERAL") || looking_at(", LATERAL")) {
    accept(",");
    TableRef ref{.offset = next().offset};
    if (at("TABLE")) {
      input = lateral_values(std::move(input));
      continue;
    }
    expect("VIEW");
    LateralView view{.input = std::move(input), .outer = accept("OUTER")};
    view.function = expression();
    if (view.function.kind != ExprKind::Call) {
      fail_at(view.function.offset, "LATERAL VIEW needs a table function, such as explode(...)");
    }
    ref.node = std::move(view);
    ref.alias = name();
    if (accept("AS")) {
      ref.column_aliases.push_back(name());
      while (peek().is(",") && at_name(1)) {
        next();
        ref.column_aliases.push_back(name());
      }
    }
    input = link(std::move(ref));
  }
  return input;
}

/// LATERAL TABLE(VALUES rows) is LATERAL VIEW inline(array(struct(row)...)).
TableRefPtr Parser::lateral_values(TableRefPtr input) {
  const size_t start = offset();
  expect("TABLE ( VALUES");
  std::vector<Expr> rows;
  for (std::vector<Expr>& row : values().rows) {
    rows.push_back(node(ExprKind::Call, "struct", std::move(row), start));
  }
  expect(")");
  Expr function = call("inline", node(ExprKind::Call, "array", std::move(rows), start), start);
  accept("AS");
  TableRef ref{LateralView{std::move(input), std::move(function)}, name(), {}, start};
  if (at("(")) ref.column_aliases = parenthesized_names();
  return link(std::move(ref));
}

TableRefPtr Parser::table_primary() {
  const Level level = nest();
  const size_t start = offset();
  if (looking_at("TABLE ( VALUES")) next();
  if (peek().opens_query) {
    next();
    TableRef ref{.node = DerivedTable{query()}, .offset = start};
    expect(")");
    ref.alias = optional_alias();
    if (ref.alias.empty()) unexpected("an alias for the subquery");
    if (at("(")) ref.column_aliases = parenthesized_names();
    return std::make_shared<const TableRef>(std::move(ref));
  }
  if (accept("(")) {
    TableRefPtr inner = joins();
    expect(")");
    return inner;
  }
  return peek(1).is("(") && peek(2).is("ON") ? partitioned_function() : named_table();
}

TableRefPtr Parser::named_table() {
  NamedTable table{.name = table_name()};
  if (peek().is("(") && peek(1).kind == TokenKind::String) table.properties = properties();
  if (at("TABLESAMPLE")) table.sample = sample();
  if (peek().is("FOR") && peek(1).is_any("SYSTEM_TIME SYSTEM_VERSION")) {
    refuse("Time travel (FOR SYSTEM_TIME or SYSTEM_VERSION)");
  }
  const size_t start = table.name.offset;
  return std::make_shared<const TableRef>(
      TableRef{.node = std::move(table), .alias = optional_alias(), .offset = start});
}

TableRefPtr Parser::partitioned_function() {
  PartitionedFunction function{.name = name()};
  expect("( ON");
  function.input = table_primary();
  window_keys(function.partition_by, function.order_by);
  if (at_name()) {
    function.args = list([&] {
      name();
      expect("(");
      Expr value = expression();
      expect(")");
      return value;
    });
  }
  expect(")");
  const size_t start = function.name.offset;
  return link({.node = std::move(function), .alias = optional_alias(), .offset = start});
}

TableRefPtr Parser::unique_join() {
  const size_t start = next().offset;
  UniqueJoin join{list([&] {
    const bool preserve = accept("PRESERVE");
    return UniqueJoin::Input{named_table(), parenthesized([&] { return expression(); }), preserve};
  })};
  links_ += join.inputs.size();
  return link({.node = std::move(join), .offset = start});
}

Sample Parser::sample() {
  Sample sample{.offset = offset()};
  expect("TABLESAMPLE (");
  const std::string_view text = peek().text;
  if (accept("BUCKET")) {
    sample.bucket = integer();
    expect("OUT OF");
    sample.buckets = integer();
    if (accept("ON")) sample.on = expressions();
  } else if (peek().kind == TokenKind::Word) {
    static constexpr std::string_view kUnits = "BKMG";
    uint32_t count = 0;
    const auto [unit, error] = std::from_chars(text.begin(), text.end(), count);
    if (error != std::errc() || unit + 1 != text.end() || kUnits.find(*unit) == kUnits.npos) {
      unexpected("a size such as 100M");
    }
    sample.kind = Sample::Kind::Bytes;
    sample.amount = int64_t{count} << (10 * kUnits.find(*unit));
    next();
  } else if (peek().kind == TokenKind::Number && peek(1).is("PERCENT")) {
    sample.kind = Sample::Kind::Percent;
    std::from_chars(text.begin(), text.end(), sample.percent);
    if (sample.percent > 100) fail_at(offset(), "A sample's percentage is from 0 to 100");
    next();
    next();
  } else {
    sample.kind = Sample::Kind::Rows;
    sample.amount = integer();
    expect_any("ROWS PERCENT");
  }
  expect(")");
  return sample;
}

}  // namespace skep::sql
