#include "plan/rewrite/dimension_keys.h"

#include "common/error.h"
#include "plan/rewrite/rewrite.h"
#include "plan/row_functions.h"
#include "plan/settings.h"

namespace skep::plan {
namespace {

const Setting kPruneByKeys{"hive.tez.dynamic.partition.pruning", SettingType::Boolean, "true",
                           "Read the keys of a small table first, to choose the partitions of a "
                           "table that is joined to it."};

constexpr std::string_view kPlaceholder = "one of the keys";
constexpr size_t kMostKeys = 2000;

bool is_placeholder(const ExprPtr& expression) {
  return expression->as<Call>() && expression->as<Call>()->function->name == kPlaceholder;
}

Exprs without_placeholders(Exprs conditions) {
  std::erase_if(conditions, is_placeholder);
  return conditions;
}

bool is_partition_key(const Plan& scan, const ExprPtr& value) {
  const auto* column = value->as<ColumnRef>();
  for (size_t i = 0; column && i < scan.output.size(); ++i) {
    if (scan.output[i].id != column->id) continue;
    return scan.as<Scan>()->columns[i].kind == ScanColumn::Kind::Partition;
  }
  return false;
}

}  // namespace

DimensionKeys::DimensionKeys(const Plan& root, const AnalyzerContext& context) : context_(context) {
  const Settings& settings = context.functions.settings;
  // Strict mode asks for a condition that the user wrote.
  if (!context.peek || !settings.boolean(kPruneByKeys) ||
      is_enforced(kStrictPartitionFilter, settings)) {
    return;
  }
  bool partitioned = false;
  for_each_node(root, [&](const Plan& plan) {
    const Scan* scan = plan.as<Scan>();
    partitioned |= scan && scan->table->is_partitioned();
    if (!scan || scan->table->is_partitioned() || scan->sample || scan->buckets) return;
    const auto dimension = std::make_shared<Dimension>();
    for (size_t i = 0; i < plan.output.size(); ++i) {
      if (scan->columns[i].kind == ScanColumn::Kind::Data)
        dimensions_[plan.output[i].id] = dimension;
    }
  });
  if (!partitioned) dimensions_.clear();
}

void DimensionKeys::add_facts(const Plan& other, Exprs& facts) const {
  if (dimensions_.empty()) return;
  const ColumnSet columns = output_ids(other);
  for (const ExprPtr& fact : Exprs(facts)) {
    if (!fact->is(Operator::Equal)) continue;
    for (const ExprPtr& side : fact->arguments) {
      const auto* key = side->as<ColumnRef>();
      if (!key || !columns.contains(key->id) || !dimensions_.contains(key->id)) continue;
      // The equality itself carries this over to the other column. It holds for any value so far.
      const Origin always{.kind = Origin::Kind::Expression, .body = make_boolean(true)};
      facts.push_back(std::make_shared<Expr>(
          make_defined_call(std::string(kPlaceholder), TypeKind::Boolean,
                            {side, make_bigint(key->id)}, std::make_shared<Origin>(always))));
    }
  }
}

void DimensionKeys::record(const PlanPtr& scan, const Exprs& conditions) {
  const auto found = dimensions_.find(scan->output[0].id);
  if (found == dimensions_.end()) return;
  // A scan that a plan holds twice must serve both uses.
  const bool first = !found->second->scan;
  *found->second = {scan, first ? without_placeholders(conditions) : Exprs()};
}

Exprs DimensionKeys::resolve(const Plan& scan, const Exprs& conditions) {
  Exprs resolved = without_placeholders(conditions);
  for (const ExprPtr& condition : conditions) {
    if (!is_placeholder(condition) || !is_partition_key(scan, condition->arguments[0])) continue;
    Exprs terms{condition->arguments[0]};
    const auto id = static_cast<ColumnId>(constant_of(condition->arguments[1])->as_int64());
    const auto& keys = keys_of({id, "key", terms[0]->type});
    if (!keys) continue;
    for (const Value& key : *keys) terms.push_back(make_constant(terms[0]->type, key));
    resolved.push_back(keys->empty() ? make_boolean(false)
                                     : make_predicate(Operator::In, std::move(terms)));
  }
  return resolved;
}

const std::optional<std::vector<Value>>& DimensionKeys::keys_of(const Column& column) {
  const auto [entry, added] = keys_.try_emplace(column.id);
  auto& keys = entry->second;
  const Dimension& dimension = *dimensions_.at(column.id);
  if (!added || !dimension.scan) return keys;

  const Exprs conditions = conditions_on(dimension.conditions, output_ids(*dimension.scan));
  const PlanPtr rows = make_filter(dimension.scan, make_predicate(Operator::And, conditions));
  try {
    keys = context_.peek(simplify(make_over(make_selection(rows, {column}), Limit{kMostKeys + 1})));
  } catch (const Error& error) {
    // The query reports it, if it gets to that row.
    if (error.kind() == ErrorKind::Cancelled) throw;
  }
  if (keys && keys->size() > kMostKeys) keys.reset();
  if (keys) {
    std::erase_if(*keys, std::mem_fn(&Value::is_null));
    std::ranges::sort(*keys);
    keys->erase(std::unique(keys->begin(), keys->end()), keys->end());
  }
  return keys;
}

}  // namespace skep::plan
