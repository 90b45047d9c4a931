#include "engine/profile.h"

#include <duckdb/main/query_profiler.hpp>

#include "engine/own_operator.h"
#include "engine/source.h"

namespace skep::engine {
namespace {

using duck::MetricType;
using Kind = duck::PhysicalOperatorType;

std::string operator_name(Kind kind) {
  switch (kind) {
    case Kind::TABLE_SCAN:
      return "Scan";
    case Kind::PROJECTION:
      return "Project";
    case Kind::HASH_GROUP_BY:
    case Kind::PERFECT_HASH_GROUP_BY:
    case Kind::UNGROUPED_AGGREGATE:
      return "Aggregate";
    case Kind::ORDER_BY:
      return "Sort";
    case Kind::UNNEST:
      return "Generate";
    case Kind::LEFT_DELIM_JOIN:
    case Kind::RIGHT_DELIM_JOIN:
      return "Correlated subquery";
    case Kind::DELIM_SCAN:
      return "Outer keys";
    case Kind::COLUMN_DATA_SCAN:
    case Kind::CTE_SCAN:
      return "Held rows";
    case Kind::CTE:
      return "Shared subquery";
    case Kind::PIECEWISE_MERGE_JOIN:
    case Kind::IE_JOIN:
      return "Range join";
    case Kind::BLOCKWISE_NL_JOIN:
      return "Nested loop join";
    default:
      std::string name = to_lower(duck::PhysicalOperatorToString(kind));
      std::ranges::replace(name, '_', ' ');
      return to_upper(name.substr(0, 1)) + name.substr(1);
  }
}

OperatorProfile convert(duck::ProfilingNode& node) {
  const duck::ProfilingInfo& info = node.GetProfilingInfo();
  const auto kind = static_cast<Kind>(info.GetMetricValue<uint8_t>(MetricType::OPERATOR_TYPE));
  if (kind == Kind::RESULT_COLLECTOR) return convert(*node.children[0]);

  auto labels =
      info.GetMetricValue<duck::InsertionOrderPreservingMap<std::string>>(MetricType::EXTRA_INFO);
  OperatorProfile profile{
      .name = kind == Kind::EXTENSION ? labels[kOperatorLabel] : operator_name(kind),
      .detail = kind == Kind::EXTENSION         ? labels[kDetailLabel]
                : labels.contains(kSourceLabel) ? labels[kSourceLabel]
                                                : to_lower(labels["Join Type"]),
      .rows = info.GetMetricValue<uint64_t>(MetricType::OPERATOR_CARDINALITY),
      .estimated_rows = std::strtoull(labels["__estimated_cardinality__"].c_str(), nullptr, 10),
      .seconds = info.GetMetricValue<double>(MetricType::OPERATOR_TIMING),
  };
  for (const auto& child : node.children) profile.inputs.push_back(convert(*child));
  return profile;
}

void add_lines(const OperatorProfile& profile, size_t depth, std::vector<std::string>& lines) {
  lines.push_back(fmt::format("{:{}}{}{}{}: {} rows (expected {}), {:.1f} ms", "", depth * 2,
                              profile.name, profile.detail.empty() ? "" : " ", profile.detail,
                              profile.rows, profile.estimated_rows, profile.seconds * 1000));
  for (const OperatorProfile& input : profile.inputs) add_lines(input, depth + 1, lines);
}

}  // namespace

void enable_profiling(duck::ClientContext& client) {
  client.config.enable_profiler = true;
  client.config.emit_profiler_output = false;
}

OperatorProfile last_profile(duck::ClientContext& client) {
  const auto query = duck::QueryProfiler::Get(client).GetRoot();
  return query && !query->children.empty() ? convert(*query->children[0]) : OperatorProfile{};
}

std::vector<std::string> describe(const OperatorProfile& profile) {
  std::vector<std::string> lines;
  add_lines(profile, 0, lines);
  return lines;
}

}  // namespace skep::engine
