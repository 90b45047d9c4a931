// Plans INSERT, multi-insert and the filling of a new table.

#include <algorithm>

#include "common/error.h"
#include "plan/bind/table_writer.h"
#include "plan/rewrite/rewrite.h"

namespace skep::plan {
namespace {

const Setting kDynamicPartitions{"hive.exec.dynamic.partition", SettingType::Boolean, "true",
                                 "Let INSERT take partition values from its rows."};
const Setting kDynamicPartitionMode{"hive.exec.dynamic.partition.mode",
                                    SettingType::Choice,
                                    "nonstrict",
                                    "With strict, INSERT must give the first partition value.",
                                    {"strict", "nonstrict"}};

/// The values that the PARTITION clause gives, which must be those of the leading keys.
std::vector<std::string> static_values(const sql::TableTarget& target, const catalog::Table& table,
                                       const TableWriter& writer, const Analysis& analysis) {
  std::vector<sql::Name> names;
  for (const sql::PartitionValue& entry : target.partition) names.push_back(entry.column);
  if (!names.empty() && !table.is_partitioned()) {
    fail_at(names[0].offset, "{} is not partitioned", table.qualified_name());
  }
  const std::vector<size_t> positions = writer.positions_of(names);
  std::vector<const sql::PartitionValue*> given(table.partition_keys.size());
  for (size_t i = 0; i < names.size(); ++i) {
    if (positions[i] < writer.first_key()) {
      fail_at(names[i].offset, "{} is not a partition column of {}", names[i].text,
              table.qualified_name());
    }
    if (target.partition[i].value) given[positions[i] - writer.first_key()] = &target.partition[i];
  }
  std::vector<std::string> values;
  for (size_t key = 0; key < given.size(); ++key) {
    if (!given[key]) continue;
    locate_errors(given[key]->column.offset, [&] {
      if (values.size() < key) {
        fail("The partition column {} has a value, so {}, which comes before it, needs one too",
             given[key]->column.text, table.partition_keys[values.size()].name);
      }
      if (given[key]->value->empty()) fail("A partition value cannot be empty");
      values.push_back(
          Analyzer(analysis.context)
              .normalize_partition_value(table.partition_keys[key], *given[key]->value));
    });
  }
  if (values.size() == given.size()) return values;

  const std::string& key = table.partition_keys[values.size()].name;
  if (!analysis.settings().boolean(kDynamicPartitions)) {
    fail("Give the partition column {} a value, or set {}=true", key, kDynamicPartitions.name);
  }
  // Hive checks the PARTITION clause, so a statement without one passes.
  if (values.empty() && !target.partition.empty() &&
      analysis.settings().choice(kDynamicPartitionMode) == "strict") {
    fail("Dynamic partition strict mode needs a value for {}; give one, or set {}=nonstrict", key,
         kDynamicPartitionMode.name);
  }
  if (target.if_not_exists) fail("IF NOT EXISTS needs a value for every partition column");
  return values;
}

/// The position in the table of each column that the query gives.
std::vector<size_t> filled_positions(const sql::TableTarget& target, const TableWriter& writer,
                                     size_t static_count) {
  const size_t first_dynamic = writer.first_key() + static_count;
  std::vector<size_t> positions = writer.positions_of(target.columns);
  for (size_t i = 0; i < positions.size(); ++i) {
    if (positions[i] >= writer.first_key() && positions[i] < first_dynamic) {
      fail_at(target.columns[i].offset, "Column {} already has a value in the PARTITION clause",
              target.columns[i].text);
    }
  }
  if (!target.columns.empty()) return positions;
  for (size_t i = 0; i < writer.columns().size(); ++i) {
    if (i < writer.first_key() || i >= first_dynamic) positions.push_back(i);
  }
  return positions;
}

Write bind_table_branch(const sql::TableTarget& target, const sql::Query& query,
                        const Environment& environment) {
  Analysis& analysis = environment.analysis;
  const catalog::TablePtr table = analysis.table(target.table, *environment.database);
  if (table->type == catalog::TableType::MaterializedView) {
    fail("{} is a materialized view; fill it with ALTER MATERIALIZED VIEW ... REBUILD",
         table->qualified_name());
  }
  const TableWriter writer(table, analysis);
  std::vector<std::string> fixed = static_values(target, *table, writer, analysis);
  const std::vector<size_t> positions = filled_positions(target, writer, fixed.size());
  std::vector<TargetColumn> targets;
  targets.reserve(positions.size());
  for (const size_t position : positions) targets.push_back(writer.columns()[position]);

  const PlanPtr rows = bind_query(query, environment, targets).plan;
  if (rows->output.size() != positions.size()) {
    const bool takes_keys = target.columns.empty() && fixed.size() < table->partition_keys.size();
    fail("Cannot insert into {}: it takes {} column{}, but the query gives {}{}",
         table->qualified_name(), positions.size(), positions.size() == 1 ? "" : "s",
         rows->output.size(),
         takes_keys ? ". Partition columns that have no value in PARTITION come last in the query"
                    : "");
  }
  Exprs values(writer.columns().size());
  for (size_t i = 0; i < positions.size(); ++i) {
    values[positions[i]] = make_reference(rows->output[i]);
  }
  return writer.write(rows, std::move(values), std::move(fixed));
}

Write bind_directory_branch(const sql::Query& query, const Environment& environment) {
  const PlanPtr rows = bind_query(query, environment).plan;
  std::vector<Type> types;
  for (const Column& column : rows->output) {
    types.push_back(column.type.is(TypeKind::Void) ? TypeKind::String : column.type);
  }
  return {.plan = cast_columns(rows, types, environment.analysis)};
}

/// Two branches may add to one place, but neither may replace what the other writes.
void check_distinct_targets(const sql::Insert& insert, const std::vector<Write>& writes) {
  std::map<std::vector<std::string>, bool> overwritten;
  for (size_t i = 0; i < writes.size(); ++i) {
    const auto* table = std::get_if<sql::TableTarget>(&insert.branches[i].target);
    std::vector<std::string> place = writes[i].static_values;
    if (table) {
      place.insert(place.begin(), writes[i].table->qualified_name());
    } else {
      place = {"directory " + std::get<sql::DirectoryTarget>(insert.branches[i].target).path};
    }
    const bool overwrites = !table || table->overwrite;
    const auto [entry, added] = overwritten.emplace(place, overwrites);
    if (!added && (overwrites || entry->second) && writes[i].dynamic_keys.empty()) {
      fail_at(insert.branches[i].offset,
              "The statement overwrites {}{}, so it cannot write there twice",
              place.size() > 1 ? "a partition of " : "", place[0]);
    }
  }
}

/// A new table whose SerDe has only STRING columns, as OpenCSVSerde does, gets the query's values
/// with no CAST. The SerDe spells booleans and decimals in its own way.
ExprPtr as_serde_text(const ExprPtr& value, ExprBuilder& build) {
  if (value->type.is(TypeKind::Boolean)) {
    return build.call("lower", {build.cast(value, TypeKind::String)});
  }
  if (!value->type.is(TypeKind::Decimal) || value->type.scale() == 0) return value;
  const ExprPtr digits =
      build.call("rtrim", {build.cast(value, TypeKind::String), make_string("0")});
  return build.call("rtrim", {digits, make_string(".")});
}

}  // namespace

std::vector<Write> Analyzer::insert(const sql::Insert& insert, const SpoolFunction& spool) const {
  Analysis analysis(context_);
  const CommonTables common_tables(insert.with, nullptr);
  Environment environment(analysis);
  environment.common_tables = &common_tables;

  Relation shared;
  PlanPtr source;
  if (insert.from) {
    shared = bind_from(*insert.from, environment);
    analysis.shared_source = &shared;
    if (spool) source = std::exchange(shared.plan, stand_in_for(*shared.plan));
  }
  std::vector<Write> writes;
  for (const sql::InsertBranch& branch : insert.branches) {
    if (const auto* target = std::get_if<sql::TableTarget>(&branch.target)) {
      writes.push_back(locate_errors(target->table.offset, [&] {
        return bind_table_branch(*target, *branch.query, environment);
      }));
    } else {
      writes.push_back(bind_directory_branch(*branch.query, environment));
    }
  }
  check_distinct_targets(insert, writes);
  std::vector<PlanPtr*> plans;
  for (Write& write : writes) {
    write.plan = optimize(write.plan, context_);
    plans.push_back(&write.plan);
  }
  if (source) share_source(source, plans, spool, context_);
  return writes;
}

Write Analyzer::write_into(const catalog::TablePtr& table, const PlanPtr& rows) const {
  Analysis analysis(context_);
  analysis.avoid_ids_of(*rows);
  const TableWriter writer(table, analysis);
  const std::vector<TargetColumn>& columns = writer.columns();
  if (rows->output.size() != columns.size()) {
    fail("{} has {} columns, but its query gives {}", table->qualified_name(), columns.size(),
         rows->output.size());
  }
  const Scope scope(*rows, "");
  const bool by_name = std::ranges::all_of(
      columns, [&](const TargetColumn& column) { return scope.find("", column.field.name); });
  Exprs values;
  for (size_t i = 0; i < columns.size(); ++i) {
    const Field& field = columns[i].field;
    const ExprPtr& value = (by_name ? *scope.find("", field.name) : scope.columns()[i]).value;
    values.push_back(field.type.is(TypeKind::String) ? as_serde_text(value, analysis.build)
                                                     : value);
  }
  Write write = writer.write(rows, std::move(values), {});
  write.plan = simplify(write.plan);
  return write;
}

}  // namespace skep::plan
