// UPDATE, DELETE and MERGE: a delete delta for the old rows, and a delta for the new.

#include "common/error.h"
#include "driver/acid/statements.h"
#include "driver/ddl/objects.h"
#include "driver/write/row_writer.h"
#include "formats/acid/event_writer.h"
#include "types/text.h"

namespace skep::driver::acid {
namespace {

plan::Modification analyze(Session& session, const sql::Update& statement,
                           const plan::SpoolFunction& spool) {
  return session.analyzer().update(statement, spool);
}

plan::Modification analyze(Session& session, const sql::Delete& statement,
                           const plan::SpoolFunction& /*spool*/) {
  return session.analyzer().remove(statement);
}

plan::Modification analyze(Session& session, const sql::Merge& statement,
                           const plan::SpoolFunction& spool) {
  return session.analyzer().merge(statement, spool);
}

catalog::TablePtr checked_target(Session& session, const sql::TableName& name,
                                 std::string_view verb) {
  catalog::TablePtr table = table_named(session, name);
  locate_errors(name.offset, [&] { write::check_writable(*table, verb); });
  return table;
}

/// Finds the partition that a row belongs to by the text of its keys. That need not be the
/// catalog's: a CHAR(3) key cuts the default partition's name short.
class PartitionFinder {
 public:
  PartitionFinder(Session& session, const catalog::Table& table)
      : session_(session), table_(table) {
    if (!table.is_partitioned()) return;
    for (catalog::PartitionValues& values : session.catalog().partition_values(table, {})) {
      std::vector<std::optional<std::string>> key = typed(values);
      partitions_.emplace(std::move(key), std::move(values));
    }
  }

  catalog::PartitionValues place_for(const catalog::PartitionValues& written) const {
    const auto found = partitions_.find(typed(written));
    return found == partitions_.end() ? written : found->second;
  }

  /// Null if the table has no partitions.
  catalog::PartitionPtr source_of(const catalog::PartitionValues& written) const {
    if (!table_.is_partitioned()) return nullptr;
    const auto [begin, end] = partitions_.equal_range(typed(written));
    if (begin == end) internal_error("Rows were deleted from an unknown partition");
    if (std::next(begin) != end) {
      fail("Partitions {} and {} of {} have the same values; move the rows of one into the other",
           catalog::partition_name(table_, begin->second),
           catalog::partition_name(table_, std::next(begin)->second), table_.qualified_name());
    }
    return session_.catalog().find_partition(table_, begin->second);
  }

 private:
  std::vector<std::optional<std::string>> typed(const catalog::PartitionValues& values) const {
    std::vector<std::optional<std::string>> texts;
    for (const Value& value : session_.analyzer().partition_values(table_, values)) {
      const Type& type = table_.partition_keys[texts.size()].type;
      texts.push_back(value.is_null() ? std::nullopt : std::optional(value_to_text(value, type)));
    }
    return texts;
  }

  Session& session_;
  const catalog::Table& table_;
  std::multimap<std::vector<std::optional<std::string>>, catalog::PartitionValues> partitions_;
};

/// Writes the delete delta, and the delta with the rows that take the deleted ones' place. Returns
/// the number of changed rows.
uint64_t write_changes(write::Delivery& delivery, write::RowWriter& writer,
                       const plan::Modification& modification) {
  const catalog::TablePtr& table = modification.table;
  engine::SinkTarget target{table->storage, table->parameters};
  for (const Field& key : table->partition_keys) target.dynamic_keys.push_back(key.name);
  const PartitionFinder finder(delivery.session(), *table);

  storage::AcidFolder folder = delivery.write_ids().next_delta(*table, {}, false);
  folder.kind = storage::AcidFolder::Kind::DeleteDelta;
  uint64_t deleted = 0;
  for (auto& [values, files] : writer.stage(modification.deletes, target, folder)) {
    deleted += write::rows_in(files);
    const catalog::PartitionPtr partition = finder.source_of(values);
    delivery.add(table, partition ? partition->values : values, write::Arrival::Add,
                 partition ? partition->storage : table->storage, std::move(files));
  }
  if (!modification.inserts) return deleted;

  folder.kind = storage::AcidFolder::Kind::Delta;
  folder.statement = 1;
  uint64_t inserted = 0;
  for (auto& [values, files] : writer.stage(modification.inserts->plan, target, folder)) {
    inserted += write::rows_in(files);
    delivery.add(table, finder.place_for(values), write::Arrival::Add, table->storage,
                 std::move(files));
  }
  const uint64_t updated = modification.update_count ? writer.count(modification.update_count)
                                                     : std::min(deleted, inserted);
  return deleted + inserted - updated;
}

/// The lock keeps other writers out from before the rows are read, so no update is lost.
template <class Statement>
void modify(Session& session, const Statement& statement, std::string_view verb) {
  warehouse::Transaction transaction(session.warehouse(), {write_lock(session, statement.table)});
  const catalog::TablePtr table = checked_target(session, statement.table, verb);
  write::Delivery delivery(session, transaction);
  // The analysis may run for long, and can be aborted too.
  if (catalog::is_transactional(*table)) delivery.write_ids();
  {
    write::RowWriter writer(delivery);
    const plan::Modification modification =
        analyze(session, statement, std::bind_front(&write::RowWriter::spool, &writer));
    std::vector<plan::Write> reads;
    if (modification.deletes) reads.push_back({.plan = modification.deletes});
    if (modification.inserts) reads.push_back(*modification.inserts);
    writer.seal(reads);
    if (modification.deletes) {
      session.progress().changed_rows = write_changes(delivery, writer, modification);
    } else {
      writer.write(*modification.inserts, write::Arrival::Insert);
    }
  }
  delivery.commit();
}

template <class Statement>
std::vector<std::string> describe(Session& session, const Statement& statement,
                                  std::string_view verb) {
  using formats::acid::Events;
  checked_target(session, statement.table, verb);
  const plan::Modification modification = analyze(session, statement, {});
  std::vector<std::string> lines;
  const catalog::Table& table = *modification.table;
  engine::SinkTarget target{table.storage, table.parameters};
  for (const Field& key : table.partition_keys) target.dynamic_keys.push_back(key.name);
  const auto add = [&](std::string_view action, const plan::PlanPtr& rows, Events::Kind kind) {
    lines.push_back(fmt::format("{} {}", action, table.qualified_name()));
    target.events = std::make_shared<Events>(kind);
    for (const std::string& line : explain_plan(session, rows, &target))
      lines.push_back("  " + line);
  };
  if (modification.deletes) add("Delete from", modification.deletes, Events::Kind::Delete);
  if (modification.inserts) add("Insert into", modification.inserts->plan, Events::Kind::Insert);
  return lines;
}

}  // namespace

void run(Session& session, const sql::Update& statement) { modify(session, statement, "UPDATE"); }
void run(Session& session, const sql::Delete& statement) { modify(session, statement, "DELETE"); }
void run(Session& session, const sql::Merge& statement) { modify(session, statement, "MERGE"); }

std::optional<std::vector<std::string>> explain(Session& session, const sql::Statement& statement) {
  if (const auto* update = std::get_if<sql::Update>(&statement.node)) {
    return describe(session, *update, "UPDATE");
  }
  if (const auto* deletion = std::get_if<sql::Delete>(&statement.node)) {
    return describe(session, *deletion, "DELETE");
  }
  if (const auto* merge = std::get_if<sql::Merge>(&statement.node)) {
    return describe(session, *merge, "MERGE");
  }
  return {};
}

}  // namespace skep::driver::acid
