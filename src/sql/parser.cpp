#include "sql/parser.h"

#include "common/error.h"
#include "sql/grammar.h"

namespace skep::sql {
namespace {

struct Refusal {
  std::string_view verbs;   // Any one of these words,
  std::string_view object;  // then this phrase.
  std::string_view message;
};

constexpr std::string_view kIndexes =
    "Indexes were removed in Hive 3; use a materialized view, or ORC or Parquet with bloom filters";
constexpr std::string_view kWorkloads = "Workload management is not supported";
constexpr std::string_view kConnectors = "Data connectors are not supported";

constexpr Refusal kRefusals[] = {
    {"CREATE ALTER DROP SHOW", "INDEX", kIndexes},
    {"SHOW", "INDEXES", kIndexes},
    {"SHOW", "FORMATTED INDEX", kIndexes},
    {"SHOW", "FORMATTED INDEXES", kIndexes},
    {"CREATE ALTER DROP SHOW REPLACE", "RESOURCE", kWorkloads},
    {"CREATE ALTER DROP", "TRIGGER", kWorkloads},
    {"CREATE ALTER DROP", "POOL", kWorkloads},
    {"CREATE ALTER DROP", "USER MAPPING", kWorkloads},
    {"CREATE ALTER DROP", "GROUP MAPPING", kWorkloads},
    {"CREATE ALTER DROP", "APPLICATION MAPPING", kWorkloads},
    {"ENABLE DISABLE", "WORKLOAD", kWorkloads},
    {"CREATE ALTER DROP", "CONNECTOR", kConnectors},
    {"SHOW", "CONNECTORS", kConnectors},
    {"CREATE", "REMOTE", kConnectors},
    {"CREATE ALTER DROP", "SCHEDULED QUERY", "Scheduled queries are not supported; use cron"},
    {"REPL", "", "Replication (REPL) is not supported; use EXPORT and IMPORT"},
    {"KILL", "QUERY", "KILL QUERY is not supported; press Ctrl-C in the statement's own shell"},
    {"START COMMIT ROLLBACK", "",
     "Transactions of several statements are not supported; each statement commits on its own"},
};

}  // namespace

void Parser::check_nesting(size_t depth, size_t limit, size_t offset) {
  if (depth > limit) fail_at(offset, "The statement is nested more than {} levels deep", limit);
}

void Parser::refuse(std::string_view what) {
  throw Error(ErrorKind::Unsupported, fmt::format("{} is not supported", what), offset());
}

void Parser::refuse_unsupported() {
  for (const Refusal& refusal : kRefusals) {
    if (!peek().is_any(refusal.verbs)) continue;
    if (refusal.object.empty() || looking_at(fmt::format("{} {}", peek().text, refusal.object))) {
      throw Error(ErrorKind::Unsupported, std::string(refusal.message), offset());
    }
  }
}

Statement Parser::statement() {
  refuse_unsupported();
  const size_t start = offset();
  if (accept("EXPLAIN")) return {explain(), start};
  if (accept("PREPARE")) return {prepare(), start};
  if (accept("EXECUTE")) return {execute(), start};
  if (accept("UPDATE")) return {update(), start};
  if (accept("DELETE FROM")) return {delete_rows(), start};
  if (accept("LOAD DATA")) return {load(), start};
  if (accept("EXPORT TABLE")) return {export_table(), start};
  if (accept("IMPORT")) return {import_table(), start};
  if (accept("TRUNCATE")) return {truncate(), start};
  if (peek().is("(") || at("MERGE") || at("VALUES") || at("FROM") || at("WITH") || at("INSERT") ||
      at("SELECT")) {
    return query_or_write();
  }
  if (auto access = access_statement()) return {std::move(*access), start};
  return {ddl(), start};
}

Ddl Parser::ddl() {
  if (accept("ABORT")) return abort();
  if (accept("LOCK")) return lock(false);
  if (accept("UNLOCK")) return lock(true);
  if (accept("UNDROP TABLE")) return UndropTable{table_name()};
  if (accept("MSCK")) return repair_table();
  if (accept("ANALYZE TABLE")) return analyze();
  if (accept("USE")) return UseDatabase{name()};
  if (accept("CREATE")) return create();
  if (accept("ALTER")) return alter();
  if (accept("DROP")) return drop();
  if (accept("SHOW")) return show();
  if (accept("DESC") || accept("DESCRIBE")) return describe();
  unexpected();
}

Explain Parser::explain() {
  Explain explain;
  while (!looking_at("ANALYZE TABLE") &&
         peek().is_any("EXTENDED FORMATTED DEPENDENCY CBO COST JOINCOST LOGICAL AUTHORIZATION "
                       "ANALYZE REOPTIMIZATION LOCKS AST VECTORIZATION ONLY SUMMARY OPERATOR "
                       "EXPRESSION DETAIL DEBUG DDL")) {
    explain.options.push_back(to_lower(next().text));
  }
  if (peek().is("EXPLAIN")) unexpected("a statement to explain");
  explain.statement = std::make_shared<const Statement>(statement());
  return explain;
}

Prepare Parser::prepare() {
  Prepare prepare{.name = name()};
  expect("FROM");
  preparing_ = true;
  prepare.query = query();
  prepare.query_text = source(prepare.query->offset, prepare.query->end);
  prepare.parameter_count = parameter_count_;
  return prepare;
}

Execute Parser::execute() {
  Execute execute{.name = name()};
  if (accept("USING")) execute.arguments = expressions();
  return execute;
}

Statement parse_statement(std::string_view text, const ParseOptions& options) {
  Parser parser(text, options);
  Statement statement = parser.statement();
  if (parser.peek().is(";")) parser.next();
  parser.expect_end();
  return statement;
}

QueryPtr parse_query(std::string_view text, const ParseOptions& options) {
  Parser parser(text, options);
  QueryPtr query = parser.query();
  parser.expect_end();
  return query;
}

Expr parse_expression(std::string_view text, const ParseOptions& options) {
  Parser parser(text, options);
  Expr expression = parser.expression();
  parser.expect_end();
  return expression;
}

}  // namespace skep::sql
