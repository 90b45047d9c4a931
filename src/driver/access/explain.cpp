#include "driver/access/explain.h"

#include <nlohmann/json.hpp>

#include "driver/access/flows.h"
#include "driver/access/guard.h"

namespace skep::driver::access {
namespace {

using Json = nlohmann::ordered_json;

/// As Hive names them. A user is not told what lies under a view, or in a table that it cannot
/// read.
Json names_of(Session& session, const std::vector<Entity>& entities) {
  Guard& guard = session.guard();
  Json names = Json::array();
  for (const Entity& entity : entities) {
    if (entity.table.empty()) {
      names.push_back(entity.is_database() ? "database:" + entity.database : entity.path);
      continue;
    }
    if (!entity.view.empty() && !guard.is_admin()) continue;
    const std::string name = fmt::format("{}@{}", entity.database, entity.table);
    names.push_back(name);
    if (!guard.denials().empty()) continue;
    for (const std::string& partition : entity.partitions) {
      names.push_back(fmt::format("{}@{}", name, partition));
    }
  }
  return names;
}

}  // namespace

Result explain_authorization(Session& session, const sql::Explain& explain) {
  Guard& guard = session.guard();
  guard.collect_denials();
  guard.admit(footprint_of(session, *explain.statement));
  complete_footprint(session, *explain.statement);
  const Footprint& footprint = *guard.footprint();
  Json report{{"INPUTS", names_of(session, footprint.inputs)},
              {"OUTPUTS", names_of(session, footprint.outputs)},
              {"CURRENT_USER", session.user()},
              {"OPERATION", footprint.operation}};
  if (!guard.denials().empty()) report["AUTHORIZATION_FAILURES"] = guard.denials();
  if (std::ranges::count(explain.options, "formatted") > 0) {
    return listing_result("Explain", {report.dump(-1, ' ', false, Json::error_handler_t::replace)});
  }
  std::vector<std::string> lines;
  for (const auto& [heading, items] : report.items()) {
    lines.push_back(heading + ": ");
    for (const Json& item : items) lines.push_back("  " + item.get<std::string>());
  }
  return listing_result("Explain", std::move(lines));
}

}  // namespace skep::driver::access
