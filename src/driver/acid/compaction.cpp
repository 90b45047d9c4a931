// Compaction. It runs in the statement that asks for it, and its commit is also the cleaner: the
// folders that it replaces go once their readers have finished.

#include <chrono>

#include "catalog/hive_metastore.h"
#include "common/error.h"
#include "driver/acid/statements.h"
#include "driver/ddl/objects.h"
#include "driver/ddl/partition_spec.h"
#include "driver/write/row_writer.h"
#include "formats/acid/directory.h"
#include "formats/effective_storage.h"
#include "storage/path.h"
#include "warehouse/journal.h"
#include "warehouse/lock_table.h"

namespace skep::driver::acid {
namespace {

using storage::AcidFolder;
using storage::AcidPart;
using storage::AcidState;
using storage::FileInfo;
using Kind = AcidFolder::Kind;

const Setting kAutomatic{"hive.compactor.initiator.on", SettingType::Boolean, "true",
                         "Compact transactional tables after a write that passes a threshold."};
const Setting kDeltaCount{"hive.compactor.delta.num.threshold", SettingType::Integer, "10",
                          "More deltas than this start a compaction."};
const Setting kDeltaShare{"hive.compactor.delta.pct.threshold", SettingType::Number, "0.1",
                          "Deltas of more than this share of the base start a major compaction."};
const Setting kInterval{
    "hive.compactor.check.interval", SettingType::Duration, "300s",
    "How old a delta must be before the deltas' size alone starts a compaction."};

/// While others write, a compaction is put off until there are this many times too many deltas.
constexpr int64_t kPatience = 5;

enum class Depth { Minor, Major };

int64_t now_in_milliseconds() {
  using namespace std::chrono;
  return duration_cast<milliseconds>(system_clock::now().time_since_epoch()).count();
}

/// Whether the table's readers pass over lines of each file, which would be rows after a rewrite.
bool skips_lines(const catalog::Table& table) {
  const auto skips = [&](std::string_view key) {
    return property_or(table.parameters, key,
                       property_or(table.storage.serde_parameters, key, "0")) != "0";
  };
  return !catalog::is_fully_transactional(table) &&
         (skips("skip.header.line.count") || skips("skip.footer.line.count"));
}

/// A table without partitions, or one partition, as it is now.
struct Unit {
  Unit(Session& session, catalog::TablePtr owner, const catalog::Partition* partition)
      : table(std::move(owner)),
        storage(
            formats::effective_storage(*table, partition ? partition->storage : table->storage)) {
    if (partition) {
      values = partition->values;
      catalog::require_unarchived(*table, *partition);
    }
    const warehouse::Warehouse& warehouse = session.warehouse();
    if (warehouse.uses_hive_metastore()) catalog::require_no_hive_transactions(*table);
    const std::string& top = table->storage.location;
    state = storage::read_acid_state(
        *warehouse.file_system(storage.location), storage.location,
        storage::finished_writes(storage::unfinished_writes(*warehouse.file_system(top), top)));
  }

  catalog::TablePtr table;
  catalog::PartitionValues values;
  catalog::StorageDescriptor storage;
  AcidState state;
};

class Compactor {
 public:
  Compactor(Session& session, warehouse::Transaction& transaction, Unit unit, Properties overrides)
      : session_(session),
        delivery_(session, transaction),
        unit_(std::move(unit)),
        parameters_(std::move(overrides)),
        replaced_(unit_.state.obsolete) {
    parameters_.merge(formats::effective_parameters(*unit_.table, unit_.storage));
    parameters_.erase(formats::acid::kFetchDeletedRows);
    // Such files may have columns that were added after the partition was.
    const catalog::StorageDescriptor& current = unit_.table->storage;
    if (formats::make_format(unit_.storage, parameters_, session.settings())->describes_itself()) {
      unit_.storage.columns = current.columns;
    }
  }

  void run(Depth depth, std::string initiator) {
    const AcidState& state = unit_.state;
    output_.visibility = delivery_.write_ids().transaction().id();
    if (state.base) output_.last = state.base->folder.last;
    if (!state.deltas.empty()) {
      output_.first = state.deltas.front().folder.first;
      output_.last = state.deltas.back().folder.last;
    }
    warehouse::CompactionInfo record{
        .id = output_.visibility,
        .database = unit_.table->database,
        .table = unit_.table->name,
        .partition = catalog::partition_name(*unit_.table, unit_.values),
        .type = depth == Depth::Major ? "MAJOR" : "MINOR",
        .initiator = std::move(initiator),
        .started = now_in_milliseconds(),
        .highest_write_id = output_.last};
    const auto note = [&](std::string outcome, std::string message) {
      record.state = std::move(outcome);
      record.message = std::move(message);
      record.duration = now_in_milliseconds() - record.started;
      warehouse::try_to([&] { warehouse::record_compaction(session_.warehouse(), record); });
    };
    note("working", "");
    try {
      if (depth == Depth::Major) {
        merge_all();
      } else {
        merge_deltas();
      }
      if (replaced_.empty()) return note("refused", "There is nothing to compact");
      delivery_.add(unit_.table, unit_.values, write::Arrival::Add, unit_.storage, {});
      delivery_.supersede(*unit_.table, unit_.values, std::move(replaced_));
      delivery_.commit();
    } catch (const Error& error) {
      note("failed", error.what());
      throw;
    }
    note("succeeded", "");
  }

 private:
  bool is_full() const { return catalog::is_fully_transactional(*unit_.table); }

  void replace(const AcidPart& part) { replaced_.emplace(storage::file_name(part.entry.path)); }

  void merge_all() {
    const AcidState& state = unit_.state;
    if (state.deltas.empty() && state.originals.empty()) return;
    rewrite(state.files(), Kind::Base);
    if (state.base) replace(*state.base);
    for (const AcidPart& delta : state.deltas) replace(delta);
    replaced_.insert(state.original_entries.begin(), state.original_entries.end());
  }

  void merge_deltas() {
    const std::vector<AcidPart>& deltas = unit_.state.deltas;
    if (deltas.empty() || deltas.front().folder.last == output_.last) return;
    parameters_[formats::acid::kFetchEvents] = "true";
    for (const Kind kind : {Kind::Delta, Kind::DeleteDelta}) {
      std::vector<FileInfo> files;
      for (const AcidPart& delta : deltas) {
        if (delta.folder.kind != kind) continue;
        files.insert(files.end(), delta.files.begin(), delta.files.end());
        replace(delta);
      }
      if (!files.empty()) rewrite(std::move(files), kind);
    }
  }

  void rewrite(std::vector<FileInfo> files, Kind kind) {
    if (is_full() && kind != Kind::DeleteDelta) check_bucket_names(files);
    output_.kind = kind;
    write::RowWriter writer(delivery_);
    plan::PlanPtr rows = writer.read_files(unit_.storage, parameters_, std::move(files));
    if (kind == Kind::DeleteDelta) {
      rows = write::scan_of(rows->as<plan::Scan>()->table, nullptr, write::Reading::Ids);
    }
    writer.seal({});
    delivery_.add(unit_.table, unit_.values, write::Arrival::Add, unit_.storage,
                  std::move(writer.stage(rows, {unit_.storage, parameters_}, output_)[{}]));
    delivery_.add_folder(*unit_.table, unit_.values, output_);
  }

  /// Rows keep their ids, so those of a file with no bucket in its name land in bucket 0.
  void check_bucket_names(const std::vector<FileInfo>& files) {
    if (unit_.storage.bucket_columns.empty() ||
        std::ranges::all_of(files, [](const FileInfo& file) {
          return formats::acid::bucket_of_original(file).has_value();
        })) {
      return;
    }
    delivery_.distrust_buckets(*unit_.table, unit_.values);
  }

  Session& session_;
  write::Delivery delivery_;
  Unit unit_;
  Properties parameters_;
  std::set<std::string> replaced_;
  AcidFolder output_;
};

/// The session's settings, under the table's `compactorthreshold.` properties.
Settings thresholds_of(const catalog::Table& table, const Settings& session_settings) {
  Settings settings;
  for (const Setting* setting : {&kDeltaCount, &kDeltaShare, &kInterval}) {
    settings.set(setting->name,
                 property_or(table.parameters, fmt::format("compactorthreshold.{}", setting->name),
                             session_settings.text(*setting)));
  }
  return settings;
}

std::optional<Depth> due_compaction(const AcidState& state, const Settings& thresholds) {
  if (state.deltas.empty()) return {};
  const auto size_of = [](const std::vector<FileInfo>& files) {
    double bytes = 0;
    for (const FileInfo& file : files) bytes += static_cast<double>(file.size);
    return bytes;
  };
  const double base = size_of(state.base ? state.base->files : state.originals);
  const std::vector<FileInfo> files = state.files();
  const bool large = size_of(files) - base > base * thresholds.number(kDeltaShare);
  if (std::ssize(state.deltas) > thresholds.integer(kDeltaCount)) {
    return large ? Depth::Major : Depth::Minor;
  }
  // Hive looks only now and then; a small table is not rewritten by every statement.
  const int64_t settled = now_in_milliseconds() - thresholds.milliseconds(kInterval);
  const bool aged = std::ranges::any_of(state.deltas, [&](const AcidPart& delta) {
    return !delta.files.empty() && delta.files[0].modified / 1'000'000 <= settled;
  });
  return base > 0 && large && aged ? std::optional(Depth::Major) : std::nullopt;
}

bool others_write(Session& session, const warehouse::Lock& wanted) {
  const auto writes = [&](const warehouse::Lock& lock) {
    return lock.mode <= warehouse::LockMode::Exclusive && warehouse::overlap(lock, wanted);
  };
  return std::ranges::any_of(session.warehouse().locks().holders(),
                             [&](const warehouse::HolderState& holder) {
                               return std::ranges::any_of(holder.held, writes) ||
                                      std::ranges::any_of(holder.awaited, writes);
                             });
}

/// Nothing if it has gone since it was written.
std::optional<Unit> find_unit(Session& session, const catalog::Table& written,
                              const catalog::PartitionValues& values) {
  const catalog::TablePtr table = session.catalog().find_table(written.database, written.name);
  if (!table || table->id != written.id) return {};
  if (!table->is_partitioned()) return Unit(session, table, nullptr);
  const catalog::PartitionPtr partition = session.catalog().find_partition(*table, values);
  return partition ? std::optional(Unit(session, table, partition.get())) : std::nullopt;
}

void initiate(Session& session, const catalog::Table& table,
              const catalog::PartitionValues& values) {
  const Settings thresholds = thresholds_of(table, session.settings());
  const warehouse::Lock lock{warehouse::LockMode::Write, table.database, table.name,
                             catalog::partition_name(table, values)};
  const std::optional<Unit> seen = find_unit(session, table, values);
  if (!seen || !due_compaction(seen->state, thresholds)) return;
  if (std::ssize(seen->state.deltas) / kPatience <= thresholds.integer(kDeltaCount) &&
      others_write(session, lock)) {
    return;
  }
  warehouse::Transaction transaction(session.warehouse(), {lock});
  std::optional<Unit> unit = find_unit(session, table, values);
  if (!unit) return;
  if (const std::optional<Depth> depth = due_compaction(unit->state, thresholds)) {
    Compactor(session, transaction, std::move(*unit), {}).run(*depth, "automatic");
  }
}

catalog::TablePtr table_to_compact(Session& session, const sql::TableName& name) {
  catalog::TablePtr table = table_named(session, name);
  if (!catalog::is_transactional(*table)) {
    fail("COMPACT needs a transactional table, but {} is not one; try CONCATENATE",
         table->qualified_name());
  }
  if (skips_lines(*table)) {
    fail("{} cannot be compacted, since its files have header or footer lines",
         table->qualified_name());
  }
  return table;
}

void compact_unit(Session& session, const sql::TableName& name, const sql::PartitionSpec& spec,
                  Depth depth, const Properties& overrides) {
  const warehouse::Lock lock = write::target_lock(session, warehouse::LockMode::Write, name, spec);
  warehouse::Transaction transaction(session.warehouse(), {lock});
  const catalog::TablePtr table = table_to_compact(session, name);
  catalog::PartitionPtr partition;
  if (table->is_partitioned() || !spec.empty()) {
    partition = existing_partition(session, *table, spec);
    // The lock has the clause's spelling of the values, as other writers' locks do.
    write::check_covers(lock, *table, write::leading_values(session, *table, spec));
  }
  Compactor(session, transaction, Unit(session, table, partition.get()), overrides)
      .run(depth, "manual");
}

}  // namespace

void compact(Session& session, const sql::AlterTable& statement) {
  const auto* request = std::get_if<sql::alter::Compact>(&statement.action);
  const std::string type = request ? request->type : "major";
  if (type == "rebalance") unsupported("A compaction that rebalances is not supported");
  if (type != "major" && type != "minor")
    fail("A compaction is 'minor' or 'major', not {:?}", type);
  Properties overrides;
  constexpr std::string_view kPrefix = "tblprops.";
  for (const auto& [key, value] : request ? request->properties : Properties()) {
    // The others tune Hive's compaction job.
    if (key.starts_with(kPrefix) && key.substr(kPrefix.size()).starts_with("orc.")) {
      overrides[key.substr(kPrefix.size())] = value;
    }
  }

  const Depth depth = type == "major" ? Depth::Major : Depth::Minor;
  const catalog::TablePtr table = table_to_compact(session, statement.name);
  if (!table->is_partitioned() || !statement.partition.empty()) {
    return compact_unit(session, statement.name, statement.partition, depth, overrides);
  }
  // Each partition commits on its own, so that writers of the others need not wait.
  for (const catalog::PartitionValues& values : session.catalog().partition_values(*table, {})) {
    warehouse::Transaction transaction(session.warehouse(),
                                       {{warehouse::LockMode::Write, table->database, table->name,
                                         catalog::partition_name(*table, values)}});
    std::optional<Unit> unit = find_unit(session, *table, values);
    if (!unit || (unit->state.deltas.empty() && unit->state.originals.empty())) continue;
    Compactor(session, transaction, std::move(*unit), overrides).run(depth, "manual");
  }
}

void compact_if_due(Session& session, const catalog::Table& table,
                    const catalog::PartitionValues& values) {
  if (!session.settings().boolean(kAutomatic) || session.progress().cancelled ||
      skips_lines(table) || catalog::is_true(table.parameters, "no_auto_compaction") ||
      catalog::is_true(table.parameters, "NO_AUTO_COMPACTION")) {
    return;
  }
  try {
    initiate(session, table, values);
  } catch (const Error& error) {
    session.warn(fmt::format("The statement is committed, but {} was not compacted: {}",
                             table.qualified_name(), error.what()));
  }
}

}  // namespace skep::driver::acid
