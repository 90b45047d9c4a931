// TRUNCATE and CONCATENATE, which replace a table's files with fewer or smaller ones.

#include "common/error.h"
#include "driver/acid/statements.h"
#include "driver/ddl/objects.h"
#include "driver/ddl/partition_spec.h"
#include "driver/write/row_writer.h"
#include "driver/write/statements.h"
#include "formats/effective_storage.h"
#include "formats/storage_formats.h"
#include "plan/trees.h"
#include "storage/layout.h"

namespace skep::driver::write {
namespace {

const Setting kConcatenateExternal{"hive.concatenate.external.table", SettingType::Boolean, "false",
                                   "Allow CONCATENATE of external tables."};

/// A table without partitions, or one partition.
struct Unit {
  catalog::TablePtr table;
  catalog::PartitionValues values;
  catalog::StorageDescriptor storage;
};

Unit whole_unit(Session& session, const catalog::TablePtr& table, const sql::PartitionSpec& spec) {
  if (!table->is_partitioned() && spec.empty()) return {table, {}, table->storage};
  const catalog::PartitionPtr partition = existing_partition(session, *table, spec);
  catalog::require_unarchived(*table, *partition);
  return {table, partition->values, partition->storage};
}

std::vector<storage::FileInfo> files_of(Session& session, const Unit& unit) {
  const std::string& location = unit.storage.location;
  return storage::list_data_files(*session.warehouse().file_system(location), location);
}

/// Writes the unit's rows again, with NULL in the columns `emptied`.
void rewrite(Session& session, warehouse::Transaction& transaction, const Unit& unit,
             const std::vector<std::string>& emptied) {
  Delivery delivery(session, transaction);
  {
    RowWriter writer(delivery);
    const catalog::StorageDescriptor storage =
        formats::effective_storage(*unit.table, unit.storage);
    const Properties parameters = formats::effective_parameters(*unit.table, storage);
    const plan::PlanPtr rows = writer.read_files(storage, parameters, files_of(session, unit));
    plan::Exprs values;
    std::vector<plan::Column> output = rows->output;
    for (plan::Column& column : output) {
      values.push_back(std::ranges::count(emptied, column.name) > 0
                           ? plan::make_constant(column.type)
                           : plan::make_reference(column));
      column.id += output.size();
    }
    writer.seal({});
    delivery.add(unit.table, unit.values, Arrival::Rewrite, unit.storage,
                 writer.write(plan::make_project(rows, values, output), storage, parameters));
  }
  delivery.commit();
}

void truncate_columns(Session& session, warehouse::Transaction& transaction, const Unit& unit,
                      const std::vector<sql::Name>& columns) {
  if (catalog::is_transactional(*unit.table)) {
    fail_at(columns[0].offset, "A transactional table cannot have columns truncated");
  }
  if (unit.storage.input_format != formats::kRcFileInputFormat) {
    fail_at(columns[0].offset, "Only a table that is STORED AS RCFILE can have columns truncated");
  }
  const auto refuse = [](const sql::Name& column, bool is_so, std::string_view what) {
    if (is_so) fail_at(column.offset, "Cannot truncate {}: it is a {} column", column.text, what);
  };
  for (const sql::Name& column : columns) {
    refuse(column, find_column(unit.table->partition_keys, column.text) != nullptr, "partition");
    refuse(column, std::ranges::count(unit.storage.bucket_columns, column.text) > 0, "bucketing");
    refuse(column,
           std::ranges::count(unit.storage.skew.columns, column.text) > 0 &&
               unit.storage.skew.stored_as_directories,
           "list bucketing");
  }
  rewrite(session, transaction, unit, column_names(unit.storage.columns, columns));
}

}  // namespace

void run(Session& session, const sql::Truncate& statement) {
  warehouse::Transaction transaction(session.warehouse(), {write_lock(session, statement.table)});
  const catalog::TablePtr table = table_named(session, statement.table);
  locate_errors(statement.table.offset, [&] {
    check_writable(*table, "TRUNCATE");
    if (!statement.force && !catalog::owns_files(*table)) {
      fail(
          "Cannot truncate {}: it is external. Add FORCE, or set its property "
          "'external.table.purge'='true'",
          table->qualified_name());
    }
  });
  const sql::PartitionSpec& spec = statement.partition;
  if (!statement.columns.empty()) {
    return truncate_columns(session, transaction, whole_unit(session, table, spec),
                            statement.columns);
  }

  Delivery delivery(session, transaction);
  if (is_full_spec(*table, spec)) {
    const Unit unit = whole_unit(session, table, spec);
    delivery.add(table, unit.values, Arrival::Rewrite, unit.storage, {});
  } else {
    for (const catalog::PartitionValues& values : matching_values(session, *table, spec)) {
      delivery.add(table, values, Arrival::Rewrite, {}, {});
    }
  }
  delivery.commit();
}

void concatenate(Session& session, const sql::AlterTable& statement) {
  if (catalog::is_transactional(*table_named(session, statement.name))) {
    return acid::compact(session, statement);
  }
  warehouse::Transaction transaction(session.warehouse(), {write_lock(session, statement.name)});
  const catalog::TablePtr table = table_named(session, statement.name);
  check_writable(*table, "CONCATENATE");
  if (catalog::is_transactional(*table)) {
    fail("{} became transactional while the statement waited; run it again",
         table->qualified_name());
  }
  if (table->type == catalog::TableType::External &&
      !session.settings().boolean(kConcatenateExternal)) {
    fail("{} is external; set {}=true to concatenate its files", table->qualified_name(),
         kConcatenateExternal.name);
  }
  const Unit unit = whole_unit(session, table, statement.partition);
  if (unit.storage.input_format != formats::kRcFileInputFormat &&
      unit.storage.input_format != formats::kOrcInputFormat) {
    fail("CONCATENATE is for ORC and RCFILE; for others, INSERT OVERWRITE the table from itself");
  }
  if (!unit.storage.bucket_columns.empty()) {
    fail("Cannot concatenate {}: it is bucketed; INSERT OVERWRITE it from itself",
         table->qualified_name());
  }
  if (files_of(session, unit).size() > 1) rewrite(session, transaction, unit, {});
}

}  // namespace skep::driver::write
