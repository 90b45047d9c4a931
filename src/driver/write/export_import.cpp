// An export is a folder with `_metadata`, and with `data/` or a folder for each partition.

#include "common/error.h"
#include "driver/ddl/objects.h"
#include "driver/ddl/partition_spec.h"
#include "driver/ddl/table_definition.h"
#include "driver/write/delivery.h"
#include "driver/write/export_metadata.h"
#include "driver/write/row_writer.h"
#include "driver/write/statements.h"
#include "storage/files.h"
#include "storage/layout.h"
#include "storage/path.h"
#include "warehouse/operations.h"

namespace skep::driver::write {
namespace {

constexpr std::string_view kMetadataName = "_metadata";
constexpr std::string_view kDataName = "data";

/// Copies files into a staging folder, and has the transaction move them to their place.
class Copier {
 public:
  using Opener = std::function<std::unique_ptr<storage::InputFile>(const storage::FileInfo&)>;

  Copier(warehouse::Transaction& transaction, const std::string& top, Opener open)
      : transaction_(transaction),
        staging_(transaction.staging_folder(top)),
        open_(std::move(open)) {}

  void copy(const std::vector<storage::FileInfo>& files, const std::string& from,
            const std::string& to) {
    transaction_.make_folder(to);
    for (const storage::FileInfo& file : files) {
      // The files that a pattern matches lie in several folders, and may share a name.
      const auto output = create(
          storage::is_within(file.path, from)
              ? storage::rebase(file.path, file.path == from ? storage::parent(from) : from, to)
              : storage::join(to,
                              fmt::format("part-{}-{}", count_, storage::file_name(file.path))));
      storage::append(*open_(file), *output, [&] { transaction_.warehouse().check_cancelled(); });
      output->close();
    }
  }

  std::unique_ptr<storage::OutputFile> create(const std::string& path) {
    const std::string staged = storage::join(staging_, std::to_string(count_++));
    transaction_.move(staged, path);
    return transaction_.warehouse().file_system(staged)->create(staged);
  }

 private:
  warehouse::Transaction& transaction_;
  std::string staging_;
  Opener open_;
  size_t count_ = 0;
};

std::vector<storage::FileInfo> data_files(Session& session, const std::string& folder) {
  return storage::list_data_files(*session.warehouse().file_system(folder), folder);
}

void require_empty(Session& session, const std::string& folder) {
  if (const auto files = data_files(session, folder); !files.empty()) {
    fail("Cannot import into {}: it holds data already, such as {}", folder, files[0].path);
  }
}

void forget_archive(Properties& parameters) {
  for (const char* key :
       {catalog::kIsArchived, catalog::kArchivingLevel, catalog::kOriginalLocation}) {
    parameters.erase(key);
  }
}

void check_compatible(const catalog::Table& table, const catalog::Table& exported) {
  const auto require = [&](bool holds, std::string_view what) {
    if (!holds)
      fail("Cannot import into {}: it has other {} than the export", table.qualified_name(), what);
  };
  const catalog::StorageDescriptor& a = table.storage;
  const catalog::StorageDescriptor& b = exported.storage;
  require(same_columns(a.columns, b.columns), "columns");
  require(same_columns(table.partition_keys, exported.partition_keys), "partition columns");
  require(a.input_format == b.input_format && a.output_format == b.output_format, "file formats");
  require(a.serde == b.serde && property_or(a.serde_parameters, "serialization.format", "1") ==
                                    property_or(b.serde_parameters, "serialization.format", "1"),
          "row formats");
  require(a.bucket_columns == b.bucket_columns &&
              (a.bucket_columns.empty() ||
               (a.bucket_count == b.bucket_count &&
                property_or(table.parameters, "bucketing_version", "1") ==
                    property_or(exported.parameters, "bucketing_version", "1"))),
          "buckets");
  require(std::ranges::equal(
              a.sort_columns, b.sort_columns,
              [](auto& x, auto& y) { return x.name == y.name && x.ascending == y.ascending; }),
          "sort columns");
}

/// As in Hive, the export of a fully transactional table has its live rows, in plain ORC files.
void export_rows(Session& session, warehouse::Transaction& transaction,
                 warehouse::Snapshot& snapshot, const catalog::TablePtr& table,
                 const catalog::Partition* partition, const std::string& top,
                 const std::string& folder) {
  const auto part = partition ? std::make_shared<catalog::Partition>(*partition) : nullptr;
  const engine::SinkTarget target{
      table->storage, table->parameters, {}, transaction.staging_folder(top)};
  TakenNames taken;
  transaction.make_folder(folder);
  for (const engine::WrittenFile& file : session.engine().write(
           scan_of(table, part, Reading::Values), target, session.run_context(snapshot))) {
    move_into(transaction, {file.path, file.name, file.bytes}, folder, taken);
  }
}

class Importer {
 public:
  Importer(Session& session, const sql::Import& statement)
      : session_(session),
        statement_(statement),
        source_(storage::qualify(statement.path, session.settings())) {
    const std::string path = storage::join(source_, kMetadataName);
    const auto file_system = session.warehouse().file_system(path);
    const auto file = file_system->stat(path);
    if (!file) fail("{} is not an export: it has no file {}", source_, kMetadataName);
    exported_ = read_export_metadata(storage::read_file(*file_system, *file), path);
    check_writable(exported_.table, "IMPORT");
    if (statement.location) location_ = storage::qualify(*statement.location, session.settings());
    select_partitions();
  }

  void run() {
    const sql::TableName name =
        statement_.table.value_or(sql::TableName{.name = exported_.table.name});
    warehouse::Transaction transaction(session_.warehouse(), {write_lock(session_, name)});
    catalog::TablePtr table = find_table(session_, name);
    if (table) {
      check_existing(*table);
    } else {
      table = create(transaction, name);
    }

    std::optional<Copier> copier;
    const auto copy = [&](const std::string& from, const std::string& to) {
      if (in_place()) return;
      require_empty(session_, to);
      // The files arrive as originals, which an empty base would hide.
      for (const storage::AcidFolder& empty :
           storage::list_acid_folders(*session_.warehouse().file_system(to), to)) {
        transaction.discard(storage::join(to, empty.name()), table->qualified_name(), true);
      }
      const auto file_system = session_.warehouse().file_system(from);
      if (!file_system->stat(from) && storage::is_local(from)) fail("The export has lost {}", from);
      if (!copier) {
        copier.emplace(transaction, location_.value_or(table->storage.location),
                       std::bind_front(&storage::FileSystem::open, file_system));
      }
      copier->copy(data_files(session_, from), from, to);
    };
    if (!table->is_partitioned()) copy(storage::join(source_, kDataName), table->storage.location);
    for (catalog::Partition& partition : exported_.partitions) {
      const std::string folder = catalog::partition_name(*table, partition.values);
      if (table->id != 0 && session_.catalog().find_partition(*table, partition.values)) {
        fail("Partition {} of {} already exists", folder, table->qualified_name());
      }
      partition.storage.location =
          storage::join(in_place() ? source_ : location_.value_or(table->storage.location), folder);
      forget_archive(partition.parameters);
      copy(storage::join(source_, folder), partition.storage.location);
    }
    transaction.update([this, table](catalog::Catalog& catalog) { store(catalog, *table); });
    transaction.commit();
  }

 private:
  /// An external table with no LOCATION reads the export itself.
  bool in_place() const { return statement_.external && !location_; }

  void select_partitions() {
    if (statement_.partition.empty()) return;
    const auto values = full_partition_values(session_, exported_.table, statement_.partition);
    std::erase_if(exported_.partitions,
                  [&](auto& partition) { return partition.values != values; });
    if (exported_.partitions.empty()) {
      fail("The export has no partition {}", catalog::partition_name(exported_.table, values));
    }
  }

  void check_existing(const catalog::Table& table) const {
    check_writable(table, "IMPORT");
    if (statement_.external &&
        (!table.is_partitioned() || table.type != catalog::TableType::External)) {
      fail(
          "{} exists, and IMPORT EXTERNAL can only add partitions to an external table; drop it "
          "first",
          table.qualified_name());
    }
    if (location_ && !table.is_partitioned() && *location_ != table.storage.location) {
      fail("{} exists, and its location is {}", table.qualified_name(), table.storage.location);
    }
    check_compatible(table, exported_.table);
  }

  catalog::TablePtr create(warehouse::Transaction& transaction, const sql::TableName& name) const {
    table_exists_already(session_, name, false);
    catalog::Table table = exported_.table;
    table.database = database_of(session_, name);
    table.name = name.name;
    table.owner = session_.user();
    for (const char* key : {"EXTERNAL", "external.table.purge", "TRANSLATED_TO_EXTERNAL"}) {
      table.parameters.erase(key);
    }
    if (statement_.external) {
      table.type = catalog::TableType::External;
      table.parameters["EXTERNAL"] = "TRUE";
      table.parameters.erase("transactional");
      table.parameters.erase("transactional_properties");
    }
    table.storage.location = location_.value_or("");
    if (in_place() && !table.is_partitioned())
      table.storage.location = storage::join(source_, kDataName);
    check_table(table, session_.settings());
    return std::make_shared<catalog::Table>(warehouse::create_table(transaction, std::move(table)));
  }

  void store(catalog::Catalog& catalog, const catalog::Table& table) const {
    catalog::Table stored = *catalog.table(table.database, table.name);
    if (table.is_partitioned()) return catalog.add_partitions(stored, exported_.partitions);
    for (const char* key :
         {"numFiles", "totalSize", "numRows", "rawDataSize", "COLUMN_STATS_ACCURATE"}) {
      stored.parameters.erase(key);
      if (const auto found = exported_.table.parameters.find(key);
          found != exported_.table.parameters.end()) {
        stored.parameters.insert(*found);
      }
    }
    catalog.alter_table(stored);
  }

  Session& session_;
  const sql::Import& statement_;
  std::string source_;
  std::optional<std::string> location_;
  ExportMetadata exported_;
};

}  // namespace

void run(Session& session, const sql::Export& statement) {
  const std::string target = storage::qualify(statement.path, session.settings());
  warehouse::Transaction transaction(session.warehouse(),
                                     {warehouse::path_lock(warehouse::LockMode::Write, target)});
  for (const storage::FileInfo& entry : session.warehouse().file_system(target)->list(target)) {
    if (storage::file_name(entry.path).starts_with('.')) continue;
    fail("EXPORT needs a new or empty folder, but {} holds {}", target, entry.path);
  }
  {
    warehouse::Snapshot snapshot(session.warehouse());
    const catalog::TablePtr table = table_named(session, statement.table);
    locate_errors(statement.table.offset, [&] { check_writable(*table, "EXPORT"); });
    ExportMetadata metadata{*table};
    for (const auto& partition :
         (statement.partition.empty() ? matching_partitions : existing_partitions)(
             session, *table, statement.partition)) {
      metadata.partitions.push_back(*partition);
      forget_archive(metadata.partitions.back().parameters);
      snapshot.files(*table, partition.get());
    }
    if (!table->is_partitioned()) snapshot.files(*table, nullptr);
    snapshot.seal();

    Copier copier(transaction, target, std::bind_front(&warehouse::Snapshot::open, &snapshot));
    const auto copy = [&](const catalog::Partition* partition, std::string_view name) {
      const std::string folder = storage::join(target, name);
      if (catalog::is_fully_transactional(*table)) {
        return export_rows(session, transaction, snapshot, table, partition, target, folder);
      }
      copier.copy(snapshot.files(*table, partition),
                  (partition ? partition->storage : table->storage).location, folder);
    };
    if (!table->is_partitioned()) copy(nullptr, kDataName);
    for (const catalog::Partition& partition : metadata.partitions) {
      copy(&partition, catalog::partition_name(*table, partition.values));
    }
    const auto output = copier.create(storage::join(target, kMetadataName));
    output->write(write_export_metadata(metadata));
    output->close();
  }
  transaction.commit();
}

void run(Session& session, const sql::Import& statement) { Importer(session, statement).run(); }

}  // namespace skep::driver::write
