#include "engine/distribution.h"

#include "common/error.h"

namespace skep::engine {
namespace {

const Setting kReducers{"mapreduce.job.reduces", SettingType::Integer, "-1",
                        "How many files or scripts DISTRIBUTE BY spreads rows over; below 1, one."};
const Setting kReducersOldName{"mapred.reduce.tasks", SettingType::Integer, "-1",
                               "The older name of mapreduce.job.reduces."};

constexpr int64_t kMostParts = 100'000;

/// Ids for columns that the engine adds, far above any of the analyzer's.
constexpr plan::ColumnId kFirstKeyId = 0xF000'0000;

bool keeps_order(const plan::Plan& plan) {
  return plan.as<plan::Project>() || plan.as<plan::Filter>() || plan.as<plan::Generate>();
}

const plan::Distribute* find_distribute(const plan::Plan& plan) {
  const auto* sort = plan.as<plan::Sort>();
  if (plan.as<plan::Project>() || plan.as<plan::Filter>() || (sort && !sort->total)) {
    return find_distribute(*plan.inputs[0]);
  }
  return plan.as<plan::Distribute>();
}

void pass_on(plan::Project& project, const plan::Column& column) {
  project.expressions.push_back(
      std::make_shared<plan::Expr>(plan::Expr{column.type, plan::ColumnRef{column.id}}));
}

/// Makes every node from the Distribute up output its keys too.
plan::PlanPtr with_keys(const plan::Plan& original, size_t keys) {
  plan::Plan copy = original;
  if (const auto* distribute = original.as<plan::Distribute>()) {
    plan::Project project;
    for (const plan::Column& column : original.output) pass_on(project, column);
    for (size_t i = 0; i < keys; ++i) {
      project.expressions.push_back(distribute->keys[i]);
      copy.output.push_back(
          {kFirstKeyId + static_cast<plan::ColumnId>(i), "key", distribute->keys[i]->type});
    }
    copy.node = std::move(project);
  } else {
    copy.inputs[0] = with_keys(*original.inputs[0], keys);
    for (const plan::Column& key : std::span(copy.inputs[0]->output).last(keys)) {
      if (auto* project = std::get_if<plan::Project>(&copy.node)) pass_on(*project, key);
      copy.output.push_back(key);
    }
  }
  return std::make_shared<plan::Plan>(std::move(copy));
}

}  // namespace

bool has_order(const plan::Plan& plan) {
  if (keeps_order(plan) || plan.as<plan::Limit>()) return has_order(*plan.inputs[0]);
  return plan.as<plan::Sort>() != nullptr;
}

int requested_parts(const Settings& settings) {
  const int64_t parts = settings.integer(settings.is_set(kReducers) ? kReducers : kReducersOldName);
  if (parts > kMostParts) fail("{} is {}; the limit is {}", kReducers.name, parts, kMostParts);
  return static_cast<int>(std::max<int64_t>(parts, 0));
}

Distribution distribution_of(const plan::PlanPtr& plan, const Settings& settings) {
  const plan::Distribute* distribute = find_distribute(*plan);
  if (!distribute) return {plan};
  const int parts = requested_parts(settings);
  if (parts <= 1) return {plan, 0, 1};
  const size_t keys = distribute->keys.size();
  return {with_keys(*plan, keys), keys, parts};
}

size_t column_index(const catalog::StorageDescriptor& storage, const std::string& name) {
  const auto found = std::ranges::find_if(
      storage.columns, [&](const Field& field) { return equals_ignore_case(field.name, name); });
  if (found == storage.columns.end()) fail("The table has no column {} to bucket or sort by", name);
  return found - storage.columns.begin();
}

BucketingVersion bucketing_version(const Properties& table_parameters) {
  return property_or(table_parameters, "bucketing_version") == "2" ? BucketingVersion::V2
                                                                   : BucketingVersion::V1;
}

}  // namespace skep::engine
