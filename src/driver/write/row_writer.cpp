#include "driver/write/row_writer.h"

#include "common/error.h"
#include "driver/repair_hint.h"
#include "formats/acid/event_writer.h"
#include "formats/acid/row_id.h"
#include "formats/effective_storage.h"
#include "plan/trees.h"

namespace skep::driver::write {
namespace {

const Setting kErrorOnEmptyPartition{"hive.error.on.empty.partition", SettingType::Boolean, "false",
                                     "Fail an insert into dynamic partitions that has no rows."};

std::shared_ptr<const formats::acid::Events> events_for(const storage::AcidFolder& folder) {
  using formats::acid::Events;
  Events::Kind kind = folder.visibility > 0 ? Events::Kind::Keep : Events::Kind::Insert;
  if (folder.kind == storage::AcidFolder::Kind::DeleteDelta) kind = Events::Kind::Delete;
  return std::make_shared<Events>(kind, folder.last, folder.statement.value_or(0));
}

}  // namespace

plan::PlanPtr scan_of(const catalog::TablePtr& table, const catalog::PartitionPtr& partition,
                      Reading reading) {
  plan::Scan scan{.table = table, .partitions = {{partition}}};
  std::vector<plan::Column> output;
  const auto add = [&](plan::ScanColumn source, const Field& column) {
    scan.columns.push_back(source);
    output.push_back({static_cast<plan::ColumnId>(output.size()), column.name, column.type});
  };
  for (const Field& column : table->storage.columns) {
    if (reading != Reading::Ids) add({plan::ScanColumn::Kind::Data, output.size()}, column);
  }
  if (reading != Reading::Values) {
    add({plan::ScanColumn::Kind::RowId}, {"row__id", formats::acid::row_id_type()});
  }
  return plan::make_plan({.node = std::move(scan), .output = std::move(output)});
}

uint64_t rows_in(std::span<const NewFile> files) {
  uint64_t rows = 0;
  for (const NewFile& file : files) rows += file.rows.value_or(0);
  return rows;
}

RowWriter::RowWriter(Delivery& delivery)
    : delivery_(delivery),
      session_(delivery.session()),
      snapshot_(session_.warehouse()),
      context_(session_.run_context(snapshot_)) {}

plan::PlanPtr RowWriter::spool(const plan::PlanPtr& plan) {
  warn_of_unrepaired_tables(session_, *plan);
  list_scanned_files(snapshot_, *plan);
  return session_.cluster().spool(plan, context_);
}

void RowWriter::seal(std::span<const plan::Write> writes) {
  for (const plan::Write& write : writes) {
    warn_of_unrepaired_tables(session_, *write.plan);
    list_scanned_files(snapshot_, *write.plan);
  }
  // Tasks cannot follow a file that a commit moves, so for them commits must go on waiting.
  const auto in_tasks = [&](const plan::Write& write) {
    return cluster::Cluster::takes(*write.plan, context_);
  };
  if (std::ranges::none_of(writes, in_tasks)) snapshot_.seal();
}

plan::PlanPtr RowWriter::read_files(catalog::StorageDescriptor storage, Properties parameters,
                                    std::vector<storage::FileInfo> files, bool local) {
  const auto table = std::make_shared<catalog::Table>();
  table->database = "files";
  table->name = storage.location;
  table->temporary = local;
  table->storage = std::move(storage);
  table->storage.bucket_count = -1;
  table->storage.bucket_columns.clear();
  table->storage.sort_columns.clear();
  table->parameters = std::move(parameters);
  context_.list_files = [files = std::move(files)](const catalog::Table&,
                                                   const catalog::Partition*) { return files; };

  return scan_of(table, nullptr,
                 catalog::is_fully_transactional(*table) ? Reading::ValuesAndIds : Reading::Values);
}

uint64_t RowWriter::count(const plan::PlanPtr& plan) {
  const auto rows = session_.cluster().query(plan, context_);
  const std::optional<Batch> batch = rows->next();
  if (!batch || batch->rows != 1) internal_error("A count did not give one row");
  return batch->columns[0].get<int64_t>(0);
}

void RowWriter::write(const plan::Write& write, Arrival arrival) {
  const catalog::TablePtr& table = write.table;
  const catalog::StorageDescriptor storage =
      delivery_.storage_for(*table, write.static_values, arrival);
  const bool overwrites = arrival == Arrival::Overwrite;
  std::optional<storage::AcidFolder> delta;
  if (catalog::is_transactional(*table)) {
    delta = delivery_.write_ids().next_delta(*table, write.static_values, overwrites);
  }
  auto staged =
      stage(write.plan,
            {storage, formats::effective_parameters(*table, storage), write.dynamic_keys}, delta);
  if (write.dynamic_keys.empty()) {
    delivery_.add(table, write.static_values, arrival, storage, {});
    if (delta && overwrites) delivery_.add_folder(*table, write.static_values, *delta);
  } else if (staged.empty() && session_.settings().boolean(kErrorOnEmptyPartition)) {
    fail("The query gives no rows for {}, which {} forbids", table->qualified_name(),
         kErrorOnEmptyPartition.name);
  }
  for (auto& [dynamic_values, files] : staged) {
    catalog::PartitionValues values = write.static_values;
    values.insert(values.end(), dynamic_values.begin(), dynamic_values.end());
    session_.progress().changed_rows += rows_in(files);
    delivery_.add(table, values, arrival, storage, std::move(files));
  }
}

std::vector<NewFile> RowWriter::write(const plan::PlanPtr& plan,
                                      const catalog::StorageDescriptor& storage,
                                      const Properties& parameters, cluster::Writer writer) {
  return std::move(stage(plan, {storage, parameters}, {}, writer)[{}]);
}

std::map<catalog::PartitionValues, std::vector<NewFile>> RowWriter::stage(
    const plan::PlanPtr& plan, engine::SinkTarget target,
    const std::optional<storage::AcidFolder>& folder, cluster::Writer writer) {
  if (folder && catalog::is_fully_transactional({.parameters = target.table_parameters})) {
    target.events = events_for(*folder);
  }
  target.folder = delivery_.transaction().staging_folder(target.storage.location);
  const std::string default_name(session_.settings().text(kDefaultPartitionName));
  std::map<catalog::PartitionValues, std::vector<NewFile>> staged;
  for (engine::WrittenFile& file : session_.cluster().write(plan, target, context_, writer)) {
    if (!default_name.empty()) {
      std::ranges::replace(file.partition_values, catalog::kDefaultPartition, default_name);
    }
    staged[file.partition_values].push_back(
        {std::move(file.path), std::move(file.name), file.bytes, file.rows, folder});
  }
  return staged;
}

}  // namespace skep::driver::write
