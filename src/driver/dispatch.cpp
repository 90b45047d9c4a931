#include "driver/dispatch.h"

#include <nlohmann/json.hpp>

#include "common/error.h"
#include "common/scoped_value.h"
#include "driver/access/explain.h"
#include "driver/access/flows.h"
#include "driver/access/guard.h"
#include "driver/access/statements.h"
#include "driver/access/visibility.h"
#include "driver/ddl/ddl.h"
#include "driver/ddl/objects.h"
#include "driver/dfs.h"
#include "driver/hooks.h"
#include "driver/prepared.h"
#include "driver/resources.h"
#include "driver/set_command.h"
#include "driver/words.h"
#include "driver/write/write.h"
#include "plan/trees.h"
#include "sql/parser.h"
#include "types/text.h"

namespace skep::driver {
namespace {

/// SET ROLE, SET SESSION AUTHORIZATION and SET AUTOCOMMIT are HiveQL statements.
bool is_set_statement(std::string_view arguments) {
  if (take_word(arguments, "session")) return take_word(arguments, "authorization");
  return (take_word(arguments, "role") || take_word(arguments, "autocommit")) &&
         !arguments.empty() && !arguments.starts_with('=');
}

Result run_command(Session& session, std::string_view text) {
  if (take_word(text, "dfs")) return run_dfs(session, text);
  std::optional<Result> result = run_resource_command(session, text);
  if (!result) fail("Expected nothing after RELOAD but FUNCTION or FUNCTIONS");
  return std::move(*result);
}

Result run_query(Session& session, const sql::Query& query) {
  return session.query([&] { return session.analyzer().query(query); });
}

/// EXPLAIN DEPENDENCY, in the JSON that lineage tools read from Hive.
std::string dependencies(Session& session, const sql::Query& query) {
  auto tables = nlohmann::ordered_json::array();
  for (const catalog::TablePtr& table : session.analyzer().tables_read(query)) {
    if (!access::can_see(session, *table)) continue;
    tables.push_back({{"tablename", table->database + "@" + table->name},
                      {"tabletype", table_type_name(table->type)}});
  }
  std::set<std::string> names;
  plan::for_each_node(*session.analyzer().query(query), [&](const plan::Plan& node) {
    const auto* scan = node.as<plan::Scan>();
    if (!scan) return;
    for (const plan::ScanPartition& part : scan->partitions) {
      if (!part.partition) continue;
      names.insert(fmt::format("{}@{}@{}", scan->table->database, scan->table->name,
                               catalog::partition_name(*scan->table, part.partition->values)));
    }
  });
  auto partitions = nlohmann::ordered_json::array();
  for (const std::string& name : names) partitions.push_back({{"partitionName", name}});
  return nlohmann::ordered_json{{"input_tables", tables}, {"input_partitions", partitions}}.dump(
      -1, ' ', false, nlohmann::json::error_handler_t::replace);
}

/// EXPLAIN ANALYZE: runs the query and drops its rows.
std::vector<std::string> profile(Session& session, const sql::Query& query) {
  std::vector<std::string> lines;
  const ScopedValue<Session::ProfileHandler> profiling(
      session.on_profile(), [&](const auto& root) { lines = engine::describe(root); });
  plan::PlanPtr plan;
  const Result result = session.query([&] { return plan = session.analyzer().query(query); });
  while (result.rows->next()) {
  }
  return lines.empty() ? plan::explain(*plan) : lines;  // A plan of constants has no operators.
}

/// EXPLAIN FORMATTED: the indented lines of a plan as one line of JSON.
std::string plan_as_json(const std::vector<std::string>& lines) {
  using Json = nlohmann::ordered_json;
  Json root{{"plan", Json::array()}};
  std::vector<std::pair<size_t, Json*>> open;  // The steps above this line, with their indents.
  for (const std::string& line : lines) {
    const size_t indent = line.find_first_not_of(' ');
    while (!open.empty() && open.back().first >= indent) open.pop_back();
    Json& siblings = open.empty() ? root["plan"] : (*open.back().second)["children"];
    siblings.push_back({{"step", trim(line)}});
    open.emplace_back(indent, &siblings.back());
  }
  return root.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Result run_explain(Session& session, const sql::Explain& explain) {
  check_explain_options(explain);
  const bool dependency = std::ranges::count(explain.options, "dependency") > 0;
  const bool analyze = std::ranges::count(explain.options, "analyze") > 0;
  const auto show = [&](std::vector<std::string> lines) {
    if (std::ranges::count(explain.options, "formatted") > 0) lines = {plan_as_json(lines)};
    return listing_result("Explain", std::move(lines));
  };
  auto result = with_query(session, *explain.statement, [&](const sql::Query& query) {
    if (dependency) return listing_result("Explain", {dependencies(session, query)});
    return show(analyze ? profile(session, query)
                        : explain_plan(session, session.analyzer().query(query)));
  });
  if (result) return std::move(*result);
  if (dependency || analyze) {
    unsupported("EXPLAIN {} is supported only for queries", analyze ? "ANALYZE" : "DEPENDENCY");
  }
  if (auto lines = explain_write(session, *explain.statement)) return show(std::move(*lines));
  return show({"The statement runs no query, so it has no plan."});
}

}  // namespace

bool explains_authorization(const sql::Statement& statement) {
  const auto* explain = std::get_if<sql::Explain>(&statement.node);
  return explain && std::ranges::count(explain->options, "authorization") > 0;
}

void check_explain_options(const sql::Explain& explain) {
  // The other options choose among views of Hive's own plans, where Skep has one.
  constexpr std::string_view kRefused[] = {"locks", "ddl", "ast"};
  for (const std::string& option : explain.options) {
    if (std::ranges::find(kRefused, option) != std::end(kRefused)) {
      unsupported("EXPLAIN {} is not supported; use plain EXPLAIN", to_upper(option));
    }
  }
}

Result run_statement(Session& session, const sql::Statement& statement) {
  if (const auto* explain = std::get_if<sql::Explain>(&statement.node)) {
    return run_explain(session, *explain);
  }
  if (const auto* preparation = std::get_if<sql::Prepare>(&statement.node)) {
    prepare(session, *preparation);
    return {};
  }
  if (const auto* control = std::get_if<sql::AccessStatement>(&statement.node)) {
    return access::run(session, *control);
  }
  std::optional<Result> result =
      with_query(session, statement, std::bind_front(run_query, std::ref(session)));
  if (!result) result = run_write(session, statement);
  if (!result) result = run_ddl(session, statement);
  if (!result) unsupported("this kind of statement is not supported");
  return std::move(*result);
}

std::optional<Result> run_setting_command(Session& session, std::string_view text) {
  text = trim(text);
  if (take_word(text, "reset")) return run_reset(session, text);
  if (take_word(text, "set") && !is_set_statement(text)) return run_set(session, text);
  return std::nullopt;
}

sql::Statement parse(Session& session, std::string_view text) {
  sql::ParseOptions options = plan::parse_options(session.settings());
  options.constant_text = [&](const sql::Expr& expression) {
    const plan::ExprPtr bound = session.analyzer().expression(expression, {});
    return value_to_text(plan::evaluate(*bound), bound->type);
  };
  return sql::parse_statement(text, options);
}

Result dispatch(Session& session, std::string_view text) {
  if (auto result = run_setting_command(session, text)) return std::move(*result);
  if (auto footprint = access::footprint_of_command(trim(text))) {
    return run_with_hooks(
        session, [&] { session.guard().admit(std::move(*footprint)); },
        [&] { return run_command(session, trim(text)); });
  }
  const sql::Statement statement = parse(session, text);
  if (explains_authorization(statement)) {
    return access::explain_authorization(session, std::get<sql::Explain>(statement.node));
  }
  const auto admit = [&] {
    const bool hooked = has_hooks(session.settings());
    if (!hooked && session.guard().is_admin()) return;
    session.guard().admit(access::footprint_of(session, statement));
    if (hooked) access::complete_footprint(session, statement);
  };
  return run_with_hooks(session, admit, [&] { return run_statement(session, statement); });
}

}  // namespace skep::driver
