#include <fmt/ranges.h>

#include "common/error.h"
#include "driver/ddl/alter.h"
#include "driver/ddl/objects.h"
#include "driver/ddl/partition_spec.h"
#include "sql/parser.h"
#include "storage/path.h"
#include "warehouse/operations.h"

namespace skep::driver::ddl {
namespace {

namespace alter = sql::alter;

catalog::PartitionValues new_values(const Alteration& alteration, const sql::PartitionSpec& spec) {
  catalog::PartitionValues values =
      full_partition_values(alteration.session, *alteration.table, spec);
  locate_errors(spec[0].column.offset,
                [&] { check_new_partition(alteration.session.settings(), values); });
  return values;
}

[[noreturn]] void fail_exists(const catalog::Table& table, const catalog::PartitionValues& values,
                              const sql::PartitionSpec& spec) {
  fail_at(spec[0].column.offset, "Partition already exists: {} has {}", table.qualified_name(),
          catalog::partition_name(table, values));
}

/// As in Hive, a view gets only a partition that a query could select.
void check_view_partition(Session& session, const catalog::Table& view,
                          const sql::PartitionSpec& spec) {
  std::vector<std::string> terms;
  for (const sql::PartitionValue& item : spec) {
    terms.push_back(fmt::format("{} = CAST({} AS {})", sql::quote_identifier(item.column.text),
                                sql::quote_string(*item.value),
                                find_column(view.partition_keys, item.column.text)->type));
  }
  try {
    session.analyzer().query(*sql::parse_query(
        fmt::format("SELECT * FROM {}.{} WHERE {}", sql::quote_identifier(view.database),
                    sql::quote_identifier(view.name), fmt::join(terms, " AND "))));
  } catch (Error& error) {
    error.set_offset(spec[0].column.offset);
    throw;
  }
}

}  // namespace

void apply(const Alteration& alteration, const alter::AddPartitions& action) {
  Session& session = alteration.session;
  const catalog::Table& table = *alteration.table;
  const bool is_view = table.type == catalog::TableType::View;
  std::vector<catalog::Partition> partitions;
  std::set<catalog::PartitionValues> added;
  for (const auto& [spec, location] : action.partitions) {
    const catalog::PartitionValues values = new_values(alteration, spec);
    if (!added.insert(values).second || session.catalog().find_partition(table, values)) {
      if (action.if_not_exists) continue;
      fail_exists(table, values, spec);
    }
    if (is_view && location) fail("A view's partition has no LOCATION");
    if (is_view) check_view_partition(session, table, spec);
    catalog::Partition partition = is_view ? catalog::Partition{values, table.storage}
                                           : warehouse::new_partition(table, values);
    if (location) {
      // A relative path is under the table's folder.
      partition.storage.location = location->starts_with('/')
                                       ? storage::qualify(*location, session.settings())
                                       : storage::qualify(*location, table.storage.location);
    }
    mark_defined(partition.parameters);
    partitions.push_back(std::move(partition));
  }
  warehouse::add_partitions(alteration.transaction, alteration.table, std::move(partitions));
}

void apply(const Alteration& alteration, const alter::DropPartitions& action) {
  Session& session = alteration.session;
  const bool may_be_missing = action.if_exists || session.settings().boolean(kDropIgnoresMissing);
  std::vector<catalog::PartitionPtr> partitions;
  std::set<catalog::PartitionValues> dropped;
  for (const sql::PartitionSpec& spec : action.specs) {
    for (const sql::PartitionValue& item : spec) {
      if (item.value) continue;
      fail_at(item.column.offset, "DROP PARTITION needs a value for {}", item.column.text);
    }
    const auto find = may_be_missing ? matching_partitions : existing_partitions;
    for (const catalog::PartitionPtr& partition : find(session, *alteration.table, spec)) {
      if (dropped.insert(partition->values).second) partitions.push_back(partition);
    }
  }
  warehouse::drop_partitions(alteration.transaction, alteration.table, partitions, action.purge);
}

void apply(const Alteration& alteration, const alter::RenamePartition& action) {
  Session& session = alteration.session;
  const catalog::Table& table = *alteration.table;
  const catalog::PartitionPtr partition = existing_partition(session, table, alteration.partition);
  const catalog::PartitionValues values = new_values(alteration, action.to);
  if (session.catalog().find_partition(table, values)) fail_exists(table, values, action.to);
  warehouse::rename_partition(alteration.transaction, alteration.table, *partition, values);
}

void apply(const Alteration& alteration, const alter::ExchangePartition& action) {
  Session& session = alteration.session;
  const catalog::Table& target = *alteration.table;
  const catalog::TablePtr source = table_named(session, action.source);
  check_kind(*source, sql::ObjectKind::Table, "ALTER", action.source.offset);
  if (!same_columns(source->storage.columns, target.storage.columns) ||
      !same_columns(source->partition_keys, target.partition_keys)) {
    fail("{} and {} must have the same columns and partition columns", target.qualified_name(),
         source->qualified_name());
  }
  if (catalog::is_transactional(*source) || catalog::is_transactional(target)) {
    fail("Transactional tables cannot exchange partitions");
  }
  if (source->temporary != target.temporary) {
    fail("A temporary table can exchange partitions only with another temporary table");
  }
  const std::vector<catalog::PartitionPtr> partitions =
      existing_partitions(session, *source, action.spec);
  for (const sql::PartitionValue& item : action.spec) {
    if (item.value && column_index(target.partition_keys, item.column) < action.spec.size())
      continue;
    fail_at(item.column.offset,
            "EXCHANGE PARTITION needs values for the leading partition columns");
  }
  if (const auto taken = matching_values(session, target, action.spec); !taken.empty()) {
    fail_exists(target, taken[0], action.spec);
  }
  warehouse::exchange_partitions(alteration.transaction, source, alteration.table, partitions);
}

}  // namespace skep::driver::ddl
