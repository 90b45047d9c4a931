#include "server/web/history.h"

#include "common/utf8.h"

namespace skep::server::web {
namespace {

constexpr size_t kListedQueries = 200;
constexpr size_t kListedCharacters = 300;

std::string_view state_name(const Status& status) {
  return name_of(status.state == State::TimedOut ? State::Failed : status.state);
}

Json summary(const QueryRecord& query, std::string_view text) {
  Json json = describe_status(query.status);
  json.update({{"id", query.id},
               {"user", query.user},
               {"client", query.client},
               {"database", query.database},
               {"text", text},
               {"started", std::chrono::system_clock::to_time_t(query.status.start)}});
  return json;
}

}  // namespace

Json describe_status(const Status& status) {
  return {{"state", state_name(status)},
          {"progress", std::min(status.progress, 0.99)},
          {"seconds", std::chrono::duration<double>(status.elapsed).count()},
          {"rowCount", status.rows}};
}

Json describe_plan(const engine::OperatorProfile* root) {
  Json operators = Json::array();
  std::vector<std::pair<const engine::OperatorProfile*, size_t>> pending;
  if (root && !root->name.empty()) pending.emplace_back(root, 0);
  while (!pending.empty()) {
    const auto [node, depth] = pending.back();
    pending.pop_back();
    operators.push_back({{"depth", depth},
                         {"name", node->name},
                         {"detail", node->detail},
                         {"rows", node->rows},
                         {"expectedRows", node->estimated_rows},
                         {"seconds", node->seconds}});
    for (const auto& input : std::views::reverse(node->inputs)) {
      pending.emplace_back(&input, depth + 1);
    }
  }
  return operators;
}

Json describe_query(const QueryRecord& query) {
  Json json = summary(query, query.text);
  json["plan"] = describe_plan(query.profile.get());
  if (json["state"] == "failed") json["error"] = query.status.failure.value_or(Failure{}).message;
  return json;
}

Json list_queries(std::vector<QueryRecord> queries, const std::string& filter,
                  std::string_view state) {
  const std::string wanted = to_lower(filter);
  const auto has_wanted = [&](std::string_view text) {
    return wanted.empty() || to_lower(text).find(wanted) != std::string::npos;
  };
  std::erase_if(queries, [&](const QueryRecord& query) {
    const bool in_state = state.empty() || state == state_name(query.status) ||
                          (state == "active" && !query.status.ended());
    return !in_state || !(has_wanted(query.text) || has_wanted(query.user));
  });
  std::ranges::stable_partition(queries, [](const auto& query) { return !query.status.ended(); });
  Json listed = Json::array();
  for (const QueryRecord& query : queries | std::views::take(kListedQueries)) {
    listed.push_back(summary(query, utf8::prefix(query.text, kListedCharacters)));
  }
  return {{"total", queries.size()}, {"queries", std::move(listed)}};
}

}  // namespace skep::server::web
